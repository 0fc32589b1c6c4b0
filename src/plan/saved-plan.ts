// Update plans in the JSON form of `pulumi preview --save-plan`, and the writing of one.
import { cached } from "../model/cached.ts";
import { keysOf, sameValue } from "../model/diff.ts";
import { StackstepError } from "../model/errors.ts";
import type { Alias } from "../model/goal.ts";
import type { CustomTimeouts } from "../model/resource.ts";
import type { UpdatePlan } from "../model/run.ts";
import { STEP_OPS, type StepOp } from "../model/steps.ts";
import { nameOf } from "../model/urn.ts";
import { isArray, isObject, own, type Properties, setOwn, type Value } from "../model/values.ts";
import type { Visit } from "./ledger.ts";
import type { Goal, Step } from "./steps.ts";

const FORMAT_VERSION = 1;

export interface PlanDiff {
  readonly adds?: Properties;
  readonly deletes?: readonly string[];
  readonly updates?: Properties;
}

export interface GoalPlan {
  readonly type: string;
  readonly name: string;
  readonly custom: boolean;
  readonly inputDiff?: PlanDiff | undefined;
  readonly outputDiff?: PlanDiff | undefined;
  readonly parent?: string | undefined;
  readonly protect: boolean;
  readonly dependencies?: readonly string[] | undefined;
  readonly provider?: string | undefined;
  readonly propertyDependencies?: Readonly<Record<string, readonly string[]>> | undefined;
  readonly deleteBeforeReplace?: boolean | undefined;
  readonly ignoreChanges?: readonly string[] | undefined;
  readonly additionalSecretOutputs?: readonly string[] | undefined;
  readonly structuredAliases?: readonly Properties[] | undefined;
  readonly id?: string | undefined;
  readonly customTimeouts?: CustomTimeouts | undefined;
}

export interface ResourcePlan {
  goal?: GoalPlan | undefined;
  steps?: StepOp[] | undefined;
  /** The outputs that the preview gave. */
  state?: Properties | null | undefined;
  seed?: string | undefined;
  /** `unchecked`: the provider could not be asked, so the update may add its defaults. */
  stackstep?: { readonly unchecked: boolean } | undefined;
}

export interface SavedPlan {
  readonly resourcePlans?: Readonly<Record<string, ResourcePlan>>;
  /** `atMost`: the update may do less than was planned. */
  readonly stackstep?: { readonly version: number; readonly atMost?: boolean };
}

/** Pulumi fails an update whose planned replacement turns out to be needless. An update held to this plan goes on. */
export const asUpperBound = (plan: UpdatePlan): UpdatePlan => ({
  ...plan,
  stackstep: { version: FORMAT_VERSION, atMost: true },
});

export function readPlan(json: UpdatePlan): SavedPlan {
  const refuse = (cause: string) => new StackstepError("invalid-file", `This is not an update plan: ${cause}`);
  if (!isObject(json) || (json.resourcePlans === undefined && json.manifest === undefined))
    throw refuse("it has no resourcePlans");
  const version = isObject(json.stackstep) ? json.stackstep.version : FORMAT_VERSION;
  if (version !== FORMAT_VERSION)
    throw new StackstepError(
      "newer-format",
      `The plan has format version ${version}, and this release reads ${FORMAT_VERSION}`,
    );
  if (!isObject(json.resourcePlans ?? {})) throw refuse("resourcePlans is not an object");
  for (const [urn, plan] of Object.entries(json.resourcePlans ?? {})) {
    if (!isObject(plan) || !isObject(plan.goal ?? {}))
      throw refuse(`the entry for ${urn} or its goal is not an object`);
    const steps = plan.steps ?? [];
    if (!isArray(steps) || !steps.every((op) => STEP_OPS.includes(op as StepOp)))
      throw refuse(`the steps of ${urn} are not a list of known steps`);
  }
  return json as SavedPlan;
}

export function goalPlan({ state, aliases, deleteBeforeReplace }: Goal): GoalPlan {
  return {
    type: state.type,
    name: nameOf(state.urn),
    custom: state.custom,
    id: state.importID,
    structuredAliases: aliases?.map(aliasPlan),
    parent: state.parent,
    protect: state.protect ?? false,
    dependencies: state.dependencies,
    provider: state.provider,
    propertyDependencies: state.propertyDependencies,
    deleteBeforeReplace,
    ignoreChanges: state.ignoreChanges,
    additionalSecretOutputs: state.additionalSecretOutputs,
    customTimeouts: state.customTimeouts,
  };
}

const aliasPlan = (alias: Alias): Properties => ({
  URN: alias.urn ?? "",
  Name: alias.name ?? "",
  Type: alias.type ?? "",
  Project: alias.project ?? "",
  Stack: alias.stack ?? "",
  Parent: alias.parent ?? "",
  NoParent: alias.noParent ?? false,
});

function planDiff(olds: Properties, news: Properties): PlanDiff {
  const adds: Record<string, Value> = {};
  const updates: Record<string, Value> = {};
  const deletes: string[] = [];
  for (const key of keysOf(olds, news)) {
    const [before, after] = [own(olds, key) ?? null, own(news, key) ?? null];
    if (sameValue(before, after)) continue;
    if (after === null) deletes.push(key);
    else setOwn(before === null ? adds : updates, key, after);
  }
  return { adds, deletes, updates };
}

export class PlanWriter {
  readonly #plans = new Map<string, ResourcePlan>();

  goal({ goal, old, checked }: Visit, seed: string): void {
    const olds = old?.inputs ?? {};
    const plan = this.#planOf(goal.state.urn);
    plan.goal = { ...goalPlan(goal), inputDiff: planDiff(olds, checked?.inputs ?? olds), outputDiff: {} };
    plan.seed = seed;
    if (checked?.skipped) plan.stackstep = { unchecked: true };
  }

  steps(steps: readonly Step[]): void {
    for (const { urn, op } of steps) this.#planOf(urn).steps?.push(op);
  }

  /** `olds` is given where the program registered the outputs, which holds the update to them. */
  outputs(urn: string, outputs: Properties, olds?: Properties): void {
    const plan = this.#plans.get(urn);
    if (plan) plan.state = outputs;
    if (plan?.goal && olds) plan.goal = { ...plan.goal, outputDiff: planDiff(olds, outputs) };
  }

  toJson(time: string): UpdatePlan {
    const manifest = { time, magic: "", version: "" };
    return JSON.parse(
      JSON.stringify({
        manifest,
        resourcePlans: Object.fromEntries(this.#plans),
        stackstep: { version: FORMAT_VERSION },
      }),
    );
  }

  #planOf(urn: string): ResourcePlan {
    return cached(this.#plans, urn, () => ({ steps: [], state: null }));
  }
}
