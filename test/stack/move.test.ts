import { expect, test } from "vitest";
import { bucketBackend } from "../../src/backend/bucket/backend.ts";
import { defineBackend } from "../../src/backend/handle.ts";
import { StackstepError } from "../../src/model/errors.ts";
import { secret } from "../../src/model/values.ts";
import { memoryBlobs } from "../backend/memory-blobs.ts";
import { dev, failure, fakeCloud, gate, namesIn, profile, program } from "./support.ts";

const codeOf = async (promise) => (await failure(promise)).code;
const chain = program({ a: {}, b: { after: "a" } });

/** One profile and one bucket. `onWrite` is awaited before each write that `mover` makes to either. */
function places(options = { host: fakeCloud().host() }) {
  const [browser, store] = [profile(), memoryBlobs()];
  const backend = (around) =>
    defineBackend((context) => bucketBackend({ blobs: store.connect(around), user: "ann", host: "test" }, context));
  const mover = (onWrite = async (_key) => {}) =>
    browser.tab({
      ...options,
      around: (writes, commit) => onWrite(writes[0]?.key).then(commit),
      backend: backend(({ method, key }, act) => (["get", "list"].includes(method) ? act() : onWrite(key).then(act))),
    });
  return { store, mover, indexeddb: browser.tab(options), backend: mover() };
}

test("a stack goes to the backend and back, with its secrets, config, tags and simulated cloud", async () => {
  const { indexeddb, backend } = places({});
  const ref = { ...dev, passphrase: "right" };
  const yaml = "resources: { logs: { type: demo:Bucket } }\noutputs: { word: { fn::secret: sesame } }";
  let stack = await indexeddb.selectStack(ref);
  await stack.setConfig("token", "t0", { secret: true });
  await stack.setTag("team", "web");
  await stack.up({ program: yaml });
  const objects = await stack.cloud.list();
  expect(await codeOf(backend.moveStack(dev, { to: "backend" }))).toBe("passphrase-required");

  for (const [to, engine, other] of [
    ["backend", backend, indexeddb],
    ["indexeddb", indexeddb, backend],
  ]) {
    await backend.moveStack(dev, { to, passphrase: "right" });
    expect([await other.listStacks(), await codeOf(stack.info())]).toEqual([[], "not-found"]);
    stack = await engine.selectStack(ref);
    const { mode, hasPassphrase, tags } = await stack.info();
    expect([mode, hasPassphrase, tags]).toEqual(["simulated", true, { team: "web" }]);
    expect(await stack.getConfig({ showSecrets: true })).toEqual({ "shop:token": secret("t0") });
    expect(await stack.outputs({ showSecrets: true })).toEqual({ word: secret("sesame") });
    expect(await stack.cloud.list()).toEqual(objects);
    expect((await stack.up({ program: yaml, refresh: true })).counts).toEqual({ same: 2 });
  }
});

test("a move that cannot be made leaves both places as they were", async () => {
  const { indexeddb, backend } = places();
  const stack = await indexeddb.selectStack(dev);
  await stack.up({ program: program({ a: { word: secret("sesame") } }) });
  const move = (engine = backend, to = "backend", ref = dev) => codeOf(engine.moveStack(ref, { to }));
  expect([await move(), await backend.listStacks()]).toEqual(["passphrase-required", []]);
  await (await backend.selectStack(dev)).setConfig("theirs", 1);
  expect([await move(), await move(indexeddb), await move(backend, "elsewhere")]).toEqual([
    "already-exists",
    "unsupported",
    "invalid-argument",
  ]);
  expect(await move(backend, "backend", { ...dev, stack: "absent" })).toBe("not-found");
  expect([await namesIn(stack), await (await backend.selectStack(dev)).getConfig()]).toEqual([
    ["a"],
    { "shop:theirs": 1 },
  ]);
});

test("a run that waits for the original finds it gone", async () => {
  const { indexeddb, mover } = places();
  const stack = await indexeddb.selectStack(dev);
  await stack.up({ program: chain });
  const [reached, released] = [gate(), gate()];
  const moving = mover(() => {
    reached.open();
    return released.opened;
  }).moveStack(dev, { to: "backend" });
  await reached.opened;
  const waiting = codeOf(stack.up({ program: chain, wait: true }));
  released.open();
  await moving;
  expect(await waiting).toBe("not-found");
});

test.each([
  ["indexeddb", "backend"],
  ["backend", "indexeddb"],
])("a move from %s to %s that is cut off at any write loses nothing, and can be made again", async (from, to) => {
  for (let allowed = 0, done = false; !done; allowed++) {
    const all = places();
    const stack = await all[from].selectStack(dev);
    await stack.setConfig("size", 2);
    await stack.setTag("team", "web");
    await stack.up({ program: chain });
    let writes = 0;
    const dying = all.mover(async () => {
      if (writes++ >= allowed) throw new StackstepError("storage-unavailable", "Cut off");
    });
    await dying.moveStack(dev, { to }).catch(() => {});
    await dying.close({ abrupt: true });
    done = writes <= allowed;
    all.store.clock.ahead += 60_000;
    const held = [...(await all.indexeddb.listStacks()), ...(await all.backend.listStacks())];
    expect(
      held.map(({ resources }) => resources),
      `after ${allowed} writes`,
    ).toContain(4);

    // It is not found if only the release of a lock was still to come.
    await all.backend.moveStack(dev, { to }).catch((error) => expect(error.code).toBe("not-found"));
    const moved = await all[to].selectStack(dev);
    expect([
      await all[from].listStacks(),
      await namesIn(moved),
      await moved.getConfig(),
      (await moved.info()).tags,
    ]).toEqual([[], ["a", "b"], { "shop:size": 2 }, { team: "web" }]);
  }
});
