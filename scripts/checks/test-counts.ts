// Prints "<passed> <failed>" for a JSON report of vitest's. A skipped test counts as failed, and so does a file that
// failed outside its tests.
import { readFileSync } from "node:fs";

interface FileResult {
  readonly name: string;
  readonly status: string;
  readonly assertionResults: readonly { readonly status: string; readonly fullName: string }[];
}

const files: FileResult[] = JSON.parse(readFileSync(process.argv[2] as string, "utf8")).testResults;
const tests = files.flatMap((file) => file.assertionResults);
const unpassed = tests.filter((test) => test.status !== "passed");
const broken = files.filter(
  (file) => file.status === "failed" && file.assertionResults.every((test) => test.status === "passed"),
);

for (const test of unpassed) console.error(`${test.status}: ${test.fullName}`);
for (const file of broken) console.error(`failed: ${file.name}`);
console.log(`${tests.length - unpassed.length} ${unpassed.length + broken.length}`);
