/** Like an `AbortController`, but thousands can wait on it at once, and a wait that ends leaves nothing behind. */
export class Stopper {
  #reason: unknown;
  readonly #listeners = new Set<(reason: unknown) => void>();

  /** `undefined` until it is stopped. */
  get reason(): unknown {
    return this.#reason;
  }

  stop(reason: unknown): void {
    if (this.#reason !== undefined) return;
    this.#reason = reason;
    for (const listener of this.#listeners) listener(reason);
    this.#listeners.clear();
  }

  check(): void {
    if (this.#reason !== undefined) throw this.#reason;
  }

  /** Returns the function that stops listening. */
  onStop(listener: (reason: unknown) => void): () => void {
    if (this.#reason === undefined) this.#listeners.add(listener);
    else listener(this.#reason);
    return () => this.#listeners.delete(listener);
  }

  /** Settles as `work` does, or rejects as soon as this is stopped. */
  race<T>(work: T | Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const forget = this.onStop(reject);
      Promise.resolve(work).then(resolve, reject).finally(forget);
    });
  }
}
