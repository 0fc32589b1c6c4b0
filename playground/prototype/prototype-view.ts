// The program beside its plan.
import { html } from "lit";
import { styleMap } from "lit/directives/style-map.js";
import type { ResourceChange } from "stackstep";
import type { Workspace } from "../workspace/workspace.ts";
import "./prototype.css";
import "./result-pane.ts";
import type { ResultPane } from "./result-pane.ts";
import "../panels/run-bar.ts";
import type { RunBar } from "../panels/run-bar.ts";
import { SessionElement } from "../session/element.ts";
import "./source-pane.ts";
import type { SourcePane, SourceTab } from "./source-pane.ts";
import { splitter } from "./splitter.ts";

/** With less room a step's details would cover the plan, and the editor needs a larger share. */
const isWide = () => innerWidth >= 1200;

/** The step that most needs explaining: one that nobody asked for, or else the most drastic. */
const stepToExplain = (changes: readonly ResourceChange[]) =>
  changes.find(({ reason }) => reason?.kind === "cascade") ?? changes.find(({ op }) => op === "replace");

class PrototypeView extends SessionElement {
  static override properties = { workspace: { attribute: false }, split: { state: true } };
  declare workspace: Workspace;
  declare private split: number | undefined;
  private introduced = false;

  protected override willUpdate() {
    const { result, changes } = this.session.planner;
    if (this.introduced || !result) return;
    this.introduced = true;
    if (isWide() && !this.session.selected) this.session.select(stepToExplain(changes)?.urn);
  }

  protected override render() {
    const { session, split = isWide() ? 38 : 45 } = this;
    const resize = (percent: number) => {
      this.split = percent;
    };
    return html`
      <div class="prototype" style=${styleMap({ "--split": `${split}%` })} @keydown=${this.onKey}>
        <source-pane class="stacked" .session=${session} .workspace=${this.workspace}></source-pane>
        ${splitter(split, resize)}
        <result-pane class="stacked" .session=${session} @show-source=${this.showSource}></result-pane>
        <run-bar class="row" .session=${session} @started=${this.showRun}></run-bar>
      </div>
    `;
  }

  private onKey(event: KeyboardEvent) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    (this.querySelector("run-bar") as RunBar).go();
  }

  private showSource({ detail }: CustomEvent<SourceTab>) {
    const source = this.querySelector("source-pane") as SourcePane;
    source.tab = detail;
    source.scrollIntoView({ block: "nearest" });
  }

  private showRun() {
    const results = this.querySelector("result-pane") as ResultPane;
    if (results.tab !== "graph") results.tab = "plan";
    results.scrollIntoView({ block: "start" });
  }
}

customElements.define("prototype-view", PrototypeView);
