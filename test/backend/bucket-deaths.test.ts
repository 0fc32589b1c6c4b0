// Writers that die, freeze, race or lose the bucket.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { defineProgram } from "../../src/entries/program.ts";
import { StackstepError } from "../../src/model/errors.ts";
import { checkIntegrity } from "../../src/state/integrity.ts";
import { dev, failure, gate, holding, namesIn, never, objectsIn, profile, program, things } from "../stack/support.ts";
import { CHECKPOINT, LOCKS, team } from "./team.ts";

const before = program({ kept: {}, resized: { size: 1 }, moved: { zone: "a" }, dropped: {} });
const goal = { kept: {}, resized: { size: 2 }, moved: { zone: "b" }, added: { after: "moved" } };
const chain = program({ a: {}, b: { after: "a" }, c: { after: "b" } });
const isWrite = ({ method }) => !["get", "list", "check", "diff", "read"].includes(method);

/** Stops its user at the numbered point, of which each write and each changing call has two. `woken` lets it go on. */
function stoppingAt(point, woken = never) {
  const stopped = gate();
  let passed = 0;
  const pass = () => {
    if (++passed === point) stopped.open();
    return passed >= point ? woken : undefined;
  };
  async function around(call, act) {
    if (!isWrite(call)) return passed >= point ? woken.then(act) : act();
    await pass();
    const result = await act();
    await pass();
    return result;
  }
  return { around, stopped: stopped.opened, reached: () => passed >= point };
}

async function expectWhole({ cloud, keys }, stack, context) {
  const snapshot = await stack.snapshot();
  expect([checkIntegrity(snapshot.resources), snapshot.pending], context).toEqual([[], []]);
  expect(await namesIn(stack), context).toEqual(Object.keys(goal).sort());
  expect(objectsIn(things(snapshot)), context).toEqual(objectsIn(cloud.objects.values()));
  expect([keys(LOCKS), (await stack.info()).orphans], context).toEqual([[], undefined]);
  const statuses = (await stack.history()).map(({ status }) => status);
  expect(
    statuses.filter((status) => status === "running"),
    context,
  ).toEqual([]);
}

const keepsOutcomes = true;

test("after a death at any write or provider call, a teammate finishes the run", async () => {
  let point = 0;
  for (let died = true; died; ) {
    const all = team();
    await (await all.member("ann")).up({ program: before });
    const { around, stopped, reached } = stoppingAt(++point);
    const dying = await all.member("bob", { around, provider: { around, keepsOutcomes } });
    await Promise.race([dying.up({ program: program(goal) }), stopped]);
    died = reached();
    all.wait();
    const next = await all.member("cyd", { provider: { keepsOutcomes } });
    await next.up({ program: program(goal) });
    await expectWhole(all, next, `died at ${point}`);
    expect(all.cloud.changes().filter((call) => call === "create added")).toHaveLength(1);
  }
  expect(point).toBeGreaterThan(30);
});

test("one who dies at any write while taking over leaves the same to the next", async () => {
  for (let point = 1, died = true; died; point++) {
    const all = team();
    await (await all.member("ann")).up({ program: before });
    const hold = holding("create added");
    void (await all.member("bob", { provider: { ...hold, keepsOutcomes } }))
      .up({ program: program(goal) })
      .catch(() => {});
    await hold.reached;
    all.wait();
    const { around, stopped, reached } = stoppingAt(point);
    await Promise.race([(await all.member("cyd", { around, provider: { keepsOutcomes } })).recover(), stopped]);
    died = reached();
    all.wait();
    const next = await all.member("dee", { provider: { keepsOutcomes } });
    await next.up({ program: program(goal) });
    await expectWhole(all, next, `died at ${point}`);
  }
});

test("a writer that is frozen at any write, and wakes after a take-over, changes nothing and starts no call", async () => {
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true, advanceTimeDelta: 1 });
  onTestFinished(() => void vi.useRealTimers());
  for (let point = 1, froze = true; froze; point++) {
    const all = team();
    await (await all.member("ann")).up({ program: before });
    const woken = gate();
    const { around, stopped, reached } = stoppingAt(point, woken.opened);
    const frozen = (await all.member("bob", { around, provider: { keepsOutcomes } })).up({
      program: program(goal),
      parallel: 1,
    });
    await Promise.race([frozen, stopped]);
    froze = reached();
    vi.setSystemTime(Date.now() + 60_000);
    const next = await all.member("cyd", { provider: { keepsOutcomes } });
    await next.up({ program: program(goal) });
    const [checkpoint, calls, history] = [all.bucket.text(CHECKPOINT), all.cloud.changes(), await next.history()];
    woken.open();
    const tookLockLater = await frozen.then(
      ({ counts }) => Object.keys(counts).join() === "same",
      () => false,
    );
    const context = `frozen at ${point}`;
    expect([all.bucket.text(CHECKPOINT), all.cloud.changes()], context).toEqual([checkpoint, calls]);
    if (!tookLockLater) expect(await next.history(), context).toEqual(history);
    await next.up({ program: program(goal) });
    await expectWhole(all, next, context);
  }
});

