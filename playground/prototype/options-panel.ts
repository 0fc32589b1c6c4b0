import { html, nothing } from "lit";
import { parseUrn } from "stackstep";
import type { RunChoices } from "../scene/draft.ts";
import { checkbox } from "../ui/forms.ts";
import { list, nameAndType, SEARCH_FROM, searchBox } from "../ui/list.ts";
import { SessionElement } from "./session-element.ts";
import { isBookkeeping } from "./summary.ts";
import { scopeToggles } from "./targets.ts";

/** Targets, exclusions, forced replacements, and how a run proceeds. */
export class OptionsPanel extends SessionElement {
  static override properties = { query: { state: true } };
  declare private query: string | undefined;

  protected override render() {
    const { draft, planner, view } = this.session;
    const { options = {} } = draft;
    const toggles = scopeToggles(this.session);
    const urns = new Set([...view.snapshot.resources, ...planner.changes].map(({ urn }) => urn));
    const all = [...urns].map((urn) => ({ urn, ...parseUrn(urn) })).filter((resource) => !isBookkeeping(resource));
    const found = all.filter(({ name, type }) => `${name} ${type}`.toLowerCase().includes(this.query ?? ""));
    const row = ({ urn, name, type }: (typeof all)[number]) =>
      html`<div class="entry">${nameAndType(name, type)}${toggles(urn)}</div>`;
    const flag = (name: "refresh" | "continueOnError" | "targetDependents", label: string, hint: string) =>
      checkbox(label, { checked: options[name], hint, change: (on) => this.choose({ [name]: on }) });
    const search = (text: string) => {
      this.query = text;
    };
    return html`
      <div class="section">
        <header><h2>Each run</h2></header>
        ${flag("refresh", "Refresh first", "Read every object before planning, so that drift is undone.")}
        ${flag("continueOnError", "Continue on error", "After a failure, go on with all that does not depend on it.")}
        ${checkbox("One step at a time", {
          checked: options.parallel === 1,
          hint: "Independent steps otherwise run in parallel.",
          change: (on) => this.choose({ parallel: on ? 1 : undefined }),
        })}
        ${flag("targetDependents", "Targets include their dependents", "Also act on whatever depends on a target.")}
      </div>
      <div class="section">
        <header>
          <h2>Targets and forced replacement</h2>
          ${all.length >= SEARCH_FROM || this.query ? searchBox("Search resources", search) : nothing}
        </header>
        <p class="muted">
          With targets, everything else is left as it is. A forced replacement lasts for one deployment.
        </p>
        ${list("Resources to target", found, ({ urn }) => urn, row)}
      </div>
    `;
  }

  private choose(change: RunChoices) {
    this.session.edit({ options: { ...this.session.draft.options, ...change } });
  }
}

customElements.define("options-panel", OptionsPanel);
