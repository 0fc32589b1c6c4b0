// Rules that every resource's inputs are checked against.
import { html, nothing } from "lit";
import { parsePath } from "stackstep";
import { idleStart } from "../policies/idle-rules.ts";
import { describeRule, type PolicyRule, RULE_TESTS } from "../policies/rules.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { choice, field, text } from "../ui/forms.ts";
import { list } from "../ui/list.ts";
import { action, removeButton, section } from "../ui/section.ts";
import { parseValue } from "../ui/values.ts";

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
  const parsed = parseValue(value);
  // As a number, the version 1.10 would be 1.1.
  const meant = typeof parsed === "number" && String(parsed) !== value ? value : parsed;
  return { type: text(form, "type") || "*", property, test, level, value: value ? meant : undefined };
}

function askToAdd(session: Session) {
  const types = new Set(session.planner.changes.map(({ type }) => type).filter((type) => !type.startsWith("pulumi:")));
  return ask({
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

export function policiesPanel(session: Session) {
  const { policies = [], endpoints } = session.draft;
  const remove = (rule: PolicyRule) => session.edit({ policies: policies.filter((other) => other !== rule) });
  const isIdle = (rule: PolicyRule) =>
    session.planner.result?.diagnostics.some(({ message }) => message.startsWith(idleStart(rule)));
  const row = (rule: PolicyRule) => html`<div class="entry">
    <span class="grow"><span class="muted">${rule.type}</span> <code>${describeRule(rule)}</code>
      ${isIdle(rule) ? html`<span class="badge warn">matches nothing</span>` : nothing}</span>
    <span class="badge">${rule.level}</span>
    ${removeButton(`Remove: ${describeRule(rule)}`, () => remove(rule))}
  </div>`;
  const tools = action("Add a rule…", () => askToAdd(session), "plus");
  const about = html`The engine checks each resource against these before it plans a step, such as "a server's size must
    not be large". ${endpoints?.gateway ? "The policy packs that the gateway hosts apply as well." : nothing}`;
  return section(
    { title: "Policies", tools, about },
    list("Policy rules", policies, (rule) => rule, row),
  );
}
