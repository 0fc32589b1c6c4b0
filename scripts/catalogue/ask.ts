// Asks a provider about all of its types. Each answer is kept in a file as it comes, so that a run can be resumed.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { type Answers, answersFor } from "./answers.ts";
import type { Running } from "./providers.ts";

/** Its schema is so large that one plan takes minutes. */
const NOT_ASKED = ["aws_wafv2_web_acl_rule"];

export async function askAll(provider: Running, file: string): Promise<ReadonlyMap<string, Answers>> {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
  const answers = new Map<string, Answers>(lines.map((line) => JSON.parse(line)));
  const { names } = provider.resources;
  for (const name of names.filter((each) => !answers.has(each) && !NOT_ASKED.includes(each)).sort()) {
    const found = await answersFor(provider, name, provider.resources.schema(name).type);
    appendFileSync(file, `${JSON.stringify([name, found])}\n`);
    answers.set(name, found);
    if (answers.size % 100 === 0) console.log(`${answers.size} of ${names.length}, at ${name}`);
  }
  return answers;
}
