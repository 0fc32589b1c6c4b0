// A simulated stack with a program, its plan and its runs: all that a lesson or the stepper works on. It has no view.
import {
  type Diagnostic,
  type EngineEvent,
  type Inspection,
  type JournalEntry,
  type RecoveryDecision,
  type ResourceChange,
  RunError,
  type RunResult,
  type SimulatedObject,
  type Snapshot,
  type Stack,
  StackstepError,
  type UpdatePlan,
} from "stackstep";
import { replay } from "stackstep/engine";
import type { PolicyRule } from "../../policies/rules.ts";
import { type Draft, programOf, runOptionsOf } from "../../scene/draft.ts";
import { type Call, STOPS, type Stop, Timeline, type World } from "./timeline.ts";

export type RunKind = "deploy" | "refresh" | "destroy" | "recover";

export interface RunOptions {
  /** Pause at the first moment. */
  readonly stepping?: boolean | undefined;
  /** Pull the plug at the first moment that this picks. */
  readonly crashAt?: Stop | undefined;
  readonly decisions?: readonly RecoveryDecision[] | undefined;
}

export interface PastRun {
  readonly kind: RunKind;
  readonly status: RunResult["status"] | "interrupted";
  /** It was held to a saved plan. */
  readonly held: boolean;
  readonly changes: readonly ResourceChange[];
  readonly diagnostics: readonly Diagnostic[];
}

/** The newest run, which can be stepped and scrubbed. */
export interface Recording {
  readonly kind: RunKind;
  readonly program: string;
  readonly plan: readonly ResourceChange[];
  readonly events: EngineEvent[];
  readonly timeline: Timeline;
  readonly controller: AbortController;
  crashed: boolean;
  result?: PastRun;
}

/** Each moment holds the whole state and cloud, so the time to record a run grows with the square of its size. */
export const MOST_STEPPED_RESOURCES = 300;

const EMPTY: Snapshot = { resources: [], pending: [] };

export class Workshop {
  readonly stack: Stack;
  program: string;
  rules: readonly PolicyRule[];
  /** URNs. These three hold until a deployment succeeds. */
  targets: readonly string[];
  replace: readonly string[];
  savedPlan: UpdatePlan | undefined;

  snapshot = EMPTY;
  /** The state when the learner began. */
  initial = EMPTY;
  objects: readonly SimulatedObject[] = [];
  preview: RunResult | undefined;
  runs: PastRun[] = [];
  recording: Recording | undefined;
  onChange = (): void => {};

  readonly #draft: Draft;
  #previewing: AbortController | undefined;
  #previewed: string | undefined;

  constructor(stack: Stack, draft: Draft) {
    this.stack = stack;
    this.#draft = draft;
    this.program = draft.yaml;
    this.rules = draft.policies ?? [];
    this.targets = draft.options?.targets ?? [];
    this.replace = draft.options?.replace ?? [];
  }

  get running(): boolean {
    return this.recording?.timeline.running ?? false;
  }

  /** The state, the cloud and the preview all describe the present. */
  get settled(): boolean {
    return !this.running && !this.#previewing && this.#previewed === this.program;
  }

  get steppable(): boolean {
    return Math.max(this.snapshot.resources.length, this.preview?.changes.length ?? 0) <= MOST_STEPPED_RESOURCES;
  }

  /** Forgets how the stack came to be as it is. */
  begin(): void {
    this.initial = this.snapshot;
    this.runs = [];
    this.recording = undefined;
    this.targets = [];
    this.replace = [];
  }

