import fc from "fast-check";
import { expect, test } from "vitest";
import { createExchanges } from "../../src/node/gateway/session/exchanges.ts";
import { createOperations } from "../../src/node/gateway/session/operations.ts";
import { takeBatch } from "../../src/rpc/gateway/peer.ts";

test("frames arrive once and in order, however requests are repeated or swapped", async () => {
  const steps = fc.array(fc.record({ second: fc.boolean(), loseResponse: fc.boolean() }), { maxLength: 60 });
  const property = fc.asyncProperty(steps, async (schedule) => {
    const delivered = [];
    const exchanges = createExchanges(60_000, (frame) => {
      delivered.push(frame.id);
      exchanges.post(frame);
    });
    const responses = [];
    let oldest = 0;
    for (const { second, loseResponse } of schedule) {
      const number = oldest + Number(second);
      exchanges.exchange(number, [{ id: number, json: "" }]).then((frames) => {
        if (!loseResponse) responses[number] = frames;
      });
      await new Promise(setImmediate);
      while (responses[oldest]) oldest++;
    }
    const echoed = responses.slice(0, oldest).flatMap((frames) => frames.map(({ id }) => id));
    exchanges.close();
    expect(delivered).toEqual(delivered.map((_, index) => index));
    expect(echoed).toEqual(delivered.slice(0, oldest));
  });
  await fc.assert(property, { seed: 6, numRuns: 100 });
});

test("an exchange out of turn is refused", () => {
  expect(() => createExchanges(1000, () => {}).exchange(2, [])).toThrow("out of turn");
});

test("a large frame travels alone", () => {
  const [small, large] = [{ json: "1" }, { json: "x".repeat(5_000_000) }];
  const queue = [small, small, large, small];
  expect([1, 2, 3, 4].map(() => takeBatch(queue).length)).toEqual([2, 1, 1, 0]);
});

test("an outcome is kept for the stated time, and no longer", async () => {
  const operations = createOperations(100);
  await operations.run("a", async () => ({ id: "1" }));
  expect(await operations.collect("a")).toMatchObject({ status: "succeeded", id: "1" });
  await expect.poll(() => operations.collect("a"), { timeout: 30_000 }).toEqual({ status: "unknown" });
  await operations.drain();
});
