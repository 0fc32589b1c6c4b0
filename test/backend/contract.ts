// What the stack layer relies on, asked of every backend.
import { expect, test } from "vitest";
import { secret } from "../../src/model/values.ts";
import { PassphraseKeys } from "../../src/secrets/keys.ts";
import { replay } from "../../src/state/reducer.ts";
import { memoryStore } from "../../src/store/memory.ts";
import { outboxIn } from "../../src/store/outbox.ts";
import { dev, failure, TYPE, urnOf } from "../stack/support.ts";

// Shared, since deriving a key is slow on purpose.
export const keys = new PassphraseKeys();
export const historyLimit = 3;
export const context = () => ({ keys, historyLimit, outbox: outboxIn(memoryStore()) });

const access = { mode: "real", passphrase: "right" };
const thing = (name, key, inputs = {}) => ({ key, urn: urnOf(name), type: TYPE, custom: false, inputs, outputs: {} });
const put = (...args) => ({ kind: "outcome", edits: [{ kind: "put", resource: thing(...args) }] });
const intent = (name) => ({
  kind: "intent",
  operation: { id: `make-${name}`, type: "creating", resource: thing(name) },
});
const namesIn = ({ snapshot }) => snapshot.resources.map(({ urn }) => urn.split("::").at(-1)).sort();
const codeOf = async (promise) => (await failure(promise)).code;
const said = (message, sequence = 0) => ({ kind: "stdout", message, sequence, timestamp: 1 });

async function begin(stack, more = {}) {
  const lock = await stack.lock("update", {});
  const summary = { kind: "update", started: lock.running.since, message: "A message" };
  const update = await stack.begin({ summary, ...more });
  const written = [];
  return {
    lock,
    before: update.before,
    write(entries, events = []) {
      written.push(...entries);
      return update.write(entries, events);
    },
    finish(end = {}) {
      const snapshot = replay(update.before.snapshot, [...written, ...(end.entries ?? [])]);
      const state = { ...update.before, snapshot };
      return update.finish({ status: "succeeded", counts: { create: 1 }, state, entries: [], events: [], ...end });
    },
  };
}

async function add(stack, name, inputs, more) {
  const update = await begin(stack, more);
  await update.write([{ kind: "rebase" }, put(name, update.before.snapshot.resources.length, inputs)], [said(name)]);
  await update.finish();
  await update.lock.release();
}

