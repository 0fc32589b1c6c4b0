/** Lets a fixed number of tasks run at once, in the order in which they asked. */
export class Limiter {
  #free: number;
  #waiting: (() => void)[] = [];
  #next = 0;

  constructor(size: number) {
    this.#free = size;
  }

  async run<T>(task: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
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
