// Making and finding stacks.
import type { Connection, StackOptions } from "../api/engine.ts";
import type { StackRef, StackSummary } from "../api/stack.ts";
import { alreadyExists, noSuchStack, requireMode } from "../backend/errors.ts";
import type { Mode, StackInfo, StoredStack } from "../backend/port.ts";
import { StackstepError } from "../model/errors.ts";
import { deepEqual } from "../model/values.ts";
import { type Selection, selectionOf, type Workspace } from "./workspace.ts";

/** Both are parts of URNs and of config keys. A stack's name also goes into a file's name. */
export function checkNames(ref: StackRef): void {
  const check = (field: keyof StackRef, form: RegExp, rule: string) => {
    const name = ref?.[field];
    if (typeof name === "string" && form.test(name)) return;
    throw new StackstepError("invalid-argument", `The ${field} name ${JSON.stringify(name)} must be 1 to 100 ${rule}`);
  };
  check("project", /^[^:/\p{Cc}]{1,100}$/u, "characters, with no colon or slash");
  check("stack", /^[\w.-]{1,100}$/, "letters, digits, hyphens, underscores or dots");
}

/** Another tool may have named a stack more freely, and it must still open, if only to be renamed. */
export async function checkUnlessStored({ backend }: Workspace, ref: StackRef): Promise<void> {
  try {
    checkNames(ref);
  } catch (error) {
    const stored = await backend.list();
    if (!stored.some(({ project, stack }) => project === ref?.project && stack === ref.stack)) throw error;
  }
}

function wantedMode(options: StackOptions): Mode | undefined {
  const { mode, connection, dynamicProviders } = options;
  if (![undefined, null, "real", "simulated"].includes(mode))
    throw new StackstepError("invalid-argument", 'The mode of a stack is "simulated" or "real"');
  // A simulated stack's gateway only runs programs.
  const needsReal = connection && !(mode === "simulated" && connection.gateway && !connection.providers);
  if (!needsReal && (mode === "simulated" || !dynamicProviders?.length)) return mode ?? undefined;
  requireMode(options, mode ?? "real", "real");
  return "real";
}

async function openOrCreate({ backend, host }: Workspace, options: StackOptions, mustBeNew: boolean) {
  const access = { mode: wantedMode(options), passphrase: options.passphrase, unwrapKey: options.unwrapKey };
  const open = (): Promise<StoredStack | undefined> | undefined =>
    mustBeNew ? undefined : backend.open(options, access);
  const mode = access.mode ?? (host ? "real" : "simulated");
  // Another tab may make the stack between the first two steps.
  const stored = (await open()) ?? (await backend.create(options, { ...access, mode })) ?? (await open());
  if (stored) return stored;
  throw mustBeNew ? alreadyExists(options) : noSuchStack(options);
}

export async function select(workspace: Workspace, given: StackOptions, mustBeNew: boolean): Promise<Selection> {
  const options = { ...given };
  await checkUnlessStored(workspace, options);
  const selection = selectionOf(workspace, await openOrCreate(workspace, options, mustBeNew), options);
  if (options.connection) {
    const { stored, open } = selection;
    // JSON leaves out the header functions.
    const connection: Connection = JSON.parse(JSON.stringify(options.connection));
    if (!deepEqual(connection, (await stored.settings()).connection))
      await stored.changeSettings((settings) => ({ ...settings, connection }));
    open.connection = options.connection;
    open.providerSchemas.clear();
  }
  return selection;
}

/** The backend's account of a stack, with what is only in this engine's memory. */
export function summarize({ stacks }: Workspace, { id, outdated: _, ...stored }: StackInfo): StackSummary {
  const state = stacks.get(id)?.unsaved?.state;
  if (!state) return { ...stored, unsaved: false };
  const { resources, pending } = state.snapshot;
  return { ...stored, unsaved: true, revision: state.revision, resources: resources.length, pending: pending.length };
}
