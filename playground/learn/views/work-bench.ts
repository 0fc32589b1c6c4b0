// Program, plan, state, cloud, calls and journal: side by side where there is room, and otherwise in tabs.

import { html, nothing, type PropertyValues } from "lit";
import type { ResourceChange } from "stackstep";
import { compact } from "../../routes.ts";
import "../../panels/cloud-panel.ts";
import { faultsPanel } from "../../panels/faults-panel.ts";
import { recoveryPanel } from "../../panels/recovery-panel.ts";
import "../../panels/run-bar.ts";
import "../../panels/state-panel.ts";
import { editorView } from "../../panels/editor-view.ts";
import { graphView, pastPlanView, planView, runView } from "../../panels/views.ts";
import { SessionElement } from "../../session/element.ts";
import { icon } from "../../ui/icons.ts";
import { empty } from "../../ui/section.ts";
import { tabs } from "../../ui/tabs.ts";
import type { Recorder } from "../stepper/recorder.ts";
import "./bench.css";
import { momentsView } from "./moments.ts";
import { resourceActions, runOptions } from "./run-options.ts";
import { Transport } from "./transport.ts";

const PLAN_TABS = [
  { id: "plan", label: "Plan" },
  { id: "graph", label: "Graph" },
  { id: "run", label: "Run" },
] as const;
const ALL_TABS = [
  { id: "program", label: "Program" },
  ...PLAN_TABS,
  { id: "state", label: "State" },
  { id: "cloud", label: "Cloud" },
  { id: "calls", label: "Calls" },
] as const;
type PlanTab = (typeof PLAN_TABS)[number]["id"];
type Tab = (typeof ALL_TABS)[number]["id"];

const WIDE = matchMedia("(min-width: 1100px)");

class WorkBench extends SessionElement {
  static override properties = {
    recorder: { attribute: false },
    concealed: { type: Boolean },
    locked: { type: Boolean },
    tally: {},
    tab: { state: true },
    planTab: { state: true },
  };
  declare recorder: Recorder;
  /** The learner has yet to predict the plan. */
  declare concealed: boolean | undefined;
  /** Someone else is at the controls. */
  declare locked: boolean | undefined;
  /** How far the task has come. */
  declare tally: string | undefined;
  declare private tab: Tab | undefined;
  declare private planTab: PlanTab | undefined;

  readonly #transport = new Transport(this);
  readonly #redraw = () => this.requestUpdate();
  #recording: unknown;
  #current: Element | null = null;

