// One open stack: its draft, its plan, and what is running on it. Prototype and Learn both work through it.
import type { ChangeOptions, Engine, RecoveryDecision, RunResult, Stack, UpdatePlan } from "stackstep";
import { StackstepError } from "stackstep";
import type { RunChoices } from "../scene/draft.ts";
import { isTypeScript } from "../scene/program-text.ts";
import { attempt, notify } from "../ui/notices.ts";
import { type Deployment, following, isBlank, lastDeployed, readDeployment, sameProgram } from "./deployed-program.ts";
import { displacedBy } from "./displaced.ts";
import { DraftKeeper } from "./draft-keeper.ts";
import type { StackDraft } from "./drafts.ts";
import { Lookout } from "./lookout.ts";
import { refOf, type StackKey } from "./names.ts";
import { Observable } from "./observable.ts";
import { destroy, preview, programOptions, refresh, stillForced } from "./operations.ts";
import type { OtherTabs } from "./other-tabs.ts";
import { forThePage, outcomeOf } from "./outcome.ts";
import { Planner } from "./planner.ts";
import { type Operation, Run } from "./run.ts";
import { Scripts } from "./scripts.ts";
import { readView, type StackView } from "./stack-view.ts";
import { titleOf } from "./update-words.ts";

/** Saving a draft holds up the preview of it, which therefore goes first, for this long at most. */
const PREVIEW_HEAD_START_MS = 60;
/** Each preview of a TypeScript program uses up a sandbox, so an edit that closely follows another waits for the next. */
const [TYPING_PAUSE_MS, TYPING_GAP_MS] = [200, 700];

export interface StartOptions {
  /** Asked with a preview first. The run is then held to that preview. */
  readonly approve?: ((preview: RunResult) => Promise<boolean>) | undefined;
  /** A deployment must still pass a preview, but is not held to it. It counts only where nothing is at stake. */
  readonly unheld?: boolean | undefined;
  /** For a recovery. */
  readonly decisions?: readonly RecoveryDecision[] | undefined;
}

interface SessionOptions {
  readonly practice?: boolean;
  /** The team's backend, if the stack is there. */
  readonly backend?: string | undefined;
  /** Absent if no other tab can have the stack open. */
  readonly tabs?: OtherTabs | undefined;
}

/** Follows each run that the session starts. */
export interface RunRecorder {
  /** Gives the options that it needs the run to have. */
  begin(run: Run): Pick<ChangeOptions, "inspect" | "parallel">;
  /** The run has its result, and the session's view shows what it left. */
  end(): void;
  /** The user has changed the stack by hand, and the view was `before` until then. */
  applied(before: StackView): void;
}

export class Session extends Observable {
  readonly engine: Engine;
  readonly stack: Stack;
  readonly key: StackKey;
  /**
   * The stack is only for learning on. Its draft is not saved, its targets last for one deployment, and a run begins
   * even if its preview fails, so that the failure can be watched.
   */
  readonly practice: boolean;
  readonly planner: Planner;
  readonly scripts: Scripts;
  readonly keeper: DraftKeeper;
  readonly lookout: Lookout;
  draft: StackDraft;
  view: StackView;
  /** The file that was last chosen for the editor. */
  file: string | undefined;
  /** What is running, or what ran last until the user moves on. */
  run: Run | undefined;
  /** An event log that is shown in place of the plan. */
  log: { readonly name: string; readonly bytes: Uint8Array } | undefined;
  /** The URN that the editor, the plan and the graph point at. */
  selected: string | undefined;
  /** Deployments are held to it until one succeeds. */
  savedPlan: UpdatePlan | undefined;
  recorder: RunRecorder | undefined;

  readonly #closing = new AbortController();
  readonly #tabs: OtherTabs | undefined;
  /** How many times the draft has followed another tab's. */
  #followed = 0;
  #crashing: Promise<void> | undefined;
  #reads = 0;
  #lastEdit = -Infinity;
  #deployment: Deployment | undefined;
  /** The draft as it was when this tab last began to deploy. */
  #deployed: StackDraft | undefined;
  #saves = 0;

  static async open(engine: Engine, stack: Stack, draft: StackDraft, options: SessionOptions = {}): Promise<Session> {
    const session = new Session(engine, stack, draft, await readView(stack, options.practice), options);
    await session.#followDeployment();
    session.#begin();
    return session;
  }

