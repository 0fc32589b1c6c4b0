// Every update of the stack, newest first.
import { html, nothing } from "lit";
import type { UpdateSummary } from "stackstep";
import { SessionElement } from "../session/element.ts";
import { icon } from "../ui/icons.ts";
import { list } from "../ui/list.ts";
import { empty, section } from "../ui/section.ts";
import "./update-view.ts";
import { statusBadge, titleOf, whenOf } from "../session/update-words.ts";

const COUNTED = { create: "created", update: "updated", replace: "replaced", delete: "deleted", import: "imported" };

function countsOf({ counts }: UpdateSummary): string {
  const parts = Object.entries(COUNTED).map(([op, word]) => [counts[op as keyof typeof COUNTED], word]);
  return parts.flatMap(([count, word]) => (count ? [`${count} ${word}`] : [])).join(", ");
}

class HistoryPanel extends SessionElement {
  static override properties = { version: { state: true } };
  declare private version: number | undefined;

  protected override render() {
    const { history } = this.session.view;
    const open = history.find(({ version }) => version === this.version);
    if (open)
      return html`<update-view class="fill" .session=${this.session} .summary=${open} @back=${this.back}></update-view>`;
    const row = (update: UpdateSummary) => html`
      <button class="summary" data-version=${update.version} @click=${() => this.show(update.version)}>
        <span class="name">${titleOf(update)}</span>
        <span class="type grow">${[update.message, countsOf(update)].filter(Boolean).join(" · ")}</span>
        ${update.status === "succeeded" ? nothing : statusBadge(update)}
        ${update.author ? html`<span class="type author">${update.author}</span>` : nothing}
        <time class="type" datetime=${update.started}>${whenOf(update)}</time>
        ${icon("next")}
      </button>
    `;
    const updates = list("Updates", history, ({ version }) => version, row);
    return section({ title: "Updates" }, history.length === 0 ? empty("Nothing has changed this stack yet.") : updates);
  }

  private show(version: number) {
    this.version = version;
  }

  private async back() {
    const { version } = this;
    this.version = undefined;
    await this.updateComplete;
    this.querySelector<HTMLElement>(`[data-version="${version}"]`)?.focus();
  }
}

customElements.define("history-panel", HistoryPanel);
