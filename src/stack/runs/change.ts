// Runs that change a stack: under its lock, after approval, journalled and entered in history.
import type { ChangeOptions, ProgramInfo } from "../../api/operations.ts";
import type { UpdateKind } from "../../api/stack.ts";
import { KeptForLater, labelOf } from "../../backend/errors.ts";
import type { StoredState, Update } from "../../backend/port.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { ImportSpec, RunResult, UpdatePlan } from "../../model/run.ts";
import { deepEqual } from "../../model/values.ts";
import { type Selection, stateOf } from "../workspace.ts";
import { asWriter, mirror, type Writer } from "../writing.ts";
import { deploy, type Pass, type Task, yamlOf } from "./deploy.ts";
import { eventKeeper, withoutSecrets } from "./history-events.ts";
import { GroupJournal } from "./journal.ts";
import { openPlan } from "./plans.ts";
import { runnableSnapshot, shownResult, succeeded } from "./preview.ts";
import { runConfig } from "./run-config.ts";

const KINDS: Record<Task["kind"], UpdateKind> = {
  update: "update",
  refresh: "refresh",
  destroy: "destroy",
  import: "import-resources",
  recover: "recover",
};

/** An export is as large as the stack, so one is made each time the journal has grown by this share of it. */
const MIRROR_SHARE = 1 / 4;
const STATE_IS_SAFE = "The engine's own copy of the state is safe";

const changesNothing = ({ changes, counts }: RunResult) =>
  changes.every(({ op, stateDiff }) => !stateDiff && (op === "same" || op === "read" || op === "refresh")) &&
  Object.entries(counts).every(([op, count]) => op === "same" || !count);

/** Resolves to the plan that the host approved. */
async function approvedPlan(selection: Selection, pass: Pass, options: ChangeOptions): Promise<UpdatePlan | undefined> {
  const { stopper } = pass.cancel;
  const preview = await stopper.race(deploy(selection, pass));
  const shown = succeeded(await shownResult(selection, preview, options), pass.cancel);
  const needless = options.approveChangesOnly && changesNothing(preview);
  if (!needless && !(await stopper.race(options.approve?.(shown))))
    throw new StackstepError("declined", "The plan was not approved, so none of it was carried out");
  return preview.plan && (await import("../../plan/saved-plan.ts")).asUpperBound(preview.plan);
}

function mirroring(selection: Selection, writer: Writer, before: StoredState, current: () => StoredState) {
  let due = before.snapshot.resources.length * MIRROR_SHARE;
  let mirrored = before.revision;
  return async (entries: number): Promise<void> => {
    due -= entries;
    if (due > 0) return;
    const state = current();
    if (state.revision === mirrored) return;
    [due, mirrored] = [state.snapshot.resources.length * MIRROR_SHARE, state.revision];
    await writer.crashed.race(mirror(selection, STATE_IS_SAFE, state));
  };
}

/** Puts a fault that the deployment engine did not see, or saw only in part, first among the run's errors. */
function failedBy(result: RunResult, error: unknown, remedy = ""): RunResult {
  const code = error instanceof StackstepError ? error.code : "internal";
  const others = result.diagnostics.filter(({ message }) => !message.includes(messageOf(error)));
  const diagnostics = [{ severity: "error", code, message: messageOf(error) + remedy } as const, ...others];
  return { ...result, status: "failed", diagnostics };
}

async function journalled(selection: Selection, writer: Writer, update: Update, pass: Pass): Promise<RunResult> {
  const { open, stored } = selection;
  const hook = selection.options.onCheckpoint && mirroring(selection, writer, update.before, () => journal.state());
  const journal: GroupJournal = new GroupJournal(update, hook);
  const { onEvent, showSecrets } = pass.options;
  const keep = eventKeeper((event) =>
    journal.addEvent(showSecrets ? withoutSecrets(event, pass.settings.config) : event),
  );
  const options: Pass["options"] = {
    ...pass.options,
    onEvent(event) {
      if (writer.crashed.reason) return;
      keep(event);
      onEvent?.(event);
    },
  };
  let result = await deploy(selection, { ...pass, snapshot: update.before.snapshot, options, journal });
  writer.crashed.check();

  if (journal.failure) result = failedBy(result, journal.failure);
  const end = { status: result.status, counts: result.counts };
  try {
    await journal.finish(end);
  } catch (error) {
    writer.crashed.check();
    if (error instanceof KeptForLater) return failedBy(result, error);
    if (!journal.unsaved) return journal.failure ? result : failedBy(result, error, ". The run's journal is saved");
    open.unsaved = { stored, state: journal.state(), save: () => journal.finish(end) };
    return failedBy(result, error, ". Part of the state is only in memory: export the stack before you close it");
  }
  if (journal.failure) return result;
  return mirror(selection, STATE_IS_SAFE).then(
    () => result,
    (error) => failedBy(result, error),
  );
}

