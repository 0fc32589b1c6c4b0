// Draws a component, with all that is in it, as one node.
import { addTo } from "../../graph/order.ts";
import type { ResourceChange } from "../../model/changes.ts";
import { type Network, networkOf } from "./network.ts";

/** A picture with more nodes than this starts with its components folded. */
export const READABLE_NODES = 120;

export interface Nesting {
  /** The component that each resource lies in, directly or under other resources. */
  readonly holders: ReadonlyMap<string, string>;
  /** Holders come before what they hold. A component at the top has depth 0. */
  readonly depths: ReadonlyMap<string, number>;
  /** The components that hold something. */
  readonly components: ReadonlySet<string>;
}

export function nestingOf({ nodes }: Network): Nesting {
  const children = new Map<string | undefined, ResourceChange[]>();
  for (const node of nodes.values()) addTo(children, nodes.get(node.parent ?? "")?.urn, node);
  const holders = new Map<string, string>();
  // A Map's iterator also visits what is added while it runs. A circle of parents is never reached, and stays unfolded.
  const depths = new Map(children.get(undefined)?.map(({ urn }) => [urn, 0]));
  for (const [urn, depth] of depths) {
    const isComponent = !nodes.get(urn)?.custom;
    const holder = isComponent ? urn : holders.get(urn);
    for (const child of children.get(urn) ?? []) {
      depths.set(child.urn, depth + Number(isComponent));
      if (holder) holders.set(child.urn, holder);
    }
  }
  return { holders, depths, components: new Set(holders.values()) };
}

/** Components above this depth start unfolded: as many levels as leave the picture readable. */
export function readableDepth({ depths }: Nesting): number {
  const sorted = [...depths.values()].sort((a, b) => a - b);
  const firstHidden = sorted[READABLE_NODES];
  return firstHidden === undefined ? Number.POSITIVE_INFINITY : firstHidden - 1;
}

export interface Folded {
  readonly network: Network;
  /** The node that a resource is drawn as. */
  nodeOf(urn: string): string;
  /** What each folded component stands for, beside itself. */
  readonly contents: ReadonlyMap<string, readonly ResourceChange[]>;
}

export function fold(whole: Network, { holders, depths }: Nesting, isOpen: (component: string) => boolean): Folded {
  const hiddenIn = new Map<string, string>();
  const contents = new Map<string, ResourceChange[]>();
  for (const urn of depths.keys()) {
    const holder = holders.get(urn);
    const node = holder && (hiddenIn.get(holder) ?? (isOpen(holder) ? undefined : holder));
    if (!node) continue;
    hiddenIn.set(urn, node);
    addTo(contents, node, whole.nodes.get(urn) as ResourceChange);
  }
  const nodeOf = (urn: string) => hiddenIn.get(urn) ?? urn;
  if (hiddenIn.size === 0) return { network: whole, nodeOf, contents };
  const drawn = [...whole.nodes.values()].filter(({ urn }) => !hiddenIn.has(urn));
  const withLinksOfContents = (change: ResourceChange): ResourceChange => ({
    ...change,
    provider: change.provider && nodeOf(change.provider),
    dependencies: [change, ...(contents.get(change.urn) ?? [])].flatMap(({ dependencies }) =>
      dependencies.map(({ urn, properties }) => ({ urn: nodeOf(urn), properties })),
    ),
  });
  return { network: networkOf(drawn.map(withLinksOfContents)), nodeOf, contents };
}
