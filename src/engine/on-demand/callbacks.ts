// What one run of a program has lent to the engine, and how long a stopped run waits for it.
import { StackstepError } from "../../model/errors.ts";
import type { Callback } from "../../ports/callbacks.ts";
import { type Needs, Transforms } from "./transforms.ts";

export type Hook = Extract<Callback, { readonly name: string }>;

/** A hook may be waiting for a resource that a stopped run will never make. */
const GRACE_SECONDS = 30;

export class Callbacks {
  readonly transforms: Transforms;
  readonly hooks = new Map<string, Hook>();
  readonly #stopped: Promise<unknown>;

  constructor(run: Needs) {
    const { signal } = run.outcome;
    // The run may have stopped while this file was loading.
    this.#stopped = new Promise((resolve) =>
      signal.aborted ? resolve(undefined) : signal.addEventListener("abort", resolve),
    );
    this.transforms = new Transforms(run, this.#stopped);
  }

  /** Gives the name by which a registration refers to it. */
  add(callback: Callback): string {
    const invalid = (message: string) => new StackstepError("invalid-program", message);
    if (typeof callback?.run !== "function") throw invalid("A transform or a hook must be a function");
    if (callback.kind !== "hook" && callback.kind !== "error-hook") return this.transforms.add(callback);
    const { name } = callback;
    if (typeof name !== "string" || !name) throw invalid("A hook needs a name");
    if (this.hooks.has(name)) throw invalid(`Two hooks are named ${JSON.stringify(name)}`);
    this.hooks.set(name, callback);
    return name;
  }

  /** Waits for a hook's call, but not for ever once the run has stopped. */
  wait<T>(call: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      let timer: ReturnType<typeof setTimeout> | undefined;
      let ended = false;
      const giveUp = () => reject(new Error(`it was still running ${GRACE_SECONDS} s after the run stopped`));
      this.#stopped.then(() => {
        if (!ended) timer = setTimeout(giveUp, GRACE_SECONDS * 1000);
      });
      call.then(resolve, reject).finally(() => {
        ended = true;
        clearTimeout(timer);
      });
    });
  }
}
