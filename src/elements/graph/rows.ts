// Places a large graph in rows, each node below all that it needs. It takes linear time, which the library does not.
import { addTo } from "../../graph/order.ts";
import type { Edge } from "./network.ts";

/** The members, row by row. A layer with more than `widest` nodes takes several rows. */
export function rowsOf(members: readonly string[], edges: readonly Edge[], widest: number): string[][] {
  const users = new Map<string, string[]>();
  const waiting = new Map(members.map((urn) => [urn, 0]));
  for (const { from, to } of edges) {
    addTo(users, from, to);
    waiting.set(to, (waiting.get(to) ?? 0) + 1);
  }
  const rows: string[][] = [];
  let layer = members.filter((urn) => waiting.get(urn) === 0);
  while (waiting.size > 0) {
    // The old and the new dependencies of a plan can form a circle, which is cut anywhere.
    if (layer.length === 0) layer = [waiting.keys().next().value as string];
    for (let at = 0; at < layer.length; at += widest) rows.push(layer.slice(at, at + widest));
    for (const urn of layer) waiting.delete(urn);
    // In the order of what they need, which keeps most edges short.
    layer = layer
      .flatMap((urn) => users.get(urn) ?? [])
      .filter((user) => waiting.has(user) && waiting.set(user, (waiting.get(user) ?? 0) - 1).get(user) === 0);
  }
  return rows;
}
