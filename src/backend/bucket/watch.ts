// Follows others' updates by looking at the bucket: at the journal of one that is running, and then at history.
import type { EngineEvent } from "../../model/events.ts";
import { lastEvents } from "../last-events.ts";
import { readHistory, readUpdate } from "./history.ts";
import type { Place } from "./place.ts";

const POLL_MS = 1000;

/** `isOwn` tells the updates that the watcher's own engine made, by when they started. */
export async function watchUpdates(
  place: Place,
  onEvent: (event: EngineEvent) => void,
  signal: AbortSignal,
  isOwn: (started: string) => boolean,
): Promise<void> {
  const [newest] = await readHistory(place);
  let version = (newest?.version ?? 0) + (newest?.status === "running" ? 0 : 1);
  // Between two looks there may be more updates than history shows.
  const unlimited = { ...place, context: { ...place.context, historyLimit: Infinity } };
  let seen: readonly EngineEvent[] = [];

  /** Resolves to whether the update is over. */
  async function catchUp(): Promise<boolean> {
    const update = await readUpdate(unlimited, version).catch((error) =>
      error.code === "not-found" ? undefined : Promise.reject(error),
    );
    if (!update) return false;
    const over = update.status !== "running";
    if (isOwn(update.started)) return over;
    const ending = over ? lastEvents(update.events.at(-1), update.status) : [];
    for (const event of [...update.events.slice(seen.length), ...ending]) if (!signal.aborted) onEvent(event);
    seen = update.events;
    return over;
  }

  while (!signal.aborted) {
    // A bucket that is out of reach for a while ends no watch.
    const over = await catchUp().catch((error) =>
      error.code === "storage-unavailable" || signal.aborted ? false : Promise.reject(error),
    );
    if (over) [version, seen] = [version + 1, []];
    else if (!signal.aborted) {
      await new Promise<void>((resolve) => {
        const wake = () => {
          clearTimeout(timer);
          signal.removeEventListener("abort", wake);
          resolve();
        };
        const timer = setTimeout(wake, POLL_MS);
        signal.addEventListener("abort", wake);
      });
    }
  }
}
