// Making, finding, renaming and removing stacks.
import type { Connection, StackOptions } from "../api/engine.ts";
import type { StackRef, StackSummary } from "../api/stack.ts";
import { hasCode, StackstepError } from "../model/errors.ts";
import { deepEqual } from "../model/values.ts";
import {
  type CatalogEntry,
  entryWrite,
  findEntry,
  listEntries,
  newStackWrites,
  readSettings,
  settingsWrite,
  withCatalog,
} from "../store/catalog.ts";
import { randomHex } from "../store/cipher.ts";
import { stackKey, stackLayout } from "../store/layout.ts";
import { headFields, readHead } from "../store/state-log.ts";
import { only, under } from "../store/store.ts";
import { lockStack, runningIn } from "../store/writer-lock.ts";
import { changeSettings, movedConfig } from "./config.ts";
import {
  currentEntry,
  labelOf,
  openEntry,
  openWithKey,
  requireEntry,
  type Selection,
  selectionOf,
  type Workspace,
} from "./workspace.ts";
import { asWriter, record } from "./writing.ts";

/** Both are parts of URNs and of config keys. A stack's name also goes into a file's name. */
function checkNames(ref: StackRef): void {
  const check = (field: keyof StackRef, form: RegExp, rule: string) => {
    const name = ref?.[field];
    if (typeof name === "string" && form.test(name)) return;
    throw new StackstepError("invalid-argument", `The ${field} name ${JSON.stringify(name)} must be 1 to 100 ${rule}`);
  };
  check("project", /^[^:/\p{Cc}]{1,100}$/u, "characters, with no colon or slash");
  check("stack", /^[\w.-]{1,100}$/, "letters, digits, hyphens, underscores or dots");
}

const alreadyExists = (ref: StackRef) =>
  new StackstepError("already-exists", `The stack ${labelOf(ref)} already exists`);

function modeFor(workspace: Workspace, options: StackOptions, existing?: CatalogEntry): CatalogEntry["mode"] {
  const hasProviders = Boolean(options.connection || options.dynamicProviders?.length);
  const mode = existing?.mode ?? options.mode ?? (hasProviders || workspace.host ? "real" : "simulated");
  if (mode !== "real" && mode !== "simulated")
    throw new StackstepError("invalid-argument", 'The mode of a stack is "simulated" or "real"');
  if (mode === (options.mode ?? mode) && (mode === "real" || !hasProviders)) return mode;
  const wanted = mode === "real" ? "be simulated" : "use real providers";
  throw new StackstepError(
    "wrong-mode",
    `The stack ${labelOf(options)} is ${mode}, so it cannot ${wanted}. Use another stack`,
  );
}

async function create(workspace: Workspace, options: StackOptions): Promise<CatalogEntry | undefined> {
  const { backend, keyring } = workspace;
  const [id, key] = [randomHex(8), randomHex(32)];
  const { project, stack } = options;
  const mode = modeFor(workspace, options);
  const entry = { id, project, stack, mode, tags: {}, key: await keyring.wrap(key, options.passphrase) };
  return withCatalog(backend, async () => {
    if (await findEntry(backend, options)) return undefined;
    const { records } = await openWithKey(workspace, id, key);
    await backend.store.commit(await newStackWrites(records, entry));
    return entry;
  });
}

/** Puts the key of a stack that has no passphrase under one, and resolves to its salt. */
async function protect(selection: Selection, key: string, passphrase: string): Promise<string | undefined> {
  const { backend, keyring } = selection.workspace;
  const wrapped = await keyring.wrap(key, passphrase);
  return withCatalog(backend, async () => {
    const entry = await currentEntry(selection);
    if (entry.key.salt === undefined) await backend.store.commit([entryWrite({ ...entry, key: wrapped })]);
    else await keyring.unwrap(entry.key, passphrase, labelOf(entry));
    return entry.key.salt ?? wrapped.salt;
  });
}

