// The bare engine: the whole public API, the same in a worker and in Node.
import type { Engine } from "../api/engine.ts";
import { StackstepError } from "../model/errors.ts";
import { type Backend, indexedDbBackend, memoryBackend, requireSecureContext } from "../store/backend.ts";
import { randomHex } from "../store/cipher.ts";
import { closedError } from "../store/errors.ts";
import { DEFAULT_HISTORY_LIMIT } from "../store/history.ts";
import { Keyring } from "../store/keyring.ts";
import { EVERYTHING } from "../store/store.ts";
import { writerLock } from "../store/writer-lock.ts";
import { getDraft, setDraft } from "./drafts.ts";
import { Lifetime } from "./lifetime.ts";
import { Schemas } from "./providers/schemas.ts";
import { stackOf } from "./stack.ts";
import { listStacks, removeStack, renameStack, select } from "./stacks.ts";
import type { BareEngineOptions, Workspace } from "./workspace.ts";
import { saveUnsaved } from "./writing.ts";

export type { BareEngineOptions };

const sources = () => import("./providers/schema-sources.ts");

function checkOptions({ namespace, storage, historyLimit, schemaOrigins }: BareEngineOptions): void {
  const check = (valid: boolean, message: string) => {
    if (!valid) throw new StackstepError("invalid-argument", message);
  };
  check(namespace === undefined || typeof namespace === "string", "namespace must be text");
  check([undefined, "indexeddb", "memory"].includes(storage), 'storage must be "indexeddb" or "memory"');
  check(historyLimit === undefined || Math.floor(historyLimit) === historyLimit, "historyLimit must be a whole number");
  check(historyLimit === undefined || historyLimit >= 1, "historyLimit must be at least 1");
  check(schemaOrigins === undefined || Array.isArray(schemaOrigins), "schemaOrigins must be a list of URLs");
}

export async function createEngine(options: BareEngineOptions = {}): Promise<Engine> {
  checkOptions(options);
  requireSecureContext();
  const { storage, namespace = "" } = options;
  return engineOn(storage === "memory" ? memoryBackend() : await indexedDbBackend(namespace), options);
}

/** The last chance for outcomes that a failed write left in memory. */
async function saveAllUnsaved({ stacks, backend }: Workspace): Promise<void> {
  for (const [id, open] of stacks) {
    const release = open.unsaved && (await backend.locks.tryAcquire(writerLock(id)));
    if (release)
      await saveUnsaved(open)
        .catch(() => {})
        .finally(release);
  }
}

/** Each open engine holds a lock whose name begins so. */
const PRESENT = "engine/";
/** How long a wipe waits for a tab that runs nothing, and may be suspended. */
const WIPE_PATIENCE_MS = 3000;

/** Other engines close when they hear of it. They are waited for, so that nothing is written afterwards. */
async function erase({ locks, channel, store }: Backend, own: string): Promise<void> {
  const others = (await locks.held()).filter((name) => name.startsWith(PRESENT) && name !== own);
  channel.post({ kind: "wipe" });
  const patience = AbortSignal.timeout(WIPE_PATIENCE_MS);
  await Promise.allSettled(others.map(async (name) => (await locks.acquire(name, patience))()));
  for (const name of (await locks.held()).filter((held) => held.startsWith(writerLock(""))))
    await (await locks.acquire(name))();
  await store.commit([{ remove: EVERYTHING }]);
}

async function persistence(): ReturnType<Engine["requestPersistence"]> {
  const storage = globalThis.navigator?.storage;
  // A worker can only learn the answer that its page was given.
  const persisted = await (storage?.persist?.() ?? storage?.persisted?.())?.catch(() => false);
  const { usage, quota } = (await storage?.estimate?.().catch(() => undefined)) ?? {};
  return { persisted: persisted === true, ...(usage !== undefined && quota !== undefined && { usage, quota }) };
}

export function engineOn(backend: Backend, options: BareEngineOptions = {}): Engine {
  const { host, historyLimit = DEFAULT_HISTORY_LIMIT, schemaOrigins = [] } = options;
  const lifetime = new Lifetime();
  const schemas = new Schemas(backend.store);
  const keyring = new Keyring(backend);
  const workspace: Workspace = { backend, host, historyLimit, keyring, schemas, lifetime, stacks: new Map() };
  const call = <T>(work: () => Promise<T>) => lifetime.track(work);
  const name = PRESENT + randomHex(8);
  const present = backend.locks.acquire(name).catch(() => undefined);
  let closing: Promise<void> | undefined;

  async function end(): Promise<void> {
    const writers = Array.from(workspace.stacks.values(), (open) => open.writer);
    backend.store.close();
    backend.channel.close();
    lifetime.ended.stop(closedError());
    lifetime.closing.stop(closedError());
    await Promise.all(writers.map((writer) => writer?.crash()));
    workspace.stacks.clear();
    schemas.forget();
    keyring.forget();
    await (await present)?.();
  }
  function closeAfter(last: () => Promise<void>): Promise<void> {
    closing ??= lifetime.ended
      .race(lifetime.drain())
      .then(last, () => {})
      .finally(end);
    return closing;
  }
  backend.channel.listen((notice) => notice.kind === "wipe" && closeAfter(async () => {}));

  return {
    selectStack: (options) => call(async () => stackOf(await select(workspace, options, false))),
    createStack: (options) => call(async () => stackOf(await select(workspace, options, true))),
    listStacks: (project) => call(() => listStacks(workspace, project)),
    renameStack: (from, to) => call(() => renameStack(workspace, from, to)),
    removeStack: (stack, options) => call(() => removeStack(workspace, stack, options?.force === true)),

    addSchema: (source) =>
      call(async () => schemas.add(await (await sources()).schemaFile(workspace, source, schemaOrigins))),
    listSchemas: () => call(() => schemas.list()),
    removeSchema: (name) => call(() => schemas.remove(name)),
    getSchema: (name, tokens = []) =>
      call(async () => {
        const schema = await schemas.get(name);
        return schema && (await sources()).excerptOf(schema, tokens);
      }),
    exportSchema: (name) => call(() => schemas.file(name)),

    getDraft: (key) => call(() => getDraft(workspace, key)),
    setDraft: (key, text) => call(() => setDraft(workspace, key, text)),

    requestPersistence: () => call(async () => (options.storage === "memory" ? { persisted: false } : persistence())),
    async wipe() {
      lifetime.closing.check();
      await closeAfter(() => erase(backend, name));
    },
    close: (options) => (options?.abrupt ? end() : closeAfter(() => saveAllUnsaved(workspace)).catch(() => {})),
  };
}
