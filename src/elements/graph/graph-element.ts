import { css, html, LitElement, type PropertyValues } from "lit";
import type { ResourceChange } from "../../model/changes.ts";
import { messageOf } from "../../model/errors.ts";
import { announce } from "../events.ts";
import { theme } from "../theme.ts";
import type { GraphView } from "./graph-view.ts";

/** The dependencies of a plan. The drawing code and its layout library load when one is first put in a page. */
export class StackstepGraph extends LitElement {
  static override properties = { changes: { attribute: false }, selected: { type: String } };
  static override styles = [theme, css`:host { height: 28rem; background: var(--_background); }`];

  declare changes: readonly ResourceChange[] | undefined;
  /** A URN. */
  declare selected: string | undefined;

  #view: GraphView | undefined;
  #failure: string | undefined;

  protected override async firstUpdated(): Promise<void> {
    try {
      const { GraphView } = await import("./graph-view.ts");
      this.#view = new GraphView(this, (change) => {
        this.selected = change?.urn;
        announce(this, "stackstep-select", { urn: change?.urn, change });
      });
      this.#view.show(this.changes ?? [], this.selected);
    } catch (error) {
      this.#view = undefined;
      this.#failure = messageOf(error);
    }
    this.requestUpdate();
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.size > 0) this.#view?.show(this.changes ?? [], this.selected);
  }

  protected override render() {
    const waiting = this.#failure ? `The graph could not be loaded: ${this.#failure}` : "Loading the graph…";
    return this.#view?.render() ?? html`<p class="empty" role="status">${waiting}</p>`;
  }
}
