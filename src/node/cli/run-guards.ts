// The checks that a state passes before the engine sees it.
import { plural } from "../../elements/wording.ts";
import { StackstepError } from "../../model/errors.ts";
import { isEmpty, type Snapshot } from "../../model/resource.ts";
import { moveSnapshot, type StackName, stackOf } from "../../state/edits.ts";
import { repair } from "../../state/repair.ts";
import { UsageError } from "./arguments.ts";
import type { StateFile } from "./disk/state-file.ts";
import type { RunContext } from "./run-inputs.ts";
import { say, warn } from "./terminal.ts";

export function checkMode({ path, document }: StateFile, simulated: boolean, preview: boolean): void {
  if (isEmpty(document.snapshot) || simulated === (document.simulated === true) || (simulated && preview)) return;
  throw new StackstepError(
    "wrong-mode",
    simulated
      ? `${path} was made by real providers, so the simulation refuses to change it, though it can preview against ` +
          "it. Give the providers with --plugins, --provider or --gateway."
      : `${path} was made by the simulation, so real providers refuse it: its objects do not exist. Use a new state.`,
  );
}

export function checkedName({ project, stack }: StackName): StackName {
  if (!/^[\w.-]{1,100}$/.test(stack)) throw new UsageError("A stack's name is up to 100 letters, digits, and . _ -");
  if (!project || /::|:$/.test(project)) throw new UsageError(`"${project}" cannot be the name of a project`);
  return { project, stack };
}

/** An update with another stack's state would delete all that is in it, so only a preview may pair the two. */
export function asStack(
  { terminal }: RunContext,
  path: string,
  snapshot: Snapshot,
  name: StackName,
  preview: boolean,
): Snapshot {
  const held = stackOf(snapshot);
  if (!held || (held.project === name.project && held.stack === name.stack)) return snapshot;
  const problem = `${path} is the state of ${held.project}/${held.stack}, and not of ${name.project}/${name.stack}.`;
  const move = `stackstep state move ${path} ${name.project}/${name.stack}`;
  if (!preview) throw new StackstepError("conflict", `${problem} If the stack was renamed, run: ${move}`);
  warn(terminal, `${problem} The preview takes it as renamed, which \`${move}\` would do.`);
  return moveSnapshot(snapshot, name);
}

export function sound({ flags, terminal }: RunContext, path: string, snapshot: Snapshot): Snapshot {
  const repaired = repair(snapshot);
  const faults = flags.repair ? repaired.remaining : repaired.faults;
  if (faults.length > 0) {
    const remedy = flags.repair
      ? "A repair cannot mend that."
      : `\`stackstep state repair ${path}\` shows what a repair would change, and --repair makes it.`;
    const message = `${path} fails the integrity check with ${plural(faults.length, "fault")}. The first:`;
    throw new StackstepError("integrity", `${message} ${faults[0]?.message}. ${remedy}`);
  }
  for (const fix of repaired.fixes) say(terminal, `repair: ${fix}`);
  return repaired.snapshot;
}
