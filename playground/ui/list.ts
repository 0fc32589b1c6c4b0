// The lists of the panels and dialogs, and the parts of their rows.
import { html, nothing, type ReactiveControllerHost, type TemplateResult } from "lit";
import { AsyncDirective, directive } from "lit/async-directive.js";
import { ref } from "lit/directives/ref.js";
import { repeat } from "lit/directives/repeat.js";
import { styleMap } from "lit/directives/style-map.js";
import { icon } from "./icons.ts";
import { messageView } from "./notices.ts";
import { empty } from "./section.ts";

const FIRST_ROWS = 100;

/** Draws the first rows and leaves room for the rest. Whenever that room is in sight, it draws twice as many. */
class GrowingRows extends AsyncDirective {
  #drawn = FIRST_ROWS;

  render(length: number, rows: (count: number) => unknown): TemplateResult {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      this.#drawn *= 2;
      this.setValue(this.render(length, rows));
    });
    const watch = (room?: Element) => (room ? observer.observe(room) : observer.disconnect());
    const left = length - this.#drawn;
    const room = html`<li class="undrawn" aria-hidden="true" style=${styleMap({ "--rows": left })} ${ref(watch)}></li>`;
    return html`${rows(this.#drawn)}${left > 0 ? room : nothing}`;
  }
}
const growingRows = directive(GrowingRows);

/** A list of any length. It scrolls with its nearest scrolling ancestor. */
export function list<T>(label: string, items: readonly T[], keyOf: (item: T) => unknown, view: (item: T) => unknown) {
  if (items.length === 0) return nothing;
  const rows = (count: number) => repeat(items.slice(0, count), keyOf, (item) => html`<li>${view(item)}</li>`);
  return html`<ul class="list" aria-label=${label}>${growingRows(items.length, rows)}</ul>`;
}

/** A shorter list needs no search box. */
const SEARCH_FROM = 12;

/** What the user is searching a list for, and which of its rows they have opened. */
export class ListControls {
  readonly #host: ReactiveControllerHost;
  #query = "";
  #open: string | undefined;

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
  }

  searchBox(label: string, items: readonly unknown[]) {
    if (items.length < SEARCH_FROM && !this.#query) return nothing;
    const search = (event: Event) => {
      this.#query = (event.target as HTMLInputElement).value.trim().toLowerCase();
      this.#host.requestUpdate();
    };
    return html`<input type="search" class="search small" aria-label=${label} placeholder="Search" @input=${search} />`;
  }

  matching<T>(items: readonly T[], textOf: (item: T) => string): T[] {
    return items.filter((item) => !this.#query || textOf(item).toLowerCase().includes(this.#query));
  }

  noRows(why: string) {
    return empty(this.#query ? "Nothing matches." : why);
  }

  /** A row that opens to show its details. */
  disclosure(id: string, summary: unknown, details: () => unknown) {
    const open = this.#open === id;
    const toggle = () => {
      this.#open = open ? undefined : id;
      this.#host.requestUpdate();
    };
    return html`
      <button class="summary" aria-expanded=${open} @click=${toggle}>${icon(open ? "down" : "next")}${summary}</button>
      ${open ? html`<div class="details column">${details()}</div>` : nothing}`;
  }
}

export const nameAndType = (name: string, type: string): TemplateResult =>
  html`<span class="name">${name}</span><span class="type grow">${type}</span>`;

const MAX_LISTED = 200;

/** Lines of text under a heading, for a dialog. */
export const listed = (label: string, lines: readonly string[]) => html`
  <h3>${label}</h3>
  <ul class="names" tabindex="0" aria-label=${label}>
    ${lines.slice(0, MAX_LISTED).map((line) => html`<li>${messageView(line)}</li>`)}
  </ul>
`;
