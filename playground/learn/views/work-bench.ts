import { html, nothing, type PropertyValues } from "lit";
import type { Engine, EngineEvent, RecoveryDecision } from "stackstep";
import type { AliasDetail, SelectDetail } from "stackstep/elements";
import "../../editor/program-editor.ts";
import type { ProgramEditor } from "../../editor/program-editor.ts";
import "../../panels/cloud-panel.ts";
import "../../panels/faults-panel.ts";
import "../../panels/recovery-panel.ts";
import "../../panels/state-panel.ts";
import { LightElement } from "../../ui/element.ts";
import { attempt } from "../../ui/notices.ts";
import { tabs } from "../../ui/tabs.ts";
import type { RunKind, RunOptions, Workshop } from "../workshop/workshop.ts";
import "./bench.css";
import { momentsView } from "./moments.ts";
import { resourceActions, runBar } from "./run-bar.ts";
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

const TYPING_PAUSE_MS = 150;
const WIDE = matchMedia("(min-width: 1100px)");

/** Program, plan, state, cloud, calls and journal: side by side where there is room, and otherwise in tabs. */
export class WorkBench extends LightElement {
  static override properties = {
    // It changes in place, and the page passes it again whenever it has.
    workshop: { attribute: false, hasChanged: () => true },
    engine: { attribute: false },
    compact: { type: Boolean },
    concealed: { type: Boolean },
    locked: { type: Boolean },
    stepping: { type: Boolean },
    tally: {},
    tab: { state: true },
    planTab: { state: true },
    selected: { state: true },
  };
  declare workshop: Workshop;
  declare engine: Engine | undefined;
  declare compact: boolean | undefined;
  /** The learner has yet to predict the plan. */
  declare concealed: boolean | undefined;
  /** Someone else is at the controls. */
  declare locked: boolean | undefined;
  /** Runs start paused. */
  declare stepping: boolean | undefined;
  /** How far the task has come. */
  declare tally: string | undefined;
  declare private tab: Tab | undefined;
  declare private planTab: PlanTab | undefined;
  declare private selected: string | undefined;

  readonly #transport = new Transport(this);
  readonly #redraw = () => this.requestUpdate();
  #typing: ReturnType<typeof setTimeout> | undefined;
  #recording: unknown;
  #current: Element | null = null;

  override connectedCallback() {
    super.connectedCallback();
    WIDE.addEventListener("change", this.#redraw);
  }

  override disconnectedCallback() {
    super.disconnectedCallback();
    WIDE.removeEventListener("change", this.#redraw);
    clearTimeout(this.#typing);
  }

  protected override willUpdate(changed: PropertyValues) {
    if (changed.get("concealed") && !this.concealed) this.#show("plan");
    if (this.workshop.recording === this.#recording) return;
    this.#recording = this.workshop.recording;
    this.planTab = "run";
    // Its details would cover the steps as they run.
    this.selected = undefined;
    if (this.tab !== "state" && this.tab !== "cloud" && this.tab !== "calls")
      this.tab = this.stepping ? "calls" : "run";
  }

  protected override updated() {
    const current = this.querySelector(".moments [aria-current]")?.parentElement ?? null;
    if (current === this.#current) return;
    this.#current = current;
    const scroller = current?.closest(".bench-body, .tab-panel");
    if (current && scroller)
      scroller.scrollTop = current.offsetTop - Math.max(0, scroller.clientHeight - current.offsetHeight - 8);
  }

  #show(tab: Tab) {
    this.tab = tab;
    this.planTab = PLAN_TABS.find(({ id }) => id === tab)?.id ?? this.planTab;
  }

  #run = (kind: RunKind, options: RunOptions) => {
    const { workshop } = this;
    clearTimeout(this.#typing);
    // Leaving the page closes the engine under a paused run, which is no news to anyone.
    void attempt(() => workshop.run(kind, options).catch((error) => this.isConnected && Promise.reject(error)));
  };

  #edit(text: string) {
    this.workshop.program = text;
    this.planTab = this.planTab === "graph" ? "graph" : "plan";
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => this.workshop.replan(), TYPING_PAUSE_MS);
    this.requestUpdate();
  }

  #onSelect = ({ detail: { urn, change } }: CustomEvent<SelectDetail>) => {
    this.selected = urn;
    if (change?.source) this.querySelector<ProgramEditor>("program-editor")?.reveal(change.source.range);
  };

  #onAlias = ({ detail: { change, alias } }: CustomEvent<AliasDetail>) =>
    attempt(async () => {
      const { addAlias } = await import("stackstep/yaml");
      const { program } = this.workshop;
      const edit = addAlias(program, change.name, alias);
      if (!edit) throw new Error(`The program does not declare ${change.name} itself, so add the alias by hand.`);
      this.#edit(program.slice(0, edit.from) + edit.insert + program.slice(edit.to));
    });

  #sync = () => {
    this.planTab = this.workshop.running || this.planTab === "graph" ? this.planTab : "plan";
    return attempt(() => this.workshop.sync());
  };

