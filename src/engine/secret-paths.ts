import type { ResourceState } from "../model/resource.ts";
import type { StepReport } from "../model/steps.ts";
import { BLINDED, contains, isPlainObject, mapValues, own, type Properties, type Value } from "../model/values.ts";

/**
 * A value that has just become a secret is still plain in the old state, and one that has ceased to be is plain in
 * the new. Within one blinded step, what is secret on either side is hidden on both.
 */
export function hideSecretPaths(step: StepReport): StepReport {
  const masks = [step.old, step.new].flatMap((state) => (state ? [state.inputs, state.outputs] : []));
  const hide = (state: ResourceState | undefined, covers: readonly Properties[]) =>
    state && { ...state, inputs: covers.reduce(mask, state.inputs), outputs: covers.reduce(mask, state.outputs) };
  return step.old && step.new ? { ...step, old: hide(step.old, masks), new: hide(step.new, masks) } : step;
}

const hasBlinded = (value: Value | undefined) => contains(value, (inner) => inner === BLINDED);

function mask(properties: Properties, cover: Properties): Properties {
  return mapValues(properties, (value, key) => {
    const other = own(cover, key);
    if (isPlainObject(value) && isPlainObject(other)) return mask(value, other);
    return hasBlinded(other) && !hasBlinded(value) ? BLINDED : value;
  });
}
