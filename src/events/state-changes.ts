// What a step changes in the state alone, where no provider has a part.
import type { PropertyChange } from "../model/changes.ts";
import type { ResourceState } from "../model/resource.ts";
import type { StepReport } from "../model/steps.ts";
import { deepEqual, isArray, type Value } from "../model/values.ts";
import { propertyChangesOfStep } from "./property-changes.ts";

/** Those that a later run may act on. A new alias shows as the URN. */
const RECORDED = ["urn", "parent", "protect", "retainOnDelete", "deletedWith", "dependencies"] as const;

const comparable = (value: Value | undefined) => (isArray(value) ? value[0] && value.toSorted() : value) || undefined;

/** Their paths are in brackets, so that none is taken for a property. */
export const optionChanges = (
  old: ResourceState,
  next: ResourceState,
  options: readonly (keyof ResourceState)[] = RECORDED,
): PropertyChange[] =>
  options.flatMap((option) => {
    const [before, after] = [old, next].map((state) => comparable(state[option] as Value));
    if (deepEqual(before, after)) return [];
    const none = [before, after].includes(true) ? false : null;
    return { path: `(${option})`, kind: "update", replaces: false, before: before ?? none, after: after ?? none };
  });

/** Give it the step of the stack's resource-outputs event. */
export function outputChanges({ old, new: next, changedOutputs: diffs, ...step }: StepReport): PropertyChange[] {
  const asInputs = (state: ResourceState | undefined) => state && { ...state, inputs: state.outputs };
  if (diffs?.length === 0) return [];
  return propertyChangesOfStep({ ...step, op: "update", diffs, old: asInputs(old), new: asInputs(next) });
}