  /** Reads the state and the cloud again and, unless a run is going on, previews. */
  async sync(): Promise<void> {
    this.#previewed = undefined;
    await Promise.all([this.running || this.#readState(), this.#readCloud()]);
    if (this.running) this.onChange();
    else await this.replan();
  }

  /** A newer call cancels an older one. */
  async replan(): Promise<void> {
    this.#previewing?.abort();
    const controller = new AbortController();
    this.#previewing = controller;
    const { program } = this;
    const preview = await this.stack.preview({ ...this.#deployment(), signal: controller.signal }).catch(resultOf);
    if (controller.signal.aborted) return;
    this.#previewing = undefined;
    this.#previewed = program;
    this.preview = preview;
    this.onChange();
  }

  async savePlan(): Promise<void> {
    const { plan } = await this.stack.preview({ ...this.#deployment(), savePlan: true });
    this.savedPlan = plan;
    this.onChange();
  }

  /** Resolves when the run is over, however it ended. */
  async run(kind: RunKind, { stepping, crashAt, decisions }: RunOptions = {}): Promise<PastRun> {
    if (this.running) throw new StackstepError("locked", "A run is going on already.");
    const plan = kind === "deploy" && this.settled ? (this.preview?.changes ?? []) : [];
    this.#previewing?.abort();
    this.#previewed = undefined;
    const base = this.snapshot;
    const entries: JournalEntry[] = [];
    const events: EngineEvent[] = [];
    const world = (): World => ({ snapshot: this.snapshot, objects: this.objects, events: events.length });
    const look = async (inspection: Inspection, call?: Call) => {
      if (inspection.kind === "journal") {
        // Entries share a commit, so the stored state may be ahead of the entry that is being shown.
        entries.push(inspection.entry);
        this.snapshot = replay(base, entries);
      } else if (/^(create|update|delete)$/.test(call?.method ?? "")) await this.#readCloud();
      return world();
    };
    const timeline: Timeline = new Timeline(world(), stepping ? STOPS.moment : (crashAt ?? STOPS.end), look, () => {
      if (crashAt && timeline.paused) void this.pullPlug();
      this.onChange();
    });
    const controller = new AbortController();
    const recording: Recording = { kind, program: this.program, plan, events, timeline, controller, crashed: false };
    this.recording = recording;
    this.onChange();

    const held = kind === "deploy" && this.savedPlan !== undefined;
    const options = {
      // One call at a time, so that there is one order to follow.
      parallel: this.steppable ? 1 : undefined,
      inspect: this.steppable ? timeline.inspect : undefined,
      signal: controller.signal,
      onEvent: (event: EngineEvent) => {
        events.push(event);
        this.onChange();
      },
    };
    const { targets } = this.#deployment();
    const operations = {
      deploy: () => this.stack.up({ ...this.#deployment(), ...options, plan: this.savedPlan }),
      refresh: () => this.stack.refresh({ ...options, targets }),
      destroy: () => this.stack.destroy({ ...options, targets }),
      recover: () => this.stack.recover(decisions, options),
    };
    const { status, changes, diagnostics } = await operations[kind]().catch(resultOf);
    const result: PastRun = recording.crashed
      ? { kind, held, status: "interrupted", changes: [], diagnostics: [] }
      : { kind, held, status, changes, diagnostics };
    try {
      await Promise.all([this.#readState(), this.#readCloud()]);
    } finally {
      recording.result = result;
      timeline.end(world());
    }
    this.runs.push(result);
    if (kind === "deploy" && result.status === "succeeded") {
      this.targets = [];
      this.replace = [];
      this.savedPlan = undefined;
    }
    await this.replan();
    return result;
  }

  /** Ends the run as a closed tab would: what the journal does not hold is forgotten. */
  async pullPlug(): Promise<void> {
    if (!this.recording || !this.running || this.recording.crashed) return;
    this.recording.crashed = true;
    await this.stack.crash();
  }

  /** Ends the run politely: the call in hand is finished and recorded. */
  cancel(): void {
    this.recording?.controller.abort();
    this.recording?.timeline.advance(STOPS.end);
  }

  #deployment() {
    const { program: yaml, rules: policies, targets, replace } = this;
    const draft = { ...this.#draft, yaml, policies, options: { ...this.#draft.options, targets, replace } };
    return { program: programOf(draft), ...runOptionsOf(draft) };
  }

  async #readState(): Promise<void> {
    this.snapshot = await this.stack.snapshot();
  }

  async #readCloud(): Promise<void> {
    const known = new Map(this.objects.map((object) => [JSON.stringify(object), object]));
    // An object that has not changed is kept once, however many moments hold it.
    this.objects = (await this.stack.cloud.list()).map((object) => known.get(JSON.stringify(object)) ?? object);
  }
}

/** A failure is a result like any other here, as lessons are about them. */
function resultOf(error: unknown): RunResult {
  if (error instanceof RunError) return error.result;
  const { message, code } = error as StackstepError;
  const diagnostics = [{ severity: "error", message, code } as const];
  return { status: "failed", preview: false, changes: [], counts: {}, outputs: {}, diagnostics };
}