  /** The moment that the learner has scrubbed back to. */
  get #past() {
    const timeline = this.workshop.recording?.timeline;
    return timeline?.inPast ? timeline.moment : undefined;
  }

  protected override render() {
    const { workshop } = this;
    const busy = workshop.running || this.concealed === true || this.locked === true;
    const recover = ({ detail }: CustomEvent<RecoveryDecision[]>) => this.#run("recover", { decisions: detail });
    return html`
      ${runBar({
        workshop,
        disabled: busy,
        stepping: this.stepping === true && workshop.steppable,
        tally: this.tally,
        setStepping: (stepping) => {
          this.stepping = stepping;
        },
        run: this.#run,
      })}
      ${this.#transport.render(workshop)}
      <recovery-panel .pending=${busy || this.#past ? [] : workshop.snapshot.pending} .objects=${workshop.objects} @recover=${recover}></recovery-panel>
      ${WIDE.matches && !this.compact ? this.#sideBySide() : this.#inTabs()}`;
  }

  #sideBySide() {
    const pane = (id: Tab, title: string) =>
      html`<section class="bench-pane card ${id}-pane" aria-label=${title}>
        <h2>${title}</h2>
        <div class="bench-body" tabindex=${id === "program" ? nothing : 0}>${this.#content(id)}</div>
      </section>`;
    const current = this.planTab ?? "plan";
    return html`<div class="bench-panes">
      ${pane("program", "Program")}
      <section class="bench-pane card plan-pane ${current === "run" ? "" : "tall"}" aria-label="Steps">
        ${tabs({ label: "Steps", items: PLAN_TABS, current, select: (tab) => this.#show(tab) }, this.#content(current))}
      </section>
      ${pane("state", "State")} ${pane("cloud", "Simulated cloud")} ${current === "run" ? pane("calls", "Calls and journal") : nothing}
    </div>`;
  }

  #inTabs() {
    const current = this.tab ?? "program";
    return html`<div class="bench-pane card only-pane">
      ${tabs({ label: "Views", items: ALL_TABS, current, select: (tab) => this.#show(tab) }, this.#content(current))}
    </div>`;
  }

  #content(tab: Tab) {
    const { workshop, concealed, selected } = this;
    const { stack, preview, recording, running } = workshop;
    const past = this.#past;
    const { snapshot, objects } = past ?? workshop;
    const free = !past && !concealed && !this.locked;
    if (concealed && (tab === "plan" || tab === "graph"))
      return html`<p class="empty">The plan is hidden until you have predicted it.</p>`;
    switch (tab) {
      case "program": {
        const shown = concealed ? undefined : past || running ? { changes: recording?.plan, diagnostics: [] } : preview;
        const pick = ({ detail }: CustomEvent<string>) => {
          this.selected = detail;
        };
        return html`<program-editor .value=${past ? recording?.program : workshop.program} .engine=${this.engine}
          .readOnly=${!free || running} .changes=${shown?.changes} .diagnostics=${shown?.diagnostics}
          @edit=${({ detail }: CustomEvent<string>) => this.#edit(detail)} @resource-select=${pick}></program-editor>`;
      }
      case "plan":
        return html`<stackstep-plan .changes=${preview?.changes} .diagnostics=${preview?.diagnostics} .selected=${selected}
          .editable=${free && !running} @stackstep-select=${this.#onSelect} @stackstep-alias=${this.#onAlias}
          >${selected && free ? resourceActions(workshop, selected) : nothing}</stackstep-plan>`;
      case "graph":
        return html`<stackstep-graph .changes=${preview?.changes} .selected=${selected} @stackstep-select=${this.#onSelect}></stackstep-graph>`;
      case "run":
        return this.#runView();
      case "state":
        return html`<state-panel .snapshot=${snapshot} .stack=${free && !running ? stack : undefined} @changed=${this.#sync}></state-panel>`;
      case "cloud":
        return html`
          <cloud-panel .objects=${objects} .snapshot=${snapshot} .cloud=${free ? stack.cloud : undefined} @changed=${this.#sync}></cloud-panel>
          <faults-panel .cloud=${free ? stack.cloud : undefined} .revision=${objects} @changed=${this.#sync}
            .names=${concealed ? [] : preview?.changes.filter(({ custom }) => custom).map(({ name }) => name)}></faults-panel>`;
      case "calls":
        return momentsView(recording);
    }
  }

  #runView() {
    const { recording } = this.workshop;
    if (!recording) return html`<p class="empty">Nothing has run yet.</p>`;
    const past = this.#past;
    const result = past ? undefined : recording.result;
    const events: EngineEvent[] = recording.events.slice(0, past?.events);
    // A run that died, or never began, sent no last event, and its error came in no event.
    if (result && events.at(-1)?.kind !== "cancel")
      events.push({ kind: "cancel", sequence: events.length, timestamp: 0 });
    const diagnostics = recording.events.length === 0 ? result?.diagnostics : undefined;
    return html`<stackstep-plan .changes=${recording.plan} .events=${events} .diagnostics=${diagnostics}
      .selected=${this.selected} @stackstep-select=${this.#onSelect}></stackstep-plan>`;
  }
}

customElements.define("work-bench", WorkBench);
