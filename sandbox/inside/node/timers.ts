// Node's timers, which are objects and keep a program alive.
import { nextTask } from "../../../src/model/next-task.ts";
import { type Hold, holds, native, release } from "./event-loop.ts";

type Callback = (...args: unknown[]) => void;

const live = new Map<number, Timeout>();
let lastId = 0;

class Timeout {
  readonly #id = ++lastId;
  readonly #hold: Hold;
  readonly #start: () => void;
  #timer: unknown;
  #keepsAlive = true;

  constructor(kind: Hold["kind"], callback: () => void, ms: number | undefined) {
    this.#hold = { kind, origin: new Error() };
    const fire = () => {
      if (!live.has(this.#id)) return;
      if (kind === "interval") this.#start();
      else this.close();
      callback();
    };
    this.#start = () => {
      if (kind === "task") nextTask().then(fire);
      else this.#timer = native.setTimeout(fire, ms);
    };
    this.refresh();
  }

  refresh(): this {
    native.clearTimeout(this.#timer as number);
    live.set(this.#id, this);
    this.#start();
    return this.#keepsAlive ? this.ref() : this;
  }

  close(): this {
    native.clearTimeout(this.#timer as number);
    live.delete(this.#id);
    release(this.#hold);
    return this;
  }

  ref(): this {
    this.#keepsAlive = true;
    if (live.has(this.#id)) holds.add(this.#hold);
    return this;
  }

  unref(): this {
    this.#keepsAlive = false;
    release(this.#hold);
    return this;
  }

  hasRef = () => this.#keepsAlive;
  [Symbol.toPrimitive] = () => this.#id;
}

const starter =
  (kind: Hold["kind"]) =>
  (callback: Callback, ms?: number, ...args: unknown[]) =>
    new Timeout(kind, () => callback(...args), ms);
const clear = (timer: unknown) => void live.get(Number(timer))?.close();

export const timers = {
  setTimeout: starter("timer"),
  setInterval: starter("interval"),
  setImmediate: (callback: Callback, ...args: unknown[]) => starter("task")(callback, 0, ...args),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};

export const timerPromises = {
  setTimeout: (ms?: number, value?: unknown) => new Promise((resolve) => timers.setTimeout(resolve, ms, value)),
  setImmediate: (value?: unknown) => new Promise((resolve) => timers.setImmediate(resolve, value)),
};
