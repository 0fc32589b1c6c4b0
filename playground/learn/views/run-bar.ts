// The buttons that start a run, and the options that the next deployment will have.
import { html, nothing } from "lit";
import { parseUrn } from "stackstep";
import { icon } from "../../ui/icons.ts";
import { attempt } from "../../ui/notices.ts";
import type { RunKind, RunOptions, Workshop } from "../workshop/workshop.ts";

type ListOption = "targets" | "replace";

function toggle(workshop: Workshop, option: ListOption, urn: string): void {
  const old = workshop[option];
  workshop[option] = old.includes(urn) ? old.filter((other) => other !== urn) : [...old, urn];
  workshop.onChange();
  void workshop.replan();
}

/** For the details of the resource that is selected in the plan. */
export function resourceActions(workshop: Workshop, urn: string) {
  const button = (option: ListOption, label: string) =>
    html`<button class="small" aria-pressed=${workshop[option].includes(urn)} ?disabled=${workshop.running}
      @click=${() => toggle(workshop, option, urn)}>${workshop[option].includes(urn) ? icon("check") : nothing}${label}</button>`;
  return html`<div slot="actions" class="row">${button("targets", "Target")}${button("replace", "Force replacement")}</div>`;
}

export interface RunBar {
  readonly workshop: Workshop;
  readonly disabled: boolean;
  /** Whether refresh and destroy also start paused. */
  readonly stepping: boolean;
  readonly tally: string | undefined;
  setStepping(stepping: boolean): void;
  run(kind: RunKind, options: RunOptions): void;
}

export function runBar({ workshop, disabled, stepping, tally, setStepping, run }: RunBar) {
  const chip = (label: string, remove: () => void) =>
    html`<button class="small option" aria-label="Remove: ${label}" ?disabled=${disabled} @click=${remove}>${label}${icon("close")}</button>`;
  const chips = (option: ListOption, label: string) =>
    workshop[option].map((urn) => chip(`${label} ${parseUrn(urn).name}`, () => toggle(workshop, option, urn)));
  const dropPlan = () => {
    workshop.savedPlan = undefined;
    workshop.onChange();
  };
  // Not `disabled`, which would drop the focus as soon as a run starts.
  const button = (label: string, style: string, act: () => unknown) =>
    html`<button class=${style} aria-disabled=${disabled} @click=${() => disabled || act()}>${label}</button>`;
  return html`<div class="bench-bar row">
    ${button("Deploy", "primary", () => run("deploy", { stepping }))}
    ${button("Refresh", "", () => run("refresh", { stepping }))}
    ${button("Destroy", "", () => run("destroy", { stepping }))}
    ${button("Save plan", "", () => attempt(() => workshop.savePlan()))}
    <label class="check">
      <input type="checkbox" .checked=${stepping} ?disabled=${!workshop.steppable}
        @change=${(event: Event) => setStepping((event.target as HTMLInputElement).checked)} />
      Step through
    </label>
    ${chips("targets", "Target")} ${chips("replace", "Replace")}
    ${workshop.savedPlan ? chip("Held to the saved plan", dropPlan) : nothing}
    <span class="grow"></span>
    ${tally && html`<span class="badge tally ${tally === "Task done" ? "good" : ""}">${tally}</span>`}
    <span class="badge info simulated">${icon("flask")}Simulated</span>
  </div>`;
}