  private constructor(engine: Engine, stack: Stack, draft: StackDraft, view: StackView, options: SessionOptions) {
    super();
    this.engine = engine;
    this.stack = stack;
    this.key = { ...refOf(stack), backend: options.backend };
    this.practice = options.practice ?? false;
    this.draft = draft;
    this.view = view;
    this.#tabs = options.tabs;
    this.keeper = new DraftKeeper(this, (followed) => this.#follow(followed), options.tabs);
    this.lookout = new Lookout(this, this.#closing.signal);
    this.scripts = new Scripts(engine, () => this.changed());
    this.planner = new Planner(
      (signal) => preview(this, this.draft, signal),
      () => this.changed(),
    );
  }

  /** Whether the stack is a team's. */
  get shared(): boolean {
    return this.key.backend !== undefined;
  }

  /** A team's stack has no program here until one is found or given, and cannot be deployed without. */
  get lacksProgram(): boolean {
    return this.shared && isBlank(this.draft);
  }

  /** A teammate's deployment that the draft does not follow from. */
  get newer(): Deployment | undefined {
    return this.#deployment?.update.started === this.draft.base ? undefined : this.#deployment;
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

  /** An edit is being stored. Its plan may be shown already. */
  get saving(): boolean {
    return this.#saves > 0;
  }

  /** The engine does not hold the last edit yet. */
  get unsaved(): boolean {
    return !this.practice && this.keeper.unsaved;
  }

  get closed(): boolean {
    return this.#closing.signal.aborted;
  }

  /** The view and the plan both describe the present. */
  get settled(): boolean {
    return !this.running && !this.planner.stale;
  }

  /** Resolves once no preview is being made. */
  async planned(): Promise<void> {
    while (this.planner.busy) await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
  }

  edit(change: Partial<StackDraft>): void {
    const edits = this.shared && ["yaml", "files", "hosted"].some((part) => part in change);
    const displaced = displacedBy(change.yaml, this.draft, this.stack.project);
    this.#setDraft({ ...this.draft, ...(edits && { edited: true }), ...displaced, ...change });
    this.#save();
  }

  settle(winner: "mine" | "theirs"): void {
    this.keeper.settle(winner);
    this.#save();
  }

  setOptions(change: RunChoices): void {
    this.edit({ options: { ...this.draft.options, ...change } });
  }

  select(urn: string | undefined): void {
    this.selected = urn;
    this.changed();
  }

  showFile(file: string): void {
    this.file = file;
    this.changed();
  }

  /** Reads the stack again after something changed it. */
  async reload(): Promise<void> {
    const read = ++this.#reads;
    const { signal } = this.#closing;
    // Leaving a lesson closes its engine under a paused run, which is no news to anyone.
    const view = await readView(this.stack, this.practice).catch((error) =>
      signal.aborted ? undefined : Promise.reject(error),
    );
    if (!view || read !== this.#reads || signal.aborted) return;
    this.view = view;
    this.#replan();
    await this.#followDeployment();
  }

  /** Reads only the simulated cloud again, which a run changes as it goes. */
  async reloadCloud(): Promise<void> {
    const read = this.#reads;
    const [listed, settings] = await Promise.all([this.stack.cloud.list(), this.stack.cloud.settings()]);
    // A read of the whole stack that began meanwhile is newer.
    if (read !== this.#reads && !this.practice) return;
    const known = new Map(this.view.objects?.map((object) => [JSON.stringify(object), object]));
    // An object that has not changed is kept once, however many moments of a recording hold it.
    const objects = listed.map((object) => known.get(JSON.stringify(object)) ?? object);
    this.view = { ...this.view, objects, settings };
    this.changed();
  }

  /** Changes the stack, and then shows what that does to the plan. */
  async apply(change?: (stack: Stack) => unknown): Promise<void> {
    const before = this.view;
    try {
      await change?.(this.stack);
    } finally {
      // A change that failed may have been partly made.
      this.#tabs?.tell("stack");
      this.showPlan();
      await this.reload();
      this.recorder?.applied(before);
    }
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

  async savePlan(): Promise<void> {
    this.savedPlan = (
      await this.stack.preview({ ...(await programOptions(this.scripts, this.draft)), savePlan: true })
    ).plan;
    this.changed();
  }

  dropSavedPlan(): void {
    this.savedPlan = undefined;
    this.changed();
  }

  /** Resolves when the run is over, however it ended. */
  async start(kind: Operation, { approve, decisions, unheld }: StartOptions = {}): Promise<Run> {
    if (this.running) throw new StackstepError("locked", "A run is going on already.");
    const { planner, recorder } = this;
    if (kind === "deploy") this.#deployed = this.draft;
    const run = new Run(kind, () => this.changed());
    // As with the Pulumi CLI, a destroy or an update whose preview fails does not begin.
    const previews = approve !== undefined || (!this.practice && (kind === "deploy" || kind === "destroy"));
    run.asking = previews;
    if (kind === "deploy" && !planner.stale && !planner.behind) run.planned = planner.changes;
    planner.invalidate();
    this.run = run;
    this.showLog(undefined);

    let declined = false;
    const ask = async (plan: RunResult) => {
      run.planned = plan.changes;
      if (kind === "deploy") planner.show({ ...plan, diagnostics: plan.diagnostics.flatMap(forThePage) });
      this.changed();
      declined = approve !== undefined && !(await approve(plan));
      run.asking = false;
      this.changed();
      return !declined;
    };
    const options = {
      signal: run.abort.signal,
      onEvent: run.add,
      ...(previews && { approve: ask }),
      ...recorder?.begin(run),
    };
    void this.lookout.followCloud(run);
    const more = { decisions, unheld: unheld && !approve && this.simulated && !this.shared };
    const result = await outcomeOf(this.#perform(kind, options, more), false);
    run.flush();
    try {
      await this.#crashing;
      this.#tabs?.tell("stack");
      if (kind === "deploy" && !declined) this.#spendOptions(result);
      // The result shows only with the state that it left, so that nothing on the page disagrees with it.
      if (!declined) await this.lookout.afterRun();
    } finally {
      run.result = result;
      recorder?.end();
      if (declined) this.run = undefined;
      else planner.clear();
      if (this.simulated) this.#replan();
      else this.changed();
    }
    return run;
  }

  /** Ends the run as a closed tab would: what the journal does not hold is forgotten. */
  async pullThePlug(): Promise<void> {
    if (!this.run || !this.working || this.run.crashed) return;
    this.run.crashed = true;
    const crash = this.stack.crash();
    this.#crashing = crash.catch(() => {});
    await crash;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#replan();
    await this.keeper.idle;
  }

  #begin(): void {
    const { draft, view } = this;
    this.lookout.begin(this.#tabs);
    // The gateway keeps the outcomes of interrupted calls, so there is no need to ask the user.
    if (draft.endpoints?.gateway && view.info.pending > 0 && !view.info.running)
      void attempt(() => this.start("recover"));
    else this.#replan();
  }

  #follow(draft: StackDraft): void {
    this.#followed++;
    this.#setDraft(draft);
  }

  #setDraft(draft: StackDraft): void {
    this.draft = draft;
    this.showPlan();
    const isTyping = performance.now() - this.#lastEdit < TYPING_GAP_MS;
    this.#lastEdit = performance.now();
    this.#replan(isTyping && isTypeScript(draft) ? TYPING_PAUSE_MS : 0);
  }

  async #followDeployment(): Promise<void> {
    const update = this.shared ? lastDeployed(this.view.history) : undefined;
    if (!update || update.started === this.#deployment?.update.started) return;
    const deployment = await readDeployment(this.stack, update);
    if (update.started !== lastDeployed(this.view.history)?.started || this.closed) return;
    this.#deployment = deployment;
    const { draft } = this;
    const isOwn = this.working && this.run?.kind === "deploy" && this.run.events.length > 0;
    const change = this.newer && following(draft, deployment, isOwn ? this.#deployed : undefined);
    if (change) {
      this.draft = { ...draft, ...change };
      this.#save();
    }
    if (!sameProgram(this.draft, draft) && !isBlank(draft))
      notify(`The editor has the program that ${update.author ?? "a teammate"} deployed (${titleOf(update)}).`, "info");
    this.#replan();
  }

  async #perform(kind: Operation, options: ChangeOptions, { decisions = [], unheld }: StartOptions) {
    const { stack, draft } = this;
    if (kind === "recover") return stack.recover(decisions, options);
    if (!this.practice) await this.#mustBeCurrent();
    if (kind === "refresh") return refresh(this, draft, options);
    if (kind === "destroy") return destroy(this, draft, this.view.snapshot, options);
    const { approve, ...rest } = options;
    if (unheld) await approve?.(await preview(this, draft, options.signal));
    const program = await programOptions(this.scripts, draft);
    return stack.up({ ...program, ...(unheld ? rest : options), plan: this.savedPlan });
  }

  /** A tab that was asleep must not run the program that it last saw, which would undo another's work. */
  async #mustBeCurrent(): Promise<void> {
    const followed = this.#followed;
    await this.keeper.sync();
    this.keeper.requireNoConflict();
    if (this.#followed !== followed)
      throw new StackstepError(
        "conflict",
        "Another tab has just changed the program or its options. Read the new plan first.",
      );
  }

  #spendOptions(result: RunResult): void {
    const { targets, replace = [] } = this.draft.options ?? {};
    const forced = stillForced(replace, result);
    if (forced.length < replace.length) this.setOptions({ replace: forced });
    if (result.status !== "succeeded") return;
    this.savedPlan = undefined;
    if (targets?.length && this.practice) this.setOptions({ targets: [] });
  }

  #replan(pauseMs = 0): void {
    if (this.lacksProgram) this.planner.clear();
    else if (this.simulated && !this.running && !this.closed) this.planner.request(pauseMs);
    else this.planner.invalidate();
    this.changed();
  }

  /** Saves almost at once, since the tab may close at any time. */
  #save(): void {
    const headStart = () =>
      Promise.race([this.planned(), new Promise((resolve) => setTimeout(resolve, PREVIEW_HEAD_START_MS))]);
    if (this.practice) return;
    this.#saves++;
    void attempt(() => this.keeper.sync(headStart)).then(() => {
      if (--this.#saves === 0) this.changed();
    });
  }
}
