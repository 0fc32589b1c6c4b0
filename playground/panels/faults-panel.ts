import { html, type PropertyValues } from "lit";
import type { Fault, SimulatedCloud } from "stackstep";
import { ask } from "../ui/dialog.ts";
import { LightElement } from "../ui/element.ts";
import { choice, field, text } from "../ui/forms.ts";
import { icon } from "../ui/icons.ts";
import { list } from "../ui/list.ts";
import { attempt } from "../ui/notices.ts";
import "./panels.css";

const SLOW_MS = 2000;
const EFFECTS = {
  error: "fails, and changes nothing",
  unhealthy: "leaves the object unhealthy",
  lost: "does its work, but the answer is lost",
  slow: "is slow",
};
const METHODS = {
  create: "Create",
  update: "Update",
  delete: "Delete",
  read: "Read",
  check: "Check",
  diff: "Diff",
  invoke: "Invoke",
  "": "Any call",
};

function describe({ method, resource, fail, delayMs, times }: Fault): string {
  const effects = [delayMs && `takes ${delayMs / 1000} s`, fail && EFFECTS[fail]].filter(Boolean).join(" and ");
  const often = times === undefined ? "every time" : times === 1 ? "once" : `${times} times`;
  return `${METHODS[method ?? ""]}${resource ? ` of ${resource}` : ""} ${effects} (${often})`;
}

function faultOf(form: FormData): Fault {
  const effect = text(form, "effect") as keyof typeof EFFECTS;
  return {
    method: (text(form, "method") || undefined) as Fault["method"],
    resource: text(form, "resource") || undefined,
    times: Number(text(form, "times")) || undefined,
    ...(effect === "slow" ? { delayMs: SLOW_MS } : { fail: effect }),
  };
}

/** Makes a simulated cloud's calls slow or makes them fail. Fires `changed` after each edit. */
export class FaultsPanel extends LightElement {
  static override properties = {
    cloud: { attribute: false },
    names: { attribute: false },
    revision: { attribute: false },
    faults: { state: true },
  };
  declare cloud: SimulatedCloud | undefined;
  /** Resource names to suggest. */
  declare names: readonly string[] | undefined;
  /** Runs use faults up, so the list is read again whenever this changes. */
  declare revision: unknown;
  declare private faults: readonly Fault[] | undefined;

  protected override willUpdate(changed: PropertyValues) {
    // A read fails only when the engine has been closed, and then a new `cloud` follows.
    if (changed.has("cloud") || changed.has("revision")) this.load().catch(() => {});
  }

  protected override render() {
    const row = (fault: Fault) => html`<div class="entry">
      ${icon("bolt")}<span class="grow">${describe(fault)}</span>
      <button
        class="quiet small"
        aria-label="Remove: ${describe(fault)}"
        @click=${() => attempt(() => this.save((this.faults ?? []).filter((other) => other !== fault)))}
      >
        ${icon("close")}
      </button>
    </div>`;
    return html`
      <div class="section">
        <header>
          <h2>Faults</h2>
          <button class="small" ?disabled=${!this.cloud} @click=${this.add}>${icon("plus")}Add a fault…</button>
        </header>
        <p class="muted">Make a provider call fail or take its time, then deploy and see what the engine keeps.</p>
        ${list("Faults", this.faults ?? [], (fault) => fault, row)}
      </div>
    `;
  }

  private add() {
    void ask({
      title: "Add a fault",
      body: html`<div class="fields">
          ${choice("Call", "method", METHODS)}
          ${field("Resource", "resource", { placeholder: "Any resource", suggestions: this.names ?? [] })}
        </div>
        ${choice("What happens", "effect", Object.fromEntries(Object.entries(EFFECTS).map(([k, v]) => [k, `It ${v}`])))}
        ${choice("How often", "times", { 1: "Once", always: "Every time" })}`,
      confirm: "Add",
      submit: (form) => this.save([...(this.faults ?? []), faultOf(form)]),
    });
  }

  private async load() {
    this.faults = (await this.cloud?.settings())?.faults?.filter((fault) => fault.times !== 0);
  }

  private async save(faults: readonly Fault[]) {
    await this.cloud?.configure({ faults });
    await this.load();
    this.fire("changed");
  }
}

customElements.define("faults-panel", FaultsPanel);
