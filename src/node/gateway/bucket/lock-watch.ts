// Watches a run's lock, each sight of which keeps its record of calls open for a while.

/** The record stays open for this long after the lock was seen, so recovery may wait as long. */
const OPEN_MS = 5000;
/** For this long after the lock was seen, a call does not wait for another look. */
const SEEN_MS = 500;

export class LockWatch {
  readonly #isHeld: () => Promise<boolean>;
  readonly #onLost: () => void;
  #openUntil = -Infinity;
  #seen = -Infinity;
  #lost = false;
  #looking: Promise<void> | undefined;

  constructor(isHeld: () => Promise<boolean>, onLost: () => void) {
    this.#isHeld = isHeld;
    this.#onLost = onLost;
  }

  get openUntil(): number {
    return this.#openUntil;
  }

  get isOpen(): boolean {
    return performance.now() < this.#openUntil;
  }

  get lost(): boolean {
    return this.#lost;
  }

  /** Call it once the record in the bucket says that it is open. */
  open(): Promise<void> {
    return this.#look(true);
  }

  close(): void {
    this.#openUntil = -Infinity;
  }

  /** Resolves once the lock is lost, or was seen recently enough for a call that `came` at that time. */
  async seenFor(came: number): Promise<void> {
    const isStale = (ms: number) => !this.#lost && came - this.#seen >= ms;
    // Ahead of need, so that calls which follow each other wait for no request.
    if (isStale(SEEN_MS / 2)) this.#sharedLook().catch(() => {});
    while (isStale(SEEN_MS)) await this.#sharedLook();
  }

  #sharedLook(): Promise<void> {
    this.#looking ??= this.#look(false).finally(() => (this.#looking = undefined));
    return this.#looking;
  }

  /** Once its time has run out, a write may have closed the record, so only the look after an opening `opens` it. */
  async #look(opens: boolean): Promise<void> {
    const asked = performance.now();
    if (!(await this.#isHeld())) this.#lost = true;
    if (this.#lost) return this.#onLost();
    this.#seen = Math.max(this.#seen, asked);
    if (opens || this.isOpen) this.#openUntil = this.#seen + OPEN_MS;
  }
}
