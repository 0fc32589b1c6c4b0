// Plays a lesson through, out of sight, and says what is wrong with it.
import { type Engine, parsePath, parseUrn } from "stackstep";
import { PROJECT_FILE } from "../../editor/file-kinds.ts";
import { covers } from "../../policies/rules.ts";
import type { Session } from "../../session/session.ts";
import type { Recorder } from "../stepper/recorder.ts";
import { LessonFault, openLesson, play, setUp } from "./actions.ts";
import { evidenceOf, type Standing, standingIn } from "./check.ts";
import type { Action, Lesson } from "./format.ts";
import { conditionsOf, type LessonFile, type Path } from "./parse.ts";

type Problem = readonly [path: Path, cause: string, line?: number | undefined];

/** The names and types that the lesson's stack has at any time. */
class Seen {
  readonly names = new Set<string>();
  readonly types = new Set<string>();

  add({ view, planner }: Session): void {
    for (const { urn, type } of [...view.snapshot.resources, ...planner.changes, ...(view.objects ?? [])]) {
      this.types.add(type);
      if (urn) this.names.add(parseUrn(urn).name);
    }
  }
}

function* unmatched(lesson: Lesson, { names, types }: Seen): Generator<Problem> {
  const named: (readonly [Path, string | undefined])[] = conditionsOf(lesson).flatMap(([path, condition]) => {
    const { state, cloud, plan, ran, never } = condition;
    const sources = Object.values(state?.takes ?? {}).map((output) => String(parsePath(output)[0]));
    const all = [
      (state ?? cloud ?? plan ?? ran ?? never)?.resource,
      state?.was,
      state?.parent,
      state?.provider,
      ...sources,
    ];
    return all.map((name) => [path, name] as const);
  });
  for (const [path, name] of named) if (name && !names.has(name)) yield [path, `no resource is ever called "${name}"`];
  for (const [path, { cloud }] of conditionsOf(lesson)) {
    if (!cloud?.type || types.has(cloud.type)) continue;
    const whole = [...types].find((type) => type.replace(/\/[^:]*(?=:)/, "").replace(":index:", ":") === cloud.type);
    yield [path, `no object ever has the type "${cloud.type}"${whole ? `. Write it in full, as "${whole}"` : ""}`];
  }
  for (const [i, rule] of (lesson.policies ?? []).entries())
    if (![...types].some((type) => covers(rule, type)))
      yield [["policies", i, "type"], `no resource ever has the type "${rule.type}"`];
  const lists = [
    [["setup"], lesson.setup],
    [["solution", "actions"], lesson.solution.actions],
  ] as const;
  for (const [place, actions = []] of lists) {
    for (const [i, { faults = [] }] of actions.entries()) {
      for (const [j, { resource }] of faults.entries()) {
        const isKnown = !resource || names.has(resource) || resource.includes(":");
        if (!isKnown) yield [[...place, i, "faults", j], `no resource is ever called "${resource}"`];
      }
    }
  }
}

/** The errors of a program that the engine cannot even plan. */
const brokenParts = ({ planner }: Session): Problem[] =>
  (planner.result?.diagnostics ?? [])
    .filter(({ severity }) => severity === "error")
    .map(({ message, range }) => {
      const file = range?.file ?? PROJECT_FILE;
      return [file === PROJECT_FILE ? ["program"] : ["files", file], message, range?.start.line];
    });

/** Each problem names its line. `newEngine` gives an empty engine in memory. */
export async function audit({ lesson, describe }: LessonFile, newEngine: () => Promise<Engine>): Promise<string[]> {
  const problems: Problem[] = [];
  const seen = new Seen();
  let broken: Problem[] = [];

  /** Judges after each action, as the page does. */
  async function standingAfter(recorder: Recorder, actions: readonly Action[], place: Path): Promise<Standing> {
    let standing = standingIn(lesson, evidenceOf(recorder));
    await play(recorder, actions, place, () => {
      seen.add(recorder.session);
      standing = standingIn(lesson, evidenceOf(recorder), standing);
    });
    return standing;
  }

  /** Resolves to whether every action could be played. */
  async function fromTheStart(work: (recorder: Recorder) => Promise<void>): Promise<boolean> {
    const engine = await newEngine();
    let session: Session | undefined;
    try {
      session = await openLesson(engine, lesson);
      seen.add(session);
      broken = brokenParts(session);
      const recorder = await setUp(session, lesson);
      seen.add(session);
      await work(recorder);
      return true;
    } catch (error) {
      if (!(error instanceof LessonFault)) throw error;
      problems.push([error.path, `it fails: ${error.why}`]);
      return false;
    } finally {
      await session?.close();
      await engine.close({ abrupt: true });
    }
  }

  let solved = false;
  const played = await fromTheStart(async (recorder) => {
    const { session } = recorder;
    const planned = new Set(session.planner.result?.changes.map(({ name }) => name));
    for (const [i, name] of (lesson.predict?.resources ?? []).entries())
      if (!planned.has(name)) problems.push([["predict", "resources", i], `the plan has no step for "${name}"`]);
    const first = standingIn(lesson, evidenceOf(recorder));
    if (first.passed) problems.push([["check"], "it holds at the start, so there is nothing to do"]);
    if (first.mistake)
      problems.push([["wrong"], `the learner is told this before doing anything: ${first.mistake.say}`]);
    const { met, mistake, passed } = await standingAfter(recorder, lesson.solution.actions, ["solution", "actions"]);
    solved = passed;
    for (const [i, holds] of met.entries())
      if (!holds) problems.push([["check", i], "it does not hold after the solution"]);
    if (mistake) problems.push([["solution"], `it is taken for a wrong answer: ${mistake.say}`]);
  });
  // A program that its solution mends is broken on purpose.
  if (!solved) problems.unshift(...broken);

  for (const [i, { say, actions }] of (played ? (lesson.wrong ?? []) : []).entries()) {
    if (!actions) continue;
    await fromTheStart(async (recorder) => {
      const { passed, mistake } = await standingAfter(recorder, actions, ["wrong", i, "actions"]);
      const told = mistake?.say;
      if (passed) problems.push([["wrong", i], "its actions pass the task"]);
      else if (told !== say)
        problems.push([
          ["wrong", i],
          `after its actions the learner is told ${told ? `this instead: ${told}` : "nothing"}`,
        ]);
    });
  }
  // A name may belong to a part of the lesson that was never reached.
  if (played) problems.push(...unmatched(lesson, seen));
  return [...new Set(problems.map((problem) => describe(...problem)))];
}
