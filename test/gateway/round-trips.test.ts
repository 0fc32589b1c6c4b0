// A round trip costs a browser more than dozens of calls, so each must carry many.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { defineProgram } from "../../src/entries/program.ts";
import { createExchanges } from "../../src/node/gateway/session/exchanges.ts";
import { createQueues } from "../../src/rpc/gateway/queues.ts";
import { createEngine } from "../../src/stack/engine.ts";
import { installPlugins } from "../conformance/recorder/launcher.ts";
import { Cloud } from "../conformance/scripted/cloud.ts";
import { dev, gate, program, TYPE } from "../stack/support.ts";
import { PATIENT, stubGateway, tempFolder } from "./support.ts";

/** Called when a client, and then its gateway, drops what waits. */
const drops = vi.hoisted(() => vi.fn());
vi.mock("../../src/rpc/gateway/queues.ts", async (original) => {
  const { createQueues } = await original();
  return { createQueues: (queues = createQueues()) => ({ ...queues, drop: () => drops(queues.drop()) }) };
});

/** A stack through a gateway, whose provider holds each call of `method` until the gate opens. */
async function holdingStack(method) {
  const [folder, held, provider] = [tempFolder(), gate(), new Cloud().provider(true)];
  const calls = { open: 0, most: 0, made: 0 };
  async function holding(request) {
    calls.made++;
    calls.most = Math.max(calls.most, ++calls.open);
    await held.opened;
    calls.open--;
    return provider[method](request);
  }

  const launcher = await installPlugins(folder, { provider: () => ({ ...provider, [method]: holding }) });
  const { endpoint } = await stubGateway({ plugins: { test: join(folder, "pulumi-resource-test") } });
  const engine = await createEngine({ storage: "memory" });
  const fetch = vi.spyOn(globalThis, "fetch");
  onTestFinished(async () => {
    held.open();
    await engine.close();
    fetch.mockRestore();
    launcher.close();
  });
  const sent = () =>
    fetch.mock.calls
      .map(([, { body }]) => String(Buffer.from(body)))
      .join()
      .split(`,"${method}",`).length - 1;
  return {
    calls,
    sent,
    release: held.open,
    stack: await engine.selectStack({ ...dev, connection: { gateway: endpoint } }),
  };
}

const hookedBy = (run) =>
  defineProgram(({ resource, hook }) => {
    const beforeCreate = [hook("slow", run, { onDryRun: true })];
    for (let i = 0; i < 40; i++) resource(TYPE, `r${i}`, {}, { hooks: { beforeCreate } });
  });
const many = program(Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`r${i}`, {}])));

test.each([
  ["check", "up", 4, 32],
  ["check", "up", 1, 1],
  ["check", "up", Infinity, 100],
  ["create", "preview", 4, 32],
  ["create", "up", 4, 4],
  ["read", "refresh", 4, 4],
])(
  "of %s in %s at parallelism %d, %i are sent, and the provider has no more than its turn",
  async (method, operation, parallel, ahead) => {
    const { stack, calls, sent, release } = await holdingStack(method);
    if (operation === "refresh") await stack.up({ program: many });
    const run = stack[operation]({ program: many, parallel });
    const atOnce = Math.min(parallel, 100);
    await expect.poll(() => [calls.open, sent()], PATIENT).toEqual([atOnce, ahead]);
    release();
    await run;
    expect([calls.most, sent()]).toEqual([atOnce, 100]);
  },
);

test("the calls that wait are never made once the run is cancelled", async () => {
  const { stack, calls, sent, release } = await holdingStack("check");
  const stop = new AbortController();
  const run = stack.up({ program: many, parallel: 4, signal: stop.signal }).catch(({ result }) => result);
  await expect.poll(() => [calls.open, sent()], PATIENT).toEqual([4, 32]);
  drops.mockClear();
  stop.abort();
  await expect.poll(() => drops.mock.calls.length, PATIENT).toBeGreaterThan(1);
  release();
  expect([(await run).status, calls.made]).toEqual(["cancelled", 4]);
});