export async function select(workspace: Workspace, given: StackOptions, mustBeNew: boolean): Promise<Selection> {
  checkNames(given);
  const options = { ...given };
  const { passphrase } = options;
  const made = (await findEntry(workspace.backend, options)) ? undefined : await create(workspace, options);
  if (mustBeNew && !made) throw alreadyExists(options);
  const entry = made ?? (await requireEntry(workspace, options));
  const mode = modeFor(workspace, options, entry);
  const key = await workspace.keyring.unwrap(entry.key, passphrase, labelOf(entry));
  const selection = { workspace, open: await openWithKey(workspace, entry.id, key), mode, options };
  const salt = entry.key.salt ?? (passphrase === undefined ? undefined : await protect(selection, key, passphrase));

  if (options.connection) {
    // JSON leaves out the header functions.
    const connection: Connection = JSON.parse(JSON.stringify(options.connection));
    if (!deepEqual(connection, (await readSettings(selection.open.records)).connection))
      await changeSettings(selection, (settings) => ({ ...settings, connection }));
    selection.open.connection = options.connection;
    selection.open.providerSchemas.clear();
  }
  return { ...selection, salt };
}

export async function summarize(workspace: Workspace, entry: CatalogEntry, held: string[]): Promise<StackSummary> {
  const { id, project, stack, mode, tags } = entry;
  const head = await readHead({ ...workspace.backend, id });
  const hasPassphrase = entry.key.salt !== undefined;
  const unsaved = workspace.stacks.get(id)?.unsaved !== undefined;
  // The head lags behind an update that has not ended, so the journal is read where its key is at hand.
  const exact = (head.open || unsaved) && (!hasPassphrase || workspace.stacks.has(id));
  const { revision, resources, pending, previewOnly } = exact
    ? headFields(await (await openEntry(workspace, entry)).state())
    : head;
  const state = { revision, resources, pending, previewOnly, unsaved, updated: head.updated };
  return { project, stack, mode, tags, hasPassphrase, ...state, running: runningIn(held, id) };
}

export async function listStacks(workspace: Workspace, project?: string): Promise<StackSummary[]> {
  const [entries, held] = await Promise.all([listEntries(workspace.backend, project), workspace.backend.locks.held()]);
  const unlessRemoved = (error: unknown) => (hasCode(error, "not-found") ? [] : Promise.reject(error));
  return (await Promise.all(entries.map((entry) => summarize(workspace, entry, held).catch(unlessRemoved)))).flat();
}

export async function renameStack(workspace: Workspace, from: StackRef, to: StackRef): Promise<void> {
  checkNames(from);
  checkNames(to);
  const selection = await selectionOf(workspace, from);
  const { records } = selection.open;
  const { moveSnapshot } = await import("../state/edits.ts");
  await asWriter(selection, "edit", {}, async (writer) => {
    const log = await writer.begin(`Renamed the stack from ${labelOf(from)} to ${labelOf(to)}`);
    const state = log.state();
    const replacement = { ...state, snapshot: moveSnapshot(state.snapshot, to) };
    await withCatalog(records, async () => {
      if (await findEntry(records, to)) throw alreadyExists(to);
      const [entry, settings] = [await currentEntry(selection), await readSettings(records)];
      const writes = [
        { remove: only(stackKey(from.project, from.stack)) },
        entryWrite({ ...entry, project: to.project, stack: to.stack }),
        await settingsWrite(records, { ...settings, config: movedConfig(settings.config, from.project, to.project) }),
      ];
      await record(selection, log, { replacement, writes });
    });
  });
}

export async function removeStack(workspace: Workspace, ref: StackRef, force: boolean): Promise<void> {
  checkNames(ref);
  const { backend } = workspace;
  const entry = await requireEntry(workspace, ref);
  const { root } = stackLayout(entry.id);
  const { release } = await lockStack(backend.locks, entry, "edit", {});
  try {
    if (!force) {
      const { resources, pending, hasPassphrase } = await summarize(workspace, entry, []);
      const interrupted =
        hasPassphrase && !workspace.stacks.has(entry.id) && (await readHead({ ...backend, id: entry.id })).open;
      const holds = interrupted ? "an interrupted update" : `${resources} resources and ${pending} pending operations`;
      if (interrupted || resources + pending > 0)
        throw new StackstepError(
          "conflict",
          `The stack ${labelOf(ref)} has ${holds}. Destroy it first, or force its removal`,
        );
    }
    await withCatalog(backend, async () => {
      if ((await requireEntry(workspace, ref)).id !== entry.id)
        throw new StackstepError("conflict", `The stack ${labelOf(ref)} has just been renamed`);
      await backend.store.commit([{ remove: only(stackKey(ref.project, ref.stack)) }, { remove: under(root) }]);
    });
    workspace.stacks.delete(entry.id);
  } finally {
    await release();
  }
}
