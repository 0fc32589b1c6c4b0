// Which deletes must wait for which?
import type { Instance } from "../model/resource.ts";
import type { OldState } from "./old-state.ts";
import type { Removal } from "./steps.ts";

export interface DeleteNode {
  /** Absent for a node that only gathers the descendants of a component. */
  readonly step?: Removal | undefined;
  /** The nodes that wait for this one. */
  readonly blocks: readonly DeleteNode[];
  /** The length of the longest path of deletes that waits for this one. */
  readonly depth: number;
  /** Its place in the graph's list. Among ready deletes the first goes first. */
  turn: number;
  /** How many nodes it waits for. */
  waitsFor: number;
}

/**
 * A resource goes before its parent, provider and dependencies. Depending on a component means depending on all that
 * was in it; a chain of gathering nodes stands for those edges, which keeps their number linear.
 */
export function deleteGraph(olds: OldState, steps: readonly Removal[], when: "cascade" | "end"): DeleteNode[] {
  const position = (step: Removal) => olds.position(step.old);
  const ordered = steps.toSorted((a, b) => position(a) - position(b));
  const components = new Set(
    steps.flatMap(({ old }) => old.dependencies?.filter((urn) => olds.live(urn)?.custom === false) ?? []),
  );
  const enclosing = nearestAncestorIn(olds, components);

  const nodes: DeleteNode[] = [];
  const nodeOf = new Map<number, DeleteNode>();
  const gathered = new Map<string, DeleteNode>();
  const add = (step: Removal | undefined, needed: readonly (DeleteNode | undefined)[]): DeleteNode => {
    const blocks = [...new Set(needed)].filter((node) => node !== undefined);
    const deepest = blocks.reduce((depth, node) => Math.max(depth, node.depth), 0);
    const node = { step, blocks, depth: deepest + (step ? 1 : 0), turn: 0, waitsFor: 0 };
    for (const blocked of blocks) blocked.waitsFor++;
    nodes.push(node);
    return node;
  };
  for (const step of ordered) {
    const { old } = step;
    const direct = olds.needs(old, position(step)).map(({ key }) => nodeOf.get(key));
    const node = add(step, [...direct, ...(old.dependencies ?? []).map((urn) => gathered.get(urn))]);
    nodeOf.set(old.key, node);
    for (let urn = enclosing.get(old.urn); urn; urn = enclosing.get(urn))
      gathered.set(urn, add(undefined, [node, gathered.get(urn)]));
  }
  // The order is Pulumi's: in a cascade the last in the state goes first, and at the end of a run the deepest.
  nodes.reverse();
  if (when === "end") nodes.sort((a, b) => b.depth - a.depth);
  for (const [turn, node] of nodes.entries()) node.turn = turn;
  return nodes;
}

function nearestAncestorIn(olds: OldState, urns: ReadonlySet<string>): Map<string, string> {
  const firstPosition = (urn: string) => olds.position(olds.instances(urn)[0] as Instance);
  const nearest = new Map<string, string>();
  for (const { urn, parent } of urns.size > 0 ? olds.resources : []) {
    const ancestor = parent && (urns.has(parent) ? parent : nearest.get(parent));
    // Only the first instance of a URN counts, since a later one may have swapped places with its parent.
    if (ancestor && !nearest.has(urn) && firstPosition(ancestor) < firstPosition(urn)) nearest.set(urn, ancestor);
  }
  return nearest;
}
