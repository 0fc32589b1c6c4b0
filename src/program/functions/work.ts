import { hasCode } from "../../model/errors.ts";

/**
 * What a run of a program has begun and not finished. A run may not end while an `apply` is waiting, because the
 * callback may declare a resource, which the engine would otherwise delete.
 */
export class Work {
  #pending = 0;
  #failure: { readonly error: unknown } | undefined;
  #wake = () => {};

  track(task: Promise<unknown>): void {
    this.#pending++;
    task.then(
      () => --this.#pending === 0 && this.#wake(),
      (error) => {
        this.#failure ??= { error };
        this.#wake();
      },
    );
  }

  /** Resolves when nothing is left, and rejects at the first failure. */
  async finished(): Promise<void> {
    while (this.#pending > 0 && !this.#failure) await new Promise<void>((resolve) => (this.#wake = resolve));
    if (this.#failure) throw this.#failure.error;
  }
}

/** The work of every run that is under way. */
export const running = new Set<Work>();

/** An output made from a constant or a promise does not know its run, so every run that is under way waits for it. */
export function track(work: Work | undefined, task: Promise<unknown>): void {
  if (work) {
    work.track(task);
    return;
  }
  const shared = task.catch((error) => (hasCode(error, "cancelled") ? undefined : Promise.reject(error)));
  for (const candidate of running) candidate.track(shared);
}
