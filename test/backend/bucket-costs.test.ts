// What a run asks of a bucket is guarded by counting requests and bytes, never by timing.
import { expect, test } from "vitest";
import { program } from "../stack/support.ts";
import { stopTheClock, team } from "./team.ts";

test("a create makes one write for each round of calls, few other requests, and small records", async () => {
  stopTheClock();
  const all = team();
  const calls = [];
  const around = async (call, act) => {
    const result = act();
    calls.push({ ...call, bytes: call.method === "put" ? all.bucket.files.get(call.key).bytes.length : 0 });
    return result;
  };
  const stack = await all.member("ann", { around }, { passphrase: "passphrase" });
  const resources = Array.from({ length: 320 }, (_, i) => [`r${i}`, { text: `A line about number ${i}. `.repeat(15) }]);
  calls.length = 0;
  await stack.up({ program: program(Object.fromEntries(resources)) });

  const isSegment = ({ key }) => /\/runs\/.+\/\d+$/.test(key);
  const own = calls.filter(({ key }) => key.includes("/stackstep/")).reduce((sum, { bytes }) => sum + bytes, 0);
  // Ten rounds. A slow machine makes the engine pause, which splits some.
  expect(calls.filter((call) => isSegment(call) && call.bytes).length).toBeLessThanOrEqual(30);
  expect(calls.filter((call) => !isSegment(call)).length).toBeLessThanOrEqual(19);
  expect(own).toBeLessThan((await stack.export()).length / 2);
});