/** `makePlace` makes a new, empty place, and gives the function that opens it as one more engine would. */
export function backendContract(makePlace) {
  async function setUp(given = access) {
    const connect = makePlace();
    const backend = await connect();
    const stack = await backend.create(dev, given);
    return { backend, connect, stack, reopen: async (ref = dev) => (await connect()).open(ref, given) };
  }

  test("a stack is made once, and others list it without its passphrase", async () => {
    const connect = makePlace();
    const [first, second] = [await connect(), await connect()];
    expect([await first.list(), await first.open(dev, access)]).toEqual([[], undefined]);
    const made = await Promise.all([first.create(dev, access), second.create(dev, access)]);
    expect(made.filter(Boolean)).toHaveLength(1);
    await add(made.find(Boolean), "a", { word: secret("sesame") });
    const stranger = await connect();
    expect(await stranger.list()).toMatchObject([
      { ...dev, mode: "real", resources: 1, pending: 0, hasPassphrase: true, running: undefined },
    ]);
    expect(await stranger.list("other")).toEqual([]);
    expect(await stranger.open({ ...dev, stack: "prod" }, access)).toBeUndefined();
  });

  test("it opens only with its passphrase, and only in its mode", async () => {
    const { stack, connect, reopen } = await setUp();
    await add(stack, "a", { word: secret("sesame") });
    const other = await connect();
    expect(await codeOf(other.open(dev, {}))).toBe("passphrase-required");
    expect(await codeOf(other.open(dev, { passphrase: "wrong" }))).toBe("wrong-passphrase");
    expect(await codeOf(other.open(dev, { ...access, mode: "simulated" }))).toBe("wrong-mode");
    expect((await (await reopen()).load()).snapshot.resources[0].inputs).toEqual({ word: secret("sesame") });
  });

  test("the revision changes with the state, and only with it", async () => {
    const { stack, reopen } = await setUp();
    const revisions = [(await stack.load()).revision];
    const update = await begin(stack);
    revisions.push(await update.write([{ kind: "rebase" }, put("a", 0)]));
    expect((await (await reopen()).load()).revision).toBe(revisions[1]);
    await update.finish({ entries: [put("b", 1)] });
    await update.lock.release();
    revisions.push((await stack.load()).revision);
    expect(new Set(revisions).size).toBe(3);

    const idle = await begin(stack);
    await idle.write([{ kind: "rebase" }]);
    await idle.finish();
    await idle.lock.release();
    await stack.changeTags(() => ({ team: "web" }));
    expect((await (await reopen()).info()).revision).toBe(revisions[2]);
  });

  test("there is one writer, whom others see, wait for, or give up on", async () => {
    const { stack, reopen } = await setUp();
    const other = await reopen();
    const lock = await stack.lock("refresh", {});
    expect((await other.info()).running).toMatchObject({ kind: "refresh", since: lock.running.since });
    expect(await failure(other.lock("update", {}))).toMatchObject({
      code: "locked",
      message: expect.stringContaining(lock.running.since),
    });
    const controller = new AbortController();
    const impatient = codeOf(other.lock("update", { wait: true, signal: controller.signal }));
    const patient = other.lock("destroy", { wait: true });
    controller.abort();
    expect(await impatient).toBe("cancelled");
    await lock.release();
    await (await patient).release();
    expect((await stack.info()).running).toBeUndefined();
  });

  test("what a writer journalled outlives it, through any number of deaths", async () => {
    const { stack, reopen } = await setUp();
    await add(stack, "a");
    for (const name of ["b", "c"]) {
      const dying = await reopen();
      const update = await begin(dying);
      const { resources } = update.before.snapshot;
      const first = resources.find(({ urn }) => urn === urnOf("a"));
      const amend = { kind: "outcome", edits: [{ kind: "amend", resource: { ...first, inputs: { last: name } } }] };
      await update.write([{ kind: "rebase" }, amend, put(name, 10 * resources.length)]);
      await update.write([intent(`after-${name}`)]);
      expect((await stack.history())[0].status).toBe("running");
      await update.lock.release();
    }
    const state = await (await reopen()).load();
    expect(namesIn(state)).toEqual(["a", "b", "c"]);
    expect(state.snapshot.resources.find(({ urn }) => urn === urnOf("a")).inputs).toEqual({ last: "c" });
    expect(state.snapshot.pending.map(({ id }) => id)).toEqual(["make-after-b", "make-after-c"]);
    expect((await stack.history()).map(({ status }) => status)).toEqual(["interrupted", "interrupted", "succeeded"]);
  });

  test.each([
    ["a change in one commit", []],
    ["a run", [{ kind: "rebase" }, put("mine", 0)]],
  ])("%s is not saved over what another writer has done since it began", async (_, entries) => {
    const { stack, reopen } = await setUp();
    const late = await begin(stack);
    await late.write(entries);
    await late.lock.release();
    await add(await reopen(), "theirs");
    const lock = await stack.lock("update", {});
    expect(await codeOf(late.finish({ entries: [put("late", 5)] }))).toBe("conflict");
    await lock.release();
    expect(namesIn(await stack.load())).toContain("theirs");
    expect(namesIn(await stack.load())).not.toContain("late");
  });

  test("a state that does not follow from the journal takes its place, with what it carries", async () => {
    const { stack, reopen } = await setUp();
    await add(stack, "a");
    const update = await begin(stack);
    const carried = { rest: { file: { version: 3, future: 1 }, deployment: {}, used: [] } };
    await update.finish({
      entries: undefined,
      state: { snapshot: { resources: [thing("z", 0)], pending: [] }, carried },
    });
    await update.lock.release();
    const state = await (await reopen()).load();
    expect([namesIn(state), state.carried.rest.file.future]).toEqual([["z"], 1]);
  });

  test("config and tags are kept, under a writer's lock too, and changes that overlap all count", async () => {
    const { stack, reopen } = await setUp();
    const [other, lock] = [await reopen(), await stack.lock("update", {})];
    await Promise.all(
      ["a", "b", "c"].flatMap((key, i) => [
        [stack, other][i % 2].changeSettings((old) => ({ ...old, config: { ...old.config, [key]: secret(key) } })),
        [other, stack][i % 2].changeTags((old) => ({ ...old, [key]: "x" })),
      ]),
    );
    await lock.release();
    const later = await reopen();
    expect((await later.settings()).config).toEqual({ a: secret("a"), b: secret("b"), c: secret("c") });
    expect((await later.info()).tags).toEqual({ a: "x", b: "x", c: "x" });
  });

  test("history keeps the newest updates, each with its program, events and state", async () => {
    const { stack, reopen } = await setUp();
    const program = { yaml: "name: shop", files: { "logo.png": new Uint8Array([0, 255]) } };
    for (const name of ["a", "b", "c", "d"]) await add(stack, name, {}, { program });
    const later = await reopen();
    expect((await later.history()).map(({ version }) => version)).toEqual([4, 3, 2]);
    expect(await later.update(3)).toMatchObject({
      kind: "update",
      status: "succeeded",
      message: "A message",
      counts: { create: 1 },
      program,
      events: [said("c")],
    });
    expect(namesIn(await later.load(2))).toEqual(["a", "b"]);
    for (const version of [1, 5, 2.5])
      expect([await codeOf(later.load(version)), await codeOf(later.update(version))]).toEqual([
        "not-found",
        "not-found",
      ]);
  });

  test("a rename takes the settings along, and ends the handles to the old name", async () => {
    const { stack, reopen } = await setUp();
    const to = { project: "store", stack: "prod" };
    await stack.changeTags(() => ({ team: "web" }));
    const update = await begin(stack);
    await update.finish({ entries: undefined, rename: { to, settings: (old) => ({ ...old, config: { moved: 1 } }) } });
    await update.lock.release();
    expect([await codeOf(stack.confirm()), await reopen()]).toEqual(["not-found", undefined]);
    const renamed = await reopen(to);
    expect([(await renamed.settings()).config, (await renamed.info()).tags]).toEqual([{ moved: 1 }, { team: "web" }]);
  });

  test("a new passphrase opens all that the old one did, and the old one can neither open nor write", async () => {
    const { stack, connect } = await setUp({ ...access, mode: "simulated" });
    const word = { word: secret("sesame") };
    await add(stack, "a", word, { program: { yaml: "name: shop" } });
    await stack.changeSettings(() => ({ config: word }));
    const cloud = stack.cloud();
    await cloud.load();
    await cloud.write(new Map([["a", word]]));
    const earlier = await connect();
    const stale = await earlier.open(dev, { passphrase: "right" });
    async function change(handle, passphrase) {
      const update = await begin(handle);
      await update.finish({ entries: undefined, passphrase }).finally(update.lock.release);
    }
    await change(stack, "next");
    await add(stack, "b", word);

    const later = await (await connect()).open(dev, { passphrase: "next" });
    expect([namesIn(await later.load()), (await later.load(1)).snapshot.resources[0].inputs]).toEqual([
      ["a", "b"],
      word,
    ]);
    expect(await later.update(1)).toMatchObject({ program: { yaml: "name: shop" }, events: [said("a")] });
    expect([(await later.settings()).config, [...(await later.cloud().load())]]).toEqual([word, [["a", word]]]);
    for (const attempt of [
      async () => (await connect()).open(dev, { passphrase: "right" }),
      () => earlier.open(dev, { passphrase: "right", again: true }),
      () => stale.confirm(),
      () => stale.changeSettings(() => ({ config: {} })),
      () => stale.changeTags(() => ({ team: "old" })),
      () => change(stale, "right"),
    ])
      expect(await codeOf(attempt()), String(attempt)).toBe("wrong-passphrase");
    expect(await earlier.list()).toMatchObject([{ resources: 2, hasPassphrase: true }]);
  });

  test("a removal can be refused, waits for no writer, and leaves nothing for a successor", async () => {
    const { backend, stack } = await setUp();
    await add(stack, "a");
    await stack.changeSettings(() => ({ config: { size: 1 } }));
    const refuse = async ({ resources }) => {
      throw new Error(`It has ${resources}`);
    };
    await expect(backend.remove(dev, refuse)).rejects.toThrow("It has 1");
    const lock = await stack.lock("update", {});
    expect(await codeOf(backend.remove(dev))).toBe("locked");
    await lock.release();
    await backend.remove(dev);
    expect([await backend.list(), await codeOf(stack.confirm()), await codeOf(backend.remove(dev))]).toEqual([
      [],
      "not-found",
      "not-found",
    ]);
    const next = await backend.create(dev, access);
    expect([namesIn(await next.load()), await next.history(), (await next.settings()).config]).toEqual([[], [], {}]);
  });

  test("a simulated cloud's records are kept, and a reader learns that it is behind", async () => {
    const { stack, reopen } = await setUp({ ...access, mode: "simulated" });
    const [mine, theirs] = [stack.cloud(), (await reopen()).cloud()];
    await Promise.all([mine.load(), theirs.load()]);
    await mine.write(new Map(Object.entries({ a: { size: 1 }, b: { word: secret("sesame") } })));
    await mine.write(new Map([["a", undefined]]));
    expect([await mine.isStale(), await theirs.isStale()]).toEqual([false, true]);
    expect([...(await (await reopen()).cloud().load())]).toEqual([["b", { word: secret("sesame") }]]);
  });
}
