// The gateway's side of a run's record of calls. src/backend/bucket/calls.ts says how it keeps a dead run from calling.
import { setImmediate as nextTurn } from "node:timers/promises";
import { isLockHeld, type KeptCall, recordCrypter, recordOf, type StoredCalls } from "../../../backend/bucket/calls.ts";
import { layoutOf } from "../../../backend/bucket/layout.ts";
import { LEASE_SECONDS } from "../../../backend/bucket/lease.ts";
import { putIf, recordBytes, recordIn } from "../../../backend/bucket/records.ts";
import { labelOf } from "../../../backend/errors.ts";
import { withNullForSecrets } from "../../../backend/pulumi-state.ts";
import { StackstepError } from "../../../model/errors.ts";
import { mapValues, type Properties } from "../../../model/values.ts";
import type { Bucket } from "../../../ports/blobs.ts";
import type { CallRecord, Collected } from "../../../ports/provider.ts";
import { collected } from "../session/operations.ts";

/** A live client journals an outcome sooner than this, or starts a call whose write takes the outcome along. */
const OUTCOME_DELAY_MS = 200;
/** However short locks are, a busy gateway is not taken for dead sooner. */
const MIN_SECONDS = 5;
/**
 * A record is removed only after its run's lock, so this soon after seeing the lock, the write that admits calls need not
 * look for it first. If it brings the record back all the same, no call is made, and any later change removes it again.
 */
const LOCK_SEEN_MS = 1000;

/** What a plugin says about a failure may quote anything. */
function withoutSecrets(outcome: Collected, secretOutputs: readonly string[]): Collected {
  const blank = (outputs: Properties = {}) =>
    mapValues(withNullForSecrets(outputs), (value, name) => (secretOutputs.includes(name) ? null : value));
  if (outcome.status === "succeeded") return { ...outcome, outputs: blank(outcome.outputs) };
  if (outcome.status === "failed") return { ...outcome, message: "It failed" };
  if (outcome.status === "unknown") return outcome;
  const object = { id: outcome.object.id, outputs: blank(outcome.object.outputs) };
  return { ...outcome, object, reasons: ["It did not become healthy"] };
}

/** `undefined` unless the bucket has this record, and no session has written it yet. */
export async function keepCalls({ blobs, leaseSeconds = LEASE_SECONDS }: Bucket, record: CallRecord) {
  const { name } = record;
  const at = layoutOf(record);
  const key = at.calls + name;
  async function read() {
    const blob = await blobs.get(key);
    return blob && { etag: blob.etag, ...(await recordIn<StoredCalls>(blob.bytes, key)) };
  }
  let stored = recordOf(`${name}_`) === name ? await read() : undefined;
  if (!stored || stored.calls) return undefined;

  const crypter = record.key === undefined ? undefined : await recordCrypter(record.key);
  const seconds = Math.max(leaseSeconds, MIN_SECONDS);
  const calls = new Map<string, KeptCall>();
  const withheld = new Map<string, readonly string[]>();
  const running = new Set<Promise<void>>();
  /** The operations whose outcomes are neither in the bucket nor in the journal. */
  const unsaved = new Set<string>();
  let writes = 0;
  let last: Promise<unknown> = Promise.resolve();
  let next: { readonly written: Promise<void>; held?: Promise<boolean> } | undefined;
  let timer: NodeJS.Timeout | undefined;
  let due = Infinity;
  let lockSeen = -Infinity;

  async function write(admits: boolean): Promise<void> {
    // This write takes along all that the timer was set for.
    clearTimeout(timer);
    due = Infinity;
    const outcomes = [...unsaved];
    // The count makes each write differ from the last, so that the store gives it a new time.
    const fields = { calls: Object.fromEntries(calls), seconds, writes: ++writes };
    while (stored) {
      const condition = { ifMatch: stored.etag, orGone: admits && performance.now() - lockSeen < LOCK_SEEN_MS };
      const etag = await putIf(blobs, key, recordBytes({ key: stored.key, ...fields }), condition);
      // Otherwise a new passphrase has changed its key, or it is removed since nothing in it is pending.
      stored = etag ? { ...stored, etag } : await read();
      if (etag) break;
    }
    for (const operation of outcomes) unsaved.delete(operation);
  }

  /** All that is asked for before a write begins shares that write. */
  function save() {
    if (next) return next;
    const written = last.then(nextTurn).then(() => {
      const admits = next?.held !== undefined;
      next = undefined;
      return write(admits);
    });
    last = written.catch(() => {}).then(() => saveAfter(seconds * 250));
    next = { written };
    return next;
  }

  function saveAfter(milliseconds: number): void {
    if (!stored || running.size + unsaved.size === 0 || due <= performance.now() + milliseconds) return;
    due = performance.now() + milliseconds;
    clearTimeout(timer);
    timer = setTimeout(() => {
      due = Infinity;
      if (running.size + unsaved.size > 0) save();
    }, milliseconds).unref();
  }

  async function isHeld(): Promise<boolean> {
    const asked = performance.now();
    const held = stored !== undefined && (await isLockHeld(blobs, at, name));
    lockSeen = held ? asked : -Infinity;
    return held;
  }

  async function admit(operation: string): Promise<void> {
    calls.set(operation, { running: true });
    const group = save();
    group.held ??= group.written.then(isHeld);
    if (await group.held) return;
    throw new StackstepError("conflict", `This run has lost its lock on ${labelOf(record)}, so the call was not made`);
  }

  async function keep(operation: string, outcome: Collected): Promise<void> {
    const kept = crypter
      ? { ciphertext: await crypter.encrypt(JSON.stringify(outcome)) }
      : { plain: withoutSecrets(outcome, withheld.get(operation) ?? []) };
    if (!calls.has(operation)) return;
    calls.set(operation, kept);
    unsaved.add(operation);
    saveAfter(OUTCOME_DELAY_MS);
  }

  return {
    covers: (operation: string): boolean => recordOf(operation) === name,

    /** Makes the call once the bucket has it, if its run still holds the lock. */
    run(operation: string, call: () => Promise<unknown>): Promise<unknown> {
      const outcome = admit(operation).then(call);
      const keeping: Promise<void> = collected(outcome)
        .then((result) => keep(operation, result))
        .catch(() => keep(operation, { status: "unknown" }))
        .then(() => void running.delete(keeping));
      running.add(keeping);
      return outcome;
    },

    withhold: (operation: string, outputs: readonly string[]): void => void withheld.set(operation, outputs),

    /** Its outcome is in the journal. */
    forget(operation: string): void {
      for (const kept of [calls, withheld, unsaved]) kept.delete(operation);
    },

    /** Waits for the calls that run, and writes their outcomes. If that fails, it is tried again later. */
    async close(): Promise<void> {
      await Promise.all(running);
      if (unsaved.size > 0) save();
      await last;
    },
  };
}

export type KeptCalls = Awaited<ReturnType<typeof keepCalls>>;
