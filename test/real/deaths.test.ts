// Bob's run stops at one point after another, each on a stack of its own, and Ann finishes it from another profile.
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../../src/entries/gateway.ts";
import { openBucket } from "../../src/node/blobs/open.ts";
import { checkIntegrity } from "../../src/state/integrity.ts";
import { bytes, keysIn, textAt } from "../backend/blobs-helpers.ts";
import { launchChromium } from "../browser/support/index.ts";
import { newBucketUrl } from "./support/bucket.ts";
import { startCloud, TYPE, yamlOf } from "./support/cloud.ts";
import { engineIn, setUpProfiles } from "./support/tabs.ts";
import { tripwire } from "./support/tripwire.ts";

const { newTab, newProfile } = setUpProfiles();
/** The runs of one wave share a tab, so they are killed together, and their locks expire together. */
const WAVE = 16;
const PATIENT = { timeout: 1_200_000 };
const BEFORE = { resized: { size: 1 }, moved: { zone: "a" } };
const GOAL = { resized: { size: 2 }, moved: { zone: "b" }, added: {} };
const CHANGES = ["update resized", "create moved", "create added", "delete moved"];

async function gatewayFor(user, backend, cloud, lockSeconds) {
  const gateway = await startGateway({
    backend,
    user,
    plugins: { test: cloud.plugin },
    origins: ["http://127.0.0.1:*"],
    limits: { lockSeconds, processes: 1000 },
  });
  onTestFinished(gateway.close);
  return { url: gateway.url, token: gateway.token };
}

