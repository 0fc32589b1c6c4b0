// Usage: npx tsx test/secrets/planted/fuzz.ts [COUNT] [SEED]
// Plants a secret in many drawn cases, in chunks with a seed each. One case in 100 runs on a whole stack.
import fc from "fast-check";
import { cases } from "./cases.ts";
import { bareEngine, wholeStack } from "./hosts.ts";
import { plant } from "./law.ts";

const [count = 1000, first = 1] = process.argv.slice(2).map(Number);
const CHUNK = 1000;
const MOST_SHOWN = 20;
const totals = { cases: 0, onStacks: 0, heard: 0, deployed: 0, leaked: 0 };
for (let seed = first; totals.cases < count; seed++) {
  for (const drawn of fc.sample(cases, { seed, numRuns: Math.min(CHUNK, count - totals.cases), unbiased: true })) {
    const onStack = totals.cases++ % 100 === 0;
    const { leaks, heard, deployed } = await plant(drawn, onStack ? wholeStack : bareEngine);
    totals.onStacks += Number(onStack);
    totals.heard += Number(heard);
    totals.deployed += Number(deployed);
    if (!leaks[0]) continue;
    if (totals.leaked++ < MOST_SHOWN) console.log(`${leaks[0]}\n${JSON.stringify(drawn)}\n`);
  }
  console.log(`seed ${seed}: ${JSON.stringify(totals)}`);
}
process.exitCode = totals.leaked > 0 ? 1 : 0;
