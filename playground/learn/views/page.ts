// What the pages of Learn share.
import { html } from "lit";
import { icon } from "../../ui/icons.ts";
import { notice } from "../../ui/notices.ts";

export const backLink = html`<a class="learn-back" href="#/learn">${icon("back")}All lessons</a>`;

export const problemPage = (title: string, problem: string) =>
  html`<div class="learn-sheet column">
    ${backLink}
    <h1>${title}</h1>
    <div role="alert">${notice("error", problem)}</div>
  </div>`;

export const waiting = (text: string) => html`<p class="empty" role="status">${icon("spinner")} ${text}</p>`;

/** A page has come in place of the one that held the focus, so the focus starts from its heading. */
export function focusHeading(page: HTMLElement): void {
  if (document.activeElement === document.body && document.hasFocus())
    page.querySelector("h1")?.focus({ preventScroll: true });
}
