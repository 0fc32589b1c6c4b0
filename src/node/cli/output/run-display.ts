// What a run prints. Results go to stdout; messages and progress go to stderr as they happen.
import type { EngineEvent, PendingOperation, RunResult, StackRef } from "../../../entries/common.ts";
import { describeEvent, describePlan, describeValue, toPulumiEvent } from "../../../entries/tools.ts";
import type { RunFlags } from "../flags.ts";
import { print, printJson, say, type Terminal } from "../terminal.ts";
import { pendingLines, remedyFor } from "./diagnostics.ts";
import { printPlan } from "./plan.ts";
import { statusDisplay } from "./statuses.ts";

interface DisplayOptions extends StackRef {
  readonly command: string;
  readonly flags: RunFlags;
  /** Tell of each step as it starts and ends, since a real one can take minutes. */
  readonly progress: boolean;
  /** The program is a Node project's, so YAML cannot be added to it. */
  readonly isNode: boolean;
}

export interface RunDisplay {
  onEvent(event: EngineEvent): void;
  /** Returns whether the command succeeded. */
  finish(result: RunResult, pending: readonly PendingOperation[]): boolean;
}

const OUTPUT_LIMIT = 2000;

export function runDisplay(
  terminal: Terminal,
  { command, project, stack, flags, progress, isNode }: DisplayOptions,
): RunDisplay {
  const errorsShown: string[] = [];
  const statuses = statusDisplay(terminal);
  return {
    onEvent(event) {
      statuses.hide();
      if (event.kind === "policy-violation" || (event.kind === "diagnostic" && event.severity === "error"))
        errorsShown.push(event.message);
      if (flags.json) printJson(terminal, JSON.stringify(toPulumiEvent(event, { showSecrets: flags["show-secrets"] })));
      const line = describeEvent(event, { progress: progress && !flags.json });
      const isStatus = event.kind === "diagnostic" && event.ephemeral;
      if (line && !isStatus) say(terminal, line);
      if (!flags.json) statuses.follow(event);
    },
    finish({ status, preview, changes, outputs, diagnostics, yaml }, pending) {
      const plan = describePlan(changes);
      // A failure to save comes after the last event, and is put first among the errors.
      const failure = diagnostics.find(({ severity }) => severity === "error");
      if (failure && !errorsShown.some((shown) => failure.message.includes(shown)))
        say(terminal, `error: ${failure.message}`);
      for (const remedy of remedyFor(failure?.code)) say(terminal, remedy);
      const unexpected = flags["expect-no-changes"] && plan.hasChanges;
      if (unexpected) say(terminal, "error: There are changes, and --expect-no-changes was given.");
      const unsettled = pending.length > 0;
      if (unsettled) {
        const remedy =
          "Settle a create with `stackstep recover --adopt RESOURCE=ID` if it made an object, or else `--drop RESOURCE`.";
        for (const line of [...pendingLines(pending), remedy]) say(terminal, line);
      }
      const ok = status === "succeeded" && !unexpected && !(command === "recover" && unsettled);
      // The YAML is written after the last event.
      const lacksYaml = command === "import" && ok && !yaml ? diagnostics.at(-1) : undefined;
      if (lacksYaml) say(terminal, `warning: ${lacksYaml.message}`);
      if (flags.json) return ok;

      printPlan(terminal, plan);
      const shown = status === "succeeded" ? Object.entries(outputs) : [];
      const title = preview && command !== "preview" ? `preview of ${command}` : command;
      const advice = isNode ? "Declare in the program's code what this YAML does" : "Add this to the program";
      print(terminal, [
        ...(shown.length > 0
          ? ["Outputs:", ...shown.map(([key, value]) => `    ${key}: ${describeValue(value, OUTPUT_LIMIT)}`), ""]
          : []),
        ...(yaml ? [`${advice}, or its next update will delete what was imported:`, "", ...yaml.split("\n")] : []),
        ...(ok || plan.hasChanges ? [plan.summary] : []),
        `${project}/${stack}: ${title} ${ok ? "succeeded" : status === "cancelled" ? "was cancelled" : "failed"}.`,
      ]);
      return ok;
    },
  };
}
