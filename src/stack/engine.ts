// The bare engine: the whole public API, the same in a worker and in Node.
import type { Engine, EngineOptions, GatewayEndpoint } from "../api/engine.ts";
import type { StackBackend } from "../backend/handle.ts";
import { StackstepError } from "../model/errors.ts";
import type { ProviderHost } from "../ports/provider.ts";
import { PassphraseKeys } from "../secrets/keys.ts";
import { databaseBackend } from "../store/backend.ts";
import { type Database, indexedDbDatabase, memoryDatabase, requireSecureContext } from "../store/database.ts";
import { draftsIn } from "../store/drafts.ts";
import { closedError } from "../store/errors.ts";
import { keyringOf } from "../store/keyring.ts";
import { outboxIn } from "../store/outbox.ts";
import { joinNamespace } from "../store/wipe.ts";
import { backendFor, gatewayIn } from "./backends.ts";
import { Lifetime } from "./lifetime.ts";
import { Schemas } from "./providers/schemas.ts";
import { stackOf } from "./stack.ts";
import { select, summarize } from "./stacks.ts";
import type { Workspace } from "./workspace.ts";
import { saveUnsaved } from "./writing.ts";

export interface BareEngineOptions extends EngineOptions {
  /** Serves the providers of real stacks, but for those that a stack's connection serves. */
  readonly host?: ProviderHost | undefined;
  /**
   * Keeps the stacks: a gateway's bucket, or in Node a bucket's URL. `storage` then holds only drafts, schemas and what
   * could not be sent yet. It is "memory" if absent, but for a gateway's bucket in a browser.
   */
  readonly backend?: StackBackend | GatewayEndpoint | string | undefined;
}

const DEFAULT_HISTORY_LIMIT = 100;

const renaming = () => import("./rename-and-remove.ts");
const sources = () => import("./providers/schema-sources.ts");

function checkOptions({ namespace, storage, historyLimit, schemaOrigins, backend }: BareEngineOptions): void {
  const check = (valid: boolean, message: string) => {
    if (!valid) throw new StackstepError("invalid-argument", message);
  };
  check(namespace === undefined || typeof namespace === "string", "namespace must be text");
  check([undefined, "indexeddb", "memory"].includes(storage), 'storage must be "indexeddb" or "memory"');
  check(historyLimit === undefined || Math.floor(historyLimit) === historyLimit, "historyLimit must be a whole number");
  check(historyLimit === undefined || historyLimit >= 1, "historyLimit must be at least 1");
  check(backend !== "", "backend must not be empty");
  check(schemaOrigins === undefined || Array.isArray(schemaOrigins), "schemaOrigins must be a list of URLs");
}

export async function createEngine(options: BareEngineOptions = {}): Promise<Engine> {
  checkOptions(options);
  requireSecureContext();
  const isLasting = !options.backend || (gatewayIn(options.backend) && globalThis.indexedDB);
  const { namespace = "", storage = isLasting ? "indexeddb" : "memory" } = options;
  return engineOn(storage === "memory" ? memoryDatabase() : await indexedDbDatabase(namespace), {
    ...options,
    storage,
  });
}

/** The last chance for outcomes that a failed write left in memory. */
async function saveAllUnsaved({ stacks }: Workspace): Promise<void> {
  for (const open of stacks.values()) {
    const lock = await open.unsaved?.stored.lock("edit", {}).catch(() => undefined);
    if (lock) await saveUnsaved(open).then(lock.release, lock.release);
  }
}

async function persistence(): ReturnType<Engine["requestPersistence"]> {
  const storage = globalThis.navigator?.storage;
  // A worker can only learn the answer that its page was given.
  const persisted = await (storage?.persist?.() ?? storage?.persisted?.())?.catch(() => false);
  const { usage, quota } = (await storage?.estimate?.().catch(() => undefined)) ?? {};
  return { persisted: persisted === true, ...(usage !== undefined && quota !== undefined && { usage, quota }) };
}

export function engineOn(database: Database, options: BareEngineOptions = {}): Engine {
  const { host, historyLimit = DEFAULT_HISTORY_LIMIT, schemaOrigins = [] } = options;
  const lifetime = new Lifetime();
  const keys = new PassphraseKeys();
  const keyring = keyringOf(database, keys);
  const schemas = new Schemas(database.store);
  const drafts = draftsIn(database, keyring);
  const local = databaseBackend(database, keyring, historyLimit);
  const backend = options.backend
    ? backendFor(options.backend, { keys, historyLimit, outbox: outboxIn(database.store) })
    : local;
  const workspace: Workspace = {
    backend,
    gateway: gatewayIn(options.backend),
    host,
    keys,
    schemas,
    lifetime,
    stacks: new Map(),
  };
  const namespace = joinNamespace(database, () => closeAfter(async () => {}));
  const call = <T>(work: () => Promise<T>) => lifetime.track(work);
  let closing: Promise<void> | undefined;

  async function end(): Promise<void> {
    const writers = Array.from(workspace.stacks.values(), (open) => open.writer);
    database.store.close();
    database.channel.close();
    lifetime.ended.stop(closedError());
    lifetime.closing.stop(closedError());
    await Promise.all(writers.map((writer) => writer?.crash()));
    workspace.stacks.clear();
    schemas.forget();
    keyring.forget();
    await Promise.all([backend.close(), local.close(), namespace.leave()]);
  }
  function closeAfter(last: () => Promise<void>): Promise<void> {
    closing ??= lifetime.ended
      .race(lifetime.drain())
      .then(last, () => {})
      .finally(end);
    return closing;
  }

  return {
    selectStack: (options) => call(async () => stackOf(await select(workspace, options, false))),
    createStack: (options) => call(async () => stackOf(await select(workspace, options, true))),
    listStacks: (project) => call(async () => (await backend.list(project)).map((info) => summarize(workspace, info))),
    renameStack: (from, to) => call(async () => (await renaming()).renameStack(workspace, from, to)),
    removeStack: (stack, options) =>
      call(async () => (await renaming()).removeStack(workspace, stack, options?.force === true)),
    moveStack: (stack, move) =>
      call(async () => {
        const lasting = backend === local || options.storage === "memory" ? undefined : local;
        return (await import("./move.ts")).moveStack(workspace, lasting, { ...stack }, { ...move });
      }),
    moveResources: (from, to, urns, options) =>
      call(async () => (await import("./state/move-resources.ts")).moveResources(workspace, from, to, urns, options)),

    addSchema: (source, options) =>
      call(async () => {
        const file = await (await sources()).schemaFile(workspace, source, schemaOrigins);
        return options?.override ? schemas.override(file) : schemas.add(file);
      }),
    listSchemas: (options) =>
      call(async () => (options?.catalogue ? (await sources()).withCatalogue(await schemas.list()) : schemas.list())),
    removeSchema: (name) => call(() => schemas.remove(name)),
    getSchema: (name, tokens = []) =>
      call(async () => (await sources()).excerptFor(name, await schemas.get(name), tokens)),
    exportSchema: (name) => call(() => schemas.file(name)),

    getDraft: (key) => call(() => drafts.getDraft(key)),
    setDraft: (key, text) => call(() => drafts.setDraft(key, text)),

    requestPersistence: () => call(async () => (options.storage === "memory" ? { persisted: false } : persistence())),
    async wipe() {
      lifetime.closing.check();
      await closeAfter(namespace.wipe);
    },
    close: (options) => (options?.abrupt ? end() : closeAfter(() => saveAllUnsaved(workspace)).catch(() => {})),
  };
}
