// Usage: npm run -s conformance:yaml -- DIR, where DIR is cmd/pulumi-language-yaml/testdata/projects of pulumi-yaml.
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { own } from "../../../src/model/values.ts";
import { DIFFERENCES } from "./differences.ts";
import { EXPECTATIONS } from "./expectations.ts";
import { play } from "./play.ts";

const [given] = process.argv.slice(2);
const folder = resolve(process.env.INIT_CWD ?? ".", given ?? "");
const count = { passed: 0, failed: 0, listed: 0 };

function listProjects() {
  try {
    if (!given) throw new Error("name pulumi-yaml's cmd/pulumi-language-yaml/testdata/projects");
    const folders = readdirSync(folder, { withFileTypes: true }).filter((entry) => !entry.isFile());
    if (folders.length === 0) throw new Error("it holds no folder");
    return folders.map(({ name }) => name).sort();
  } catch (error) {
    console.log(`No projects in ${folder}: ${error.message}`);
    count.failed++;
    return [];
  }
}

for (const name of listProjects()) {
  const runs = own(EXPECTATIONS, name);
  const problem = runs ? await play(name, join(folder, name), runs) : "there are no expectations for it";
  count[problem ? "failed" : "passed"]++;
  if (!problem) continue;
  const difference = own(DIFFERENCES, name);
  const isListed = difference?.fails.test(problem);
  if (isListed) count.listed++;
  console.log(`FAILED ${name}${isListed ? ` (listed difference: ${difference.reason})` : ""}`);
  console.log(problem.slice(0, 1000).replace(/^/gm, "  "));
}
if (count.listed > 0) console.log(`Listed differences: ${count.listed} of the ${count.failed} that failed`);
console.log(`${count.passed} passed, ${count.failed} failed`);
process.exitCode = count.failed > count.listed ? 1 : 0;
