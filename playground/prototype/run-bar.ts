import { html, nothing } from "lit";
import { icon } from "../ui/icons.ts";
import { attempt } from "../ui/notices.ts";
import { plural } from "../ui/values.ts";
import type { Run } from "../workspace/run.ts";
import { approval } from "./approval.ts";
import { SessionElement } from "./session-element.ts";
import { planSummary } from "./summary.ts";

const DOING = {
  deploy: "Deploying",
  refresh: "Refreshing",
  destroy: "Destroying",
  recover: "Recovering",
  "other tab": "Running in another tab",
};

function progress({ kind, asking, abort, finishedSteps }: Run): string {
  if (abort.signal.aborted) return "Cancelling: running calls finish first";
  if (asking) return "Previewing…";
  return `${DOING[kind]}…${finishedSteps > 0 ? ` ${plural(finishedSteps, "step")} done` : ""}`;
}

/** Says what the plan comes to, and starts and stops runs. Fires `started`, and `step-through`. */
export class RunBar extends SessionElement {
  static override properties = { compact: { type: Boolean } };
  declare compact: boolean;

  /** What the keyboard's shortcut does. It never changes real infrastructure. */
  go(): void {
    const { session } = this;
    if (session.running) return;
    if (!session.simulated) this.preview();
    else if (!session.view.info.previewOnly) this.start(() => session.deploy());
  }

  protected override render() {
    const { running, planner, run } = this.session;
    return html`
      <p class="status grow" role="status" aria-busy=${running || planner.busy}>
        ${run && running ? html`${icon("spinner")}<span>${progress(run)}</span>` : this.status()}
      </p>
      <div class="row">${run && running ? this.whileRunning(run) : this.whileIdle()}</div>
    `;
  }

  private status() {
    const { planner, simulated, run } = this.session;
    const { result, changes, busy, stale } = planner;
    if (busy && (!result || !simulated)) return html`${icon("spinner")}<span>Planning…</span>`;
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
    const { session } = this;
    const { simulated } = session;
    const { previewOnly, resources } = session.view.info;
    const asked = (verb: "Deploy" | "Destroy") => (simulated ? undefined : approval(session, verb));
    const nothingThere = previewOnly || resources === 0;
    const more = simulated ? "" : "…";
    return html`
      ${
        simulated && !this.compact
          ? html`<button class="quiet" ?disabled=${previewOnly} title="Watch this deployment call by call" @click=${() => this.fire("step-through")}>
              Step through
            </button>`
          : nothing
      }
      <button class="danger" ?disabled=${nothingThere} @click=${() => this.start(() => session.destroy(asked("Destroy")))}>
        Destroy${more}
      </button>
      <button ?disabled=${nothingThere} title="Read every object into the state" @click=${() => this.start(() => session.refresh())}>
        Refresh
      </button>
      ${simulated ? nothing : html`<button title="Ctrl+Enter" @click=${this.preview}>Preview</button>`}
      <button
        class="primary"
        ?disabled=${previewOnly}
        title=${simulated ? "Ctrl+Enter" : nothing}
        @click=${() => this.start(() => session.deploy(asked("Deploy")))}
      >
        ${icon("play")}Deploy${more}
      </button>
    `;
  }

  private preview() {
    this.session.showPlan();
    this.session.planner.request();
    this.fire("started");
  }

  private async start(run: () => Promise<void>) {
    this.fire("started");
    const hadFocus = this.contains(document.activeElement);
    await attempt(run);
    await this.updateComplete;
    // The button that was pressed has been replaced, and the keyboard would start again from the top of the page.
    if (hadFocus && document.activeElement === document.body) this.querySelector<HTMLElement>(".primary")?.focus();
  }
}

customElements.define("run-bar", RunBar);
