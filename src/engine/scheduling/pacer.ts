// Pauses a run now and then. With providers that answer at once it would be one long task, and never hear a cancel.
import { nextTask } from "../../model/next-task.ts";

const SLICE_MS = 12;

export class Pacer {
  #since = performance.now();
  #pausing: Promise<void> | undefined;

  /** Returns a promise once the slice is used up. */
  pause(): Promise<void> | undefined {
    if (!this.#pausing && performance.now() - this.#since > SLICE_MS) {
      this.#pausing = nextTask().then(() => {
        this.#since = performance.now();
        this.#pausing = undefined;
      });
    }
    return this.#pausing;
  }
}
