// All that comes out: the plan or the run, the state, the cloud and history.

import { html, nothing } from "lit";
import type { ResourceChange } from "stackstep";
import { compact } from "../routes.ts";
import "../panels/cloud-panel.ts";
import { faultsOf, faultsPanel } from "../panels/faults-panel.ts";
import "../panels/state-panel.ts";
import { isBookkeeping } from "../panels/summary.ts";
import { scopeToggles } from "../panels/targets.ts";
import { graphView, planView, runView } from "../panels/views.ts";
import { SessionElement } from "../session/element.ts";
import { stackName } from "../session/names.ts";
import { copyText } from "../ui/clipboard.ts";
import { notice } from "../ui/notices.ts";
import { action, empty } from "../ui/section.ts";
import { tabs } from "../ui/tabs.ts";
import { planBanners, stackBanners } from "./banners.ts";
import "./history-panel.ts";
import { askToRepair } from "./repair.ts";

export type ResultTab = "plan" | "graph" | "state" | "cloud" | "history";

/** Fires `show-source` with a tab's ID. */
export class ResultPane extends SessionElement {
  static override properties = { tab: { state: true } };
  declare tab: ResultTab | undefined;
  private shownLog: unknown;

  protected override willUpdate() {
    if (this.session.log && this.session.log !== this.shownLog) this.tab = "plan";
    this.shownLog = this.session.log;
  }

  protected override render() {
    const { session } = this;
    const { info, objects, history } = session.view;
    const current = this.tab ?? "plan";
    const items = [
      { id: "plan" as const, label: "Plan" },
      { id: "graph" as const, label: "Graph" },
      { id: "state" as const, label: "State", count: info.resources },
      ...(session.simulated ? [{ id: "cloud" as const, label: "Cloud", count: objects?.length }] : []),
      ...(compact ? [] : [{ id: "history" as const, label: "History", count: history.length }]),
    ];
    const select = (tab: ResultTab) => {
      this.tab = tab;
    };
    const planned = current === "plan" || current === "graph";
    const faults = faultsOf(session).length > 0 && planned && !session.run && !session.log;
    const showFaults = action("Show them", () => select("cloud"));
    const content = html`<div class="fill ${planned ? "" : "grows"}">
      <div class="banners column">
        ${stackBanners(session)} ${planned ? planBanners(session, () => this.fire("show-source", "config")) : nothing}
        ${faults ? notice("warn", "The simulated cloud has faults set, so calls may be slow or fail.", showFaults) : nothing}
      </div>
      ${this[current]()}
    </div>`;
    return tabs({ label: "Results", items, current, select }, content);
  }

  private plan() {
    const { session } = this;
    const { log, run, planner } = session;
    if (log) return html`<stackstep-plan .log=${log.bytes}></stackstep-plan>`;
    if (run) return runView(session, run);
    return planner.result
      ? [planView(session, true, (change) => this.actions(change)), this.planTools()]
      : this.noPlan();
  }

  private planTools() {
    const { session } = this;
    const { planner, simulated } = session;
    if (compact || planner.result?.status !== "succeeded" || (planner.stale && !simulated)) return nothing;
    const copy = async () => {
      const { planMarkdown } = await import("../panels/markdown.ts");
      await session.planned();
      if (planner.result?.status !== "succeeded")
        throw new Error("The program has errors, so there is no plan to copy.");
      await copyText("The plan, as Markdown", planMarkdown(stackName(session.stack), planner.result, simulated));
    };
    return html`<div class="plan-tools row">${action("Copy as Markdown", copy)}</div>`;
  }

  private actions(change: ResourceChange) {
    if (compact || isBookkeeping(change)) return undefined;
    const correct = action("Correct the guess…", () => this.fire("show-source", "schemas"));
    return [scopeToggles(this.session)(change.urn), change.reason?.guessed ? correct : nothing];
  }

  private noPlan() {
    if (this.session.lacksProgram)
      return empty("There is no program to plan. State and History show the stack as it is.");
    if (this.session.planner.busy) return empty("Planning…");
    return empty(
      "A preview calls the real providers, so it waits for you. Press Preview to see what a deployment would do.",
    );
  }

  private graph() {
    const { run, planner } = this.session;
    if (!run && !planner.result) return this.noPlan();
    return graphView(this.session, run);
  }

  private state() {
    const { session } = this;
    const { snapshot } = session.view;
    const editable = !session.running && !compact;
    return html`
      <state-panel .snapshot=${snapshot} .session=${editable ? session : undefined}></state-panel>
      ${
        editable && snapshot.resources.length > 0
          ? html`<div class="row toolbar">${action("Check its integrity", () => askToRepair(session))}</div>`
          : nothing
      }
    `;
  }

  private cloud() {
    const { session } = this;
    const { objects, snapshot, info } = session.view;
    // During a run the cloud is read as it changes, and the state only at the end.
    const compared = info.previewOnly || session.running ? undefined : snapshot;
    return html`${faultsPanel(session, true)}
      <cloud-panel .objects=${objects} .snapshot=${compared} .session=${session}></cloud-panel>`;
  }

  private history() {
    return html`<history-panel .session=${this.session}></history-panel>`;
  }
}

customElements.define("result-pane", ResultPane);
