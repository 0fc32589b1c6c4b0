import { shortName } from "../../../elements/wording.ts";
import type { EngineEvent } from "../../../model/events.ts";
import type { Snapshot } from "../../../model/resource.ts";

/** The line that a message event makes, in the `file:line:column` form that editors follow. */
export function diagnosticLine(event: EngineEvent): string | undefined {
  const about = (urn: string | undefined, message: string) =>
    urn && !message.includes(shortName(urn)) ? `${shortName(urn)}: ${message}` : message;
  switch (event.kind) {
    case "diagnostic": {
      const { severity, message, urn, range } = event;
      if (severity === "debug" || !message.trim()) return undefined;
      const place = range && [range.file, range.start.line, range.start.column].filter(Boolean).join(":");
      return `${severity.replace("#err", "")}: ${place ? `${place}: ` : ""}${about(urn, message)}`;
    }
    case "policy-violation":
      return `${event.level} policy ${event.pack}/${event.policy}: ${about(event.urn, event.message)}`;
    case "policy-remediation":
      return `policy ${event.pack}/${event.policy}: ${about(event.urn, "its inputs were remediated")}`;
    default:
      return undefined;
  }
}

export const pendingLines = ({ pending }: Snapshot): string[] =>
  pending.map(({ id, type, resource }) => `pending: ${type} ${resource.urn} (operation ${id})`);
