import { css, html, LitElement, type PropertyValues } from "lit";
import type { ResourceChange } from "../../model/changes.ts";
import { messageOf } from "../../model/errors.ts";
import type { EngineEvent } from "../../model/events.ts";
import { announce } from "../events.ts";
import { EVENTS_PROPERTY, RunLog } from "../plan/run-log.ts";
import { theme } from "../theme.ts";
import type { GraphView } from "./graph-view.ts";

/** The dependencies of a plan. The drawing code and its layout library load when one is first put in a page. */
export class StackstepGraph extends LitElement {
  static override properties = { changes: { attribute: false }, events: EVENTS_PROPERTY, selected: { type: String } };
  static override styles = [theme, css`:host { height: 28rem; background: var(--_background); }`];

  declare changes: readonly ResourceChange[] | undefined;
  /** A run's events so far, as the plan takes them. */
  declare events: readonly EngineEvent[] | undefined;
  /** A URN. */
  declare selected: string | undefined;

  readonly #run = new RunLog();
  #shown: readonly ResourceChange[] = [];
  #view: GraphView | undefined;
  #failure: string | undefined;

  protected override async firstUpdated(): Promise<void> {
    try {
      const { GraphView } = await import("./graph-view.ts");
      this.#view = new GraphView(this, (change) => {
        this.selected = change?.urn;
        announce(this, "stackstep-select", { urn: change?.urn, change });
      });
      this.#view.show(this.#shown, this.selected, this.#run.ended);
    } catch (error) {
      this.#view = undefined;
      this.#failure = messageOf(error);
    }
    this.requestUpdate();
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has("changes") || changed.has("events")) {
      this.#run.follow(this.events ?? []);
      this.#shown = this.#run.changes(this.changes ?? []);
    }
    if (changed.size > 0) this.#view?.show(this.#shown, this.selected, this.#run.ended);
  }

  protected override render() {
    const waiting = this.#failure ? `The graph could not be loaded: ${this.#failure}` : "Loading the graph…";
    return this.#view?.render() ?? html`<p class="empty" role="status">${waiting}</p>`;
  }
}
