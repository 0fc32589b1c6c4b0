// A recorded session in an engine of its own, in memory, so that nothing done here touches the user's stacks.
import type { ReactiveController, ReactiveControllerHost } from "lit";
import { type Engine, openEngine } from "stackstep";
import { follow } from "../../session/observable.ts";
import { messageOf } from "../../ui/notices.ts";
import type { Recorder } from "../stepper/recorder.ts";

export class Sandbox implements ReactiveController {
  recorder: Recorder | undefined;
  problem: string | undefined;

  readonly #host: ReactiveControllerHost;
  readonly #start: (engine: Engine) => Promise<Recorder>;
  #engine: Engine | undefined;
  #attempt = 0;

  constructor(host: ReactiveControllerHost, start: (engine: Engine) => Promise<Recorder>) {
    this.#host = host;
    this.#start = start;
    host.addController(this);
    follow(host, () => this.recorder?.session);
  }

  hostConnected(): void {
    void this.reset();
  }

  hostDisconnected(): void {
    this.#close();
  }

  /** Resolves to the new recorder, unless it failed or a later reset overtook it. */
  async reset(): Promise<Recorder | undefined> {
    this.#close();
    this.#host.requestUpdate();
    const attempt = this.#attempt;
    const current = () => attempt === this.#attempt;
    try {
      const engine = await openEngine({ storage: "memory" });
      if (!current()) return void (await engine.close());
      this.#engine = engine;
      const recorder = await this.#start(engine);
      if (!current()) return undefined;
      this.recorder = recorder;
      return recorder;
    } catch (error) {
      if (current()) this.problem = messageOf(error);
      return undefined;
    } finally {
      this.#host.requestUpdate();
    }
  }

  #close(): void {
    this.#attempt++;
    void this.recorder?.session.close();
    // A paused run would never end by itself, and nothing here is worth waiting for.
    this.#engine?.close({ abrupt: true }).catch(() => {});
    this.#engine = undefined;
    this.recorder = undefined;
    this.problem = undefined;
  }
}
