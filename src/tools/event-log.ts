// From a log of engine events to the changes that it tells of.
import { createChangeLog } from "../events/changes.ts";
import { type EventLog, readEventLog } from "../formats/events.ts";
import { unpacked } from "../formats/gzip.ts";
import type { ResourceChange } from "../model/changes.ts";
import type { EngineEvent } from "../model/events.ts";

/**
 * Reads what `pulumi up --event-log` or `stackstep up --json` wrote, gzipped or not. Unknown kinds of event, and a last
 * line that was cut off, are skipped with a notice. With `strict` they are errors. `name` is for messages.
 */
export async function parseEventLog(
  file: string | Uint8Array,
  { name = "The log", strict }: { readonly name?: string | undefined; readonly strict?: boolean | undefined } = {},
): Promise<EventLog> {
  return readEventLog(typeof file === "string" ? file : await unpacked(file, name), { name, strict });
}

export function changesOf(events: Iterable<EngineEvent>): readonly ResourceChange[] {
  const log = createChangeLog();
  for (const event of events) log.add(event);
  return log.changes();
}
