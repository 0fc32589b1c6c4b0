import { html, nothing } from "lit";
import { parsePath } from "stackstep";
import { describeRule, type PolicyRule, RULE_TESTS } from "../policies/rules.ts";
import { ask } from "../ui/dialog.ts";
import { choice, field, text } from "../ui/forms.ts";
import { icon } from "../ui/icons.ts";
import { list } from "../ui/list.ts";
import { parseValue } from "../ui/values.ts";
import { SessionElement } from "./session-element.ts";

const LEVELS = {
  mandatory: "Mandatory: refuse the run",
  advisory: "Advisory: only warn",
  remediate: "Remediate: set the value",
};

function ruleOf(form: FormData): PolicyRule {
  const test = text(form, "test") as PolicyRule["test"];
  const level = text(form, "level") as PolicyRule["level"];
  const property = text(form, "property");
  const value = text(form, "value");
  parsePath(property);
  if (level === "remediate" && test === "is-not") throw new Error('A "must not be" rule has no value to set.');
  if (!value && (test !== "set" || level === "remediate")) throw new Error("This rule needs a value.");
  return { type: text(form, "type") || "*", property, test, level, value: value ? parseValue(value) : undefined };
}

/** Rules that every resource's inputs are checked against. */
export class PoliciesPanel extends SessionElement {
  protected override render() {
    const { session } = this;
    const { policies = [], endpoints } = session.draft;
    const row = (rule: PolicyRule) => html`<div class="entry">
      <span class="grow"><span class="muted">${rule.type}</span> <code>${describeRule(rule)}</code></span>
      <span class="badge">${rule.level}</span>
      <button
        class="quiet small"
        aria-label="Remove: ${describeRule(rule)}"
        @click=${() => session.edit({ policies: policies.filter((other) => other !== rule) })}
      >
        ${icon("trash")}
      </button>
    </div>`;
    return html`
      <div class="section">
        <header>
          <h2>Policies</h2>
          <button class="small" @click=${this.add}>${icon("plus")}Add a rule…</button>
        </header>
        <p class="muted">
          The engine checks each resource against these before it plans a step, such as "a server's size must not be
          large". ${endpoints?.gateway ? "The policy packs that the gateway hosts apply as well." : nothing}
        </p>
        ${list("Policy rules", policies, (rule) => rule, row)}
      </div>
    `;
  }

  private add() {
    const { session } = this;
    const types = new Set(
      session.planner.changes.map(({ type }) => type).filter((type) => !type.startsWith("pulumi:")),
    );
    void ask({
      title: "Add a policy rule",
      body: html`${field("Resource type", "type", { placeholder: "Any type", suggestions: [...types], hint: "* matches any text." })}
        <div class="fields">
          ${field("Property", "property", { required: true, placeholder: "tags.owner" })}
          ${choice("Test", "test", RULE_TESTS)} ${field("Value", "value", { hint: "Text or JSON." })}
        </div>
        ${choice("When it is broken", "level", LEVELS)}`,
      confirm: "Add",
      submit: (form) => session.edit({ policies: [...(session.draft.policies ?? []), ruleOf(form)] }),
    });
  }
}

customElements.define("policies-panel", PoliciesPanel);
