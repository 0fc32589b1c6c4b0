// Lets a fixed number of tasks run at once, in the order in which they asked.
import type { Pacer } from "./pacer.ts";

export class Limiter {
  #free: number;
  #waiting: (() => void)[] = [];
  #next = 0;

  constructor(size: number) {
    this.#free = size;
  }

  async run<T>(task: () => Promise<T>, pacer?: Pacer): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      if (pacer) await pacer.pause();
      return await task();
    } finally {
      this.#release();
    }
  }

  #release(): void {
    const start = this.#waiting[this.#next++];
    if (this.#next >= this.#waiting.length) [this.#waiting, this.#next] = [[], 0];
    if (start) start();
    else this.#free++;
  }
}
