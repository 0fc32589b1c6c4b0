// The counts, which are also the filters, with the search and a run's progress.
import { html, nothing } from "lit";
import { count, GROUPS, type Group, groupOf, nameOfGroup, signOf } from "../wording.ts";
import type { Plan } from "./plan.ts";
import type { Filter } from "./tree.ts";

export function toolbarView(plan: Plan, filter: Filter, change: (filter: Partial<Filter>) => void) {
  const toggle = (group: Group) => {
    const groups = new Set(filter.groups);
    if (!groups.delete(group)) groups.add(group);
    change({ groups });
  };
  const chip = (group: Group) =>
    html`<button class="chip ${group}" aria-pressed=${filter.groups.has(group)} title="Show only these" @click=${() => toggle(group)}>
      <span class="glyph" aria-hidden="true">${signOf(group)}</span><b>${count(plan.counts.get(group) ?? 0)}</b> ${nameOfGroup(group)}
    </button>`;
  const input = (event: Event) => event.target as HTMLInputElement;
  return html`<div class="toolbar">
    <div class="chips" role="group" aria-label="Counts and filters">
      ${GROUPS.filter((group) => plan.counts.has(group) || filter.groups.has(group)).map(chip)}
    </div>
    <div class="find">
      <input type="search" placeholder="Search" aria-label="Search by name, type or property" .value=${filter.search}
        @input=${(event: Event) => change({ search: input(event).value })} />
      <label><input type="checkbox" .checked=${!filter.unchanged}
        @change=${(event: Event) => change({ unchanged: !input(event).checked })} /> Changes only</label>
    </div>
    ${progressView(plan)}
  </div>`;
}

function progressView({ changes, ended }: Plan) {
  if (ended || !changes.some(({ status }) => status === "running" || status === "done")) return nothing;
  const work = changes.filter((change) => groupOf(change) !== "same");
  const left = work.filter(({ status }) => status === "running" || status === "planned").length;
  if (left === 0) return nothing;
  const done = work.length - left;
  return html`<div class="progress">
    <progress max=${work.length} value=${done} aria-label="Progress"></progress>
    <span class="muted">${count(done)} of ${count(work.length)} done</span>
  </div>`;
}
