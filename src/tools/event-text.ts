// An engine event as a line of text.
import { shortName } from "../elements/wording.ts";
import type { EngineEvent } from "../model/events.ts";
import { isDefaultProvider } from "../model/urn.ts";

const PHASES = { "resource-pre": "started", "resource-outputs": "done", "operation-failed": "failed" };

/**
 * The line for a message or a policy's finding, in the `file:line:column` form that editors follow. With `progress`, a
 * step that calls a provider has a line as it starts and as it ends, and for each status. Other events have none.
 */
export function describeEvent(
  event: EngineEvent,
  { progress = false }: { readonly progress?: boolean | undefined } = {},
): string | undefined {
  const about = (urn: string | undefined, message: string) =>
    urn && !message.includes(shortName(urn)) ? `${shortName(urn)}: ${message}` : message;
  switch (event.kind) {
    case "diagnostic": {
      const { severity, message, urn, range } = event;
      if (severity === "debug" || !message.trim()) return undefined;
      if (event.ephemeral) return progress ? `  ${about(urn, message.trim())}` : undefined;
      const place = range && [range.file, range.start.line, range.start.column].filter(Boolean).join(":");
      return `${severity.replace("#err", "")}: ${place ? `${place}: ` : ""}${about(urn, message)}`;
    }
    case "error":
      return `error: ${event.message}`;
    case "policy-violation":
      return `${event.level} policy ${event.pack}/${event.policy}${event.severity ? ` (${event.severity})` : ""}: ${about(event.urn, event.message)}`;
    case "policy-remediation":
      return `policy ${event.pack}/${event.policy}: ${about(event.urn, "its inputs were remediated")}`;
    case "resource-pre":
    case "resource-outputs":
    case "operation-failed": {
      const { op, urn, old, new: next } = event.step;
      const callsProvider = op !== "same" && op !== "replace" && (next ?? old)?.custom && !isDefaultProvider(urn);
      return progress && callsProvider ? `  ${op} ${shortName(urn)}: ${PHASES[event.kind]}` : undefined;
    }
    default:
      return undefined;
  }
}
