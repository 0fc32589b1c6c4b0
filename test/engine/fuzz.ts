// Usage: npm run -s fuzz -- [COUNT] [SEED]
// Tries the engine's laws on many drawn trials, and prints the smallest trial that shows each kind of fault.
import fc from "fast-check";
import { brokenLaws, trials } from "./laws.ts";

const [count = 1000, seed = 1] = process.argv.slice(2).map(Number);
const BATCH = 100;
const kinds = new Map();
let failed = 0;
for (let done = 0; done < count; done += BATCH) {
  for (const trial of fc.sample(trials, { seed: seed * 1_000_000 + done, numRuns: Math.min(BATCH, count - done) })) {
    const [fault] = await brokenLaws(trial);
    if (!fault) continue;
    failed++;
    const kind = fault.replace(/urn:\S+|\[.*|[\w-]*\d[\w-]*/g, "_");
    const runs = trial.scenario.runs.slice(0, Number(/\d+/.exec(fault)));
    const example = `${fault}\n${JSON.stringify({ ...trial, scenario: { runs } })}`;
    const seen = kinds.get(kind) ?? { times: 0, example };
    kinds.set(kind, { times: seen.times + 1, example: example.length < seen.example.length ? example : seen.example });
  }
}
for (const { times, example } of kinds.values()) console.log(`${times}× ${example}\n`);
console.log(`${count - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
