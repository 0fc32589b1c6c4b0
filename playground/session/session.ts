// One open stack: its draft, its plan, and what is running on it. Prototype and Learn both work through it.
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
  UpdatePlan,
  UpdateSummary,
} from "stackstep";
import { StackstepError } from "stackstep";
import { programOf, type RunChoices, runOptionsOf } from "../scene/draft.ts";
import { isTypeScript } from "../scene/program-text.ts";
import { attempt, notify } from "../ui/notices.ts";
import { type Deployment, following, isBlank, lastDeployed, readDeployment, sameProgram } from "./deployed-program.ts";
import { type StackDraft, writeDraft } from "./drafts.ts";
import { refOf, type StackKey } from "./names.ts";
import { Observable } from "./observable.ts";
import { outcomeOf } from "./outcome.ts";
import { Planner } from "./planner.ts";
import { type Operation, Run } from "./run.ts";
import { Scripts } from "./scripts.ts";
import { titleOf } from "./update-words.ts";

const PREVIEW_HEAD_START_MS = 20;
/** Each preview of a TypeScript program starts a sandbox. */
const TYPING_PAUSE_MS = 200;
/** A lock or an edit on a team's stack sends no event, so the page looks for them. */
const LOOK_MS = 2000;
/** A look at a large stack is slow. The page spends at most this share of its time on them. */
const LOOK_SHARE = 0.1;

/** What was last read of a stack. Secrets are blinded. */
export interface StackView {
  readonly info: StackSummary;
  readonly snapshot: Snapshot;
  readonly config: Properties;
  readonly history: readonly UpdateSummary[];
  readonly objects: readonly SimulatedObject[] | undefined;
  readonly settings: SimulationSettings | undefined;
}

export interface StartOptions {
  /** Asked with a preview first. The run is then held to that preview. */
  readonly approve?: ((preview: RunResult) => Promise<boolean>) | undefined;
  /** For a recovery. */
  readonly decisions?: readonly RecoveryDecision[] | undefined;
}

interface SessionOptions {
  readonly practice?: boolean;
  /** The team's backend, if the stack is there. */
  readonly backend?: string | undefined;
}

/** Follows each run that the session starts. */
export interface RunRecorder {
  /** Gives the options that it needs the run to have. */
  begin(run: Run): Pick<ChangeOptions, "inspect" | "parallel">;
  /** The run has its result, and the session's view shows what it left. */
  end(): void;
}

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

const hasDeleteHooks = ({ extra }: Snapshot["resources"][number]) =>
  Object.entries(extra?.resourceHooks ?? {}).some(
    ([moment, names]) => moment.endsWith("Delete") && Array.isArray(names) && names.length > 0,
  );

