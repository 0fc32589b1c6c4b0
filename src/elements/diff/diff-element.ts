import { css, html, LitElement, nothing, type PropertyValues } from "lit";
import type { PropertyChange } from "../../model/changes.ts";
import type { Value } from "../../model/values.ts";
import { showPieces } from "../markup.ts";
import { theme } from "../theme.ts";
import { count } from "../wording.ts";
import { differingParts, isHidden, SIGNS, VERBS } from "./sides.ts";
import { valuePieces } from "./value-text.ts";

const PAGE = 100;
const SHORT_VALUE = 600;
/** A value that fits in this many characters stays on one line. */
const ONE_LINE = 48;

/** The property changes of one resource. */
export class StackstepDiff extends LitElement {
  static override properties = { diff: { attribute: false } };
  static override styles = [
    theme,
    css`
      li { display: flex; gap: 0.4em; align-items: baseline; padding: 0.2em 0; }
      .body { display: flex; flex: 1; flex-wrap: wrap; gap: 0.1em 0.6em; align-items: baseline; min-width: 0; }
      code { max-width: 100%; overflow-wrap: anywhere; white-space: pre-wrap; }
      .side { display: flex; flex: 0 0 100%; order: 1; gap: 0.3em; align-items: baseline; min-width: 0; }
      .side .value { flex: 1; min-width: 0; }
      .path { font-weight: 600; }
      .value { padding: 0.1em 0.35em; border-radius: 4px; background: color-mix(in srgb, var(--_tone) 10%, transparent); }
    `,
  ];

  declare diff: readonly PropertyChange[] | undefined;

  #shown = PAGE;
  #whole = new Set<string>();

  protected override willUpdate(changed: PropertyValues): void {
    if (!changed.has("diff")) return;
    this.#shown = PAGE;
    this.#whole.clear();
  }

  protected override render() {
    const diff = this.diff ?? [];
    if (diff.length === 0) return html`<p class="muted">No property changes.</p>`;
    const rest = diff.length - this.#shown;
    const showMore = () => {
      this.#shown += PAGE;
      this.requestUpdate();
    };
    return html`
      <ul aria-label="Property changes">
        ${replacingFirst(diff)
          .slice(0, this.#shown)
          .map((change) => this.#line(change))}
      </ul>
      ${rest > 0 ? html`<button class="plain" @click=${showMore}>Show more (${count(rest)} left)</button>` : nothing}`;
  }

  #line(change: PropertyChange) {
    const whole = this.#whole.has(change.path);
    const [before, after] = whole ? [change.before, change.after] : differingParts(change.before, change.after);
    let cut = before !== change.before || after !== change.after;
    const stacked = [before, after].some((value) => value !== undefined && valuePieces(value, ONE_LINE, false).cut);
    const side = (value: Value | undefined, kind: "add" | "delete") => {
      if (value === undefined) return nothing;
      const text = valuePieces(value, whole ? Number.POSITIVE_INFINITY : SHORT_VALUE, stacked);
      cut ||= text.cut;
      const code = html`<code class="value ${kind}">${showPieces(text.pieces)}</code>`;
      if (!stacked) return code;
      const sign = html`<span class="glyph" role="img" aria-label=${kind === "add" ? "after" : "before"}>${SIGNS[kind]}</span>`;
      return html`<span class="side ${kind}">${change.kind === "update" ? sign : nothing}${code}</span>`;
    };
    const showWhole = () => {
      this.#whole.add(change.path);
      this.requestUpdate();
    };
    const arrow = html`<span class="muted" role="img" aria-label="becomes">→</span>`;
    const sides = [
      side(before, "delete"),
      !stacked && before !== undefined && after !== undefined ? arrow : nothing,
      side(after, "add"),
    ];
    return html`<li>
      <span class="glyph ${change.kind}" role="img" aria-label=${VERBS[change.kind]}>${SIGNS[change.kind]}</span>
      <span class="body">
        <code class="path">${change.path}</code>
        ${isHidden(change) ? showPieces([{ token: "hidden" }]) : sides}
        ${change.replaces ? html`<span class="tag replace">forces replacement</span>` : nothing}
        ${cut ? html`<button class="plain" @click=${showWhole}>Show whole value</button>` : nothing}
      </span>
    </li>`;
  }
}

export const replacingFirst = (diff: readonly PropertyChange[]): PropertyChange[] =>
  diff.toSorted((a, b) => Number(b.replaces) - Number(a.replaces));
