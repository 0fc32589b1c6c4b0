// The frame of every change to a stack's state: the lock, and the record in history.
import type { UpdateKind } from "../api/stack.ts";
import { labelOf } from "../backend/errors.ts";
import type { LockOptions, StoredState, Update, UpdateEnd, UpdateStart } from "../backend/port.ts";
import { hasCode, messageOf, StackstepError } from "../model/errors.ts";
import type { EngineEvent } from "../model/events.ts";
import type { Cancellation } from "./lifetime.ts";
import { exportState } from "./state/export.ts";
import { Stopper } from "./stopper.ts";
import type { OpenStack, Selection } from "./workspace.ts";

export type StateChange = Pick<UpdateEnd, "state" | "entries" | "rename" | "passphrase">;

export interface Writer extends Cancellation {
  /** Stopped when the writer must end as a dead tab would. */
  readonly crashed: Stopper;
  /** Begins the next update, from the stored state. */
  begin(summary: Omit<UpdateStart["summary"], "started">, program?: UpdateStart["program"]): Promise<Update>;
  /** An update that calls no provider, in one commit. */
  record(message: string, change: (before: StoredState) => StateChange, kind?: UpdateKind): Promise<void>;
}

export interface WriteOptions extends LockOptions {
  /** The state is about to be replaced, so one that is damaged, or cannot be saved, does not stand in the way. */
  readonly replacing?: boolean | undefined;
}

/** Tries again to store what a failed write left in memory. The caller holds the lock. */
export async function saveUnsaved(open: OpenStack): Promise<void> {
  await open.unsaved?.save().catch((cause) => {
    if (!hasCode(cause, "conflict")) throw cause;
    const message = "Another writer changed the stack while part of its state was only in this engine's memory";
    throw new StackstepError("conflict", `${message}. Export this engine's state, then import it or reload`);
  });
  open.unsaved = undefined;
}

/** What tells watching tabs of a change that has no steps. */
function announcement(message: string): EngineEvent[] {
  const timestamp = Math.floor(Date.now() / 1000);
  return [
    { kind: "stdout", message: `${message}\n`, sequence: 0, timestamp },
    { kind: "cancel", sequence: 1, timestamp },
  ];
}

export function asWriter<T>(
  { workspace: { lifetime }, stored, open, options: ref }: Selection,
  lockedFor: UpdateKind,
  { wait, signal, replacing }: WriteOptions,
  work: (writer: Writer) => Promise<T>,
): Promise<T> {
  return lifetime.cancellable(signal, async (cancel) => {
    cancel.stopper.check();
    const lock = await stored.lock(lockedFor, { wait, signal: cancel.signal });
    const crashed = new Stopper();
    crashed.onStop((reason) => cancel.stopper.stop(reason));
    const forget = lifetime.ended.onStop((reason) => crashed.stop(reason));
    // A crashed run's code goes on for a while, and must write nothing once the lock is another's.
    let writing: Promise<unknown> | undefined;
    async function unlessCrashed<R>(write: () => Promise<R>): Promise<R> {
      crashed.check();
      const written = write();
      writing = written;
      return written;
    }

    const begin: Writer["begin"] = async (given, program) => {
      const summary = { ...given, started: lock.running.since };
      const update = await unlessCrashed(() => stored.begin({ summary, program, replacing }));
      return {
        before: update.before,
        write: (entries, events) => unlessCrashed(() => update.write(entries, events)),
        finish: (end) => unlessCrashed(() => update.finish(end)),
      };
    };
    const record: Writer["record"] = async (message, change, kind = lockedFor) => {
      const update = await begin({ kind, message });
      await update.finish({ ...change(update.before), events: announcement(message), status: "succeeded", counts: {} });
      open.unsaved = undefined;
    };
    async function run(): Promise<T> {
      await stored.confirm();
      await saveUnsaved(open).catch((error) => (replacing ? undefined : Promise.reject(error)));
      return work({ ...cancel, crashed, begin, record });
    }

    const done = crashed.race(run()).finally(async () => {
      await writing?.catch(() => {});
      forget();
      open.writer = undefined;
      await lock.release();
    });
    open.writer = {
      async crash() {
        crashed.stop(new StackstepError("cancelled", `The run on ${labelOf(ref)} was interrupted`));
        await done.catch(() => {});
      },
    };
    return done;
  });
}

/** Hands a state, or else the stored one, to the host's checkpoint hook. `outcome` says what holds if that fails. */
export async function mirror(selection: Selection, outcome: string, given?: StoredState): Promise<void> {
  const { onCheckpoint } = selection.options;
  if (!onCheckpoint) return;
  try {
    const state = given ?? (await selection.stored.load());
    await onCheckpoint({ state: await exportState(selection, state, {}), revision: state.revision });
  } catch (cause) {
    if (hasCode(cause, "passphrase-required"))
      throw new StackstepError(cause.code, `A stack with secrets and a checkpoint hook needs a passphrase. ${outcome}`);
    const code = cause instanceof StackstepError ? cause.code : "storage-failed";
    const message = `The checkpoint hook failed: ${messageOf(cause)}. ${outcome}`;
    throw new StackstepError(code, message, { cause });
  }
}
