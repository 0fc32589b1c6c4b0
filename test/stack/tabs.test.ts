import { expect, test } from "vitest";
import { dev, failure, holding, namesIn, profile, program, realStack, urnOf } from "./support.ts";

const chain = program({ a: {}, b: { after: "a" } });

async function running() {
  const hold = holding("create b");
  const setUp = await realStack({ provider: hold });
  const events = [];
  const run = setUp.stack.up({ program: chain, onEvent: (event) => events.push(event) });
  await hold.reached;
  return { ...setUp, ...hold, run, events, other: await setUp.reopen() };
}

function watching(stack) {
  const [events, controller] = [[], new AbortController()];
  const done = stack.watch((event) => events.push(event), controller.signal);
  const runs = () => events.filter(({ kind }) => kind === "cancel").length;
  const stop = () => {
    controller.abort();
    return done;
  };
  return { events, runs, stop };
}
const patiently = { timeout: 20_000 };

test("a second writer is told what is running and since when", async () => {
  const { other, browser, release, run } = await running();
  const { running: note } = await other.info();
  expect(note.kind).toBe("update");
  expect((await other.history())[0]).toMatchObject({ status: "running", started: note.since });
  const attempts = [
    () => other.destroy(),
    () => other.edit({ kind: "protect", urn: urnOf("a") }),
    () => other.import('{"version":3,"deployment":{}}'),
    () => browser.tab().removeStack(dev, { force: true }),
  ];
  for (const attempt of attempts)
    expect(await failure(attempt())).toMatchObject({
      code: "locked",
      message: `The stack shop/dev is locked: update has been running since ${note.since}`,
    });
  await other.setConfig("size", 1);
  release();
  await run;
  expect(await other.getConfig()).toEqual({ "shop:size": 1 });
});

test("a writer that waits starts from the state that the first one left, and can give up", async () => {
  const { other, cloud, release, run } = await running();
  const controller = new AbortController();
  const impatient = failure(other.destroy({ wait: true, signal: controller.signal }));
  const patient = other.up({ program: chain, wait: true });
  controller.abort();
  expect((await impatient).code).toBe("cancelled");
  release();
  await run;
  expect((await patient).counts).toEqual({ same: 3 });
  expect(cloud.objects.size).toBe(2);
});

test("a tab's cached state and cloud give way to another tab's changes", async () => {
  const browser = profile();
  const [first, second] = [await browser.tab().selectStack(dev), await browser.tab().selectStack(dev)];
  await first.up({ program: program({ a: {} }) });
  await second.up({ program: program({ a: {}, b: {} }) });
  expect([await namesIn(first), (await first.cloud.list()).length]).toEqual([["a", "b"], 2]);
  await first.destroy();
  expect([await namesIn(second), await second.cloud.list()]).toEqual([[], []]);
});

test("a watcher who comes late sees the run from its start, live, and then later runs and edits", async () => {
  const { stack, other, release, run, events } = await running();
  const watcher = watching(other);
  await expect.poll(() => watcher.events.at(-1)?.step?.urn, patiently).toBe(urnOf("b"));
  release();
  await run;
  await expect.poll(watcher.runs, patiently).toBe(1);
  expect(watcher.events).toEqual(JSON.parse(JSON.stringify(events)));
  await stack.edit({ kind: "taint", urn: urnOf("b") });
  await stack.destroy();
  await expect.poll(watcher.runs, patiently).toBe(3);
  await watcher.stop();
});

test("a watcher learns that the running tab has died", async () => {
  const { engine, other, run } = await running();
  const watcher = watching(other);
  await expect.poll(() => watcher.events.length, patiently).toBeGreaterThan(0);
  await Promise.all([failure(run), engine.close({ abrupt: true })]);
  await expect.poll(watcher.runs, patiently).toBe(1);
  expect(watcher.events.at(-2)).toMatchObject({ severity: "error", message: "The run was interrupted" });
  await watcher.stop();
});

test("a wipe cancels another tab's run, and erases what that run still records", async () => {
  const { browser, release, run } = await running();
  const stopped = failure(run);
  const listener = browser.tab();
  const wiped = browser.tab().wipe();
  await expect.poll(() => listener.listStacks().catch((error) => error.code), patiently).toBe("closed");
  release();
  await Promise.all([wiped, stopped]);
  expect(browser.records.size).toBe(0);
});

test("changes to config, tags and drafts that overlap are all kept, in order", async () => {
  const browser = profile();
  const engines = [browser.tab(), browser.tab()];
  const stacks = await Promise.all(engines.map((engine) => engine.selectStack(dev)));
  const keys = ["a", "b", "c", "d", "e", "f"];
  await Promise.all(
    keys.flatMap((key, i) => [
      stacks[i % 2].setConfig(key, i),
      stacks[i % 2].setTag(key, "x"),
      engines[0].setDraft("text", key.repeat(10 ** (5 - i))),
    ]),
  );
  expect(Object.keys(await stacks[0].getConfig())).toHaveLength(6);
  expect(Object.keys((await stacks[1].info()).tags)).toHaveLength(6);
  expect(await engines[1].getDraft("text")).toBe("f");
});
