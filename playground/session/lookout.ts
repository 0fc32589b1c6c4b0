// Keeps a session abreast of what changes its stack from outside: other tabs, teammates, and a run's calls to the cloud.
import type { EngineEvent, Stack } from "stackstep";
import { attempt } from "../ui/notices.ts";
import type { DraftKeeper } from "./draft-keeper.ts";
import type { OtherTabs } from "./other-tabs.ts";
import { Run } from "./run.ts";
import { type StackView, signsOf } from "./stack-view.ts";

/** A lock or an edit on a team's stack sends no event, so the page looks for them. */
const LOOK_MS = 2000;
/** How often the simulated cloud is read while a run changes it. */
const CLOUD_LOOK_MS = 400;
/** A look at a large stack is slow. The page spends at most this share of its time on them. */
const LOOK_SHARE = 0.1;

const pause = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** As much of a session as it uses. */
interface Session {
  readonly stack: Stack;
  readonly view: StackView;
  readonly keeper: DraftKeeper;
  readonly shared: boolean;
  readonly simulated: boolean;
  readonly practice: boolean;
  readonly running: boolean;
  readonly working: boolean;
  run: Run | undefined;
  reload(): Promise<void>;
  reloadCloud(): Promise<void>;
  changed(): void;
}

export class Lookout {
  /** Why the last look at the stack failed. */
  trouble: unknown;

  readonly #session: Session;
  readonly #closing: AbortSignal;
  #watching = false;

  constructor(session: Session, closing: AbortSignal) {
    this.#session = session;
    this.#closing = closing;
  }

  begin(tabs: OtherTabs | undefined): void {
    const session = this.#session;
    tabs?.listen((news) => {
      if (news === "draft") void attempt(() => session.keeper.sync());
      else if (!session.working) void this.#noteTrouble(() => this.#followStack());
    }, this.#closing);
    if (session.shared) void this.#keepLooking();
    else if (!session.practice) void attempt(() => this.#watch());
  }

  /** A tab that was closed sends no last event, and a teammate's edit sends none at all. */
  async catchUp(): Promise<void> {
    const session = this.#session;
    if (session.working) return;
    const [info, config] = await Promise.all([session.stack.info(), session.stack.getConfig()]);
    if (session.working) return;
    if (session.running && !info.running && !session.shared) session.run = undefined;
    if (signsOf({ info, config }) !== signsOf(session.view)) await session.reload();
    session.changed();
  }

  /** Reads the stack after a run. A team's backend may be out of reach, which is a trouble to show and no error. */
  afterRun(): Promise<void> {
    const session = this.#session;
    return session.shared ? this.#noteTrouble(() => session.reload()) : session.reload();
  }

  /** A recorder reads the cloud itself, at each moment. */
  async followCloud(run: Run): Promise<void> {
    const session = this.#session;
    for (let took = 0; session.simulated && !session.practice; ) {
      await pause(Math.max(CLOUD_LOOK_MS, took / LOOK_SHARE));
      if (session.run !== run || run.result || this.#closing.aborted) return;
      const began = performance.now();
      // The read that follows the run reports what is wrong.
      await session.reloadCloud().catch(() => {});
      took = performance.now() - began;
    }
  }

  async #watch(): Promise<void> {
    if (this.#watching) return;
    const session = this.#session;
    this.#watching = true;
    try {
      await session.stack.watch((event) => this.#watched(event), this.#closing);
    } finally {
      this.#watching = false;
      // A new watch begins at the run's first event.
      if (session.running && !session.working) session.run = undefined;
    }
  }

  #watched(event: EngineEvent): void {
    const session = this.#session;
    if (session.working) return;
    if (!session.run || !session.running) {
      session.run = new Run("other tab", () => session.changed());
      void this.followCloud(session.run);
    }
    session.run.add(event);
    if (event.kind !== "cancel") return;
    session.run = undefined;
    void attempt(() => this.afterRun());
  }

  async #keepLooking(): Promise<void> {
    let took = 0;
    while (!this.#closing.aborted) {
      // What ends a watch fails the next look too, which reports it.
      if (!this.trouble) this.#watch().catch(() => {});
      await pause(this.trouble ? LOOK_MS : Math.max(LOOK_MS, took / LOOK_SHARE));
      if (this.#closing.aborted || this.#session.working || globalThis.document?.hidden) continue;
      const began = performance.now();
      await this.#noteTrouble(() => (this.trouble ? this.#session.reload() : this.catchUp()));
      took = this.trouble ? 0 : performance.now() - began;
    }
  }

  /** Another tab has changed the stack, so the result of this one's last run is no longer how things stand. */
  async #followStack(): Promise<void> {
    const session = this.#session;
    if (!session.running) session.run = undefined;
    else if (!session.shared) await this.catchUp();
    await session.reload();
  }

  async #noteTrouble(read: () => Promise<void>): Promise<void> {
    this.trouble = await read().catch((error: unknown) => error);
    this.#session.changed();
  }
}
