import { virtualize } from "@lit-labs/virtualizer/virtualize.js";
import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { icon } from "./icons.ts";

/** A shorter list is rendered whole, so that the browser's own search finds all of it. */
const VIRTUAL_FROM = 60;

/** A list of any length. It scrolls with its nearest scrolling ancestor. */
export function list<T>(
  label: string,
  items: readonly T[],
  keyOf: (item: T) => unknown,
  view: (item: T) => unknown,
): TemplateResult | typeof nothing {
  if (items.length === 0) return nothing;
  const renderItem = (item: T) => html`<li>${view(item)}</li>`;
  return items.length < VIRTUAL_FROM
    ? html`<ul class="list" aria-label=${label}>${repeat(items, keyOf, renderItem)}</ul>`
    : html`<ul class="list" aria-label=${label}>${virtualize({ items: items as T[], keyFunction: keyOf, renderItem })}</ul>`;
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
