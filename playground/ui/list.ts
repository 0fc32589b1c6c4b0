// The lists of the panels and dialogs, and the parts of their rows.
import { html, nothing, type TemplateResult } from "lit";
import { AsyncDirective, directive } from "lit/async-directive.js";
import { repeat } from "lit/directives/repeat.js";
import { icon } from "./icons.ts";

/** The rows that a list starts with, and that each press of its button adds. */
const PAGE = 100;

class PagedList extends AsyncDirective {
  #shown = PAGE;

  render(label: string, length: number, rows: (count: number) => unknown): TemplateResult {
    const left = length - this.#shown;
    const showMore = () => {
      this.#shown += PAGE;
      this.setValue(this.render(label, length, rows));
    };
    const more = html`<button type="button" @click=${showMore}>Show more (${left.toLocaleString("en")} left)</button>`;
    return html`<ul class="list" aria-label=${label}>${rows(this.#shown)}</ul>${left > 0 ? more : nothing}`;
  }
}
const pagedList = directive(PagedList);

/** A list of any length. */
export function list<T>(
  label: string,
  items: readonly T[],
  keyOf: (item: T) => unknown,
  view: (item: T) => unknown,
): TemplateResult | typeof nothing {
  const rows = (count: number) => repeat(items.slice(0, count), keyOf, (item) => html`<li>${view(item)}</li>`);
  return items.length === 0 ? nothing : html`${pagedList(label, items.length, rows)}`;
}

/** A row that opens to show its details. */
export const disclosure = (open: boolean, toggle: () => void, summary: unknown, details: () => unknown) => html`
  <button class="summary" aria-expanded=${open} @click=${toggle}>${icon(open ? "down" : "next")}${summary}</button>
  ${open ? html`<div class="details column">${details()}</div>` : nothing}
`;

export const nameAndType = (name: string, type: string): TemplateResult =>
  html`<span class="name">${name}</span><span class="type grow">${type}</span>`;

/** A shorter list needs no search box. */
export const SEARCH_FROM = 12;

export const searchBox = (label: string, search: (text: string) => void): TemplateResult =>
  html`<input
    type="search"
    class="search"
    aria-label=${label}
    placeholder="Search"
    @input=${(event: Event) => search((event.target as HTMLInputElement).value.trim().toLowerCase())}
  />`;

const MAX_LISTED = 200;

/** Lines of text under a heading, for a dialog. */
export const listed = (label: string, lines: readonly string[]) => html`
  <h3>${label}</h3>
  <ul class="names" tabindex="0" aria-label=${label}>
    ${lines.slice(0, MAX_LISTED).map((line) => html`<li>${line}</li>`)}
  </ul>
`;