test("of writers who race, one writes at a time and no update is lost", async () => {
  const all = team();
  await all.member("ann");
  let inside = 0;
  const names = ["ann", "bob", "cyd", "dee"];
  const jitter = async (_, act) => new Promise((done) => setTimeout(done, Math.random() * 2)).then(act);
  await Promise.all(
    names.map(async (name) => {
      const stack = await all.member(name, { around: jitter });
      const adding = async (...args) => {
        expect(++inside).toBe(1);
        const present = [...(await namesIn(stack)), name];
        await program(Object.fromEntries(present.map((each) => [each, {}])))(...args);
        inside--;
      };
      await stack.up({ program: adding, wait: true });
    }),
  );
  const stack = await all.member("eve");
  expect([await namesIn(stack), (await stack.history()).map(({ author }) => author).sort()]).toEqual([names, names]);
});

test("one who is slow to make a stack takes nothing from a teammate who made it first", async () => {
  for (let calls = 1, waited = true; waited; calls++) {
    const all = team();
    const [stopped, woken] = [gate(), gate()];
    let left = calls;
    const around = (_, act) =>
      --left > 0 ? act() : Promise.resolve(stopped.open()).then(() => woken.opened.then(act));
    const slow = all.member("ann", { around });
    await Promise.race([slow, stopped.opened]);
    waited = left <= 0;
    const bob = await all.member("bob");
    await Promise.all([bob.setConfig("size", 1), bob.setTag("team", "web"), bob.up({ program: chain })]);
    woken.open();
    const ann = await slow;
    expect([await ann.getConfig(), (await ann.info()).tags, (await ann.history()).length], `at ${calls}`).toEqual([
      { "shop:size": 1 },
      { team: "web" },
      1,
    ]);
  }
});

describe("locks", () => {
  test("ours name their holder, in Pulumi's form, and a dead run's stays until its journal is folded in", async () => {
    const all = team();
    const hold = holding("create b");
    const engine = all.engine("ann", { provider: hold });
    const run = failure((await engine.selectStack(dev)).up({ program: chain }));
    await hold.reached;
    const bob = await all.member("bob", { provider: { keepsOutcomes } });
    expect((await bob.info()).running).toMatchObject({ kind: "update", holder: "ann" });
    expect(await failure(bob.destroy())).toMatchObject({
      code: "locked",
      message: expect.stringContaining("ann's update"),
    });
    const lock = JSON.parse(all.bucket.text(all.keys(LOCKS)[0]));
    expect(lock).toMatchObject({ pid: 0, username: "ann", hostname: "test", timestamp: expect.stringMatching(/Z$/) });

    await Promise.all([run, engine.close({ abrupt: true })]);
    expect([all.keys(LOCKS).length, (await bob.info()).running, await namesIn(bob)]).toEqual([1, undefined, ["a"]]);
    expect(all.bucket.text(CHECKPOINT)).not.toContain("id-1");
    await bob.up({ program: chain });
    expect([all.keys(LOCKS), all.cloud.changes()]).toEqual([[], ["create a", "create b", "create c"]]);
  });

  test("Pulumi's never expire, and the error names their holder", async () => {
    const all = team();
    const stack = await all.member("ann");
    await all.put(`${LOCKS}1.json`, {
      pid: 42,
      username: "bob",
      hostname: "laptop",
      timestamp: "2026-01-02T03:04:05Z",
    });
    all.wait();
    expect(await failure(stack.up({ program: chain }))).toMatchObject({
      code: "locked",
      message: expect.stringMatching(/bob@laptop.*process 42.*2026-01-02.*pulumi cancel/),
    });
    expect([all.keys(LOCKS).length, all.cloud.calls]).toEqual([1, []]);
  });

  test("a file among the locks that says nothing keeps us out, as it does Pulumi", async () => {
    const all = team();
    const stack = await all.member("ann");
    await all.put(`${LOCKS}1.json`, "");
    expect((await failure(stack.refresh())).message).toMatch(/names no holder.*1\.json$/);
    expect((await stack.info()).running.holder).toBe("someone");
  });

  test("a lease is renewed for as long as a call takes", async () => {
    const all = team();
    const hold = holding("create a");
    const run = (await all.member("ann", { provider: hold, leaseSeconds: 0.2 })).up({ program: chain });
    await hold.reached;
    const renewals = () => JSON.parse(all.bucket.text(all.keys(LOCKS)[0])).stackstep.renewals;
    await expect.poll(renewals, { timeout: 20_000 }).toBeGreaterThan(2);
    hold.release();
    expect((await run).status).toBe("succeeded");
  });

  test("after one is broken and the state changed, nothing is overwritten, and the objects can be adopted", async () => {
    const all = team();
    const hold = holding("create c");
    const run = failure((await all.member("ann", { provider: hold })).up({ program: chain }));
    await hold.reached;
    all.bucket.files.delete(all.keys(LOCKS)[0]);
    const theirs = JSON.stringify({ ...JSON.parse(all.bucket.text(CHECKPOINT)), theirs: true });
    await all.put(CHECKPOINT, theirs);
    hold.release();
    expect([(await run).code, all.bucket.text(CHECKPOINT)]).toEqual(["conflict", theirs]);

    expect((await failure(all.engine("bob").moveStack(dev, { to: "indexeddb" }))).code).toBe("pending-operation");
    const bob = await all.member("bob");
    expect(await failure(bob.up({ program: chain }))).toMatchObject({
      code: "pending-operation",
      message: expect.stringMatching(/::a: made as id-1.*::b: made as id-2.*::c: made as id-3/s),
    });
    expect(all.bucket.text(CHECKPOINT)).toBe(theirs);
    expect((await failure(all.engine("bob").removeStack(dev))).code).toBe("conflict");
    const { orphans } = await bob.info();
    await bob.recover(orphans.map(({ operation, id }) => ({ operation, action: "adopt", id })));
    await bob.up({ program: chain });
    expect([all.cloud.objects.size, await namesIn(bob), (await bob.info()).orphans]).toEqual([
      3,
      ["a", "b", "c"],
      undefined,
    ]);
  });
});

