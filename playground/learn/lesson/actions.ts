// Plays a lesson's set-up or solution, by doing what a learner could do.
import { type Engine, type RecoveryDecision, StackstepError } from "stackstep";
import { draftOfTexts, textOf, withText } from "../../scene/draft.ts";
import { projectIn, sourcesOf } from "../../scene/program-text.ts";
import { nameOf } from "../../session/names.ts";
import type { Operation, Run } from "../../session/run.ts";
import { Session } from "../../session/session.ts";
import { unclaimedObjects } from "../../session/stack-view.ts";
import { messageOf } from "../../ui/notices.ts";
import { Recorder } from "../stepper/recorder.ts";
import type { Stop } from "../stepper/timeline.ts";
import type { Action, Lesson } from "./format.ts";
import type { Path } from "./parse.ts";

const fail = (message: string): never => {
  throw new StackstepError("invalid-file", message);
};
const named = (urn: string | undefined, name: string) => urn !== undefined && nameOf(urn) === name;

/** A part of a lesson could not be played. */
export class LessonFault extends Error {
  readonly path: Path;
  readonly why: string;

  constructor(path: Path, cause: unknown) {
    super(`The lesson's ${path.slice(0, -1).join(".")}[${path.at(-1)}] failed: ${messageOf(cause)}`, { cause });
    this.path = path;
    this.why = messageOf(cause);
  }
}

/** The lesson's stack with its program, before the set-up, and the other stacks that it refers to. */
export async function openLesson(engine: Engine, lesson: Lesson): Promise<Session> {
  const create = (program: string, stack: string) =>
    engine.createStack({ project: projectIn(program) ?? "lesson", stack, mode: "simulated" });
  for (const [i, { name, program }] of (lesson.stacks ?? []).entries()) {
    await create(program, name)
      .then((stack) => stack.up({ program }))
      .catch((cause) => Promise.reject(new LessonFault(["stacks", i], cause)));
  }
  const stack = await create(lesson.program, "dev");
  for (const [key, value] of Object.entries(lesson.config ?? {})) await stack.setConfig(key, value);
  for (const [key, value] of Object.entries(lesson.secrets ?? {})) await stack.setConfig(key, value, { secret: true });
  const session = await Session.open(engine, stack, draftOfTexts(lesson.program, lesson.files), { practice: true });
  await session.planned();
  return session;
}

/** Leaves the stack as the learner first finds it. */
export async function setUp(session: Session, lesson: Lesson): Promise<Recorder> {
  await play(new Recorder(session), lesson.setup ?? [], ["setup"]);
  // The policies come in afterwards, so that a set-up can deploy what they forbid.
  session.edit({ policies: lesson.policies, options: {} });
  await session.planned();
  // A new recorder knows nothing of how the stack came to be as it is.
  return new Recorder(session);
}

export const startLesson = async (engine: Engine, lesson: Lesson): Promise<Recorder> =>
  setUp(await openLesson(engine, lesson), lesson);

/** `after` is called once each action has its plan. */
export async function play(recorder: Recorder, actions: readonly Action[], place: Path, after?: () => void) {
  for (const [i, action] of actions.entries()) {
    try {
      await perform(recorder, action);
      await recorder.session.planned();
    } catch (cause) {
      throw new LessonFault([...place, i], cause);
    }
    after?.();
  }
}

async function perform(recorder: Recorder, action: Action): Promise<void> {
  const { session } = recorder;
  const { draft, view } = session;
  const { edit, program, run, change, remove, put, faults, adopt, drop, forget } = action;
  const idOf = (name: string) =>
    view.objects?.findLast(({ urn, id }) => named(urn, name) || id === name)?.id ?? fail(`the cloud has no "${name}"`);
  const pendingOf = (name: string) =>
    view.snapshot.pending.find(({ resource }) => named(resource.urn, name)) ?? fail(`"${name}" is not pending`);
  const newObjectOf = (name: string) =>
    unclaimedObjects(view, pendingOf(name).resource.urn)[0]?.id ?? fail(`the cloud has no new object for "${name}"`);
  const urnOf = (name: string) =>
    view.snapshot.resources.find(({ urn }) => named(urn, name))?.urn ?? fail(`the state has no "${name}"`);
  const recover = async (decision: RecoveryDecision) =>
    expectStatus(await recorder.play("recover", { decisions: [decision] }), "succeeded");

  if (edit) {
    const file = edit.file ?? (sourcesOf(draft)[0] as string);
    const text = textOf(draft, file);
    if (!text.includes(edit.find)) fail(`${file} does not hold ${JSON.stringify(edit.find)}`);
    session.edit(
      withText(
        draft,
        file,
        text.replace(edit.find, () => edit.replace),
      ),
    );
  } else if (program) session.edit(withText(draft, sourcesOf(draft)[0] as string, program));
  else if (run === "save-plan") await session.savePlan();
  else if (run) await runAs(recorder, run, action);
  else if (change) await session.apply(({ cloud }) => cloud.change(idOf(change.resource), change.properties));
  else if (remove) await session.apply(({ cloud }) => cloud.remove(idOf(remove)));
  else if (put) await session.apply(({ cloud }) => cloud.put({ id: put.id, type: put.type, inputs: put.properties }));
  else if (faults) await session.apply(({ cloud }) => cloud.configure({ faults }));
  else if (adopt) await recover({ operation: pendingOf(adopt).id, action: "adopt", id: newObjectOf(adopt) });
  else if (drop) await recover({ operation: pendingOf(drop).id, action: "drop" });
  else if (forget) await session.apply((stack) => stack.edit({ kind: "delete", urn: urnOf(forget) }));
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
