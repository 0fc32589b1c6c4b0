// Gives each node and edge of the graph its place.
import { Graph, layout } from "@dagrejs/dagre";
import { addTo, reachable } from "../../graph/order.ts";
import type { Edge } from "./network.ts";

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  /** The centre of each node, in reading order. */
  readonly nodes: ReadonlyMap<string, Point>;
  readonly edges: readonly { readonly edge: Edge; readonly path: string; readonly label: Point }[];
}

export const NODE = { width: 172, height: 62 };
const GAP = 24;
export const LONGEST_LABEL = 22;
/** The library's work grows with the layers that edges cross. Past this many, the longest are drawn straight. */
const MOST_CROSSED_LAYERS = 500;

/** A part that comes out wider than this, and flat, is turned to run from left to right. */
const WIDEST_PART = 1600;

interface Part {
  readonly graph: Graph;
  readonly width: number;
  readonly height: number;
}

/** Each connected part is laid out alone, and the parts fill rows. The library would put them all in one. */
export function layOut(urns: readonly string[], edges: readonly Edge[]): Layout {
  // The library keys plain objects by these names, so they are numbers and never a user's text.
  const ids = new Map(urns.map((urn, i) => [urn, `n${i}`]));
  const id = (urn: string) => ids.get(urn) as string;
  const routed = routable(urns, edges);

  function arrange(members: ReadonlySet<string>, rankdir: "TB" | "LR"): Part {
    const graph = new Graph();
    graph.setGraph({ rankdir, nodesep: GAP, ranksep: 40, edgesep: 12 });
    for (const urn of urns) if (members.has(urn)) graph.setNode(id(urn), { ...NODE });
    for (const { from, to, label } of routed) {
      const width = Math.min(label.length, LONGEST_LABEL) * 6.8 + 8;
      if (members.has(from)) graph.setEdge(id(from), id(to), { width, height: 16, labelpos: "c" });
    }
    layout(graph);
    const { width, height } = graph.graph() as Part;
    const flat = width > WIDEST_PART && width > 4 * height;
    return flat && rankdir === "TB" ? arrange(members, "LR") : { graph, width, height };
  }

  const parts = connectedParts(urns, routed).map((members) => ({ members, ...arrange(members, "TB") }));
  parts.sort((a, b) => b.height - a.height);
  const area = parts.reduce((sum, part) => sum + (part.width + GAP) * (part.height + GAP), 0);
  const rowWidth = Math.max(Math.sqrt(1.6 * area), ...parts.map((part) => part.width));

  const centres = new Map<string, Point>();
  const routes = new Map<Edge, { path: string; label: Point }>();
  let [left, top, width, height] = [0, 0, 0, 0];
  for (const { members, graph, ...size } of parts) {
    if (left + size.width > rowWidth) [left, top] = [0, height + GAP];
    const moved = ({ x, y }: Point) => ({ x: x + left, y: y + top });
    for (const urn of members) centres.set(urn, moved(graph.node(id(urn)) as Point));
    for (const edge of routed) {
      if (!members.has(edge.from)) continue;
      const route = graph.edge(id(edge.from), id(edge.to)) as Point & { points: Point[] };
      routes.set(edge, { path: curve(route.points.map(moved)), label: moved(route) });
    }
    width = Math.max(width, left + size.width);
    height = Math.max(height, top + size.height);
    left += size.width + GAP;
  }

  const straight = (edge: Edge) => {
    const [from, to] = [centres.get(edge.from), centres.get(edge.to)] as [Point, Point];
    const ends = [
      { x: from.x, y: from.y + NODE.height / 2 },
      { x: to.x, y: to.y - NODE.height / 2 },
    ];
    return { path: curve(ends), label: between(from, to) };
  };
  const nodes = new Map([...centres].sort(([, a], [, b]) => a.y - b.y || a.x - b.x));
  return { width, height, nodes, edges: edges.map((edge) => ({ edge, ...(routes.get(edge) ?? straight(edge)) })) };
}

function connectedParts(urns: readonly string[], edges: Iterable<Edge>): Set<string>[] {
  const neighbours = new Map<string, string[]>();
  for (const { from, to } of edges) {
    addTo(neighbours, from, to);
    addTo(neighbours, to, from);
  }
  const parts: Set<string>[] = [];
  for (const urn of urns)
    if (!parts.some((part) => part.has(urn))) parts.push(reachable([urn], (node) => neighbours.get(node) ?? []));
  return parts;
}

/** The shortest edges that fit in the budget. */
function routable(urns: readonly string[], edges: readonly Edge[]): Set<Edge> {
  const layers = new Map(urns.map((urn) => [urn, 0]));
  const span = ({ from, to }: Edge) => (layers.get(to) ?? 0) - (layers.get(from) ?? 0);
  // Bounded, since the old and the new dependencies of a plan can form a circle.
  for (let round = 0; round < urns.length && edges.some((edge) => span(edge) < 1); round++)
    for (const edge of edges) if (span(edge) < 1) layers.set(edge.to, (layers.get(edge.from) ?? 0) + 1);
  const cost = (edge: Edge) => Math.max(1, Math.min(Math.abs(span(edge)), urns.length));
  const kept = new Set<Edge>();
  let left = MOST_CROSSED_LAYERS;
  for (const edge of edges.toSorted((a, b) => cost(a) - cost(b))) {
    left -= cost(edge);
    if (left >= 0) kept.add(edge);
  }
  return new Set(edges.filter((edge) => kept.has(edge)));
}

const between = (a: Point, b: Point): Point => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });

function curve(points: readonly Point[]): string {
  const at = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const parts = points.map((point, i) => {
    const [previous, next] = [points[i - 1], points[i + 1]];
    if (!previous || !next) return `${previous ? "L" : "M"}${at(point)}`;
    return `L${at(between(previous, point))}Q${at(point)} ${at(between(point, next))}`;
  });
  return parts.join("");
}