async function startTeam() {
  const [url, cloud] = [newBucketUrl(), await startCloud()];
  const { blobs } = await openBucket(url);
  // A lock that is renewed late is lost only if someone takes it over, so a short one is safe on a busy machine.
  const [anns, bobs] = await Promise.all([gatewayFor("ann", url, cloud, 30), gatewayFor("bob", url, cloud, 3)]);
  const [ann, browser] = await Promise.all([newProfile(anns), launchChromium()]);
  onTestFinished(() => browser.close());
  const session = await browser.newBrowserCDPSession();

  /** Signals the processes that run Bob's tab and its workers. */
  async function signalTab(signal) {
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    for (const { id, type } of processInfo) if (type === "renderer") process.kill(id, signal);
  }

  await (await ann.select({ stack: "model" })).call("up", { program: yamlOf(BEFORE) });
  const model = { text: await textAt(blobs, ".pulumi/stacks/shop/model.json"), objects: [...cloud.objects.values()] };

  /** Copying a stack and its objects costs far less than deploying it. */
  async function copyOfModel(name) {
    for (const { id, ...rest } of model.objects)
      cloud.objects.set(`${name}-${id}`, { ...rest, id: `${name}-${id}`, stack: name });
    const text = model.text.replaceAll("model", name).replaceAll("object-", `${name}-object-`);
    await blobs.put(`.pulumi/stacks/shop/${name}.json`, bytes(text));
    return ann.select({ stack: name });
  }

  let stacks = 0;
  async function runTo(at, tab) {
    const name = `copy-${++stacks}`;
    const [stack, wire] = await Promise.all([copyOfModel(name), tripwire(bobs, at)]);
    const doomed = await (await engineIn(tab, wire.gateway)).select({ stack: name });
    const running = doomed.attempt("up", { program: yamlOf(GOAL) });
    // It rejects when the tab goes.
    running.catch(() => {});
    const ended = await Promise.race([wire.tripped, running]);
    expect(ended?.text, `the run failed by itself before ${at}`).toBeUndefined();
    // How a journal falls into segments depends on timing, so a run may have fewer than the first had.
    if (at && !/ runs #/.test(at)) expect(wire.passed).toContain(at);
    return { name, stack, wire, running, at };
  }

  /** Finds the points of a whole run, and calls `act` with waves of runs that are stopped at each that is `wanted`. */
  async function atEveryPoint(wanted, act) {
    let tab = await newTab(browser);
    const points = (await runTo(undefined, tab)).wire.passed.filter(wanted);
    for (let i = 0; i < points.length; i += WAVE) {
      await tab.context().close();
      tab = await newTab(browser);
      await act(await inTwos(points.slice(i, i + WAVE), (at) => runTo(at, tab)));
    }
    return points;
  }

  const finish = ({ stack }, goal) => stack.call("up", { program: yamlOf(goal), wait: true });

  async function expectWhole({ name, stack, at }, goal) {
    const [{ resources, pending }, { orphans }, history] = await Promise.all(
      ["snapshot", "info", "history"].map((method) => stack.call(method)),
    );
    const byId = (objects) => Object.fromEntries(objects.map(({ id, inputs }) => [id, inputs]));
    const objects = [...cloud.objects.values()].filter((object) => object.stack === name);
    expect(byId(resources.filter(({ type }) => type === TYPE)), at).toEqual(byId(objects));
    expect(Object.fromEntries(objects.map(({ name, inputs }) => [name, inputs])), at).toEqual(goal);
    const creates = cloud.changesTo(name).filter((change) => change.startsWith("create"));
    expect(creates.sort(), at).toEqual(["create added", "create moved"]);
    expect([checkIntegrity(resources), pending, orphans, cloud.faults], at).toEqual([[], [], undefined, []]);
    expect(
      history.map(({ status }) => status),
      at,
    ).not.toContain("running");
    expect(await keysIn(blobs, `.pulumi/locks/organization/shop/${name}/`), at).toEqual([]);
  }

  return { blobs, cloud, signalTab, atEveryPoint, finish, expectWhole };
}

/** A browser has six connections to a host, which is enough for two runs at a time. */
async function inTwos(items, work) {
  const results = [];
  const queue = items.entries();
  const lane = async () => {
    for (const [i, item] of queue) results[i] = await work(item);
  };
  await Promise.all([lane(), lane()]);
  return results;
}

test(
  "a run that is killed at any write or provider call is finished with no object lost or made twice",
  PATIENT,
  async () => {
    const { signalTab, atEveryPoint, finish, expectWhole } = await startTeam();
    // A call that changes nothing leaves the same whether or not it is made.
    const matters = (point) => !/^before (check|diff|configure)/.test(point);
    const points = await atEveryPoint(matters, async (runs) => {
      await signalTab("SIGKILL");
      await inTwos(runs, (run) => finish(run, GOAL).then(() => expectWhole(run, GOAL)));
    });
    const writes = ["put locks", "put runs", "put checkpoint", "put history", "remove runs", "remove locks"];
    const expected = [...writes, ...CHANGES].flatMap((act) => [`before ${act} #1`, `after ${act} #1`]);
    expect(points).toEqual(expect.arrayContaining([...expected, "after check added #1"]));
  },
);

test("a writer that is frozen, and wakes after a take-over, writes nothing and starts no call", PATIENT, async () => {
  const { blobs, cloud, signalTab, atEveryPoint, finish, expectWhole } = await startTeam();
  const later = { ...GOAL, resized: { size: 3 } };
  const filesOf = ({ name }) => {
    const places = [`stacks/shop/${name}.`, `history/shop/${name}/`, `stackstep/shop/${name}/runs/`];
    return Promise.all(places.map(async (place) => (await blobs.list(`.pulumi/${place}`)).blobs));
  };
  const traceOf = async (run) => ({ at: run.at, files: await filesOf(run), changes: cloud.changesTo(run.name) });

  // With a call or a write of the state on its way, with an intent just made durable, and with an outcome to record.
  const isCall = (point, when) => CHANGES.some((change) => point?.startsWith(`${when} ${change}`));
  const isDangerous = (point, i, all) =>
    /^before put (runs #1$|checkpoint|history)/.test(point) ||
    isCall(point, "before") ||
    isCall(all[i + 1], "before") ||
    isCall(point, "after");
  const points = await atEveryPoint(isDangerous, async (runs) => {
    await signalTab("SIGSTOP");
    const finishing = inTwos(runs, (run) => finish(run, later).then(() => traceOf(run)));
    const traces = await finishing.finally(() => signalTab("SIGCONT"));
    for (const { wire } of runs) wire.reconnect();
    for (const [i, run] of runs.entries()) {
      const { ok } = await run.running;
      if (!run.wire.passed.includes("after put checkpoint #1")) expect(ok, run.at).toBe(false);
      expect(await traceOf(run)).toEqual(traces[i]);
      await expectWhole(run, later);
    }
  });
  expect(points).toEqual(expect.arrayContaining(["before put checkpoint #1", "before create added #1"]));
});
