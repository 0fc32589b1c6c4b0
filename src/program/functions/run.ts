// What the declarations of one run of a function program share.
import { nextTask } from "../../model/next-task.ts";
import { packageOf } from "../../model/urn.ts";
import type { Monitor, RunInfo } from "../../ports/program.ts";
import { STAND_IN_FEATURE, shapeOf, standIn } from "../../providers/simulation/plausible.ts";
import { misuse } from "./options.ts";
import type { Resolution } from "./output.ts";
import type { Work } from "./work.ts";

/** One run of a program. */
export interface Run {
  readonly monitor: Monitor;
  readonly info: RunInfo;
  readonly signal: AbortSignal;
  readonly work: Work;
  /** By package: whether the simulation has no schema for it. */
  readonly lacksSchema: Map<string, Promise<boolean>>;
  declared: number;
  /** What the latest declaration waits for before it is registered. */
  turn?: Promise<void>;
  /** By type and name: when each resource was declared. Kept once the program has a transform or a hook. */
  orders?: Map<string, number>;
  ended: boolean;
}

/** A loop that declares thousands of resources has them registered over many tasks, so the page stays responsive. */
const PER_TASK = 200;

export function nextOrder(run: Run, owner: string): number {
  if (run.ended) throw misuse(owner, "the program has ended. Await every promise that declares a resource");
  if (++run.declared % PER_TASK === 0) run.turn = Promise.resolve(run.turn).then(nextTask);
  return run.declared;
}

/** Makes up what the provider left out of an answer, but only under a simulation that has no schema for it. */
export async function standInsFor(run: Run, token: string, owner: string): Promise<Resolution["standIn"]> {
  const name = packageOf(token);
  if (name === "pulumi") return undefined;
  if (!run.lacksSchema.has(name)) run.lacksSchema.set(name, run.monitor.supportsFeature(STAND_IN_FEATURE + name));
  return (await run.lacksSchema.get(name)) ? (path) => standIn(token, owner, path, shapeOf(path)) : undefined;
}
