// What an engine is doing, so that closing can end it.
import { StackstepError } from "../model/errors.ts";
import { closedError } from "../store/errors.ts";
import { Stopper } from "./stopper.ts";

/** Ends one operation: when its caller aborts, when the engine closes, or by `stop`. */
export interface Cancellation {
  readonly stopper: Stopper;
  readonly signal: AbortSignal;
}

export class Lifetime {
  /** Stopped when the engine begins to close. */
  readonly closing = new Stopper();
  /** Stopped when nothing more may be written or waited for. */
  readonly ended = new Stopper();
  readonly #tasks = new Set<Promise<unknown>>();

  /** Runs one call of the API. */
  async track<T>(work: () => Promise<T>): Promise<T> {
    if (this.closing.reason) throw closedError();
    const task = this.ended.race(work());
    this.#tasks.add(task);
    return task.finally(() => this.#tasks.delete(task));
  }

  async cancellable<T>(caller: AbortSignal | undefined, work: (cancel: Cancellation) => Promise<T>): Promise<T> {
    const stopper = new Stopper();
    const controller = new AbortController();
    const cancel = () => stopper.stop(new StackstepError("cancelled", "The operation was cancelled"));
    stopper.onStop((reason) => controller.abort(reason));
    if (caller?.aborted) cancel();
    caller?.addEventListener("abort", cancel);
    const forget = this.closing.onStop(cancel);
    try {
      return await work({ stopper, signal: controller.signal });
    } finally {
      forget();
      caller?.removeEventListener("abort", cancel);
    }
  }

  /** Cancels what is running, and waits for it to end. */
  async drain(): Promise<void> {
    this.closing.stop(closedError());
    await Promise.allSettled(this.#tasks);
  }
}
