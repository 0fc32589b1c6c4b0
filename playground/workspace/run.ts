import type { EngineEvent, ResourceChange, RunResult } from "stackstep";

export type RunKind = "deploy" | "refresh" | "destroy" | "recover" | "other tab";

const FRAME_MS = 50;

/** An operation as the page sees it: its events so far, and at last its result. */
export class Run {
  readonly kind: RunKind;
  readonly abort = new AbortController();
  /** The plan that it follows, whose rows wait until their steps start. */
  planned: readonly ResourceChange[] | undefined;
  /** A new array whenever there are more, which is how the plan view learns of them. */
  events: readonly EngineEvent[] = [];
  finishedSteps = 0;
  /** It is still making the preview that needs approval. */
  asking = false;
  crashed = false;
  result: RunResult | undefined;

  readonly #changed: () => void;
  #waiting: EngineEvent[] = [];

  constructor(kind: RunKind, changed: () => void) {
    this.kind = kind;
    this.#changed = changed;
  }

  readonly add = (event: EngineEvent): void => {
    if (event.kind === "resource-outputs" && event.step.op !== "same") this.finishedSteps++;
    if (this.#waiting.push(event) === 1) setTimeout(() => this.flush(), FRAME_MS);
  };

  flush(): void {
    if (this.#waiting.length === 0) return;
    this.events = this.events.concat(this.#waiting);
    this.#waiting = [];
    this.#changed();
  }

  cancel(): void {
    this.abort.abort();
    this.#changed();
  }
}
