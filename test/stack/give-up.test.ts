// A cancel ends a run whose provider never answers, unless that call may be changing something.
import { expect, onTestFinished, test, vi } from "vitest";
import { failure, namesIn, program, realStack } from "./support.ts";

/** Cancels an update of `a` once that call has begun, and lets a minute pass with no answer. */
async function cancelDuring(held) {
  let reached: ((answer: unknown) => void) | undefined;
  const around = async ({ method }, act) => {
    if (method === held && reached) await new Promise(reached);
    return act();
  };
  const { stack } = await realStack({ provider: { around } });
  await stack.up({ program: program({ a: { size: 1 } }) });
  const stop = new AbortController();
  const begun = new Promise((resolve) => (reached = resolve));
  const run = failure(stack.up({ program: program({ a: { size: 2 } }), refresh: true, signal: stop.signal }));
  const answer = await begun;
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  stop.abort();
  vi.advanceTimersByTime(60_000);
  vi.useRealTimers();
  return { stack, run, answer };
}

test.each(["read", "check", "diff"])("a cancelled run gives up on a %s", async (method) => {
  const { stack, run } = await cancelDuring(method);
  expect((await run).result).toMatchObject({ status: "cancelled", diagnostics: [] });
  expect(await namesIn(stack)).toEqual(["a"]);
});

test("it waits for an update, and records it", async () => {
  const { stack, run, answer } = await cancelDuring("update");
  answer();
  await run;
  const { resources, pending } = await stack.snapshot();
  expect([resources.at(-1).inputs, pending]).toEqual([{ size: 2 }, []]);
});