/** Differs if someone has done anything to the stack. */
const signsOf = ({ info, config }: Pick<StackView, "info" | "config">) =>
  JSON.stringify([info.revision, info.running?.since, info.orphans, info.unsaved, config]);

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
  /** Why the last look at a team's stack failed. */
  trouble: unknown;

  readonly #closing = new AbortController();
  #saved: StackDraft;
  #saving: Promise<void> | undefined;
  #reads = 0;
  #deployment: Deployment | undefined;
  /** The draft as it was when this tab last began to deploy. */
  #deployed: StackDraft | undefined;
  #watching = false;

  static async open(engine: Engine, stack: Stack, draft: StackDraft, options: SessionOptions = {}): Promise<Session> {
    const session = new Session(engine, stack, draft, await readView(stack), options);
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
    this.#saved = draft;
    this.view = view;
    this.scripts = new Scripts(engine, () => this.changed());
    this.planner = new Planner(
      async (signal) => stack.preview({ ...(await this.program()), signal }),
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

  /** The view and the plan both describe the present. */
  get settled(): boolean {
    return !this.running && !this.planner.stale;
  }

  /** What runs the draft, as options for a preview or an update. */
  async program(draft = this.draft) {
    const { hosted, hostedName } = draft;
    const options = runOptionsOf(draft);
    if (hosted) return { ...options, program: { gateway: hostedName ?? (true as const) } };
    if (!isTypeScript(draft)) return { ...options, program: programOf(draft) };
    const { placeholders } = draft;
    return { ...options, placeholders, program: await this.scripts.program(draft), programFiles: programOf(draft) };
  }

  /** Resolves once no preview is being made. */
  async planned(): Promise<void> {
    while (this.planner.busy) await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
  }

  edit(change: Partial<StackDraft>): void {
    const edits = this.shared && ["yaml", "files", "hosted"].some((part) => part in change);
    this.draft = { ...this.draft, ...(edits && { edited: true }), ...change };
    this.showPlan();
    this.#replan(isTypeScript(this.draft) ? TYPING_PAUSE_MS : 0);
    if (!this.practice) this.#save();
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
    const view = await readView(this.stack).catch((error) => (signal.aborted ? undefined : Promise.reject(error)));
    if (!view || read !== this.#reads || signal.aborted) return;
    this.view = view;
    this.#replan();
    await this.#followDeployment();
  }

  /** Reads only the simulated cloud again, which a run changes as it goes. */
  async reloadCloud(): Promise<void> {
    const [listed, settings] = await Promise.all([this.stack.cloud.list(), this.stack.cloud.settings()]);
    const known = new Map(this.view.objects?.map((object) => [JSON.stringify(object), object]));
    // An object that has not changed is kept once, however many moments of a recording hold it.
    const objects = listed.map((object) => known.get(JSON.stringify(object)) ?? object);
    this.view = { ...this.view, objects, settings };
    this.changed();
  }

  /** Changes the stack, and then shows what that does to the plan. */
  async apply(change?: (stack: Stack) => unknown): Promise<void> {
    try {
      await change?.(this.stack);
    } finally {
      // A change that failed may have been partly made.
      this.showPlan();
      await this.reload();
    }
  }

  /** Catches up with other tabs and teammates. A closed one sends no last event, and an edit sends none at all. */
  async catchUp(): Promise<void> {
    if (this.working) return;
    const [info, config] = await Promise.all([this.stack.info(), this.stack.getConfig()]);
    if (this.working) return;
    if (this.running && !info.running && !this.shared) this.run = undefined;
    if (signsOf({ info, config }) !== signsOf(this.view)) await this.reload();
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

  async savePlan(): Promise<void> {
    this.savedPlan = (await this.stack.preview({ ...(await this.program()), savePlan: true })).plan;
    this.changed();
  }

  dropSavedPlan(): void {
    this.savedPlan = undefined;
    this.changed();
  }

  /** Resolves when the run is over, however it ended. */
  async start(kind: Operation, { approve = this.#previewFirst(kind), decisions }: StartOptions = {}): Promise<Run> {
    if (this.running) throw new StackstepError("locked", "A run is going on already.");
    const { planner, recorder } = this;
    if (kind === "deploy") this.#deployed = this.draft;
    const run = new Run(kind, () => this.changed());
    run.asking = approve !== undefined;
    if (kind === "deploy" && !planner.stale && !planner.behind) run.planned = planner.changes;
    planner.invalidate();
    this.run = run;
    this.showLog(undefined);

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
    const options = { signal: run.abort.signal, onEvent: run.add, approve: approve && ask, ...recorder?.begin(run) };
    const result = await outcomeOf(this.#perform(kind, options, decisions), false);
    run.flush();
    try {
      // The result shows only with the state that it left, so that nothing on the page disagrees with it.
      if (!declined) await (this.shared ? this.#noteTrouble(() => this.reload()) : this.reload());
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
    await this.stack.crash();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#replan();
    await this.#saving;
  }

  #begin(): void {
    const { draft, view } = this;
    if (this.shared) void this.#keepLooking();
    else if (!this.practice) void attempt(() => this.#watch());
    // The gateway keeps the outcomes of interrupted calls, so there is no need to ask the user.
    if (draft.endpoints?.gateway && view.info.pending > 0 && !view.info.running)
      void attempt(() => this.start("recover"));
    else this.#replan();
  }

  async #watch(): Promise<void> {
    if (this.#watching) return;
    this.#watching = true;
    try {
      await this.stack.watch((event) => this.#watched(event), this.#closing.signal);
    } finally {
      this.#watching = false;
      // A new watch begins at the run's first event.
      if (this.running && !this.working) this.run = undefined;
    }
  }

  async #keepLooking(): Promise<void> {
    let took = 0;
    while (!this.#closing.signal.aborted) {
      // What ends a watch fails the next look too, which reports it.
      if (!this.trouble) this.#watch().catch(() => {});
      await new Promise((resolve) =>
        setTimeout(resolve, this.trouble ? LOOK_MS : Math.max(LOOK_MS, took / LOOK_SHARE)),
      );
      if (this.#closing.signal.aborted || this.working || globalThis.document?.hidden) continue;
      const began = performance.now();
      await this.#noteTrouble(() => (this.trouble ? this.reload() : this.catchUp()));
      took = this.trouble ? 0 : performance.now() - began;
    }
  }

  async #noteTrouble(read: () => Promise<void>): Promise<void> {
    this.trouble = await read().catch((error: unknown) => error);
    this.changed();
  }

  async #followDeployment(): Promise<void> {
    const update = this.shared ? lastDeployed(this.view.history) : undefined;
    if (!update || update.started === this.#deployment?.update.started) return;
    const deployment = await readDeployment(this.stack, update);
    if (update.started !== lastDeployed(this.view.history)?.started || this.#closing.signal.aborted) return;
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

  /** As with the Pulumi CLI, a destroy or an update whose preview fails does not begin. */
  #previewFirst(kind: Operation): StartOptions["approve"] {
    const failing = this.planner.result?.status === "failed" && !this.draft.options?.continueOnError;
    return !this.practice && (kind === "destroy" || (kind === "deploy" && failing)) ? async () => true : undefined;
  }

  async #perform(kind: Operation, options: ChangeOptions, decisions: StartOptions["decisions"] = []) {
    const { stack } = this;
    const { targets, targetDependents, exclude, replace, continueOnError, parallel } = runOptionsOf(this.draft);
    const { placeholders } = this.draft;
    const scope = { targets, targetDependents, exclude, continueOnError, parallel };
    if (kind === "recover") return stack.recover(decisions, options);
    // A hook is the program's own code, so deleting a resource that has one needs the program.
    if (kind === "destroy" && this.view.snapshot.resources.some(hasDeleteHooks)) {
      const { program } = await this.program();
      return stack.destroy({ ...scope, ...options, program, placeholders, runProgram: true });
    }
    if (kind !== "deploy") return stack[kind]({ ...scope, ...options });

    const result = await stack.up({ ...(await this.program()), ...options, plan: this.savedPlan });
    this.savedPlan = undefined;
    // A forced replacement is for one update. Left on, it would replace the resource at each.
    if (replace) this.setOptions({ replace: [] });
    if (targets && this.practice) this.setOptions({ targets: [] });
    return result;
  }

  #replan(pauseMs = 0): void {
    if (this.lacksProgram) this.planner.clear();
    else if (this.simulated && !this.running && !this.#closing.signal.aborted) this.planner.request(pauseMs);
    else this.planner.invalidate();
    this.changed();
  }

  /** Saves almost at once, since the tab may close at any time. Edits made during a write share the next one. */
  #save(): void {
    this.#saving ??= attempt(async () => {
      while (this.#saved !== this.draft) {
        // A durable write holds up the reads that the new preview begins with, so they go first.
        if (this.planner.busy) await new Promise((resolve) => setTimeout(resolve, PREVIEW_HEAD_START_MS));
        const { draft } = this;
        await writeDraft(this.engine, this.key, draft, this.#saved);
        this.#saved = draft;
      }
    }).finally(() => {
      this.#saving = undefined;
    });
  }

  #watched(event: EngineEvent): void {
    if (this.working) return;
    if (!this.run || !this.running) this.run = new Run("other tab", () => this.changed());
    this.run.add(event);
    if (event.kind !== "cancel") return;
    this.run = undefined;
    void (this.shared ? this.#noteTrouble(() => this.reload()) : attempt(() => this.reload()));
  }
}
