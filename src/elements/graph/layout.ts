import { Graph, layout } from "@dagrejs/dagre";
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

export function layOut(urns: readonly string[], edges: readonly Edge[]): Layout {
  // The library keys plain objects by these names, so they are numbers and never a user's text.
  const ids = new Map(urns.map((urn, i) => [urn, `n${i}`]));
  const id = (urn: string) => ids.get(urn) as string;
  const routed = routable(urns, edges);
  const graph = new Graph();
  graph.setGraph({ nodesep: GAP, ranksep: 40, edgesep: 12 });
  for (const edge of routed) {
    const width = Math.min(edge.label.length, LONGEST_LABEL) * 6.8 + 8;
    for (const urn of [edge.from, edge.to]) graph.setNode(id(urn), { ...NODE });
    graph.setEdge(id(edge.from), id(edge.to), { width, height: 16, labelpos: "c" });
  }
  if (routed.size > 0) layout(graph);
  let { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };

  const centres = new Map<string, Point>();
  const loose: string[] = [];
  for (const urn of urns)
    if (graph.hasNode(id(urn))) centres.set(urn, graph.node(id(urn)) as Point);
    else loose.push(urn);

  // The library would put resources with no edges in one endless row, so they go in a grid below.
  const cell = { width: NODE.width + GAP, height: NODE.height + GAP };
  const columns = Math.max(Math.floor((width + GAP) / cell.width), Math.ceil(Math.sqrt(loose.length / 2)));
  const top = height > 0 ? height + 1.5 * GAP : 0;
  for (const [i, urn] of loose.entries()) {
    const x = (i % columns) * cell.width + NODE.width / 2;
    const y = top + Math.floor(i / columns) * cell.height + NODE.height / 2;
    centres.set(urn, { x, y });
    width = Math.max(width, x + NODE.width / 2);
    height = y + NODE.height / 2;
  }

  const draw = (edge: Edge) => {
    if (routed.has(edge)) {
      const route = graph.edge(id(edge.from), id(edge.to)) as Point & { points: Point[] };
      return { edge, path: curve(route.points), label: { x: route.x, y: route.y } };
    }
    const [from, to] = [centres.get(edge.from), centres.get(edge.to)] as [Point, Point];
    const ends = [
      { x: from.x, y: from.y + NODE.height / 2 },
      { x: to.x, y: to.y - NODE.height / 2 },
    ];
    return { edge, path: curve(ends), label: between(from, to) };
  };
  const nodes = new Map([...centres].sort(([, a], [, b]) => a.y - b.y || a.x - b.x));
  return { width, height, nodes, edges: edges.map(draw) };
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
