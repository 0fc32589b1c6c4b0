// A run's result has an entry for every resource. As JSON those cross several times faster than as objects.
import type { ResourceChange } from "../../src/model/changes.ts";
import type { RunResult } from "../../src/model/run.ts";
import { inSlices } from "./channel.ts";
import { MAX_SIZE, sizeOf } from "./parts.ts";

type Packed = Omit<RunResult, "changes"> & { readonly changes: readonly (ResourceChange | string)[] };

/** One with large values stays as it is, to be split. */
const pack = (change: ResourceChange) =>
  sizeOf([change.diff, change.stateDiff], MAX_SIZE, 0) > MAX_SIZE ? change : JSON.stringify(change);

export const packResult = (result: RunResult): Packed => ({ ...result, changes: result.changes.map(pack) });

export async function unpackResult(packed: Packed): Promise<RunResult> {
  const changes: ResourceChange[] = [];
  await inSlices(packed.changes, (change) => changes.push(typeof change === "string" ? JSON.parse(change) : change));
  return { ...packed, changes };
}

/** The stack with `convert` applied to the result of each method that runs it. */
export function convertingResults<T extends object>(stack: T, convert: (result: RunResult) => unknown): T {
  const converting = ["preview", "up", "refresh", "destroy"].map((name) => [
    name,
    (options: unknown) => (Reflect.get(stack, name) as (options: unknown) => Promise<RunResult>)(options).then(convert),
  ]);
  return { ...stack, ...Object.fromEntries(converting) };
}
