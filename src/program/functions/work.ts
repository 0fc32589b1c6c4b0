import { hasCode } from "../../model/errors.ts";

/**
 * What a run of a program has begun and not finished. A run may not end while an `apply` is waiting, because the
 * callback may declare a resource, which the engine would otherwise delete.
 */
export interface Work {
  track(task: Promise<unknown>): void;
  /** Resolves when nothing is left, and rejects at the first failure. */
  finished(): Promise<void>;
  close(): void;
}

const running = new Set<Work>();

export function beginWork(): Work {
  let pending = 0;
  let failure: { readonly error: unknown } | undefined;
  let wake = () => {};
  const work: Work = {
    track(task) {
      pending++;
      task.then(
        () => --pending === 0 && wake(),
        (error) => {
          failure ??= { error };
          wake();
        },
      );
    },
    async finished() {
      while (pending > 0 && !failure) await new Promise<void>((resolve) => (wake = resolve));
      if (failure) throw failure.error;
    },
    close: () => void running.delete(work),
  };
  running.add(work);
  return work;
}

/** An output made from a constant or a promise does not know its run, so every run that is under way waits for it. */
export function track(work: Work | undefined, task: Promise<unknown>): void {
  if (work) {
    work.track(task);
    return;
  }
  const shared = task.catch((error) => (hasCode(error, "cancelled") ? undefined : Promise.reject(error)));
  for (const candidate of running) candidate.track(shared);
}
