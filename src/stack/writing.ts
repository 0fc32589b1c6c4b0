// The frame of every change to a stack's state: the lock, and the record in history.
import type { UpdateKind } from "../api/stack.ts";
import { hasCode, messageOf, StackstepError } from "../model/errors.ts";
import type { EngineEvent } from "../model/events.ts";
import { EMPTY_SNAPSHOT } from "../model/resource.ts";
import { closedError } from "../store/errors.ts";
import type { StoredProgram } from "../store/history.ts";
import { readHead, type StoredState } from "../store/state-log.ts";
import type { Store } from "../store/store.ts";
import { type UpdateEnd, UpdateLog } from "../store/update-log.ts";
import { lockStack } from "../store/writer-lock.ts";
import type { Cancellation } from "./lifetime.ts";
import type { OpenStack } from "./open-stack.ts";
import { exportState } from "./state/export.ts";
import { Stopper } from "./stopper.ts";
import { currentEntry, labelOf, type Selection } from "./workspace.ts";

export interface Writer extends Cancellation {
  /** Stopped when the writer must end as a dead tab would. */
  readonly crashed: Stopper;
  /** Begins the next update, from the stored state. */
  begin(message?: string, more?: { kind?: UpdateKind; program?: StoredProgram | undefined }): Promise<UpdateLog>;
}

export interface WriteOptions {
  readonly wait?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
  /** The state is about to be replaced, so one that is damaged, or cannot be saved, does not stand in the way. */
  readonly replacing?: boolean | undefined;
}

/** Tries again to store what a failed write left in memory. The caller holds the lock. */
export async function saveUnsaved(open: OpenStack): Promise<void> {
  if (!open.unsaved) return;
  const { journal, end } = open.unsaved;
  if (!journal.log.isNewest(await readHead(open.records))) {
    throw new StackstepError(
      "conflict",
      "Another tab changed the stack while part of its state was only in this tab's memory. Export this tab's state, " +
        "then import it or reload",
    );
  }
  open.remember(await journal.finish(end));
  open.unsaved = undefined;
}

export function asWriter<T>(
  selection: Selection,
  kind: UpdateKind,
  options: WriteOptions,
  work: (writer: Writer) => Promise<T>,
): Promise<T> {
  const { workspace, open, options: ref } = selection;
  const { lifetime, historyLimit, backend } = workspace;
  return lifetime.cancellable(options.signal, async (cancel) => {
    cancel.stopper.check();
    const stack = { id: open.records.id, project: ref.project, stack: ref.stack };
    const { running, release } = await lockStack(backend.locks, stack, kind, { ...options, signal: cancel.signal });
    const crashed = new Stopper();
    crashed.onStop((reason) => cancel.stopper.stop(reason));
    // A crashed run's code goes on for a while, and must write nothing once the lock is another's.
    let committing: Promise<void> | undefined;
    const commit: Store["commit"] = async (writes) => {
      crashed.check();
      committing = backend.store.commit(writes);
      return committing;
    };
    const records = { ...open.records, store: { ...backend.store, commit } };
    const forget = lifetime.ended.onStop(() => crashed.stop(closedError()));

    async function unread() {
      const head = await readHead(open.records);
      return { head, state: { snapshot: EMPTY_SNAPSHOT, revision: head.revision, cost: 0 } };
    }
    const begin: Writer["begin"] = async (message, more) => {
      const { head, state } = await open
        .stored()
        .catch((error) => (options.replacing ? unread() : Promise.reject(error)));
      const summary = { kind: more?.kind ?? kind, started: running.since, message };
      return new UpdateLog(records, { head, before: state, summary, program: more?.program, historyLimit });
    };
    async function run(): Promise<T> {
      await currentEntry(selection);
      await saveUnsaved(open).catch((error) => (options.replacing ? undefined : Promise.reject(error)));
      return work({ ...cancel, crashed, begin });
    }

    const done = crashed.race(run()).finally(async () => {
      await committing?.catch(() => {});
      forget();
      open.writer = undefined;
      await release();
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

/** Hands the state to the host's checkpoint hook. */
export async function mirror(selection: Selection, state: StoredState): Promise<void> {
  const { onCheckpoint } = selection.options;
  if (!onCheckpoint) return;
  try {
    await onCheckpoint({ state: await exportState(selection, state, {}), revision: state.revision });
  } catch (cause) {
    if (hasCode(cause, "passphrase-required"))
      throw new StackstepError(cause.code, "A stack with secrets and a checkpoint hook needs a passphrase");
    const code = cause instanceof StackstepError ? cause.code : "storage-failed";
    const message = `The checkpoint hook failed: ${messageOf(cause)}. The state is safe in this browser`;
    throw new StackstepError(code, message, { cause });
  }
}

/** Records a change that calls no provider, in one commit. Its events tell watching tabs of it. */
export async function record(
  { open }: Selection,
  log: UpdateLog,
  change: Pick<UpdateEnd, "entries" | "replacement" | "writes">,
): Promise<StoredState> {
  const timestamp = Math.floor(Date.now() / 1000);
  const events: EngineEvent[] = [
    { kind: "stdout", message: `${log.message}\n`, sequence: 0, timestamp },
    { kind: "cancel", sequence: 1, timestamp },
  ];
  log.apply(change.entries ?? []);
  const state = await log.finish({ ...change, events, status: "succeeded", counts: {} });
  open.remember(state);
  open.unsaved = undefined;
  return state;
}
