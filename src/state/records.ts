import type { ResourceState } from "../model/resource.ts";
import { deepEqual } from "../model/values.ts";

const isBlank = (value: unknown): boolean =>
  value === undefined || value === false || value === "" || (Array.isArray(value) && value.length === 0);

/** Leaves out the options that are not set, which keeps records small in memory and in the journal. */
export function compact<T extends Pick<ResourceState, "custom">>(resource: T): T {
  const result: Partial<T> = {};
  for (const field in resource) {
    const kept =
      field === "custom" || field === "replacementTrigger" ? resource[field] !== undefined : !isBlank(resource[field]);
    if (kept) result[field] = resource[field];
  }
  return result as T;
}

export const sameRecord = (a: ResourceState, b: ResourceState): boolean => a === b || deepEqual(compact(a), compact(b));
