// Plays a lesson's set-up or solution, by doing what a learner could do.
import { type Engine, parseUrn, StackstepError } from "stackstep";
import { projectIn } from "../../prototype/program-text.ts";
import { type RunKind, type RunOptions, Workshop } from "../workshop/workshop.ts";
import type { Action, Lesson } from "./format.ts";

const fail = (message: string): never => {
  throw new StackstepError("invalid-file", message);
};
const named = (urn: string | undefined, name: string) => urn !== undefined && parseUrn(urn).name === name;

/** A new stack in `engine`, as the learner first finds it. */
export async function startLesson(engine: Engine, lesson: Lesson): Promise<Workshop> {
  const project = projectIn(lesson.program) ?? "lesson";
  const stack = await engine.createStack({ project, stack: "dev", mode: "simulated" });
  for (const [key, value] of Object.entries(lesson.config ?? {})) await stack.setConfig(key, value);
  for (const [key, value] of Object.entries(lesson.secrets ?? {})) await stack.setConfig(key, value, { secret: true });
  // The policies come in afterwards, so that a set-up can deploy what they forbid.
  const workshop = new Workshop(stack, { yaml: lesson.program });
  await workshop.sync();
  await play(workshop, lesson.setup ?? [], "setup");
  workshop.rules = lesson.policies ?? [];
  workshop.begin();
  await workshop.sync();
  return workshop;
}

export async function play(workshop: Workshop, actions: readonly Action[], place: string): Promise<void> {
  for (const [i, action] of actions.entries()) {
    try {
      await perform(workshop, action);
      await workshop.sync();
    } catch (cause) {
      throw new StackstepError("invalid-file", `The lesson's ${place}[${i}] failed: ${(cause as Error).message}`, {
        cause,
      });
    }
  }
}

async function perform(workshop: Workshop, action: Action): Promise<void> {
  const { cloud } = workshop.stack;
  const { edit, program, run, change, remove, put, faults, adopt, drop } = action;
  const objectOf = (name: string) =>
    workshop.objects.findLast(({ urn, id }) => named(urn, name) || id === name) ?? fail(`the cloud has no "${name}"`);
  const pendingOf = (name: string) =>
    workshop.snapshot.pending.find(({ resource }) => named(resource.urn, name))?.id ?? fail(`"${name}" is not pending`);

  if (edit) {
    if (!workshop.program.includes(edit.find)) fail(`the program does not hold ${JSON.stringify(edit.find)}`);
    workshop.program = workshop.program.replace(edit.find, () => edit.replace);
  } else if (program) workshop.program = program;
  else if (run === "save-plan") await workshop.savePlan();
  else if (run) await runAs(workshop, run, action);
  else if (change) await cloud.change(objectOf(change.resource).id, change.properties);
  else if (remove) await cloud.remove(objectOf(remove).id);
  else if (put) await cloud.put({ id: put.id, type: put.type, inputs: put.properties });
  else if (faults) await cloud.configure({ faults });
  else if (adopt)
    await expect(workshop, "succeeded", "recover", {
      decisions: [{ operation: pendingOf(adopt), action: "adopt", id: objectOf(adopt).id }],
    });
  else if (drop)
    await expect(workshop, "succeeded", "recover", { decisions: [{ operation: pendingOf(drop), action: "drop" }] });
}

async function runAs(
  workshop: Workshop,
  kind: RunKind,
  { targets, replace, crashAfter, fails }: Action,
): Promise<void> {
  const known = [...(workshop.preview?.changes ?? []), ...workshop.snapshot.resources];
  const urnOf = (name: string) => known.find(({ urn }) => named(urn, name))?.urn ?? fail(`there is no "${name}"`);
  workshop.targets = targets?.map(urnOf) ?? [];
  workshop.replace = replace?.map(urnOf) ?? [];
  await expect(workshop, crashAfter ? "interrupted" : fails ? "failed" : "succeeded", kind, {
    crashAt:
      crashAfter &&
      (({ inspection, call }) =>
        inspection?.kind === "answer" &&
        call?.method.toLowerCase() === crashAfter.call &&
        named(call.urn, crashAfter.resource)),
  });
}

async function expect(workshop: Workshop, status: string, kind: RunKind, options?: RunOptions): Promise<void> {
  const run = await workshop.run(kind, options);
  const error = run.diagnostics.find(({ severity }) => severity === "error");
  if (run.status !== status) fail(error?.message ?? `its status is "${run.status}", not "${status}"`);
}
