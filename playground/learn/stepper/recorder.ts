// Records a session's runs, so that they can be stepped and scrubbed, and judged by a lesson.

import type { Diagnostic, Inspection, JournalEntry, ResourceChange, Snapshot } from "stackstep";
import { replay } from "stackstep/engine";
import type { Draft } from "../../scene/draft.ts";
import type { Operation, Run } from "../../session/run.ts";
import type { RunRecorder, Session, StartOptions } from "../../session/session.ts";
import type { StackView } from "../../session/stack-view.ts";
import { type Call, type Situation, STOPS, type Stop, Timeline } from "./timeline.ts";

export interface PastRun {
  readonly kind: Run["kind"];
  readonly status: Run["status"];
  /** It was held to a saved plan. */
  readonly held: boolean;
  readonly draft: Draft;
  readonly changes: readonly ResourceChange[];
  readonly diagnostics: readonly Diagnostic[];
}

export interface Recording {
  readonly run: Run;
  readonly draft: Draft;
  readonly held: boolean;
  readonly timeline: Timeline;
}

/** Each moment holds the whole state and cloud, so the time to record a run grows with the square of its size. */
export const MOST_STEPPED_RESOURCES = 300;

export class Recorder implements RunRecorder {
  readonly session: Session;
  /** The state before the first recorded run. */
  readonly initial: Snapshot;
  readonly initialDraft: Draft;
  readonly runs: PastRun[] = [];
  /** What the learner has changed behind the engine's back. */
  readonly byHand = { cloud: false, state: false };
  /** Of the newest run. */
  recording: Recording | undefined;
  /** Runs start paused. */
  stepping = false;

  /** Set while `play` is running. */
  #crashAt: Stop | undefined;

  /** It takes the place of the session's last recorder. */
  constructor(session: Session) {
    this.session = session;
    this.initial = session.view.snapshot;
    this.initialDraft = session.draft;
    session.recorder = this;
  }

  get steppable(): boolean {
    const { view, planner } = this.session;
    return Math.max(view.snapshot.resources.length, planner.changes.length) <= MOST_STEPPED_RESOURCES;
  }

  /** Runs with no pause, and pulls the plug at the first moment that `crashAt` picks. */
  async play(kind: Operation, { crashAt = STOPS.end, ...options }: StartOptions & { crashAt?: Stop } = {}) {
    this.#crashAt = crashAt;
    try {
      return await this.session.start(kind, options);
    } finally {
      this.#crashAt = undefined;
    }
  }

  begin(run: Run) {
    const { session, steppable } = this;
    const base = session.view.snapshot;
    const entries: JournalEntry[] = [];
    let snapshot = base;
    const observe = async (inspection: Inspection, call?: Call) => {
      if (inspection.kind === "journal") {
        // Entries share a commit, so the stored state may be ahead of the entry that is being shown.
        entries.push(inspection.entry);
        snapshot = replay(base, entries);
      } else if (/^(create|update|delete)$/.test(call?.method ?? "")) await session.reloadCloud();
      return this.#situation(run, snapshot);
    };
    const stop = this.#crashAt ?? (this.stepping && run.kind !== "recover" ? STOPS.moment : STOPS.end);
    const timeline: Timeline = new Timeline(this.#situation(run, base), stop, observe, () => {
      if (timeline.paused && this.#crashAt?.(timeline.moment)) void session.pullThePlug();
      session.changed();
    });
    // A paused run would never get as far as noticing that it is cancelled.
    run.abort.signal.addEventListener("abort", () => timeline.advance(STOPS.end));
    const held = run.kind === "deploy" && session.savedPlan !== undefined;
    this.recording = { run, draft: session.draft, held, timeline };
    // One call at a time, so that there is one order to follow.
    return steppable ? { parallel: 1, inspect: timeline.inspect } : {};
  }

  end(): void {
    const { run, held, draft, timeline } = this.recording as Recording;
    const { changes = [], diagnostics = [] } = (run.status !== "interrupted" && run.result) || {};
    timeline.end(this.#situation(run, this.session.view.snapshot));
    this.runs.push({ kind: run.kind, status: run.status, held, draft, changes, diagnostics });
  }

  applied(before: StackView): void {
    const { view, running } = this.session;
    // A run that is not paused changes both by itself.
    if (running && !this.recording?.timeline.paused) return;
    this.byHand.cloud ||= JSON.stringify(view.objects) !== JSON.stringify(before.objects);
    this.byHand.state ||= !running && view.info.revision !== before.info.revision;
  }

  #situation(run: Run, snapshot: Snapshot): Situation {
    run.flush();
    const { objects = [], settings } = this.session.view;
    return { snapshot, objects, settings, events: run.events.length };
  }
}
