// Keeps in touch with the other tabs that have a stack open. A message says only that there is something new to read.
import { idOf, type StackKey } from "./names.ts";

/** "stack" is its state, its config or its cloud. */
export type News = "draft" | "stack";

export interface OtherTabs {
  /** No other tab reads or writes the draft meanwhile. */
  exclusively(work: () => Promise<void>): Promise<void>;
  tell(news: News): void;
  listen(hear: (news: News) => void, signal: AbortSignal): void;
}

let opened: BroadcastChannel | undefined;

export function otherTabs(key: StackKey): OtherTabs {
  // One for the page, since a channel does not hear itself.
  opened ??= new BroadcastChannel("stackstep.playground");
  const [channel, id] = [opened, idOf(key)];
  return {
    exclusively: (work) => navigator.locks.request(`stackstep.playground ${id}`, work),
    tell: (news) => channel.postMessage({ id, news }),
    listen: (hear, signal) =>
      channel.addEventListener("message", ({ data }) => data.id === id && hear(data.news), { signal }),
  };
}
