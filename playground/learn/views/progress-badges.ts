// How far the learner has come with a lesson.
import { html, nothing } from "lit";
import { icon } from "../../ui/icons.ts";
import { progressOf } from "../lesson/progress.ts";

export function progressBadges(id: string) {
  const { task, predicted } = progressOf(id);
  return html`${task === "done" ? html`<span class="badge good">${icon("check")}Done</span>` : nothing}
    ${task === "shown" ? html`<span class="badge">Solution seen</span>` : nothing}
    ${predicted ? html`<span class="badge">Predicted ${predicted[0]} of ${predicted[1]}</span>` : nothing}`;
}
