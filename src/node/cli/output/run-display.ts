// What a run prints. Results go to stdout; messages and progress go to stderr as they happen.
import { shortName } from "../../../elements/wording.ts";
import { toPulumiEvent } from "../../../formats/events.ts";
import type { StackstepError } from "../../../model/errors.ts";
import type { EngineEvent } from "../../../model/events.ts";
import type { Snapshot } from "../../../model/resource.ts";
import type { RunResult } from "../../../model/run.ts";
import { isDefaultProvider } from "../../../model/urn.ts";
import type { StackName } from "../../../state/edits.ts";
import type { RunFlags } from "../flags.ts";
import { print, say, type Terminal } from "../terminal.ts";
import { diagnosticLine, pendingLines } from "./diagnostics.ts";
import { changeLines, hasChanges, summaryLine, valueText } from "./plan.ts";

interface DisplayOptions extends StackName {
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
const PHASES = { "resource-pre": "started", "resource-outputs": "done", "operation-failed": "failed" };

function progressLine(event: EngineEvent): string | undefined {
  if (!("step" in event)) return undefined;
  const { op, urn, old, new: next } = event.step;
  const callsProvider = op !== "same" && op !== "replace" && (next ?? old)?.custom && !isDefaultProvider(urn);
  return callsProvider ? `  ${op} ${shortName(urn)}: ${PHASES[event.kind]}` : undefined;
}

export function runDisplay(
  terminal: Terminal,
  { command, project, stack, flags, progress }: DisplayOptions,
): RunDisplay {
  return {
    onEvent(event) {
      if (flags.json) terminal.out(`${JSON.stringify(toPulumiEvent(event, { showSecrets: flags["show-secrets"] }))}\n`);
      const line = diagnosticLine(event) ?? (progress && !flags.json ? progressLine(event) : undefined);
      if (line) say(terminal, line);
    },
    finish({ status, preview, changes, outputs, diagnostics, snapshot, failure }) {
      const errors = [
        failure && !diagnostics.some(({ message }) => message.includes(failure.message)) && failure.message,
        flags["expect-no-changes"] && hasChanges(changes) && "There are changes, and --expect-no-changes was given.",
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

      terminal.out(changeLines(changes, { color: terminal.color }));
      const shown = status === "succeeded" ? Object.entries(outputs) : [];
      const title = preview && command !== "preview" ? `preview of ${command}` : command;
      print(terminal, [
        ...(shown.length > 0
          ? ["Outputs:", ...shown.map(([key, value]) => `    ${key}: ${valueText(value, OUTPUT_LIMIT)}`), ""]
          : []),
        ...(ok || hasChanges(changes) ? [summaryLine(changes)] : []),
        `${project}/${stack}: ${title} ${ok ? "succeeded" : status === "cancelled" ? "was cancelled" : "failed"}.`,
      ]);
      return ok;
    },
  };
}
