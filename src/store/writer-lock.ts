// One writer for each stack, across tabs.
import type { StackSummary } from "../api/stack.ts";
import { StackstepError } from "../model/errors.ts";
import type { Locks, Release } from "./locks.ts";

export type Running = NonNullable<StackSummary["running"]>;

export const writerLock = (id: string): string => `writer/${id}`;
// The writer also holds a lock whose name says what it is doing. That note needs no write, and dies with its tab.
const notePrefix = (id: string) => `running/${id}/`;

export function runningIn(held: readonly string[], id: string): Running | undefined {
  const note = held.find((name) => name.startsWith(notePrefix(id)));
  const [kind, since] = note?.slice(notePrefix(id).length).split("/") ?? [];
  return kind && since ? { kind: kind as Running["kind"], since } : undefined;
}

export async function lockStack(
  locks: Locks,
  stack: { readonly id: string; readonly project: string; readonly stack: string },
  kind: Running["kind"],
  options: { readonly wait?: boolean | undefined; readonly signal?: AbortSignal | undefined },
): Promise<{ readonly running: Running; readonly release: Release }> {
  const name = writerLock(stack.id);
  let release = options.wait ? await locks.acquire(name, options.signal) : await locks.tryAcquire(name);
  // For an instant at each end of a run, its writer holds the lock without the note.
  for (let attempt = 1; !release; attempt++) {
    const other = runningIn(await locks.held(), stack.id);
    if (other || attempt === 20) {
      const what = other ? `${other.kind} has been running since ${other.since}` : "another operation is running";
      throw new StackstepError("locked", `The stack ${stack.project}/${stack.stack} is locked: ${what}`);
    }
    await new Promise((resolve) => setTimeout(resolve, 5 * attempt));
    release = await locks.tryAcquire(name);
  }
  const releaseWriter = release;
  const running = { kind, since: new Date().toISOString() };
  const releaseNote = await locks.acquire(`${notePrefix(stack.id)}${kind}/${running.since}`);
  return { running, release: async () => void (await Promise.all([releaseNote(), releaseWriter()])) };
}
