// The stacks that the name in a stack reference may mean.
import type { StackRef } from "../api/stack.ts";

/** `stack`, `project/stack`, `organization/stack` or `organization/project/stack`. There is one organization. */
export function referredStacks(name: string, project: string): StackRef[] {
  const [stack = "", owner, ...rest] = name.split("/").reverse();
  if (rest.length > 1) return [];
  const projects = owner === undefined ? [project] : rest.length > 0 ? [owner] : [owner, project];
  return projects.map((each) => ({ project: each, stack }));
}