test("of the calls that come after the stop, only those with a free turn are made", async () => {
  const queues = createQueues();
  queues.drop();
  const answers = [1, 2, 3].map((number) => queues.inTurn("check", {}, 2, async () => number));
  expect(await Promise.all(answers.map((answer) => answer.catch(({ code }) => code)))).toEqual([1, 2, "cancelled"]);
});

test("a preview's hooks that wait do not start once one has failed", async () => {
  const { stack, release } = await holdingStack("check");
  release();
  const refuse = vi.fn(() => sleep(100).then(() => Promise.reject(new Error("no"))));
  const { diagnostics } = await stack.preview({ program: hookedBy(refuse), parallel: 2 }).catch(({ result }) => result);
  expect(refuse.mock.calls.length).toBeLessThanOrEqual(4);
  expect(diagnostics).toHaveLength(refuse.mock.calls.length);
});

test("a preview's hooks that never started are not said to hang", async () => {
  const { stack, release } = await holdingStack("check");
  release();
  let started = 0;
  async function failOrHang() {
    if (++started > 1) return new Promise(() => {});
    await sleep(300);
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    void sleep(100).then(() => vi.advanceTimersByTime(30_000));
    throw new Error("no");
  }
  onTestFinished(() => vi.useRealTimers());
  const run = stack.preview({ program: hookedBy(failOrHang), parallel: 2 });
  expect((await run.catch(({ result }) => result)).diagnostics).toHaveLength(started);
});

test("the reads that a failed preview drops are not shown as failed", async () => {
  const [{ stack, calls, sent, release }, fault] = [await holdingStack("read"), gate()];
  await stack.up({ program: many });
  const failing = (...args) => Promise.race([many(...args), fault.opened.then(() => Promise.reject(new Error("no")))]);
  const run = stack
    .preview({ program: failing, parallel: 4, refresh: true, runProgram: true })
    .catch(({ result }) => result);
  await expect.poll(() => [calls.open, sent()], PATIENT).toEqual([4, 32]);
  drops.mockClear();
  fault.open();
  await expect.poll(() => drops.mock.calls.length, PATIENT).toBeGreaterThan(1);
  release();
  const { status, changes } = await run;
  expect([status, calls.made, changes.filter((change) => change.status === "failed")]).toEqual(["failed", 4, []]);
});

test("planning and steps each have their own turns", async () => {
  const [queues, held, begun] = [createQueues(), gate(), []];
  const ask = (method) => queues.inTurn(method, { preview: true }, 1, () => begun.push(method) && held.opened);
  const calls = ["check", "diff", "create", "read"].map(ask);
  expect(begun).toEqual(["check", "create"]);
  held.open();
  await Promise.all(calls);
  expect(begun).toHaveLength(4);
});

test.each(["policies", "hooks"])("a preview's %s are held to its parallelism", async (kind) => {
  const { stack, release } = await holdingStack("check");
  release();
  const calls = { open: 0, most: 0 };
  async function slowly() {
    calls.most = Math.max(calls.most, ++calls.open);
    await sleep(20);
    calls.open--;
    return [];
  }
  const given =
    kind === "hooks" ? { program: hookedBy(slowly) } : { program: many, policies: [{ name: "slow", analyze: slowly }] };
  await stack.preview({ ...given, parallel: 2 });
  expect(calls.most).toBeOneOf([1, 2]);
});

test("an answer waits a moment for others that are on their way, and only then", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let open = 3;
  const exchanges = createExchanges(
    60_000,
    () => {},
    () => open > 0,
  );
  const responses = [];
  const ask = (number) => exchanges.exchange(number, []).then((frames) => responses.push(frames.map(({ id }) => id)));
  async function answer(ms) {
    exchanges.post({ id: open--, json: "" });
    await vi.advanceTimersByTimeAsync(ms);
  }
  ask(0);
  await answer(5);
  await answer(5);
  ask(1);
  await answer(0);
  expect(responses).toEqual([[3, 2], [1]]);
});
