import type {
  ChangeOptions,
  Engine,
  EngineEvent,
  Properties,
  RecoveryDecision,
  RunResult,
  SimulatedObject,
  SimulationSettings,
  Snapshot,
  Stack,
  StackSummary,
  UpdateSummary,
} from "stackstep";
import { programOf, runOptionsOf } from "../scene/draft.ts";
import { attempt } from "../ui/notices.ts";
import { type StackDraft, writeDraft } from "./drafts.ts";
import { Observable } from "./observable.ts";
import { outcomeOf } from "./outcome.ts";
import { Planner } from "./planner.ts";
import { Run, type RunKind } from "./run.ts";

const PREVIEW_HEAD_START_MS = 20;

/** What was last read of a stack. Secrets are blinded. */
export interface StackView {
  readonly info: StackSummary;
  readonly snapshot: Snapshot;
  readonly config: Properties;
  readonly history: readonly UpdateSummary[];
  readonly objects: readonly SimulatedObject[] | undefined;
  readonly settings: SimulationSettings | undefined;
}

type Approve = (preview: RunResult) => Promise<boolean>;
const always: Approve = async () => true;

async function readView(stack: Stack): Promise<StackView> {
  const cloud = stack.mode === "simulated" ? stack.cloud : undefined;
  const [info, snapshot, config, history, objects, settings] = await Promise.all([
    stack.info(),
    stack.snapshot(),
    stack.getConfig(),
    stack.history(),
    cloud?.list(),
    cloud?.settings(),
  ]);
  return { info, snapshot, config, history, objects, settings };
}

/** One open stack: its draft, its plan, and what is running on it. */
export class Session extends Observable {
  readonly engine: Engine;
  readonly stack: Stack;
  readonly planner: Planner;
  draft: StackDraft;
  view: StackView;
  /** What is running, or what ran last until the user moves on. */
  run: Run | undefined;
  /** An event log that is shown in place of the plan. */
  log: { readonly name: string; readonly bytes: Uint8Array } | undefined;

  readonly #closing = new AbortController();
  #saved: StackDraft;
  #saving: Promise<void> | undefined;
  #reads = 0;

  static async open(engine: Engine, stack: Stack, draft: StackDraft): Promise<Session> {
    return new Session(engine, stack, draft, await readView(stack));
  }

