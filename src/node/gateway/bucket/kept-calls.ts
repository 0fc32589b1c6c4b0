// The gateway's side of a run's record of calls. src/backend/bucket/calls.ts says how it keeps a dead run from calling.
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
import { LockWatch } from "./lock-watch.ts";

/** A live client journals an outcome sooner than this. */
const OUTCOME_DELAY_MS = 200;
/** However short locks are, a busy gateway is not taken for dead sooner. */
const MIN_SECONDS = 5;
/** After this many failed writes, none is made only to close the record. Recovery then takes the gateway for dead. */
const CLOSING_ATTEMPTS = 20;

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
  /** When each outcome came that is neither in the bucket nor in the journal, oldest first. */
  const unsaved = new Map<string, number>();
  let writes = 0;
  let last: Promise<unknown> = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  let lastWrite = 0;
  /** Writes begun since the last one that succeeded. */
  let attempts = 0;
  /** The record in the bucket may say that it is open. */
  let leftOpen = false;
  let opening: Promise<void> | undefined;
  const lock = new LockWatch(async () => stored !== undefined && isLockHeld(blobs, at, name), closeRecord);

  async function write(open: boolean): Promise<void> {
    lastWrite = performance.now();
    attempts++;
    leftOpen ||= open;
    const outcomes = [...unsaved.keys()];
    // The count makes each write differ from the last, so that the store gives it a new time.
    const fields = { calls: Object.fromEntries(calls), open: open || undefined, seconds, writes: ++writes };
    while (stored) {
      const etag = await putIf(blobs, key, recordBytes({ key: stored.key, ...fields }), { ifMatch: stored.etag });
      // Otherwise a new passphrase has changed its key, or it is removed since nothing in it is pending.
      stored = etag ? { ...stored, etag } : await read();
      if (etag) break;
    }
    attempts = 0;
    leftOpen = open;
    for (const operation of outcomes) unsaved.delete(operation);
  }

  /** No write overlaps another, or the look at the lock that follows an opening. */
  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = last.then(work);
    last = done.then(schedule, schedule);
    return done;
  }

  const isToClose = () => lock.isOpen || (leftOpen && attempts < CLOSING_ATTEMPTS);
  const hasNews = () => stored !== undefined && (isToClose() || running.size + unsaved.size > 0);

  /** A write is due as a sign of life, for an outcome, or to close the record. One that failed is not hurried. */
  function untilDue(): number {
    const [oldest = Infinity] = unsaved.values();
    const urgent = attempts === 0 ? [oldest + OUTCOME_DELAY_MS, leftOpen ? lock.openUntil : Infinity] : [];
    return hasNews() ? Math.max(Math.min(lastWrite + seconds * 250, ...urgent) - performance.now(), 0) : Infinity;
  }

  function schedule(): void {
    clearTimeout(timer);
    const saveIfDue = () => inTurn(async () => untilDue() === 0 && write(lock.isOpen));
    if (hasNews()) timer = setTimeout(saveIfDue, untilDue()).unref();
  }

  async function openRecord(): Promise<void> {
    await write(true);
    await lock.open();
  }

  function closeRecord(): void {
    lock.close();
    inTurn(async () => hasNews() && write(lock.isOpen));
  }

  async function admit(operation: string): Promise<void> {
    const came = performance.now();
    calls.set(operation, { running: true });
    if (!lock.lost && !lock.isOpen) {
      opening ??= inTurn(() => openRecord().finally(() => (opening = undefined)));
      await opening;
    }
    await lock.seenFor(came);
    if (stored && !lock.lost) return;
    throw new StackstepError("conflict", `This run has lost its lock on ${labelOf(record)}, so the call was not made`);
  }

  async function keep(operation: string, outcome: Collected): Promise<void> {
    const kept = crypter
      ? { ciphertext: await crypter.encrypt(JSON.stringify(outcome)) }
      : { plain: withoutSecrets(outcome, withheld.get(operation) ?? []) };
    if (!calls.has(operation)) return;
    calls.set(operation, kept);
    unsaved.set(operation, performance.now());
    schedule();
  }

  return {
    covers: (operation: string): boolean => recordOf(operation) === name,

    /** Makes the call once the record is open, if its run still holds the lock. */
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

    /** Waits for the calls that run, and writes their outcomes in a closed record. If that fails, it is tried again later. */
    async close(): Promise<void> {
      await Promise.all(running);
      closeRecord();
      await last;
    },
  };
}

export type KeptCalls = Awaited<ReturnType<typeof keepCalls>>;
