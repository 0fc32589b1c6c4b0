// Checks of what providers answer, since a host's own provider is held to no wire format.
import { StackstepError } from "../../model/errors.ts";
import { DIFF_KINDS } from "../../model/steps.ts";
import { isObject, type Properties } from "../../model/values.ts";
import type { DiffResult } from "../../ports/provider.ts";
import { valueFault } from "../value-fault.ts";

export const malformed = (method: string, cause: string): StackstepError =>
  new StackstepError("provider-failed", `The provider's answer to ${method} is malformed: ${cause}`);

export function answeredProperties(method: string, properties: unknown): Properties {
  const fault = isObject(properties ?? {}) ? valueFault(properties ?? {}) : "its properties are not an object";
  if (fault) throw malformed(method, fault);
  return (properties ?? {}) as Properties;
}

export function answeredDiff(diff: DiffResult | undefined): DiffResult {
  if (!diff || !["none", "some", "unknown"].includes(diff.changes))
    throw malformed("Diff", "it does not say whether anything changed");
  if (![diff.diffs, diff.replaces].every((keys) => Array.isArray(keys ?? [])))
    throw malformed("Diff", "its keys are not a list");
  const odd = Object.entries(diff.detailedDiff ?? {}).find(([, change]) => !DIFF_KINDS.includes(change?.kind));
  if (odd) throw malformed("Diff", `the change to ${odd[0]} is of no known kind`);
  return diff;
}
