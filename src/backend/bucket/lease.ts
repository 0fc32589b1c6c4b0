// One writer for a stack. Our lock is a file among Pulumi's, by Pulumi's rule: put it down, then look for others. It is
// also a lease, which its holder writes again and again, so that others can tell when the holder has died.
import type { UpdateKind } from "../../api/stack.ts";
import { StackstepError } from "../../model/errors.ts";
import { labelOf, waitCancelled } from "../errors.ts";
import type { LockOptions, Running } from "../port.ts";
import type { Place } from "./place.ts";
import { bytesOf, jsonIn, pause, putIf, VERSION } from "./records.ts";

export const LEASE_SECONDS = 30;
/** A store may round a blob's time down to a second. */
export const ROUNDING_MS = 1000;
/** Two that start together both step back, so each tries a few times. */
const ATTEMPTS = 4;

interface LockFile {
  readonly pid?: number;
  readonly username?: string;
  readonly hostname?: string;
  readonly timestamp?: string;
  /** Absent from Pulumi's own locks, which never expire. `seconds` is 0 once the run has given the lease up. */
  readonly stackstep?: {
    readonly version: number;
    readonly kind: UpdateKind;
    readonly seconds: number;
    readonly renewals: number;
  };
}

interface Lock {
  readonly key: string;
  readonly etag: string;
  readonly file: LockFile;
  readonly expired: boolean;
}

/** Pulumi counts any file among the locks as one. */
const lockFileIn = (bytes: Uint8Array, key: string) => jsonIn<LockFile>(bytes, key).catch((): LockFile => ({}));

const leaseIn = ({ stackstep }: LockFile) => (stackstep?.version === VERSION ? stackstep : undefined);

async function readLocks({ blobs, at, read }: Place, own?: string): Promise<Lock[]> {
  const { blobs: all, now } = await blobs.list(at.locks);
  const listed = all.filter(({ key }) => key !== own);
  const files = await read("locks", listed, async (bytes, { key, etag }) => ({
    etag,
    file: await lockFileIn(bytes, key),
  }));
  return listed.flatMap(({ key, etag, modified }, i) => {
    const found = files[i];
    if (!found) return [];
    const lease = leaseIn(found.file);
    const lapsed = lease && found.etag === etag && now - modified > lease.seconds * 1000 + ROUNDING_MS;
    return { key, ...found, expired: lease?.seconds === 0 || lapsed === true };
  });
}

const runningOf = ({ username = "someone", hostname, timestamp = "", stackstep }: LockFile): Running => ({
  kind: stackstep?.kind ?? "update",
  since: timestamp,
  holder: stackstep || !hostname ? username : `${username}@${hostname} (Pulumi CLI)`,
});

export async function runningOn(place: Place): Promise<Running | undefined> {
  const live = (await readLocks(place)).find(({ expired }) => !expired);
  return live && runningOf(live.file);
}

function lockedBy({ ref }: Place, { key, file }: Lock): StackstepError {
  const { kind, since, holder } = runningOf(file);
  const lease = leaseIn(file);
  const who = since ? `${holder}, process ${file.pid}, has held it since ${since}` : "its lock names no holder";
  const what = lease
    ? `${holder}'s ${kind} has been running since ${since}. If it has died, its lock expires within ${lease.seconds} s`
    : `${who}. If that process is gone, \`pulumi cancel\` removes ${key}`;
  return new StackstepError("locked", `The stack ${labelOf(ref)} is locked: ${what}`);
}

/** Who holds this lock file, or `undefined` if it has been given up. */
export async function holderIn(bytes: Uint8Array, key: string): Promise<string | undefined> {
  const file = await lockFileIn(bytes, key);
  return leaseIn(file)?.seconds === 0 ? undefined : (file.username ?? "");
}

const givenUp = (file: LockFile) => bytesOf({ ...file, stackstep: { ...file.stackstep, seconds: 0 } });

export const runOfLock = (key: string): string => key.slice(key.lastIndexOf("/") + 1).replace(/\.json$/, "");

export class Lease {
  /** Names the lock's file and the run's journal. */
  readonly run = crypto.randomUUID();
  readonly #place: Place;
  readonly #key: string;
  readonly #seconds: number;
  #file: LockFile;
  #etag = "";
  /** When the last renewal that worked was sent. */
  #renewed = 0;
  #renewing: Promise<void> | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;
  #lost = false;

