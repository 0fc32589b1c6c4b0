// Usage: npm run -s conformance -- [DIR]
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { decodeText } from "../../src/formats/text.ts";
import { KNOWN_DIFFERENCES } from "./known-differences.ts";
import { playCase } from "./play.ts";

const [given] = process.argv.slice(2);
const folder = given ? resolve(process.env.INIT_CWD ?? ".", given) : join(import.meta.dirname, "cases");
const count = { passed: 0, failed: 0 };

function listCases() {
  try {
    const files = readdirSync(folder).filter((file) => file.endsWith(".json"));
    if (files.length === 0) throw new Error("it holds no .json file");
    return files.sort();
  } catch (error) {
    console.log(`No cases in ${folder}: ${error.message}`);
    count.failed++;
    return [];
  }
}

async function problemsOf(file) {
  try {
    const { differences, faults } = await playCase(JSON.parse(decodeText(readFileSync(join(folder, file)), file)));
    return [...differences, ...faults];
  } catch (error) {
    return [`it could not be played: ${error.message}`];
  }
}

for (const file of listCases()) {
  const problems = await problemsOf(file);
  count[problems.length > 0 ? "failed" : "passed"]++;
  if (problems.length === 0) continue;
  const known = KNOWN_DIFFERENCES.find(({ cases }) => cases.includes(file.replace(/\.json$/, "")));
  console.log(`FAILED ${file}${known ? ` (known difference: ${known.reason})` : ""}`);
  for (const problem of problems) console.log(`  ${problem}`);
}
console.log(`${count.passed} passed, ${count.failed} failed`);
process.exitCode = count.failed > 0 ? 1 : 0;
