// Who needs whom in a plan, and which part of a large plan is worth drawing.
import { addTo, reachable } from "../../graph/order.ts";
import type { ResourceChange } from "../../model/changes.ts";
import { STACK_TYPE } from "../../model/urn.ts";
import { groupOf } from "../wording.ts";

/** `to` needs `from`. */
export interface Edge {
  readonly from: string;
  readonly to: string;
  readonly kind: "property" | "dependsOn" | "provider" | "parent";
  readonly label: string;
}

export interface Network {
  readonly nodes: ReadonlyMap<string, ResourceChange>;
  /** By `to`. */
  readonly needs: ReadonlyMap<string, readonly Edge[]>;
  /** By `from`. */
  readonly users: ReadonlyMap<string, readonly Edge[]>;
}

/** The root stack is left out, as it is the parent of nearly everything. Two resources share at most one edge. */
export function networkOf(changes: readonly ResourceChange[]): Network {
  const nodes = new Map(changes.filter(({ type }) => type !== STACK_TYPE).map((change) => [change.urn, change]));
  const needs = new Map<string, Edge[]>();
  const users = new Map<string, Edge[]>();
  for (const [to, change] of nodes) {
    const linked = new Set([to]);
    const link = (from: string | undefined, kind: Edge["kind"], label: string = kind) => {
      if (from === undefined || linked.has(from) || !nodes.has(from)) return;
      linked.add(from);
      const edge = { from, to, kind, label };
      addTo(needs, to, edge);
      addTo(users, from, edge);
    };
    for (const { urn, properties } of change.dependencies)
      if (properties.length > 0) link(urn, "property", properties.join(", "));
      else link(urn, "dependsOn");
    link(change.provider, "provider");
    link(change.parent, "parent");
  }
  return { nodes, needs, users };
}

const needsOf = (network: Network, urn: string) => (network.needs.get(urn) ?? []).map((edge) => edge.from);
const usersOf = (network: Network, urn: string) => (network.users.get(urn) ?? []).map((edge) => edge.to);

/** The resource and everything that needs it, directly or not, nearest first. */
export const affectedBy = (network: Network, urn: string): Set<string> =>
  reachable([urn], (node) => usersOf(network, node));

/** Past these a browser is slow to pan the picture. */
export const MOST_NODES = 1500;
const MOST_EDGES = 3000;

/** All of a plan or, of a huge one, `wanted` in order, or else what changes, and then their neighbours. */
export function partToDraw(
  network: Network,
  wanted: Iterable<string>,
): { urns: string[]; edges: Edge[]; cutEdges: number } {
  const chosen = new Set<string>();
  const take = (urns: Iterable<string>) => {
    for (const urn of urns) {
      if (chosen.size >= MOST_NODES) return;
      if (network.nodes.has(urn)) chosen.add(urn);
    }
  };
  if (network.nodes.size > MOST_NODES) {
    take(wanted);
    if (chosen.size === 0)
      take([...network.nodes.values()].filter((node) => groupOf(node) !== "same").map(({ urn }) => urn));
    const centre = [...chosen];
    for (const urn of centre) take(needsOf(network, urn));
    for (const urn of centre) take(usersOf(network, urn));
  }
  if (chosen.size === 0) take(network.nodes.keys());

  const all = [...chosen].flatMap((urn) => network.needs.get(urn)?.filter((edge) => chosen.has(edge.from)) ?? []);
  return { urns: [...chosen], edges: all.slice(0, MOST_EDGES), cutEdges: Math.max(0, all.length - MOST_EDGES) };
}
