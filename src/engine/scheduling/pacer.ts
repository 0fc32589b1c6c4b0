import { nextTask } from "../../model/next-task.ts";

const SLICE_MS = 12;

/** With providers that answer at once a run is one long task, and would never hear that it is cancelled. */
export class Pacer {
  #since = performance.now();
  #pause: Promise<void> | undefined;

  /** Returns a promise once the slice is used up. */
  breathe(): Promise<void> | undefined {
    if (!this.#pause && performance.now() - this.#since > SLICE_MS) {
      this.#pause = nextTask().then(() => {
        this.#since = performance.now();
        this.#pause = undefined;
      });
    }
    return this.#pause;
  }
}
