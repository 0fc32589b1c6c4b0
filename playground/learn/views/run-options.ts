// What Learn adds to the run bar and to the plan: the options that the next deployment will have.
import { html, nothing } from "lit";
import { toggleScope } from "../../panels/targets.ts";
import { nameOf } from "../../session/names.ts";
import type { Session } from "../../session/session.ts";
import { checkbox } from "../../ui/forms.ts";
import { icon } from "../../ui/icons.ts";
import { attempt } from "../../ui/notices.ts";
import type { Recorder } from "../stepper/recorder.ts";

/** For the details of the resource that is selected in the plan. */
export function resourceActions(session: Session, urn: string) {
  const button = (list: "targets" | "replace", label: string) => {
    const chosen = session.draft.options?.[list]?.includes(urn) === true;
    return html`<button class="small" aria-pressed=${chosen} ?disabled=${session.running}
      @click=${() => toggleScope(session, list, urn)}>${chosen ? icon("check") : nothing}${label}</button>`;
  };
  return [button("targets", "Target"), button("replace", "Force replacement")];
}

export function runOptions(recorder: Recorder, disabled: boolean) {
  const { session, stepping, steppable, recording } = recorder;
  const past = recording?.timeline.inPast ? recording : undefined;
  const chip = (label: string, remove: () => void) =>
    html`<button class="small option" aria-label="Remove: ${label}" ?disabled=${disabled} @click=${remove}>${label}${icon("close")}</button>`;
  const chips = (list: "targets" | "replace", label: string) =>
    (past ?? session).draft.options?.[list]?.map((urn) =>
      chip(`${label} ${nameOf(urn)}`, () => toggleScope(session, list, urn)),
    );
  const change = (checked: boolean) => {
    recorder.stepping = checked;
  };
  return html`
    <button aria-disabled=${disabled} @click=${() => disabled || attempt(() => session.savePlan())}>Save plan</button>
    ${checkbox("Step through", { checked: stepping && steppable, disabled: !steppable, change })}
    ${chips("targets", "Target")} ${chips("replace", "Replace")}
    ${(past ? past.held : session.savedPlan) ? chip("Held to the saved plan", () => session.dropSavedPlan()) : nothing}`;
}
