// Does an update keep to its saved plan?
import { keysOf, sameValue } from "../model/diff.ts";
import type { Diagnostic } from "../model/source.ts";
import type { StepOp } from "../model/steps.ts";
import { providerIdOf, providerUrnOf } from "../model/urn.ts";
import { isSecret, isUnknown, own, type Properties, UNKNOWN, type Value } from "../model/values.ts";
import type { Visit } from "./ledger.ts";
import type { OldState } from "./old-state.ts";
import { problem, Refusal } from "./questions.ts";
import { type GoalPlan, goalPlan, type PlanDiff, type ResourcePlan, type SavedPlan } from "./saved-plan.ts";
import type { Step } from "./steps.ts";

const REPLACING: readonly StepOp[] = ["replace", "create-replacement", "delete-replaced"];
const VALUES = ["custom", "parent", "protect", "deleteBeforeReplace", "id", "customTimeouts"] as const;
const SETS = ["ignoreChanges", "additionalSecretOutputs", "dependencies", "structuredAliases"] as const;

/** A step may do less than the planned one. */
function allows(planned: StepOp, op: StepOp): boolean {
  if (op === "same") return ["same", "create", "update", ...REPLACING].includes(planned);
  return op === planned || (op === "update" && REPLACING.includes(planned));
}

const violation = (urn: string, what: string) => problem("plan-violation", urn, `${urn} violates the plan: ${what}`);
const setOf = (items: readonly unknown[] | null | undefined) =>
  [...new Set(items?.map((item) => JSON.stringify(item)))].sort().join();
const unknownIn = (planned: Value | undefined) => isUnknown(planned) || (isSecret(planned) && isUnknown(planned.value));

/** Each method throws a `Refusal` before anything outside the plan is done. */
export class PlanGuard {
  readonly #plans: Readonly<Record<string, ResourcePlan>>;
  readonly #atMost: boolean;
  /** How many of each resource's planned steps are used up. */
  readonly #taken = new Map<string, number>();

  constructor(plan: SavedPlan) {
    this.#plans = plan.resourcePlans ?? {};
    this.#atMost = plan.stackstep?.atMost ?? false;
  }

  seed(urn: string): string | undefined {
    return own(this.#plans, urn)?.seed;
  }

  goal({ goal, old, checked }: Visit): void {
    const { urn } = goal.state;
    const plan = own(this.#plans, urn);
    if (plan && !plan.goal) throw new Refusal([violation(urn, "it was to be deleted")]);
    // With no entry, an old resource must stay as it is; a new one is refused at its step.
    const expected = plan?.goal ?? (old && goalPlan({ state: old }));
    if (!expected || !checked) return;
    const inputs = plan?.stackstep?.unchecked ? goal.state.inputs : checked.inputs;
    const olds = old?.inputs ?? {};
    const changed = [
      ...changedOptions(expected, goalPlan(goal)),
      ...this.#changedKeys(expected.inputDiff, olds, inputs),
    ];
    if (changed.length > 0) throw new Refusal([violation(urn, `${changed.join(", ")} changed`)]);
  }

  steps(steps: readonly Step[]): void {
    for (const { urn, op } of steps) {
      const planned = own(this.#plans, urn)?.steps;
      const taken = this.#taken.get(urn) ?? 0;
      this.#taken.set(urn, taken + 1);
      const candidates = this.#atMost ? planned : planned?.slice(taken, taken + 1);
      if (candidates?.some((candidate) => allows(candidate, op)) || (op === "same" && (!planned || this.#atMost)))
        continue;
      throw new Refusal([
        violation(urn, `${op} is not allowed, since ${candidates?.join(", ") || "no step"} was planned`),
      ]);
    }
  }

  outputs(urn: string, olds: Properties, outputs: Properties): void {
    const expected = own(this.#plans, urn)?.goal;
    const changed = expected && !this.#atMost ? this.#changedKeys(expected.outputDiff, olds, outputs) : [];
    if (changed.length > 0) throw new Refusal([violation(urn, `its outputs ${changed.join(", ")} changed`)]);
  }

  /** The planned steps that never came. The delete of something already gone is not missed. */
  missed(olds: OldState): Diagnostic[] {
    return Object.entries(this.#atMost ? {} : this.#plans).flatMap(([urn, plan]) => {
      const left = plan.steps?.slice(this.#taken.get(urn) ?? 0).join(", ");
      if (!left || (left === "delete" && olds.instances(urn).length === 0)) return [];
      return violation(urn, `${left} was planned, and did not happen`);
    });
  }

  #changedKeys(diff: PlanDiff | undefined, olds: Properties, news: Properties): string[] {
    const deleted = new Set(diff?.deletes);
    const expected = { ...olds, ...diff?.adds, ...diff?.updates };
    return keysOf(expected, news).filter((key) => {
      const actual = own(news, key);
      if (this.#atMost && sameValue(own(olds, key), actual)) return false;
      return !sameValue(deleted.has(key) ? undefined : own(expected, key), actual, unknownIn);
    });
  }
}

function changedOptions(expected: GoalPlan, actual: GoalPlan): string[] {
  const differs = (name: (typeof VALUES)[number]) => {
    const blank = name === "customTimeouts" ? {} : undefined;
    return !sameValue((expected[name] ?? blank) as Value, (actual[name] ?? blank) as Value);
  };
  const changed: string[] = [
    ...VALUES.filter(differs),
    ...SETS.filter((name) => setOf(expected[name]) !== setOf(actual[name])),
  ];
  const [planned = "", provider = ""] = [expected.provider, actual.provider];
  const newProvider = providerIdOf(planned) === UNKNOWN && providerUrnOf(planned) === providerUrnOf(provider);
  if (planned !== provider && !newProvider) changed.push("provider");
  for (const [key, urns] of Object.entries(expected.propertyDependencies ?? {})) {
    const present = own(actual.propertyDependencies, key);
    if (present && setOf(present) !== setOf(urns)) changed.push(`the dependencies of ${key}`);
  }
  return changed;
}
