// Plays a lesson's set-up or solution, by doing what a learner could do.
import { type Engine, type RecoveryDecision, StackstepError } from "stackstep";
import { projectIn } from "../../scene/program-text.ts";
import { nameOf } from "../../session/names.ts";
import type { Operation, Run } from "../../session/run.ts";
import { Session } from "../../session/session.ts";
import { messageOf } from "../../ui/notices.ts";
import { Recorder } from "../stepper/recorder.ts";
import type { Stop } from "../stepper/timeline.ts";
import type { Action, Lesson } from "./format.ts";

const fail = (message: string): never => {
  throw new StackstepError("invalid-file", message);
};
const named = (urn: string | undefined, name: string) => urn !== undefined && nameOf(urn) === name;

/** A new stack in `engine`, as the learner first finds it. */
export async function startLesson(engine: Engine, lesson: Lesson): Promise<Recorder> {
  const project = projectIn(lesson.program) ?? "lesson";
  const stack = await engine.createStack({ project, stack: "dev", mode: "simulated" });
  for (const [key, value] of Object.entries(lesson.config ?? {})) await stack.setConfig(key, value);
  for (const [key, value] of Object.entries(lesson.secrets ?? {})) await stack.setConfig(key, value, { secret: true });
  const session = await Session.open(engine, stack, { yaml: lesson.program }, { practice: true });
  await session.planned();
  await play(new Recorder(session), lesson.setup ?? [], "setup");
  // The policies come in afterwards, so that a set-up can deploy what they forbid.
  session.edit({ policies: lesson.policies, options: {} });
  await session.planned();
  // A new recorder knows nothing of how the stack came to be as it is.
  return new Recorder(session);
}

export async function play(recorder: Recorder, actions: readonly Action[], place: string): Promise<void> {
  for (const [i, action] of actions.entries()) {
    try {
      await perform(recorder, action);
      await recorder.session.planned();
    } catch (cause) {
      throw new StackstepError("invalid-file", `The lesson's ${place}[${i}] failed: ${messageOf(cause)}`, { cause });
    }
  }
}

async function perform(recorder: Recorder, action: Action): Promise<void> {
  const { session } = recorder;
  const { draft, view } = session;
  const { edit, program, run, change, remove, put, faults, adopt, drop } = action;
  const idOf = (name: string) =>
    view.objects?.findLast(({ urn, id }) => named(urn, name) || id === name)?.id ?? fail(`the cloud has no "${name}"`);
  const pendingOf = (name: string) =>
    view.snapshot.pending.find(({ resource }) => named(resource.urn, name))?.id ?? fail(`"${name}" is not pending`);
  const recover = async (decision: RecoveryDecision) =>
    expectStatus(await recorder.play("recover", { decisions: [decision] }), "succeeded");

  if (edit) {
    if (!draft.yaml.includes(edit.find)) fail(`the program does not hold ${JSON.stringify(edit.find)}`);
    session.edit({ yaml: draft.yaml.replace(edit.find, () => edit.replace) });
  } else if (program) session.edit({ yaml: program });
  else if (run === "save-plan") await session.savePlan();
  else if (run) await runAs(recorder, run, action);
  else if (change) await session.apply(({ cloud }) => cloud.change(idOf(change.resource), change.properties));
  else if (remove) await session.apply(({ cloud }) => cloud.remove(idOf(remove)));
  else if (put) await session.apply(({ cloud }) => cloud.put({ id: put.id, type: put.type, inputs: put.properties }));
  else if (faults) await session.apply(({ cloud }) => cloud.configure({ faults }));
  else if (adopt) await recover({ operation: pendingOf(adopt), action: "adopt", id: idOf(adopt) });
  else if (drop) await recover({ operation: pendingOf(drop), action: "drop" });
}

async function runAs(recorder: Recorder, kind: Operation, { targets, replace, crashAfter, fails }: Action) {
  const { session } = recorder;
  const known = [...session.planner.changes, ...session.view.snapshot.resources];
  const urnOf = (name: string) => known.find(({ urn }) => named(urn, name))?.urn ?? fail(`there is no "${name}"`);
  session.setOptions({ targets: targets?.map(urnOf), replace: replace?.map(urnOf) });
  await session.planned();
  const crashAt: Stop = ({ inspection, call }) =>
    inspection?.kind === "answer" &&
    crashAfter !== undefined &&
    call?.method.toLowerCase() === crashAfter.call &&
    named(call.urn, crashAfter.resource);
  expectStatus(await recorder.play(kind, { crashAt }), crashAfter ? "interrupted" : fails ? "failed" : "succeeded");
}

function expectStatus({ status, result }: Run, wanted: Run["status"]): void {
  const error = result?.diagnostics.find(({ severity }) => severity === "error");
  if (status !== wanted) fail(error?.message ?? `its status is "${status}", not "${wanted}"`);
}
