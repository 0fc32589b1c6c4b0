// Starts and stops a session's runs, and says what its plan comes to.

import { html, nothing } from "lit";
import { compact } from "../routes.ts";
import { isTypeScript } from "../scene/program-text.ts";
import { SessionElement } from "../session/element.ts";
import type { Operation, Run } from "../session/run.ts";
import type { Session, StartOptions } from "../session/session.ts";
import { icon } from "../ui/icons.ts";
import { attempt } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";
import { approval } from "./approval.ts";
import { planSummary } from "./summary.ts";

const DOING = {
  deploy: "Deploying",
  refresh: "Refreshing",
  destroy: "Destroying",
  recover: "Recovering",
  "other tab": "Running in another tab",
};

const BUTTONS = {
  deploy: { label: "Deploy", style: "primary" },
  refresh: { label: "Refresh", style: "" },
  destroy: { label: "Destroy", style: "danger" },
};

function progress({ kind, asking, abort, finishedSteps }: Run, { shared, view }: Session): string {
  if (abort.signal.aborted) return "Cancelling: running calls finish first";
  if (asking) return "Previewing…";
  const following = shared && kind === "other tab" && `Following ${view.info.running?.holder ?? "a teammate"}'s run`;
  return `${following || DOING[kind]}…${finishedSteps > 0 ? ` ${plural(finishedSteps, "step")} done` : ""}`;
}

/** Fires `started`, and `step-through`. */
export class RunBar extends SessionElement {
  static override properties = { locked: { type: Boolean }, tools: { attribute: false } };
  /** No run may start. */
  declare locked: boolean;
  /** Shown after the buttons, in place of the status, by a page that tells of runs and stops them itself. */
  declare tools: unknown;

  /** What the keyboard's shortcut does. It never changes real infrastructure, or a team's stack. */
  go(): void {
    const { session } = this;
    if (session.running || session.lacksProgram) return;
    if (!session.simulated || session.shared) this.preview();
    else if (!session.view.info.previewOnly) this.start("deploy");
  }

  protected override render() {
    const { running, saving, planner, run } = this.session;
    if (this.tools) return [this.button("deploy"), this.button("refresh"), this.button("destroy"), this.tools];
    return html`
      <p class="status line grow" role="status" aria-busy=${running || planner.busy || saving}>
        ${run && running ? html`${icon("spinner")}<span>${progress(run, this.session)}</span>` : this.status()}
      </p>
      <div class="row">${run && running ? this.whileRunning(run) : this.whileIdle()}</div>
    `;
  }

  private status() {
    const { planner, simulated, run } = this.session;
    const { result, changes, busy, stale } = planner;
    if (this.session.lacksProgram) return html`<span class="muted">No program yet</span>`;
    // A YAML program plans too quickly to say so.
    if (busy && (!result || !simulated || isTypeScript(this.session.draft)))
      return html`${icon("spinner")}<span>Planning…</span>`;
    if (!result) return html`<span class="muted">Not previewed yet</span>`;
    if (stale && !simulated) return html`<span class="muted">Changed since this preview</span>`;
    const errors = result.diagnostics.filter(({ severity }) => severity === "error").length;
    if (result.status === "succeeded") return html`<span class=${run ? "next" : ""}>${planSummary(changes)}</span>`;
    return html`<span class="failure">${icon("error")} ${errors > 0 ? plural(errors, "error") : "No plan"}</span>`;
  }

  private whileRunning(run: Run) {
    const { session } = this;
    if (!session.working) return nothing;
    return html`
      ${
        session.simulated
          ? html`<button class="danger" title="Stop dead, as a closed tab would" @click=${() => attempt(() => session.pullThePlug())}>
              ${icon("plug")}Pull the plug
            </button>`
          : nothing
      }
      <button ?disabled=${run.abort.signal.aborted} @click=${() => run.cancel()}>Cancel</button>
    `;
  }

  private whileIdle() {
    const { simulated, view, lacksProgram } = this.session;
    const { previewOnly, resources } = view.info;
    return html`
      ${
        simulated && !compact
          ? html`<button class="quiet" ?disabled=${previewOnly || lacksProgram} title="Watch this deployment call by call" @click=${() => this.fire("step-through")}>
              Step through
            </button>`
          : nothing
      }
      ${this.button("destroy", resources === 0)}
      ${this.button("refresh", resources === 0, "Read every object into the state")}
      ${simulated ? nothing : html`<button title="Ctrl+Enter" ?disabled=${lacksProgram} @click=${this.preview}>Preview</button>`}
      ${this.button("deploy", lacksProgram, simulated && !this.session.shared ? "Ctrl+Enter" : undefined)}
    `;
  }

  private button(kind: keyof typeof BUTTONS, pointless = false, title?: string) {
    const { session } = this;
    const { label, style } = BUTTONS[kind];
    const asks = (!session.simulated || session.shared) && kind !== "refresh";
    const disabled = pointless || this.locked || session.running || session.view.info.previewOnly;
    const start = () => disabled || this.start(kind, asks ? approval(session, label) : undefined);
    // Not `disabled`, which would drop the focus as soon as a run starts.
    return html`<button class=${style} aria-disabled=${disabled} title=${title ?? nothing} @click=${start}>
      ${kind === "deploy" && !this.tools ? icon("play") : nothing}${label}${asks ? "…" : ""}
    </button>`;
  }

  private preview() {
    this.session.showPlan();
    this.session.planner.request();
    this.fire("started");
  }

  private async start(kind: Operation, approve?: StartOptions["approve"]) {
    this.fire("started");
    const hadFocus = this.contains(document.activeElement);
    await attempt(() => this.session.start(kind, { approve }));
    await this.updateComplete;
    // The button that was pressed has been replaced, and the keyboard would start again from the top of the page.
    if (hadFocus && document.activeElement === document.body) this.querySelector<HTMLElement>(".primary")?.focus();
  }
}

customElements.define("run-bar", RunBar);
