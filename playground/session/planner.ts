// Keeps the newest preview. A newer request cancels the one that is running.

import type { ResourceChange, RunResult } from "stackstep";
import { STACK_TYPE } from "./names.ts";
import { outcomeOf } from "./outcome.ts";

/** While a cancelled preview winds down, keystrokes closer together than this share the next one. */
const SETTLE_MS = 25;

const declaresSomething = ({ changes }: RunResult) => changes.some(({ type }) => type !== STACK_TYPE);

export class Planner {
  /** The last preview that ended. */
  result: RunResult | undefined;
  /** Its steps or, while the program is too broken to have any, those of the last one that had. */
  changes: readonly ResourceChange[] = [];
  /** The program, the state or an option has changed since `result`. */
  stale = true;
  busy = false;

  readonly #preview: (signal: AbortSignal) => Promise<RunResult>;
  readonly #changed: () => void;
  #inFlight = 0;
  #running: AbortController | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(preview: (signal: AbortSignal) => Promise<RunResult>, changed: () => void) {
    this.#preview = preview;
    this.#changed = changed;
  }

  /** Whether `changes` come from an earlier program than `result` does. */
  get behind(): boolean {
    return this.changes.length > 0 && this.changes !== this.result?.changes;
  }

  invalidate(): void {
    clearTimeout(this.#timer);
    this.#running?.abort();
    this.stale = true;
    this.busy = false;
  }

  /** `pauseMs` lets the keystrokes of a word share one preview, where a preview is costly. */
  request(pauseMs = 0): void {
    this.invalidate();
    this.busy = true;
    const wait = Math.max(pauseMs, this.#inFlight > 0 ? SETTLE_MS : 0);
    if (wait > 0) this.#timer = setTimeout(() => void this.#run(), wait);
    else void this.#run();
    this.#changed();
  }

  show(result: RunResult): void {
    this.result = result;
    if (result.status === "succeeded" || declaresSomething(result)) this.changes = result.changes;
    this.stale = false;
    this.busy = false;
    this.#changed();
  }

  /** Drops a plan that a run has overtaken. */
  clear(): void {
    this.invalidate();
    this.result = undefined;
    this.changes = [];
  }

  async #run(): Promise<void> {
    this.#running = new AbortController();
    const { signal } = this.#running;
    this.#inFlight++;
    const result = await outcomeOf(this.#preview(signal), true);
    this.#inFlight--;
    if (!signal.aborted) this.show(result);
  }
}
