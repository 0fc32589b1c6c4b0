import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { keyed } from "lit/directives/keyed.js";
import { parseUrn, type ResourceChange } from "stackstep";
import "stackstep/elements";
import "../panels/cloud-panel.ts";
import "../panels/faults-panel.ts";
import "../panels/recovery-panel.ts";
import "../panels/state-panel.ts";
import { attempt, notice } from "../ui/notices.ts";
import { tabs } from "../ui/tabs.ts";
import { action, planBanners, stackBanners } from "./banners.ts";
import "./history-panel.ts";
import { askToRepair } from "./repair.ts";
import { SessionElement } from "./session-element.ts";
import { isBookkeeping } from "./summary.ts";
import { scopeToggles } from "./targets.ts";

export type ResultTab = "plan" | "graph" | "state" | "cloud" | "history";

/** All that comes out: the plan or the run, the state, the cloud and history. Fires `show-source` with a tab's ID. */
export class ResultPane extends SessionElement {
  static override properties = { selected: { attribute: false }, compact: { type: Boolean }, tab: { state: true } };
  declare selected: string | undefined;
  declare compact: boolean;
  declare tab: ResultTab | undefined;
  private shownLog: unknown;

  protected override willUpdate() {
    if (this.session.log && this.session.log !== this.shownLog) this.tab = "plan";
    this.shownLog = this.session.log;
  }

  protected override render() {
    const { session } = this;
    const { info, objects, history, settings } = session.view;
    const current = this.tab ?? "plan";
    const items = [
      { id: "plan" as const, label: "Plan" },
      { id: "graph" as const, label: "Graph" },
      { id: "state" as const, label: "State", count: info.resources },
      ...(session.simulated ? [{ id: "cloud" as const, label: "Cloud", count: objects?.length }] : []),
      ...(this.compact ? [] : [{ id: "history" as const, label: "History", count: history.length }]),
    ];
    const select = (tab: ResultTab) => {
      this.tab = tab;
    };
    const planned = current === "plan" || current === "graph";
    const faults = settings?.faults?.some(({ times }) => times !== 0) && planned && !session.run && !session.log;
    const content = html`<div class="fill ${planned ? "" : "grows"}">
      <div class="banners">
        ${stackBanners(session)} ${planned ? planBanners(session, () => this.fire("show-source", "config")) : nothing}
        ${
          faults
            ? notice(
                "warn",
                "The simulated cloud has faults set, so calls may be slow or fail.",
                action("Show them", () => select("cloud")),
              )
            : nothing
        }
      </div>
      ${this[current]()}
    </div>`;
    return tabs({ label: "Results", items, current, select }, content);
  }

  private plan() {
    const { session } = this;
    const { log, run, planner } = session;
    if (log) return html`<stackstep-plan .log=${log.bytes}></stackstep-plan>`;
    if (run) {
      // A run that never began has no events, and only its result says why.
      const said = run.events.length === 0 ? run.result?.diagnostics : undefined;
      const changes = run.planned ?? (run.events.length === 0 ? run.result?.changes : undefined);
      return keyed(
        run,
        html`<stackstep-plan
          .changes=${changes}
          .events=${guard([run.events], () => run.events)}
          .diagnostics=${said}
          .selected=${this.selected}
        ></stackstep-plan>`,
      );
    }
    if (!planner.result) return this.noPlan();
    const change = planner.changes.find(({ urn }) => urn === this.selected);
    return html`
      <stackstep-plan
        editable
        .changes=${planner.changes}
        .diagnostics=${planner.result.diagnostics}
        .selected=${this.selected}
      >
        ${change && !this.compact && !isBookkeeping(change) ? this.actions(change) : nothing}
      </stackstep-plan>
      ${planner.behind ? html`<p class="behind">These steps are from before the errors.</p>` : nothing}
    `;
  }

  private actions({ urn, reason }: ResourceChange) {
    return html`<div slot="actions" class="row">
      ${scopeToggles(this.session)(urn)}
      ${reason?.guessed ? action("Correct the guess…", () => this.fire("show-source", "schemas")) : nothing}
    </div>`;
  }

  private noPlan() {
    return html`<p class="empty">
      ${
        this.session.planner.busy
          ? "Planning…"
          : "A preview calls the real providers, so it waits for you. Press Preview to see what a deployment would do."
      }
    </p>`;
  }

  private graph() {
    const { run, planner } = this.session;
    const changes = run?.result?.changes ?? run?.planned ?? planner.changes;
    if (!run && !planner.result) return this.noPlan();
    return html`<stackstep-graph .changes=${changes} .selected=${this.selected}></stackstep-graph>`;
  }

  private state() {
    const { session } = this;
    const { snapshot } = session.view;
    const editable = !session.running && !this.compact;
    return html`
      <state-panel .snapshot=${snapshot} .stack=${editable ? session.stack : undefined} @changed=${this.changed}></state-panel>
      ${
        editable && snapshot.resources.length > 0
          ? html`<div class="row toolbar">${action("Check its integrity", () => askToRepair(session))}</div>`
          : nothing
      }
    `;
  }

  private cloud() {
    const { stack, view, planner } = this.session;
    const names = () =>
      [...new Set([...planner.changes, ...view.snapshot.resources].map(({ urn }) => urn))].map(parseUrn);
    return html`
      <faults-panel
        .cloud=${stack.cloud}
        .names=${guard([view, planner.changes], () => names().flatMap((urn) => (isBookkeeping(urn) ? [] : [urn.name])))}
        .revision=${view}
        @changed=${this.changed}
      ></faults-panel>
      <cloud-panel
        .objects=${view.objects}
        .snapshot=${view.info.previewOnly ? undefined : view.snapshot}
        .cloud=${stack.cloud}
        @changed=${this.changed}
      ></cloud-panel>
    `;
  }

  private history() {
    return html`<history-panel .session=${this.session}></history-panel>`;
  }

  private changed() {
    void attempt(() => this.session.apply());
  }
}

customElements.define("result-pane", ResultPane);
