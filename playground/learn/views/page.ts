// What the pages of Learn share.
import { html, nothing } from "lit";
import { compact, pageUrl } from "../../routes.ts";
import { ask } from "../../ui/dialog.ts";
import { textArea } from "../../ui/forms.ts";
import { icon } from "../../ui/icons.ts";
import { notice } from "../../ui/notices.ts";
import { action } from "../../ui/section.ts";

export const backLink = html`<a class="learn-back" href="#/learn" ?hidden=${compact}>${icon("back")}All lessons</a>`;

export const problemPage = (title: string, problem: string, more: unknown = nothing) =>
  html`<div class="learn-sheet column">
    ${backLink}
    <h1>${title}</h1>
    <div role="alert">${notice("error", problem)}</div>
    ${more}
  </div>`;

export const waiting = (text: string) => html`<p class="empty" role="status">${icon("spinner")} ${text}</p>`;

const attribute = (text: string) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");

function offerLinks(title: string): void {
  const frame = `<iframe src="${attribute(pageUrl(location.hash, "?embed"))}" title="${attribute(title)}" width="100%" height="640"></iframe>`;
  void ask({
    title: "Share or embed",
    body: html`<p class="muted">Both open this page at its start, without what you have done in it.</p>
      ${textArea("Link", "link", pageUrl(location.hash), 2)} ${textArea("Iframe", "iframe", frame, 4)}`,
  });
}

export const pageActions = (title: string, reset: () => unknown) => [
  action("Reset", reset, "refresh"),
  compact ? nothing : action("Share or embed…", () => offerLinks(title), "link"),
];

/** A page has come in place of the one that held the focus, so the focus starts from its heading. */
export function focusHeading(page: HTMLElement): void {
  if (document.activeElement === document.body && document.hasFocus())
    page.querySelector("h1")?.focus({ preventScroll: true });
}
