// Which deletes must wait for which?
import type { Instance } from "../model/resource.ts";
import type { OldState } from "./old-state.ts";
import type { Step } from "./steps.ts";

export interface DeleteNode {
  /** Absent for a node that only gathers the descendants of a component. */
  readonly step?: Step | undefined;
  /** Earlier nodes that wait for this one. */
  readonly blocks: readonly number[];
  /** The length of the longest path of deletes that waits for this one. */
  readonly depth: number;
}

/**
 * A resource goes before its parent, provider and dependencies. Depending on a component means depending on all that
 * was in it; a chain of gathering nodes stands for those edges, which keeps their number linear.
 */
export function deleteGraph(olds: OldState, steps: readonly Step[]): DeleteNode[] {
  const position = (step: Step) => olds.position(step.old as Instance);
  const ordered = steps.toSorted((a, b) => position(a) - position(b));
  const components = new Set(
    steps.flatMap(({ old }) => old?.dependencies?.filter((urn) => olds.live(urn)?.custom === false) ?? []),
  );
  const enclosing = nearestAncestorIn(olds, components);

  const nodes: DeleteNode[] = [];
  const nodeOf = new Map<number, number>();
  const gathered = new Map<string, number>();
  const add = (step: Step | undefined, needed: readonly (number | undefined)[]): number => {
    const blocks = [...new Set(needed)].filter((node) => node !== undefined);
    const deepest = blocks.reduce((depth, node) => Math.max(depth, (nodes[node] as DeleteNode).depth), 0);
    return nodes.push({ step, blocks, depth: deepest + (step ? 1 : 0) }) - 1;
  };
  for (const step of ordered) {
    const old = step.old as Instance;
    const direct = olds.needs(old, position(step)).map(({ key }) => nodeOf.get(key));
    const node = add(step, [...direct, ...(old.dependencies ?? []).map((urn) => gathered.get(urn))]);
    nodeOf.set(old.key, node);
    for (let urn = enclosing.get(old.urn); urn; urn = enclosing.get(urn))
      gathered.set(urn, add(undefined, [node, gathered.get(urn)]));
  }
  return nodes;
}

function nearestAncestorIn(olds: OldState, urns: ReadonlySet<string>): Map<string, string> {
  const nearest = new Map<string, string>();
  for (const { urn, parent } of urns.size > 0 ? olds.resources : []) {
    const ancestor = parent && (urns.has(parent) ? parent : nearest.get(parent));
    // Only the first instance of a URN counts, since a later one may have swapped places with its parent.
    if (
      ancestor &&
      !nearest.has(urn) &&
      olds.position(olds.instances(ancestor)[0] as Instance) < olds.position(olds.instances(urn)[0] as Instance)
    )
      nearest.set(urn, ancestor);
  }
  return nearest;
}
