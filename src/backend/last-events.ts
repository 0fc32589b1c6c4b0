// Every run that a watcher follows ends in a `cancel` event, even one that died.
import type { UpdateSummary } from "../api/stack.ts";
import type { EngineEvent } from "../model/events.ts";

/** What an update that is over still lacks after its `last` stored event. */
export function lastEvents(last: EngineEvent | undefined, status: UpdateSummary["status"] | undefined): EngineEvent[] {
  if (last?.kind === "cancel") return [];
  let sequence = last?.sequence ?? -1;
  const stamp = () => ({ sequence: ++sequence, timestamp: Math.floor(Date.now() / 1000) });
  const death: EngineEvent[] =
    status === "interrupted"
      ? [{ kind: "diagnostic", severity: "error", message: "The run was interrupted", ...stamp() }]
      : [];
  return [...death, { kind: "cancel", ...stamp() }];
}