  constructor(place: Place, kind: UpdateKind) {
    const { user: username, host: hostname, leaseSeconds: seconds = LEASE_SECONDS } = place.bucket;
    this.#place = place;
    this.#key = `${place.at.locks}${this.run}.json`;
    this.#seconds = seconds;
    this.#file = { pid: 0, username, hostname, stackstep: { version: VERSION, kind, seconds, renewals: 0 } };
  }

  get running(): Running {
    return runningOf(this.#file);
  }

  /**
   * Resolves to the keys of dead runs' locks. Those can no longer be renewed, and stay in Pulumi's way until removed.
   * Nothing is written unless `checks` pass.
   */
  async acquire({ wait, signal }: LockOptions, checks?: Promise<unknown>): Promise<string[]> {
    for (let attempt = 1; ; attempt++) {
      const [locks] = await Promise.all([readLocks(this.#place, this.#key), checks]);
      const held = locks.find(({ expired }) => !expired);
      const outcome = held ?? (await this.#claim());
      if (Array.isArray(outcome)) return outcome;
      if (wait && signal?.aborted) throw waitCancelled();
      if (!wait && attempt >= (held && attempt === 1 ? 1 : ATTEMPTS)) throw lockedBy(this.#place, outcome);
      await pause(Math.random() * (attempt < ATTEMPTS ? 200 : 1000));
    }
  }

  /** Fails unless the lease is certainly still ours. That costs nothing unless it is due, as after a freeze, or `fresh`. */
  async confirm(fresh = false): Promise<void> {
    const isDue = () => Date.now() - this.#renewed > this.#seconds * 500;
    if (fresh || isDue()) await this.#renew();
    // The tab may have been frozen while that renewal was on its way.
    if (!this.#lost && isDue()) await this.#renew();
    if (this.#lost) throw this.lostError();
  }

  lostError(): StackstepError {
    const message = `This run has lost its lock on ${labelOf(this.#place.ref)}: it was taken for dead, or the lock was removed`;
    return new StackstepError("conflict", message);
  }

  stopRenewing(): void {
    clearInterval(this.#timer);
  }

  /** With a journal still to be folded in, the lock stays, for the next run to take over at once. */
  async release(leavesJournal: boolean): Promise<void> {
    const { blobs } = this.#place;
    this.stopRenewing();
    await this.#renewing?.catch(() => {});
    if (this.#lost) return;
    if (leavesJournal) await blobs.put(this.#key, givenUp(this.#file), { ifMatch: this.#etag });
    else await blobs.remove(this.#key);
  }

  /** Resolves to a rival's lock, or else to the keys of dead runs' locks. */
  async #claim(): Promise<Lock | string[]> {
    const { blobs } = this.#place;
    const sent = Date.now();
    this.#file = { ...this.#file, timestamp: new Date(sent).toISOString() };
    let won = false;
    try {
      this.#etag = (await blobs.put(this.#key, bytesOf(this.#file))) ?? "";
      const others = await readLocks(this.#place, this.#key);
      const rival = others.find(({ expired }) => !expired);
      if (rival) return rival;
      for (const lock of others)
        if (!(await putIf(blobs, lock.key, givenUp(lock.file), { ifMatch: lock.etag }))) return lock;
      won = true;
      this.#renewed = sent;
      this.#timer = setInterval(() => this.#renew().catch(() => {}), this.#seconds * 250);
      return others.map(({ key }) => key);
    } finally {
      if (!won) await blobs.remove(this.#key).catch(() => {});
    }
  }

  #renew(): Promise<void> {
    const renew = async () => {
      const { blobs } = this.#place;
      const { stackstep } = this.#file as Required<LockFile>;
      const file = { ...this.#file, stackstep: { ...stackstep, renewals: stackstep.renewals + 1 } };
      const sent = Date.now();
      const etag = this.#lost ? undefined : await putIf(blobs, this.#key, bytesOf(file), { ifMatch: this.#etag });
      if (etag) [this.#file, this.#etag, this.#renewed] = [file, etag, sent];
      else this.#lost = true;
    };
    this.#renewing ??= renew().finally(() => {
      this.#renewing = undefined;
    });
    return this.#renewing;
  }
}
