// An operation as the page sees it: its events so far, and at last its result.
import type { EngineEvent, ResourceChange, RunResult } from "stackstep";
import { forThePage } from "./outcome.ts";

export type Operation = "deploy" | "refresh" | "destroy" | "recover";

const FRAME_MS = 50;

export class Run {
  readonly kind: Operation | "other tab";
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

  constructor(kind: Run["kind"], changed: () => void) {
    this.kind = kind;
    this.#changed = changed;
  }

  /** Once it has ended. The plug may be pulled too late to stop it. */
  get status(): RunResult["status"] | "interrupted" | undefined {
    const status = this.result?.status;
    return this.crashed && status && status !== "succeeded" ? "interrupted" : status;
  }

  readonly add = (event: EngineEvent): void => {
    if (event.kind === "resource-outputs" && event.step.op !== "same") this.finishedSteps++;
    if (this.#waiting.length === 0) setTimeout(() => this.flush(), FRAME_MS);
    this.#waiting.push(...(event.kind === "diagnostic" ? forThePage(event) : [event]));
  };

  flush(): void {
    if (this.#waiting.length === 0) return;
    this.events = this.events.concat(this.#waiting);
    this.#waiting = [];
    this.#changed();
  }

  /** Running calls finish and are recorded, and no other starts. */
  cancel(): void {
    this.abort.abort();
    this.#changed();
  }
}
