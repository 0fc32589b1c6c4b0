import type { ReactiveController, ReactiveControllerHost } from "lit";
import { type Engine, openEngine } from "stackstep";
import { messageOf } from "../../ui/notices.ts";
import type { Workshop } from "../workshop/workshop.ts";

/** A workshop in an engine of its own, in memory, so that nothing done here touches the user's stacks. */
export class Sandbox implements ReactiveController {
  engine: Engine | undefined;
  workshop: Workshop | undefined;
  problem: string | undefined;

  readonly #host: ReactiveControllerHost;
  readonly #start: (engine: Engine) => Promise<Workshop>;
  #attempt = 0;

  constructor(host: ReactiveControllerHost, start: (engine: Engine) => Promise<Workshop>) {
    this.#host = host;
    this.#start = start;
    host.addController(this);
  }

  hostConnected(): void {
    void this.reset();
  }

  hostDisconnected(): void {
    this.#close();
  }

  /** Resolves to the new workshop, unless it failed or a later reset overtook it. */
  async reset(): Promise<Workshop | undefined> {
    this.#close();
    this.#host.requestUpdate();
    const attempt = this.#attempt;
    const current = () => attempt === this.#attempt;
    try {
      const engine = await openEngine({ storage: "memory" });
      if (!current()) return void (await engine.close());
      this.engine = engine;
      const workshop = await this.#start(engine);
      if (!current()) return undefined;
      workshop.onChange = () => this.#host.requestUpdate();
      this.workshop = workshop;
      return workshop;
    } catch (error) {
      if (current()) this.problem = messageOf(error);
      return undefined;
    } finally {
      this.#host.requestUpdate();
    }
  }

  #close(): void {
    this.#attempt++;
    // A paused run would never end by itself, and nothing here is worth waiting for.
    this.engine?.close({ abrupt: true }).catch(() => {});
    this.engine = undefined;
    this.workshop = undefined;
    this.problem = undefined;
  }
}