  private constructor(engine: Engine, stack: Stack, draft: StackDraft, view: StackView) {
    super();
    this.engine = engine;
    this.stack = stack;
    this.draft = draft;
    this.#saved = draft;
    this.view = view;
    this.planner = new Planner(
      async (signal) => stack.preview({ ...this.#program(), signal }),
      () => this.changed(),
    );
    void attempt(() => stack.watch((event) => this.#watched(event), this.#closing.signal));
    // The gateway keeps the outcomes of interrupted calls, so there is no need to ask the user.
    if (draft.endpoints?.gateway && view.info.pending > 0 && !view.info.running) void this.recover([]);
    else this.#replan();
  }

  get simulated(): boolean {
    return this.stack.mode === "simulated";
  }

  get running(): boolean {
    return this.run !== undefined && this.run.result === undefined;
  }

  /** Whether a run that this tab began is under way. */
  get working(): boolean {
    return this.running && this.run?.kind !== "other tab";
  }

  get unsaved(): boolean {
    return this.#saved !== this.draft;
  }

  edit(change: Partial<StackDraft>): void {
    this.draft = { ...this.draft, ...change };
    this.showPlan();
    this.#replan();
    this.#save();
  }

  /** Reads the stack again after something changed it. */
  async reload(): Promise<void> {
    const read = ++this.#reads;
    const view = await readView(this.stack);
    if (read !== this.#reads || this.#closing.signal.aborted) return;
    this.view = view;
    this.#replan();
  }

  /** Changes the stack, and then shows what that does to the plan. */
  async apply(change?: (stack: Stack) => unknown): Promise<void> {
    await change?.(this.stack);
    this.showPlan();
    await this.reload();
  }

  /** Catches up with other tabs. A closed one sends no last event, and an edit sends none at all. */
  async catchUp(): Promise<void> {
    if (this.working) return;
    const { revision, running } = await this.stack.info();
    if (this.running && !this.working && !running) this.run = undefined;
    if (revision !== this.view.info.revision || running?.since !== this.view.info.running?.since) await this.reload();
    this.changed();
  }

  /** Puts away a finished run or an event log. */
  showPlan(): void {
    if (!this.running) this.run = undefined;
    this.showLog(undefined);
  }

  showLog(log: Session["log"]): void {
    this.log = log;
    this.changed();
  }

  /** With `approve`, the update is held to the preview that was approved. */
  async deploy(approve?: Approve): Promise<void> {
    const forced = this.draft.options?.replace;
    const program = this.#program();
    // As with the Pulumi CLI, an update whose preview fails does not begin.
    const doomed = this.planner.result?.status === "failed" && !this.draft.options?.continueOnError;
    await this.#start("deploy", approve ?? (doomed ? always : undefined), async (options) => {
      const result = await this.stack.up({ ...program, ...options });
      // A forced replacement is for one update. Left on, it would replace the resource at each.
      if (forced?.length) this.edit({ options: { ...this.draft.options, replace: [] } });
      return result;
    });
  }

  refresh(): Promise<void> {
    return this.#start("refresh", undefined, (options) => this.stack.refresh({ ...this.#scope(), ...options }));
  }

  destroy(approve: Approve = always): Promise<void> {
    return this.#start("destroy", approve, (options) => this.stack.destroy({ ...this.#scope(), ...options }));
  }

  recover(decisions: readonly RecoveryDecision[]): Promise<void> {
    return this.#start("recover", undefined, (options) => this.stack.recover(decisions, options));
  }

  async pullThePlug(): Promise<void> {
    if (this.run) this.run.crashed = true;
    await this.stack.crash();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.planner.invalidate();
    await this.#saving;
  }

  #program() {
    const program = this.draft.hosted ? ({ gateway: true } as const) : programOf(this.draft);
    return { program, ...runOptionsOf(this.draft) };
  }

  #scope() {
    const { targets, targetDependents, exclude, continueOnError, parallel } = runOptionsOf(this.draft);
    return { targets, targetDependents, exclude, continueOnError, parallel };
  }

  #replan(): void {
    if (this.simulated && !this.running && !this.#closing.signal.aborted) this.planner.request();
    else this.planner.invalidate();
    this.changed();
  }

  /** Saves almost at once, since the tab may close at any time. Edits made during a write share the next one. */
  #save(): void {
    this.#saving ??= attempt(async () => {
      while (this.unsaved) {
        // A durable write holds up the reads that the new preview begins with, so they go first.
        if (this.planner.busy) await new Promise((resolve) => setTimeout(resolve, PREVIEW_HEAD_START_MS));
        const { draft } = this;
        await writeDraft(this.engine, this.stack, draft, this.#saved);
        this.#saved = draft;
      }
    }).finally(() => {
      this.#saving = undefined;
    });
  }

  async #start(kind: RunKind, approve: Approve | undefined, go: (options: ChangeOptions) => Promise<RunResult>) {
    if (this.running) return;
    const { planner } = this;
    const run = new Run(kind, () => this.changed());
    run.asking = approve !== undefined;
    if (kind === "deploy" && !planner.stale && !planner.behind) run.planned = planner.changes;
    planner.invalidate();
    this.run = run;
    this.log = undefined;
    this.changed();

    let declined = false;
    const ask = async (preview: RunResult) => {
      run.planned = preview.changes;
      if (kind === "deploy") planner.show(preview);
      this.changed();
      declined = !(await approve?.(preview));
      run.asking = false;
      this.changed();
      return !declined;
    };
    const result = await outcomeOf(go({ signal: run.abort.signal, onEvent: run.add, approve: approve && ask }), false);
    run.flush();
    if (declined) this.run = undefined;
    else {
      // The result shows only with the state that it left, so that nothing on the page disagrees with it.
      await attempt(() => this.reload());
      run.result = result;
      planner.clear();
    }
    if (this.simulated) planner.request();
    this.changed();
  }

  #watched(event: EngineEvent): void {
    if (this.working) return;
    if (!this.run || !this.running) this.run = new Run("other tab", () => this.changed());
    this.run.add(event);
    if (event.kind !== "cancel") return;
    this.run = undefined;
    void attempt(() => this.reload());
  }
}
