// Usage: npm run -s draw -- DIR SEED COUNT [FEATURE...]
// Writes random cases for the recorder, without the named features.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { scenarios, UNRECORDABLE } from "../generator.ts";
import { format } from "./format.ts";

const [folder, seed, count, ...without] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });
const drawn = fc.sample(scenarios([...UNRECORDABLE, ...without]), { seed: Number(seed), numRuns: Number(count) });
for (const [index, scenario] of drawn.entries()) {
  writeFileSync(join(folder, `drawn-${seed}-${String(index + 1).padStart(4, "0")}.json`), `${format(scenario)}\n`);
}
