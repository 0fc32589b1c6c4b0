// One run as a row of moments, with a cursor. While the cursor waits at the newest moment, so does the engine.
import type { Inspection, SimulatedObject, SimulationSettings, Snapshot } from "stackstep";

export type Call = Extract<Inspection, { kind: "call" }>;

/** How things stand at some time. */
export interface Situation {
  readonly snapshot: Snapshot;
  readonly objects: readonly SimulatedObject[];
  readonly settings: SimulationSettings | undefined;
  /** How many of the run's events had come. */
  readonly events: number;
}

export interface Moment extends Situation {
  /** Absent for the run's first and last moments. */
  readonly inspection?: Inspection;
  /** For an answer, the call that it answers. */
  readonly call?: Call | undefined;
}

export type Stop = (moment: Moment) => boolean;

export const STOPS = {
  moment: () => true,
  /** A provider has answered, and the engine has not yet acted on it. */
  call: ({ inspection }) => inspection?.kind === "answer",
  /** The outcome of a step is in the journal. The root stack and default providers are passed over. */
  step: ({ inspection, snapshot }) => {
    if (inspection?.kind !== "journal" || inspection.entry.kind !== "outcome") return false;
    const { edits, settles } = inspection.entry;
    const urns = edits.map((edit) =>
      edit.kind === "keep"
        ? snapshot.resources.find(({ key }) => key === edit.key)?.urn
        : "resource" in edit
          ? edit.resource.urn
          : "",
    );
    return (
      settles !== undefined || urns.some((urn) => !/::pulumi:(pulumi:Stack::|providers:[^:]+::default)/.test(urn ?? ""))
    );
  },
  end: () => false,
} as const satisfies Record<string, Stop>;

export class Timeline {
  readonly moments: Moment[];
  cursor = 0;
  running = true;

  readonly #observe: (inspection: Inspection, call: Call | undefined) => Promise<Situation>;
  readonly #changed: () => void;
  readonly #calls = new Map<number, Call>();
  #stop: Stop;
  #resume: (() => void) | undefined;
  /** Inspections can overlap, and are taken one at a time. */
  #queue: Promise<void> = Promise.resolve();

  constructor(
    start: Situation,
    stop: Stop,
    observe: (inspection: Inspection, call?: Call) => Promise<Situation>,
    changed: () => void,
  ) {
    this.moments = [start];
    this.#stop = stop;
    this.#observe = observe;
    this.#changed = changed;
  }

  /** The engine is waiting to go on. */
  get paused(): boolean {
    return this.#resume !== undefined;
  }

  /** No moment will stop it. */
  get runsToEnd(): boolean {
    return this.#stop === STOPS.end;
  }

  get inPast(): boolean {
    return this.cursor < this.moments.length - 1;
  }

  get moment(): Moment {
    return this.moments[this.cursor] as Moment;
  }

  /** The API's `inspect` hook. */
  readonly inspect = (inspection: Inspection): Promise<void> => {
    this.#queue = this.#queue.then(() => this.#record(inspection));
    return this.#queue;
  };

  /** Goes to the next moment that `stop` picks, resuming the run if it has not happened yet. */
  advance(stop: Stop): void {
    const found = this.moments.findIndex((moment, i) => i > this.cursor && stop(moment));
    this.cursor = found < 0 ? this.moments.length - 1 : found;
    if (found < 0) {
      this.#stop = stop;
      this.#release();
    }
    this.#changed();
  }

  /** Looks at a moment. A run that was going on pauses. */
  seek(index: number): void {
    this.#stop = STOPS.moment;
    this.cursor = Math.max(0, Math.min(index, this.moments.length - 1));
    this.#changed();
  }

  end(situation: Situation): void {
    this.running = false;
    this.cursor = this.moments.push(situation) - 1;
    this.#release();
  }

  #release(): void {
    this.#resume?.();
    this.#resume = undefined;
  }

  async #record(inspection: Inspection): Promise<void> {
    if (!this.running) return;
    if (inspection.kind === "call") this.#calls.set(inspection.call, inspection);
    const call = inspection.kind === "answer" ? this.#calls.get(inspection.call) : undefined;
    const moment = { ...(await this.#observe(inspection, call)), inspection, call };
    if (!this.running) return;
    if (!this.inPast) this.cursor++;
    this.moments.push(moment);
    const wait = this.#stop(moment) ? new Promise<void>((resolve) => (this.#resume = resolve)) : undefined;
    this.#changed();
    await wait;
  }
}
