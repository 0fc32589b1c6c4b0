// Another tab's run is followed through the events that it stores, so a latecomer sees it from its start.
import { lastEvents } from "../backend/last-events.ts";
import type { EngineEvent } from "../model/events.ts";
import { readEvents, readSummary } from "./history.ts";
import { readHead, type StackRecords } from "./state-log.ts";

/** A dead tab says nothing, so a run that has gone quiet is looked at this often. */
const POLL_MS = 1000;

/** `isOwn` tells whether this engine is the one that runs the stack now. */
export async function watchRuns(
  records: StackRecords,
  onEvent: (event: EngineEvent) => void,
  signal: AbortSignal,
  isOwn: () => boolean,
  /** Rejects once the watcher may read no more. */
  confirm: () => Promise<void>,
): Promise<void> {
  /** The updates being followed, oldest first, with how far each has been read. */
  const following = new Map<number, { parts: number; last?: EngineEvent }>();
  let finished = 0;
  let wake = () => {};
  let news = false;
  const follow = (version: number) => {
    if (version > finished && !following.has(version)) following.set(version, { parts: 0 });
    news = true;
    wake();
  };

  /** Resolves to whether the update is over. */
  async function catchUp(version: number, position: { parts: number; last?: EngineEvent }): Promise<boolean> {
    const summary = await readSummary(records, version);
    const parts = await readEvents(records, version, position.parts);
    await confirm();
    position.parts += parts.length;
    for (const event of parts.flat()) {
      if (signal.aborted) return true;
      position.last = event;
      onEvent(event);
      if (event.kind === "cancel") return true;
    }
    if (summary?.status === "running" || signal.aborted) return false;
    for (const event of lastEvents(position.last, summary?.status)) onEvent(event);
    return true;
  }

  const stopListening = records.channel.listen((notice) => {
    if (notice.kind === "events" && notice.stack === records.id) follow(notice.version);
  });
  const onAbort = () => wake();
  signal.addEventListener("abort", onAbort);
  try {
    const head = await readHead(records);
    if (head.open && !isOwn() && (await readSummary(records, head.version))?.status === "running") follow(head.version);
    while (!signal.aborted) {
      news = false;
      for (const [version, position] of following) {
        if (!(await catchUp(version, position))) break;
        following.delete(version);
        finished = version;
      }
      if (news || signal.aborted) continue;
      let timer: ReturnType<typeof setTimeout> | undefined;
      await new Promise<void>((resolve) => {
        wake = resolve;
        if (following.size > 0) timer = setTimeout(resolve, POLL_MS);
      });
      clearTimeout(timer);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    stopListening();
    signal.removeEventListener("abort", onAbort);
  }
}
