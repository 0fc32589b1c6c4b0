// Usage: npm run -s fuzz:retry -- [CASES] [SEED]
// Tries the law of retries in batches of 100 trials, each with the next seed, and prints the totals after each.
import fc from "fast-check";
import { retryTrials, retryVerdicts } from "./retry-law.ts";

const [wanted = 1000, firstSeed = 1] = process.argv.slice(2).map(Number);
const totals = { trials: 0, cases: 0, passed: 0, failed: 0, excluded: {}, breaks: {} };
const count = (counts, name) => Object.assign(counts, { [name]: (counts[name] ?? 0) + 1 });
for (let seed = firstSeed; totals.cases < wanted; seed++) {
  for (const [index, trial] of fc.sample(retryTrials, { seed, numRuns: 100 }).entries()) {
    totals.trials++;
    for (const { how, excluded, faults } of await retryVerdicts(trial)) {
      totals.cases++;
      count(totals.breaks, how);
      if (excluded) count(totals.excluded, excluded);
      else count(totals, faults.length > 0 ? "failed" : "passed");
      if (faults.length > 0) console.log(`FAILED seed ${seed}, trial ${index}: ${faults[0]}\n${JSON.stringify(trial)}`);
    }
  }
  console.log(`after seed ${seed}: ${JSON.stringify(totals)}`);
}
process.exitCode = totals.failed > 0 ? 1 : 0;
