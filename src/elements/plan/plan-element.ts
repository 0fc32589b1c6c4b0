import { html, LitElement, nothing, type PropertyValues } from "lit";
import { ref } from "lit/directives/ref.js";
import { repeat } from "lit/directives/repeat.js";
import type { ResourceChange } from "../../model/changes.ts";
import { messageOf } from "../../model/errors.ts";
import type { EngineEvent } from "../../model/events.ts";
import type { Diagnostic } from "../../model/source.ts";
import { announce } from "../events.ts";
import { theme } from "../theme.ts";
import { detailsView } from "./details.ts";
import { messagesView } from "./messages.ts";
import { indexPlan } from "./plan.ts";
import { rowHeight, rowView } from "./row.ts";
import { EVENTS_PROPERTY, RunLog } from "./run-log.ts";
import { planStyles } from "./styles.ts";
import { toolbarView } from "./toolbar.ts";
import { type Filter, matcher, type Row, treeKey, treeRows } from "./tree.ts";
import { VirtualRows } from "./virtual-rows.ts";

/** A larger plan starts with its unchanged resources hidden, so that the changes can be found. */
const SMALL_PLAN = 60;

/**
 * A plan, a run in progress, or an event log of the Pulumi CLI. Default providers are left out unless they are replaced
 * or fail, and the stack's own row shows how its outputs change.
 */
export class StackstepPlan extends LitElement {
  static override properties = {
    changes: { attribute: false },
    diagnostics: { attribute: false },
    events: EVENTS_PROPERTY,
    log: { attribute: false },
    selected: { type: String },
    editable: { type: Boolean },
  };
  static override styles = [theme, planStyles];

  /** From a preview or an update. With `events`, the steps that the run has yet to reach. */
  declare changes: readonly ResourceChange[] | undefined;
  declare diagnostics: readonly Diagnostic[] | undefined;
  /**
   * A run's events so far. Set it again as they arrive, as a longer array or the same one pushed to: only the new ones
   * are read. Of several runs in one list, the newest is shown.
   */
  declare events: readonly EngineEvent[] | undefined;
  /** What `pulumi up --event-log` wrote. It takes the place of `events`. */
  declare log: string | Uint8Array | undefined;
  /** A URN. */
  declare selected: string | undefined;
  /** The host handles `stackstep-alias`, so a likely rename gets a button. */
  declare editable: boolean | undefined;