test("an object that a broken run made is adopted in its components and with its provider, and not made again", async () => {
  const all = team();
  const nested = (withThings) =>
    defineProgram(({ component, provider }) => {
      const east = provider("test", "east", { region: "east" });
      if (!withThings) return;
      component("shop:index:Site", "site", ({ component }) => {
        component("shop:index:Store", "store", ({ resource }) => {
          const parent = resource("test:index:Thing", "a", {}, { provider: east });
          resource("test:index:Thing", "b", {}, { provider: east, parent });
        });
      });
    });
  const hold = holding("create b");
  const ann = await all.member("ann", { provider: hold });
  await ann.up({ program: nested(false) });
  const run = failure(ann.up({ program: nested(true) }));
  await hold.reached;
  all.bucket.files.delete(all.keys(LOCKS)[0]);
  await all.put(CHECKPOINT, `${all.bucket.text(CHECKPOINT)}\n`);
  hold.release();
  await run;

  const bob = await all.member("bob");
  await failure(bob.refresh());
  const { orphans } = await bob.info();
  await bob.recover(orphans.toReversed().map(({ operation, id }) => ({ operation, action: "adopt", id })));
  expect(things(await bob.snapshot())).toMatchObject(
    orphans.map(({ urn }) => ({ urn, provider: expect.stringContaining("::east::") })),
  );
  await bob.up({ program: nested(true) });
  expect(all.cloud.changes()).toEqual(["create a", "create b"]);
});

describe("a bucket that fails", () => {
  const unreachable = () => Promise.reject(new StackstepError("storage-unavailable", "The bucket cannot be reached"));

  test("mid-run: no further call starts, and the outcome waits in the browser until it is back", async () => {
    const [all, browser] = [team(), profile()];
    let down = false;
    const provider = {
      around({ method, name }, act) {
        down ||= `${method} ${name}` === "create b";
        return act();
      },
    };
    const engine = all.engine("ann", { browser, provider, around: (_, act) => (down ? unreachable() : act()) });
    const error = await failure((await engine.selectStack(dev)).up({ program: chain }));
    expect([error.code, all.cloud.changes()]).toEqual(["storage-unavailable", ["create a", "create b"]]);
    await engine.close({ abrupt: true });

    await all.member("ann", { browser });
    all.wait();
    const bob = await all.member("bob");
    await bob.up({ program: chain });
    await bob.refresh();
    expect(all.cloud.changes()).toEqual(["create a", "create b", "create c"]);
    expect([
      [...browser.records.keys()].filter((key) => key.startsWith("outbox")),
      all.keys(".pulumi/stackstep/shop/dev/late"),
    ]).toEqual([[], []]);
  });

  test("only in its answers: every write counts once, and the run succeeds", async () => {
    const all = team();
    await all.member("ann");
    const around = async ({ method, key }, act) => {
      const result = await act();
      const isConditional = method === "put" && !/\/(probe|locks\/.*)$/.test(key);
      return isConditional ? unreachable() : result;
    };
    const stack = await all.member("bob", { around });
    await stack.setConfig("size", 1);
    await stack.up({ program: chain });
    expect([await namesIn(stack), (await stack.history()).length, all.keys(LOCKS)]).toEqual([["a", "b", "c"], 1, []]);
  });

  test("by ignoring conditions: it is refused before anything is changed", async () => {
    const all = team();
    await all.member("ann");
    const careless = async ({ method }, act) => (await act()) ?? (method === "put" ? "etag" : undefined);
    const bob = await all.member("bob", { around: careless });
    for (const change of [bob.up({ program: chain }), bob.setConfig("size", 1), bob.setTag("team", "web")].map(failure))
      expect(await change).toMatchObject({
        code: "unsupported",
        message: expect.stringContaining("ignores conditional writes"),
      });
    expect(all.cloud.calls).toEqual([]);
  });
});
