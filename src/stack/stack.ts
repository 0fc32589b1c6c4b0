// The public face of one stack. It is a plain object, so that it can be called across the worker's boundary.
import type { ChangeOptions, MaybeProgram, UpOptions } from "../api/operations.ts";
import type { Stack } from "../api/stack.ts";
import { StackstepError } from "../model/errors.ts";
import { outputsOf } from "../model/resource.ts";
import { blind, type Value } from "../model/values.ts";
import { currentSettings, setConfig, setTag } from "./config.ts";
import { cloudOf, requireSimulated } from "./providers/simulated.ts";
import { change } from "./runs/change.ts";
import type { Task } from "./runs/deploy.ts";
import { preview } from "./runs/preview.ts";
import { summarize } from "./stacks.ts";
import { exportState } from "./state/export.ts";
import { type Selection, stateOf } from "./workspace.ts";

/** A copy, since a caller that sorts or edits it must not reach the state that the next run starts from. */
const shown = <T>(data: T, options?: { readonly showSecrets?: boolean | undefined }): T =>
  structuredClone(options?.showSecrets ? data : (blind(data as Value) as T));

function listOf<T>(items: readonly T[], what: string): readonly T[] {
  if (Array.isArray(items)) return items;
  throw new StackstepError("invalid-argument", `The ${what} must be a list`);
}

const programIn = (options: (ChangeOptions & MaybeProgram) | undefined) =>
  options?.runProgram && { program: options.program };

// What few runs need is loaded when it is first used. Exporting is not: a rescue must not need the network.
const configFile = () => import("./config-file.ts");
const edits = () => import("./state/edits.ts");

export function stackOf(selection: Selection): Stack {
  const { workspace, open, stored } = selection;
  const { lifetime } = workspace;
  const call = <T>(work: () => Promise<T>) => lifetime.track(work);
  /** For work that does not itself make sure that the stack is still there. */
  const read = <T>(work: () => Promise<T>) => call(() => stored.confirm().then(work));
  const run = (task: () => Task, options: ChangeOptions | undefined) =>
    call(() => (options?.previewOnly ? preview : change)(selection, task(), options ?? {}));

  const stack: Stack = {
    project: selection.options.project,
    stack: selection.options.stack,
    mode: stored.mode,
    cloud: cloudOf(selection),

    preview(options) {
      const given = { destroy: false, ...options, previewOnly: true };
      return given.destroy ? stack.destroy(given) : stack.up(given as UpOptions);
    },
    up: (options) =>
      run(
        () => ({
          kind: "update",
          program: options?.program,
          policies: options?.policies,
          programInfo: options?.programInfo,
          programFiles: options?.programFiles,
        }),
        options,
      ),
    refresh: (options) => run(() => ({ kind: "refresh", ...programIn(options) }), options),
    destroy: (options) => run(() => ({ kind: "destroy", ...programIn(options) }), options),
    importResources: (imports, options) =>
      run(
        () => ({
          kind: "import",
          imports: listOf(imports, "resources"),
          ...(options?.program && { program: options.program }),
        }),
        options,
      ),
    recover: (decisions = [], options) =>
      run(() => ({ kind: "recover", decisions: listOf(decisions, "decisions") }), options),
    watch: (onEvent, caller) =>
      read(() =>
        lifetime.cancellable(caller, ({ signal }) => stored.watch(onEvent, signal, () => open.writer !== undefined)),
      ),
    crash: () =>
      call(async () => {
        requireSimulated(selection, "can be crashed");
        await open.writer?.crash();
        await (await open.cloud)?.simulation.finishCalls();
      }),

    info: () => call(async () => summarize(workspace, await stored.info())),
    outputs: (options) => read(async () => shown(outputsOf((await stateOf(selection)).snapshot), options)),
    snapshot: (options) => read(async () => shown((await stateOf(selection, options?.version)).snapshot, options)),

    getConfig: (options) => call(async () => shown((await currentSettings(selection)).config, options)),
    setConfig: (key, value, options) => call(() => setConfig(selection, key, value, options?.secret === true)),
    importConfig: (file, options) => call(async () => (await configFile()).importConfig(selection, file, options)),
    exportConfig: (options) => call(async () => (await configFile()).exportConfig(selection, options?.passphrase)),
    setTag: (name, value) => call(() => setTag(selection, name, value)),

    // An unsaved outcome must reach its file even if the backend can no longer be read.
    export: (options) =>
      (open.unsaved ? call : read)(async () => exportState(selection, await stateOf(selection), options ?? {})),
    import: (file, options) =>
      call(async () => (await import("./state/import.ts")).importState(selection, file, options ?? {})),
    edit: (edit) => call(async () => (await edits()).editState(selection, edit)),
    repair: (options) => read(async () => (await edits()).repairState(selection, options?.apply === true)),
    changePassphrase: (next) =>
      call(async () => (await import("./state/passphrase.ts")).changePassphrase(selection, next)),

    history: () => read(() => stored.history()),
    getUpdate: (version) => read(() => stored.update(version)),
    diff: (from, to) =>
      read(async () => {
        const { diffSnapshots } = await import("./state/diff.ts");
        return diffSnapshots((await stateOf(selection, from)).snapshot, (await stateOf(selection, to)).snapshot);
      }),
    restore: (version) => call(async () => (await edits()).restoreState(selection, version)),
  };
  return stack;
}
