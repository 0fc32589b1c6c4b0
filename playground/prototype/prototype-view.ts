import { html } from "lit";
import { styleMap } from "lit/directives/style-map.js";
import type { ResourceChange } from "stackstep";
import type { AliasDetail, SelectDetail } from "stackstep/elements";
import { attempt } from "../ui/notices.ts";
import type { Workspace } from "../workspace/workspace.ts";
import "./prototype.css";
import "./result-pane.ts";
import type { ResultPane } from "./result-pane.ts";
import "./run-bar.ts";
import type { RunBar } from "./run-bar.ts";
import { SessionElement } from "./session-element.ts";
import "./source-pane.ts";
import type { SourcePane, SourceTab } from "./source-pane.ts";
import { splitter } from "./splitter.ts";

/** With less room a step's details would cover the plan, and the editor needs a larger share. */
const isWide = () => innerWidth >= 1200;

/** The step that most needs explaining: one that nobody asked for, or else the most drastic. */
const mostTelling = (changes: readonly ResourceChange[]) =>
  changes.find(({ reason }) => reason?.kind === "cascade") ?? changes.find(({ op }) => op === "replace");

/** The program beside its plan. It keeps the two pointing at the same resource. */
export class PrototypeView extends SessionElement {
  static override properties = {
    workspace: { attribute: false },
    compact: { type: Boolean },
    selected: { state: true },
    split: { state: true },
  };
  declare workspace: Workspace;
  declare compact: boolean;
  declare private selected: string | undefined;
  declare private split: number | undefined;
  private introduced = false;

  private get source() {
    return this.querySelector("source-pane") as SourcePane;
  }

  protected override willUpdate() {
    const { result, changes } = this.session.planner;
    if (this.introduced || !result) return;
    this.introduced = true;
    if (isWide()) this.selected ??= mostTelling(changes)?.urn;
  }

  protected override render() {
    const { session, compact, split = isWide() ? 38 : 45 } = this;
    const resize = (percent: number) => {
      this.split = percent;
    };
    return html`
      <div class="prototype" style=${styleMap({ "--split": `${split}%` })} @keydown=${this.onKey}>
        <source-pane
          .session=${session}
          .workspace=${this.workspace}
          .compact=${compact}
          @resource-select=${this.onCursor}
        ></source-pane>
        ${splitter(split, resize)}
        <result-pane
          .session=${session}
          .selected=${this.selected}
          .compact=${compact}
          @stackstep-select=${this.onSelect}
          @stackstep-alias=${(event: CustomEvent<AliasDetail>) => attempt(() => this.addAlias(event.detail))}
          @show-source=${this.showSource}
        ></result-pane>
        <run-bar .session=${session} .compact=${compact} @started=${this.showRun}></run-bar>
      </div>
    `;
  }

  private onCursor({ detail }: CustomEvent<string>) {
    this.selected = detail;
  }

  private onSelect({ detail, target }: CustomEvent<SelectDetail>) {
    // Steps in history or in a log belong to some other text.
    if (this.session.log || (target as Element).closest("history-panel")) return;
    this.selected = detail.urn;
    void this.source.reveal(detail.change?.source?.range);
  }

  private onKey(event: KeyboardEvent) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    (this.querySelector("run-bar") as RunBar).go();
  }

  private showSource({ detail }: CustomEvent<SourceTab>) {
    this.source.tab = detail;
    this.source.scrollIntoView({ block: "nearest" });
  }

  private showRun() {
    const results = this.querySelector("result-pane") as ResultPane;
    if (results.tab !== "graph") results.tab = "plan";
    results.scrollIntoView({ block: "start" });
  }

  private async addAlias({ change, alias }: AliasDetail) {
    const { addAlias } = await import("stackstep/yaml");
    const { yaml, hosted } = this.session.draft;
    const edit = hosted ? undefined : addAlias(yaml, change.name, alias);
    if (!edit)
      throw new Error(`The editor's text does not declare ${change.name}. Add the alias where it is declared.`);
    this.session.edit({ yaml: yaml.slice(0, edit.from) + edit.insert + yaml.slice(edit.to) });
  }
}

customElements.define("prototype-view", PrototypeView);
