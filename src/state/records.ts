// Makes a resource's record small, and compares two records.
import type { ResourceState } from "../model/resource.ts";
import { deepEqual, type Properties, type Value } from "../model/values.ts";

const isBlank = (value: unknown): boolean =>
  value === undefined || value === false || value === "" || (Array.isArray(value) && value.length === 0);

/** False and "" are values of these two fields, and elsewhere mean that an option is not set. */
const isSet = <T>(resource: T, field: keyof T): boolean =>
  field === "custom" || field === "replacementTrigger" ? resource[field] !== undefined : !isBlank(resource[field]);

/** Leaves out the options that are not set, which keeps records small in memory and in the journal. */
export function compact<T extends Pick<ResourceState, "custom">>(resource: T): T {
  const result: Partial<T> = {};
  for (const field in resource) if (isSet(resource, field)) result[field] = resource[field];
  return result as T;
}

/** Whether two records would be equal once compacted. */
export function sameRecord(a: ResourceState, b: ResourceState): boolean {
  if (a === b) return true;
  const agree = (field: keyof ResourceState) => deepEqual(a[field], b[field]) || (!isSet(a, field) && !isSet(b, field));
  for (const field in a) if (!agree(field as keyof ResourceState)) return false;
  for (const field in b) if (!(field in a) && !agree(field as keyof ResourceState)) return false;
  return true;
}

/** Sets one of the fields that are kept as Pulumi writes them, or removes it. */
export function withExtra(
  extra: Properties | undefined,
  field: string,
  value: Value | undefined,
): Properties | undefined {
  if (extra?.[field] === value) return extra;
  const { [field]: _, ...rest } = extra ?? {};
  if (value) return { ...rest, [field]: value };
  return Object.keys(rest).length > 0 ? rest : undefined;
}