function programInfoOf(task: Task): ProgramInfo | undefined {
  if (task.kind !== "update") return undefined;
  const { programInfo, gateway } = task.program as { programInfo?: ProgramInfo; gateway?: unknown };
  const info = task.programInfo ?? programInfo ?? (typeof gateway === "string" ? { name: gateway } : undefined);
  if (info === undefined) return undefined;
  const { name, version } = info;
  if (name && typeof name === "string" && typeof (version ?? "") === "string") return { name, version };
  throw new StackstepError("invalid-argument", "A program's name, and its version if it has one, must be text");
}

export function change(selection: Selection, asked: Task, given: ChangeOptions): Promise<RunResult> {
  const { approve, ...options } = given;
  // A program of the wrong form is refused before the lock is waited for.
  const files = asked.kind === "update" && asked.programFiles;
  const kept = yamlOf(asked) ?? (files ? yamlOf({ ...asked, program: files }) : undefined);
  const programInfo = programInfoOf(asked);
  const withOwnConfig = runConfig(selection, options);
  let task = asked;
  const label = labelOf(selection.options);
  return asWriter(selection, KINDS[task.kind], options, async (writer) => {
    const [stored, state, orphans = []] = await Promise.all([
      selection.stored.settings(),
      stateOf(selection),
      selection.stored.orphans?.list(),
    ]);
    const settings = withOwnConfig(stored);
    const storesConfig = options.storeConfig !== false && !deepEqual(settings.config, stored.config);
    if (state.previewOnly) {
      const message = `The state of ${label} was made by real providers, so the simulation can only preview against it`;
      throw new StackstepError("wrong-mode", `${message}. A real stack can change it`);
    }
    let snapshot = await runnableSnapshot(selection, state);
    let misnamed = snapshot !== state.snapshot;
    let plan = await openPlan(selection, options.plan);
    const pass = (more: ChangeOptions) => ({
      task,
      settings,
      snapshot,
      cancel: writer,
      options: { ...options, plan, ...more },
    });

    async function perform(run: Pass): Promise<RunResult> {
      writer.stopper.check();
      if (misnamed)
        await writer.record(`Moved the state to ${label}`, () => ({ state: { ...state, snapshot } }), "edit");
      misnamed = false;
      const summary = { kind: KINDS[run.task.kind], message: run.options.message };
      const update = await writer.begin(
        { ...summary, ...(run.task === asked && programInfo && { programInfo }) },
        run.task.kind === "update" ? kept : undefined,
      );
      return succeeded(await journalled(selection, writer, update, run), writer);
    }

    if (orphans.length > 0) {
      const adopt = (imports: readonly ImportSpec[]) => perform({ ...pass({}), task: { kind: "import", imports } });
      task = await (await import("./orphans.ts")).settleOrphans(selection, writer, orphans, task, adopt);
    }
    if (approve) {
      // A preview cannot settle what an interrupted run left, and the plan would not survive its being settled later.
      if (snapshot.pending.length > 0) {
        await perform({
          ...pass({}),
          settings: stored,
          task: { kind: "recover", decisions: [] },
          options: { inspect: options.inspect },
        });
        snapshot = (await stateOf(selection)).snapshot;
      }
      const approveChangesOnly = given.approveChangesOnly && !storesConfig;
      plan = await approvedPlan(selection, pass({ onEvent: undefined, savePlan: true }), {
        ...given,
        approveChangesOnly,
      });
    }
    writer.stopper.check();
    // Before the run, since one that fails midway has still made objects with it.
    if (storesConfig) await selection.stored.changeSettings(withOwnConfig);
    return perform(pass({ savePlan: false }));
  });
}
