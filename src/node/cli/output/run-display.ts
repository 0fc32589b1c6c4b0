// What a run prints. Results go to stdout; messages and progress go to stderr as they happen.
import type { EngineEvent, RunResult, Snapshot, StackRef, StackstepError } from "../../../entries/common.ts";
import { describeEvent, describePlan, describeValue, toPulumiEvent } from "../../../entries/tools.ts";
import type { RunFlags } from "../flags.ts";
import { print, say, type Terminal } from "../terminal.ts";
import { pendingLines } from "./diagnostics.ts";
import { printPlan } from "./plan.ts";

interface DisplayOptions extends StackRef {
  readonly command: string;
  readonly flags: RunFlags;
  /** Tell of each step as it starts and ends, since a real one can take minutes. */
  readonly progress: boolean;
}

export interface RunDisplay {
  onEvent(event: EngineEvent): void;
  /** Returns whether the command succeeded. */
  finish(outcome: RunResult & { snapshot: Snapshot; failure?: StackstepError | undefined }): boolean;
}

const OUTPUT_LIMIT = 2000;

export function runDisplay(
  terminal: Terminal,
  { command, project, stack, flags, progress }: DisplayOptions,
): RunDisplay {
  return {
    onEvent(event) {
      if (flags.json) terminal.out(`${JSON.stringify(toPulumiEvent(event, { showSecrets: flags["show-secrets"] }))}\n`);
      const line = describeEvent(event, { progress: progress && !flags.json });
      if (line) say(terminal, line);
    },
    finish({ status, preview, changes, outputs, diagnostics, snapshot, failure }) {
      const plan = describePlan(changes);
      const errors = [
        failure && !diagnostics.some(({ message }) => message.includes(failure.message)) && failure.message,
        flags["expect-no-changes"] && plan.hasChanges && "There are changes, and --expect-no-changes was given.",
      ].filter(Boolean);
      for (const error of errors) say(terminal, `error: ${error}`);
      const unsettled = !preview && snapshot.pending.length > 0;
      if (unsettled) {
        const remedy =
          "Settle a create with `stackstep recover --adopt RESOURCE=ID` if it made an object, or else `--drop RESOURCE`.";
        say(terminal, [...pendingLines(snapshot), remedy].join("\n"));
      }
      const ok = status === "succeeded" && !failure && errors.length === 0 && !(command === "recover" && unsettled);
      if (flags.json) return ok;

      printPlan(terminal, plan);
      const shown = status === "succeeded" ? Object.entries(outputs) : [];
      const title = preview && command !== "preview" ? `preview of ${command}` : command;
      print(terminal, [
        ...(shown.length > 0
          ? ["Outputs:", ...shown.map(([key, value]) => `    ${key}: ${describeValue(value, OUTPUT_LIMIT)}`), ""]
          : []),
        ...(ok || plan.hasChanges ? [plan.summary] : []),
        `${project}/${stack}: ${title} ${ok ? "succeeded" : status === "cancelled" ? "was cancelled" : "failed"}.`,
      ]);
      return ok;
    },
  };
}
