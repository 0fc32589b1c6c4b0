// Runs that change a stack: under its lock, after approval, journalled and entered in history.
import type { ChangeOptions } from "../../api/operations.ts";
import type { UpdateKind } from "../../api/stack.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { RunResult, UpdatePlan } from "../../model/run.ts";
import { asUpperBound } from "../../plan/saved-plan.ts";
import { GroupJournal } from "../../store/group-journal.ts";
import { packProgram, type StoredProgram } from "../../store/history.ts";
import type { UpdateLog } from "../../store/update-log.ts";
import { currentSettings } from "../config.ts";
import { labelOf, type Selection } from "../workspace.ts";
import { asWriter, mirror, record, type Writer } from "../writing.ts";
import { deploy, type Pass } from "./deploy.ts";
import { type Task, yamlOf } from "./prepare.ts";
import { openPlan, runnableSnapshot, shownResult, succeeded } from "./preview.ts";
import { eventKeeper, hidden } from "./stored-events.ts";

const KINDS: Record<Task["kind"], UpdateKind> = {
  update: "update",
  refresh: "refresh",
  destroy: "destroy",
  import: "import-resources",
  recover: "recover",
};

/** An export is as large as the stack, so one is made each time the journal has grown by this share of it. */
const MIRROR_SHARE = 1 / 4;

/** Resolves to the plan that the host approved. */
async function approvedPlan(selection: Selection, pass: Pass, options: ChangeOptions): Promise<UpdatePlan | undefined> {
  const { stopper } = pass.cancel;
  const preview = await stopper.race(deploy(selection, pass));
  const shown = succeeded(await shownResult(selection, preview, options), pass.cancel);
  if (!(await stopper.race(options.approve?.(shown))))
    throw new StackstepError("declined", "The plan was not approved, so none of it was carried out");
  return preview.plan && asUpperBound(preview.plan);
}

function mirroring(selection: Selection, log: UpdateLog, writer: Writer): (entries: number) => Promise<void> {
  let due = log.state().snapshot.resources.length * MIRROR_SHARE;
  let mirrored = log.state().revision;
  return async (entries) => {
    due -= entries;
    if (due > 0) return;
    const state = log.state();
    if (state.revision === mirrored) return;
    [due, mirrored] = [state.snapshot.resources.length * MIRROR_SHARE, state.revision];
    await writer.crashed.race(mirror(selection, state));
  };
}

/** Puts a fault that the deployment engine did not see, or saw only in part, first among the run's errors. */
function failedBy(result: RunResult, error: unknown, remedy = ""): RunResult {
  const code = error instanceof StackstepError ? error.code : "internal";
  const others = result.diagnostics.filter(({ message }) => !message.includes(messageOf(error)));
  const diagnostics = [{ severity: "error", code, message: messageOf(error) + remedy } as const, ...others];
  return { ...result, status: "failed", diagnostics };
}

async function journalled(selection: Selection, writer: Writer, log: UpdateLog, pass: Pass): Promise<RunResult> {
  const { open } = selection;
  const journal = new GroupJournal(log, selection.options.onCheckpoint && mirroring(selection, log, writer));
  const { onEvent, showSecrets } = pass.options;
  const keep = eventKeeper((event) => journal.addEvent(showSecrets ? hidden(event, pass.settings.config) : event));
  const options: Pass["options"] = {
    ...pass.options,
    onEvent(event) {
      if (writer.crashed.reason) return;
      keep(event);
      onEvent?.(event);
    },
  };
  let result = await deploy(selection, { ...pass, options, journal });
  writer.crashed.check();

  if (journal.failure) result = failedBy(result, journal.failure);
  const end = { status: result.status, counts: result.counts };
  try {
    open.remember(await journal.finish(end));
  } catch (error) {
    writer.crashed.check();
    if (!journal.unsaved) return journal.failure ? result : failedBy(result, error, ". The state itself is saved");
    open.unsaved = { journal, end };
    return failedBy(result, error, ". Part of the state is only in memory: export the stack before you close this tab");
  }
  if (journal.failure) return result;
  return mirror(selection, log.state()).then(
    () => result,
    (error) => failedBy(result, error),
  );
}

export function change(selection: Selection, task: Task, given: ChangeOptions): Promise<RunResult> {
  const { approve, ...options } = given;
  const yaml = yamlOf(task);
  return asWriter(selection, KINDS[task.kind], options, async (writer) => {
    const [settings, state] = await Promise.all([currentSettings(selection), selection.open.state()]);
    if (state.previewOnly) {
      const message = `Real providers made the state of ${labelOf(selection.options)}, and the stack is simulated`;
      throw new StackstepError(
        "wrong-mode",
        `${message}. Preview it here, or import it into a real stack to change it`,
      );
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

    async function perform(run: Pass, message?: string, program?: StoredProgram): Promise<RunResult> {
      writer.stopper.check();
      if (misnamed) {
        const move = await writer.begin(`Moved the state to ${labelOf(selection.options)}`, { kind: "edit" });
        await record(selection, move, { replacement: { ...state, snapshot } });
        misnamed = false;
      }
      const log = await writer.begin(message, { kind: KINDS[run.task.kind], program });
      const result = await journalled(selection, writer, log, { ...run, snapshot: log.state().snapshot });
      snapshot = log.state().snapshot;
      return succeeded(result, writer);
    }

    if (approve) {
      // A preview cannot settle what an interrupted run left, and the plan would not survive its being settled later.
      const settling = {
        ...pass({}),
        task: { kind: "recover", decisions: [] } as const,
        options: { inspect: options.inspect },
      };
      if (snapshot.pending.length > 0) await perform(settling);
      plan = await approvedPlan(selection, pass({ onEvent: undefined, savePlan: true }), given);
    }
    return perform(pass({ savePlan: false }), options.message, yaml && packProgram(yaml));
  });
}
