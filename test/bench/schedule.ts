import { PARALLEL, treeSource } from "./workloads.ts";

/**
 * How long the tree takes when nothing but its calls costs time. A resource is ready `check` after its source is done,
 * and then holds one of the slots for `work`. With a check of 0 and work of 1 this counts the fewest commits.
 */
export function bestSchedule(count, check, work) {
  const slots = Array(PARALLEL).fill(0);
  const done = [];
  for (let i = 0; i < count; i++) {
    const slot = slots.indexOf(Math.min(...slots));
    done[i] = Math.max(slots[slot], (done[treeSource(i)] ?? 0) + check) + work;
    slots[slot] = done[i];
  }
  return Math.max(...slots);
}

/** One commit of intents for each round of calls, and one for the last outcomes. */
export const fewestCommits = (count) => bestSchedule(count, 0, 1) + 1;

/** On a bucket, one after another: a lock is put down and rivals looked for, the state read and written, the lock removed. */
export const fewestRequests = (count) => fewestCommits(count) + 5;
