// Usage: npm run -s fuzz -- [COUNT] [SEED]
// Tries the engine's laws on many drawn lives, and prints the smallest life that shows each kind of fault.
import fc from "fast-check";
import { brokenLaws, lives } from "./laws.ts";

const [count = 1000, seed = 1] = process.argv.slice(2).map(Number);
const BATCH = 100;
const kinds = new Map();
let failed = 0;
for (let done = 0; done < count; done += BATCH) {
  for (const life of fc.sample(lives, { seed: seed * 1_000_000 + done, numRuns: Math.min(BATCH, count - done) })) {
    const [fault] = await brokenLaws(life);
    if (!fault) continue;
    failed++;
    const kind = fault.replace(/urn:\S+|\[.*|[\w-]*\d[\w-]*/g, "_");
    const runs = life.scenario.runs.slice(0, Number(/\d+/.exec(fault)));
    const example = `${fault}\n${JSON.stringify({ ...life, scenario: { runs } })}`;
    const seen = kinds.get(kind) ?? { times: 0, example };
    kinds.set(kind, { times: seen.times + 1, example: example.length < seen.example.length ? example : seen.example });
  }
}
for (const { times, example } of kinds.values()) console.log(`${times}× ${example}\n`);
console.log(`${count - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
