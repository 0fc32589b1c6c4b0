// Targets, exclusions, forced replacements, and how a run proceeds.
import { html } from "lit";
import { resourcesOf } from "../panels/summary.ts";
import { scopeToggles } from "../panels/targets.ts";
import { SessionElement } from "../session/element.ts";
import { checkbox } from "../ui/forms.ts";
import { ListControls, list, nameAndType } from "../ui/list.ts";
import { section } from "../ui/section.ts";

class OptionsPanel extends SessionElement {
  private readonly controls = new ListControls(this);

  protected override render() {
    const { session } = this;
    const { options = {} } = session.draft;
    const toggles = scopeToggles(session);
    const all = resourcesOf(session);
    const found = this.controls.matching(all, ({ name, type }) => `${name} ${type}`);
    const row = ({ urn, name, type }: (typeof all)[number]) =>
      html`<div class="entry">${nameAndType(name, type)}${toggles(urn)}</div>`;
    const flag = (name: "refresh" | "continueOnError" | "targetDependents", label: string, hint: string) =>
      checkbox(label, { checked: options[name], hint, change: (on) => session.setOptions({ [name]: on }) });
    const tools = this.controls.searchBox("Search resources", all);
    const about = "With targets, everything else is left as it is. A forced replacement lasts until it is made.";
    const resources = list("Resources to target", found, ({ urn }) => urn, row);
    return [
      section({ title: "Each run" }, [
        flag("refresh", "Refresh first", "Read every object before planning, so that drift is undone."),
        flag("continueOnError", "Continue on error", "After a failure, go on with all that does not depend on it."),
        checkbox("One step at a time", {
          checked: options.parallel === 1,
          hint: "Independent steps otherwise run in parallel.",
          change: (on) => session.setOptions({ parallel: on ? 1 : undefined }),
        }),
        flag("targetDependents", "Targets include their dependents", "Also act on whatever depends on a target."),
      ]),
      section({ title: "Targets and forced replacement", tools, about }, resources),
    ];
  }
}

customElements.define("options-panel", OptionsPanel);
