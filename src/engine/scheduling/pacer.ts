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

/** A message, because browsers slow down timers in background tabs. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
