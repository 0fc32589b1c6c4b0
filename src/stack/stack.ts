// The public face of one stack. It is a plain object, so that it can be lent across the worker's boundary.

import type { ChangeOptions } from "../api/operations.ts";
import type { Stack } from "../api/stack.ts";
import { StackstepError } from "../model/errors.ts";
import { outputsOf } from "../model/resource.ts";
import { blind, type Value } from "../model/values.ts";
import { readHistory, readUpdate } from "../store/history.ts";
import { watchRuns } from "../store/watch.ts";
import { currentSettings, exportConfig, importConfig, setConfig, setTag } from "./config.ts";
import { cloudOf, requireSimulated } from "./providers/simulated.ts";
import { change } from "./runs/change.ts";
import type { Task } from "./runs/prepare.ts";
import { preview } from "./runs/preview.ts";
import { summarize } from "./stacks.ts";
import { exportState } from "./state/export.ts";
import { currentEntry, type Selection } from "./workspace.ts";

/** A copy, since a caller that sorts or edits it must not reach the state that the next run starts from. */
const shown = <T>(data: T, options?: { readonly showSecrets?: boolean | undefined }): T =>
  structuredClone(options?.showSecrets ? data : (blind(data as Value) as T));

function listOf<T>(items: readonly T[], what: string): readonly T[] {
  if (Array.isArray(items)) return items;
  throw new StackstepError("invalid-argument", `The ${what} must be a list`);
}

// What few runs need is loaded when it is first used. Exporting is not: a rescue must not need the network.
const edits = () => import("./state/edits.ts");

export function stackOf(selection: Selection): Stack {
  const { workspace, open, mode } = selection;
  const { lifetime, backend } = workspace;
  const call = <T>(work: () => Promise<T>) => lifetime.track(work);
  /** For work that does not itself make sure that the stack is still there. */
  const read = <T>(work: () => Promise<T>) => call(() => currentEntry(selection).then(work));
  const run = (task: () => Task, options: ChangeOptions = {}) => call(() => change(selection, task(), options));

  return {
    project: selection.options.project,
    stack: selection.options.stack,
    mode,
    cloud: cloudOf(selection),

    preview: (options) =>
      call(() => {
        const { destroy, program, policies } = {
          destroy: false,
          program: undefined as never,
          policies: [],
          ...options,
        };
        return preview(selection, destroy ? { kind: "destroy" } : { kind: "update", program, policies }, options ?? {});
      }),
    up: (options) => run(() => ({ kind: "update", program: options?.program, policies: options?.policies }), options),
    refresh: (options) => run(() => ({ kind: "refresh" }), options),
    destroy: (options) => run(() => ({ kind: "destroy" }), options),
    importResources: (imports, options) =>
      run(() => ({ kind: "import", imports: listOf(imports, "resources") }), options),
    recover: (decisions = [], options) =>
      run(() => ({ kind: "recover", decisions: listOf(decisions, "decisions") }), options),
    watch: (onEvent, caller) =>
      read(() =>
        lifetime.cancellable(caller, ({ signal }) =>
          watchRuns(open.records, onEvent, signal, () => open.writer !== undefined),
        ),
      ),
    crash: () =>
      call(async () => {
        requireSimulated(selection, "can be crashed");
        await open.writer?.crash();
      }),

    info: () => call(async () => summarize(workspace, await currentEntry(selection), await backend.locks.held())),
    outputs: (options) => read(async () => shown(outputsOf((await open.state()).snapshot), options)),
    snapshot: (options) => read(async () => shown((await open.state(options?.version)).snapshot, options)),

    getConfig: (options) => call(async () => shown((await currentSettings(selection)).config, options)),
    setConfig: (key, value, options) => call(() => setConfig(selection, key, value, options?.secret === true)),
    importConfig: (file, options) => call(() => importConfig(selection, file, options?.passphrase)),
    exportConfig: (options) => call(() => exportConfig(selection, options?.passphrase)),
    setTag: (name, value) => call(() => setTag(selection, name, value)),

    // An unsaved outcome must reach its file even if the database can no longer be read.
    export: (options) =>
      (open.unsaved ? call : read)(async () => exportState(selection, await open.state(), options ?? {})),
    import: (file, options) =>
      call(async () => (await import("./state/import.ts")).importState(selection, file, options ?? {})),
    edit: (edit) => call(async () => (await edits()).editState(selection, edit)),
    repair: (options) => read(async () => (await edits()).repairState(selection, options?.apply === true)),

    history: () => read(() => readHistory(open.records)),
    getUpdate: (version) => read(() => readUpdate(open.records, version)),
    diff: (from, to) =>
      read(async () => {
        const { diffSnapshots } = await import("./state/diff.ts");
        return diffSnapshots((await open.state(from)).snapshot, (await open.state(to)).snapshot);
      }),
    restore: (version) => call(async () => (await edits()).restoreState(selection, version)),
  };
}
