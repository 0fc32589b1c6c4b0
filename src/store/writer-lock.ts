// One writer for each stack, across tabs.
import type { StackRef } from "../api/stack.ts";
import { labelOf } from "../backend/errors.ts";
import type { LockOptions, Running, StackLock } from "../backend/port.ts";
import { StackstepError } from "../model/errors.ts";
import type { Locks } from "./locks.ts";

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
  stack: StackRef & { readonly id: string },
  kind: Running["kind"],
  options: LockOptions,
): Promise<StackLock> {
  const name = writerLock(stack.id);
  let release = options.wait ? await locks.acquire(name, options.signal) : await locks.tryAcquire(name);
  // For an instant at each end of a run, its writer holds the lock without the note.
  for (let attempt = 1; !release; attempt++) {
    const other = runningIn(await locks.held(), stack.id);
    if (other || attempt === 20) {
      const what = other ? `${other.kind} has been running since ${other.since}` : "another operation is running";
      throw new StackstepError("locked", `The stack ${labelOf(stack)} is locked: ${what}`);
    }
    await new Promise((resolve) => setTimeout(resolve, 5 * attempt));
    release = await locks.tryAcquire(name);
  }
  const releaseWriter = release;
  const running = { kind, since: new Date().toISOString() };
  const releaseNote = await locks.acquire(`${notePrefix(stack.id)}${kind}/${running.since}`);
  return { running, release: async () => void (await Promise.all([releaseNote(), releaseWriter()])) };
}
