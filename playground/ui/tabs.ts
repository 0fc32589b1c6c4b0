// A tab list and its panel, for a parent that is a flex column. Arrow keys, Home and End move between tabs.
import { html, nothing, type TemplateResult } from "lit";

export interface Tabs<Id extends string> {
  /** Names the tab list, and must be unique in the page. */
  readonly label: string;
  readonly items: readonly { readonly id: Id; readonly label: string; readonly count?: number | undefined }[];
  readonly current: Id;
  select(id: Id): void;
}

export function tabs<Id extends string>({ label, items, current, select }: Tabs<Id>, content: unknown): TemplateResult {
  const prefix = label.replaceAll(/\W+/g, "-").toLowerCase();
  const move = (event: KeyboardEvent) => {
    const at = items.findIndex((item) => item.id === current);
    const wanted = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    const item = wanted === undefined ? undefined : items.at(wanted % items.length);
    if (!item) return;
    event.preventDefault();
    select(item.id);
    document.getElementById(`${prefix}-${item.id}`)?.focus();
  };
  return html`
    <div class="tabs" role="tablist" aria-label=${label} @keydown=${move}>
      ${items.map(
        (item) => html`
          <button
            type="button"
            role="tab"
            id="${prefix}-${item.id}"
            aria-controls="${prefix}-panel"
            aria-selected=${item.id === current}
            tabindex=${item.id === current ? 0 : -1}
            @click=${() => select(item.id)}
          >
            ${item.label} ${item.count ? html`<span class="badge">${item.count}</span>` : nothing}
          </button>
        `,
      )}
    </div>
    <div class="tab-panel" role="tabpanel" id="${prefix}-panel" aria-labelledby="${prefix}-${current}" tabindex="0">
      ${content}
    </div>
  `;
}
