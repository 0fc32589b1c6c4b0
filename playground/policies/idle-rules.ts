// Finds the rules that nothing in a program could break, which are most often mistyped.
import { type Diagnostic, type PolicyResource, parsePath } from "stackstep";
import { covers, describeRule, type PolicyRule, valueFor } from "./rules.ts";

export const idleStart = (rule: PolicyRule): string =>
  `The rule “${describeRule(rule)}” on ${rule.type} checks nothing`;

export function ruleWatch(rules: readonly PolicyRule[]) {
  const [covered, used] = [new Set<PolicyRule>(), new Set<PolicyRule>()];
  return {
    see(resource: PolicyResource): void {
      for (const rule of rules) {
        if (used.has(rule) || !covers(rule, resource.type)) continue;
        covered.add(rule);
        // An absent property breaks the other two kinds of rule, which then speak for themselves.
        if (rule.test !== "is-not" || valueFor(parsePath(rule.property), resource) !== undefined) used.add(rule);
      }
    },
    warnings: (): Diagnostic[] =>
      rules
        .filter((rule) => !used.has(rule))
        .map((rule) => {
          const why = covered.has(rule) ? "no resource of that type has that property" : "no resource has that type";
          return { severity: "warning", message: `${idleStart(rule)}: ${why}.` };
        }),
  };
}