  #run = new RunLog();
  #file: { events: readonly EngineEvent[]; messages: readonly Diagnostic[] } | undefined;
  #plan = indexPlan([], [], false);
  #chosen: Partial<Filter> = {};
  #collapsed = new Set<string>();
  #rows: readonly Row[] = [];
  #active = -1;
  #restUntil = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #list = new VirtualRows(this);

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has("log")) void this.#read(this.log);
    if (["changes", "diagnostics", "log"].some((name) => changed.has(name))) this.#index();
    else if (changed.has("events")) this.#catchUp();
    if (changed.has("selected")) this.#uncover();
  }

  protected override updated(changed: PropertyValues): void {
    if (changed.has("selected")) this.#list.reveal(this.#active);
  }

  async #read(log: string | Uint8Array | undefined): Promise<void> {
    this.#file = undefined;
    if (log == null) return;
    try {
      const { readEventLog } = await import("../../formats/events.ts");
      if (this.log !== log) return;
      const { events, notices } = readEventLog(log);
      this.#file = { events, messages: notices.map((message) => ({ severity: "warning", message })) };
    } catch (error) {
      if (this.log === log) this.#file = { events: [], messages: [{ severity: "error", message: messageOf(error) }] };
    }
    this.#index();
  }

  /** Arranging a plan takes time in proportion to its size, so a stream of events gets a fifth of the page's time. */
  #catchUp(): void {
    const wait = this.#restUntil - performance.now();
    if (wait <= 0) this.#index();
    else this.#timer ??= setTimeout(() => this.#index(), wait);
  }

  #index(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const started = performance.now();
    const file = this.#file;
    this.#run.follow(file?.events ?? this.events ?? []);
    const messages = [...(file?.messages ?? []), ...(this.diagnostics ?? []), ...this.#run.messages];
    const ended = this.#run.ended || file !== undefined;
    this.#plan = indexPlan(this.#run.changes(this.changes ?? []), messages, ended, new Map(this.#run.statuses));
    this.#arrange();
    if (this.#plan.changes.length > SMALL_PLAN) this.#restUntil = started + 5 * (performance.now() - started);
  }

  get #filter(): Filter {
    const { changes, counts } = this.#plan;
    const unchanged = changes.length <= SMALL_PLAN || counts.get("same") === changes.length;
    return { search: "", groups: new Set(), unchanged, ...this.#chosen };
  }

  #arrange(): void {
    this.#rows = treeRows(this.#plan.changes, matcher(this.#filter), this.#collapsed);
    this.#list.setHeights(this.#rows.map((row) => rowHeight(row.change, this.#plan)));
    this.#locate();
    this.requestUpdate();
  }

  #locate(): void {
    this.#active = this.#rows.findIndex((row) => row.change.urn === this.selected);
  }

  /** Opens the branches above the selected resource. */
  #uncover(): void {
    const closed = this.#collapsed.size;
    const seen = new Set<string>();
    for (let urn = this.#plan.get(this.selected)?.parent; urn && !seen.has(urn); urn = this.#plan.get(urn)?.parent) {
      seen.add(urn);
      this.#collapsed.delete(urn);
    }
    if (this.#collapsed.size < closed) this.#arrange();
    else this.#locate();
  }

  #select(urn: string | undefined): void {
    this.selected = urn;
    announce(this, "stackstep-select", { urn, change: this.#plan.get(urn) });
  }

  #toggle({ change }: Row): void {
    if (!this.#collapsed.delete(change.urn)) this.#collapsed.add(change.urn);
    this.#arrange();
  }

  #refilter = (filter: Partial<Filter>): void => {
    this.#chosen = { ...this.#chosen, ...filter };
    this.#collapsed.clear();
    this.#arrange();
    this.#list.reveal(0);
  };

  #onClick = (event: MouseEvent): void => {
    const target = event.target as Element;
    const row = this.#rows[Number(target.closest<HTMLElement>(".row")?.dataset.index)];
    if (row?.expanded !== undefined && target.closest(".twisty")) this.#toggle(row);
    else if (row) this.#select(row.change.urn);
  };

  #onKey = (event: KeyboardEvent): void => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const action = treeKey(this.#rows, this.#active, event.key);
    if (action === "toggle") this.#toggle(this.#rows[this.#active] as Row);
    else if (action !== undefined) this.#select(this.#rows[action]?.change.urn);
    else if (event.key === "Escape" && this.selected) this.#select(undefined);
    else return;
    event.preventDefault();
  };

  protected override render() {
    const plan = this.#plan;
    return html`<div class="frame">
      ${plan.changes.length > 0 ? toolbarView(plan, this.#filter, this.#refilter) : nothing}
      ${messagesView(plan.messages)}
      <div class="panes">${this.#tree()}${this.#details()}</div>
    </div>`;
  }

  #tree() {
    if (this.#rows.length === 0) {
      const reading = this.log != null && !this.#file;
      const text = reading ? "Reading the log…" : this.#plan.changes.length ? "No resource matches." : "No steps.";
      return html`<p class="empty" role="status">${text}</p>`;
    }
    const row = (index: number) =>
      rowView(
        this.#rows[index] as Row,
        { index, top: this.#list.offset(index), selected: index === this.#active },
        this.#plan,
      );
    return html`<div class="tree" role="tree" aria-label="Resources" tabindex="0" ${ref(this.#list.attach)}
      aria-activedescendant=${this.#active < 0 ? nothing : `row-${this.#active}`}
      @scroll=${this.#list.measure} @click=${this.#onClick} @keydown=${this.#onKey}>
      <div class="rows" .style=${`height:${this.#list.total}em`}>
        ${repeat(this.#list.visible(this.#active), (index) => this.#rows[index]?.change.urn, row)}
      </div>
    </div>`;
  }

  #details() {
    const change = this.#plan.get(this.selected);
    if (!change) return nothing;
    const { urn, rename } = change;
    // The button that was pressed is about to go, and the focus would go with it.
    const focusRows = () => this.renderRoot.querySelector<HTMLElement>(".tree")?.focus({ preventScroll: true });
    const addAlias = () => {
      focusRows();
      if (rename) announce(this, "stackstep-alias", { urn, ...rename, change });
    };
    return detailsView(change, this.#plan, {
      select: (urn) => {
        focusRows();
        this.#select(urn);
      },
      addAlias: this.editable && rename ? addAlias : undefined,
    });
  }
}