  override connectedCallback() {
    super.connectedCallback();
    WIDE.addEventListener("change", this.#redraw);
  }

  override disconnectedCallback() {
    super.disconnectedCallback();
    WIDE.removeEventListener("change", this.#redraw);
  }

  protected override willUpdate(changed: PropertyValues) {
    if (changed.get("concealed") && !this.concealed) this.#show("plan");
    const { session, recording, stepping } = this.recorder;
    // The learner has changed something since the last run.
    if (session.planner.busy && !session.run && this.planTab === "run") this.planTab = "plan";
    if (recording === this.#recording) return;
    this.#recording = recording;
    this.planTab = "run";
    // Its details would cover the steps as they run.
    session.select(undefined);
    if (this.tab !== "state" && this.tab !== "cloud" && this.tab !== "calls") this.tab = stepping ? "calls" : "run";
  }

  protected override updated() {
    const current = this.querySelector(".moments [aria-current]")?.parentElement ?? null;
    if (current === this.#current) return;
    this.#current = current;
    const scroller = current?.closest(".tab-panel");
    if (current && scroller)
      scroller.scrollTop = current.offsetTop - Math.max(0, scroller.clientHeight - current.offsetHeight - 8);
  }

  #show(tab: Tab) {
    this.tab = tab;
    this.planTab = PLAN_TABS.find(({ id }) => id === tab)?.id ?? this.planTab;
  }

  /** The learner may change things: the present is on show, and nothing holds them back. */
  get #free() {
    return !this.recorder.recording?.timeline.inPast && !this.concealed && !this.locked;
  }

  protected override render() {
    const { session, recorder, tally } = this;
    // While looking back, the program on screen may not be the one that would run.
    const locked = !this.#free;
    const tools = html`${runOptions(recorder, locked || session.running)}
      <span class="grow"></span>
      <span class="badge ${tally === "Task done" ? "good" : ""}" ?hidden=${!tally || WIDE.matches}>${tally}</span>
      <span class="badge info" ?hidden=${compact}>${icon("flask")}Simulated</span>`;
    return html`
      <run-bar class="row" .session=${session} .locked=${locked} .tools=${tools}></run-bar>
      ${this.#transport.render(recorder)} ${this.#free ? recoveryPanel(session) : nothing}
      ${WIDE.matches && !compact ? this.#sideBySide() : this.#inTabs()}`;
  }

  #sideBySide() {
    const pane = (id: Tab, title: string) =>
      html`<section class="bench-pane stacked card ${id}-pane" aria-label=${title}>
        <h2>${title}</h2>
        <div class="tab-panel" tabindex=${id === "program" ? nothing : 0}>${this.#content(id)}</div>
      </section>`;
    const current = this.planTab ?? "plan";
    return html`<div class="bench-panes">
      ${pane("program", "Program")}
      <section class="bench-pane stacked card plan-pane ${current === "run" ? "" : "tall"}" aria-label="Steps">
        ${tabs({ label: "Steps", items: PLAN_TABS, current, select: (tab) => this.#show(tab) }, this.#content(current))}
      </section>
      ${pane("state", "State")} ${pane("cloud", "Simulated cloud")} ${current === "run" ? pane("calls", "Calls and journal") : nothing}
    </div>`;
  }

  #inTabs() {
    const current = this.tab ?? "program";
    return html`<div class="bench-pane stacked card only-pane">
      ${tabs({ label: "Views", items: ALL_TABS, current, select: (tab) => this.#show(tab) }, this.#content(current))}
    </div>`;
  }

  #content(tab: Tab) {
    const { session, recording } = this.recorder;
    const { draft, view, planner, running } = session;
    const free = this.#free;
    const idle = free && !running;
    const past = recording?.timeline.inPast ? recording.timeline.moment : undefined;
    // The stored state may be ahead of a run that is paused.
    const { snapshot } = recording && (past || running) ? recording.timeline.moment : view;
    if (this.concealed && (tab === "plan" || tab === "graph"))
      return empty("The plan is hidden until you have predicted it.");
    switch (tab) {
      case "program": {
        const shown = past && recording ? recording.draft : draft;
        const planned = { changes: planner.changes, diagnostics: planner.result?.diagnostics };
        const marks = past || running ? { changes: recording?.run.planned } : planned;
        const editing = { draft: shown, readOnly: !idle, ...(!this.concealed && marks) };
        return html`<div class="fill">${editorView(session, editing)}</div>`;
      }
      case "plan": {
        if (past && recording) return pastPlanView(session, recording.run);
        const actionsFor = ({ urn }: ResourceChange) => free && resourceActions(session, urn);
        return html`<div class="fill">${planView(session, idle, actionsFor)}</div>`;
      }
      case "graph":
        return html`<div class="fill">${graphView(session, past || running ? recording?.run : undefined, past?.events)}</div>`;
      case "run":
        return recording ? runView(session, recording.run, past?.events) : empty("Nothing has run yet.");
      case "state":
        return html`<state-panel .snapshot=${snapshot} .session=${idle ? session : undefined}></state-panel>`;
      case "cloud":
        return html`<cloud-panel .objects=${(past ?? view).objects} .snapshot=${snapshot} .session=${free ? session : undefined}></cloud-panel>
          ${faultsPanel(session, free, (past ?? view).settings)}`;
      case "calls":
        return momentsView(recording);
    }
  }
}

customElements.define("work-bench", WorkBench);
