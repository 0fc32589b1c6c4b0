// Gives each node and edge of the graph its place.
import { Graph, layout } from "@dagrejs/dagre";
import { addTo, reachable } from "../../graph/order.ts";
import { READABLE_NODES } from "./folding.ts";
import type { Edge } from "./network.ts";
import { rowsOf } from "./rows.ts";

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

const ROW_GAP = 48;

interface Route {
  readonly points: readonly Point[];
  readonly label: Point;
}

/** A connected part of the graph, placed from its own corner. An edge with no route is drawn straight. */
interface Part {
  readonly width: number;
  readonly height: number;
  readonly centres: ReadonlyMap<string, Point>;
  readonly routes?: ReadonlyMap<Edge, Route>;
}

function byLibrary(members: readonly string[], edges: readonly Edge[], rankdir: "TB" | "LR" = "TB"): Part {
  // The library keys plain objects by these names, so they are numbers and never a user's text.
  const ids = new Map(members.map((urn, i) => [urn, `n${i}`]));
  const id = (urn: string) => ids.get(urn) as string;
  const graph = new Graph();
  graph.setGraph({ rankdir, nodesep: GAP, ranksep: 40, edgesep: 12 });
  for (const urn of members) graph.setNode(id(urn), { ...NODE });
  for (const { from, to, label } of edges) {
    const width = Math.min(label.length, LONGEST_LABEL) * 6.8 + 8;
    graph.setEdge(id(from), id(to), { width, height: 16, labelpos: "c" });
  }
  layout(graph);
  const { width, height } = graph.graph() as Part;
  if (width > WIDEST_PART && width > 4 * height && rankdir === "TB") return byLibrary(members, edges, "LR");
  const routeOf = ({ from, to }: Edge): Route => {
    const route = graph.edge(id(from), id(to)) as Point & Pick<Route, "points">;
    return { points: route.points, label: route };
  };
  const centres = new Map(members.map((urn) => [urn, graph.node(id(urn)) as Point]));
  return { width, height, centres, routes: new Map(edges.map((edge) => [edge, routeOf(edge)])) };
}

function inRows(members: readonly string[], edges: readonly Edge[]): Part {
  const rows = rowsOf(members, edges, Math.max(6, Math.ceil(Math.sqrt(members.length))));
  const [across, down] = [NODE.width + GAP, NODE.height + ROW_GAP];
  const widest = Math.max(...rows.map((row) => row.length));
  const centres = rows.flatMap((row, line) =>
    row.map((urn, place) => {
      const x = (place + (widest - row.length) / 2) * across + NODE.width / 2;
      return [urn, { x, y: line * down + NODE.height / 2 }] as const;
    }),
  );
  return { width: widest * across - GAP, height: rows.length * down - ROW_GAP, centres: new Map(centres) };
}

/** Each connected part is laid out alone, and the parts fill rows. The library would put them all in one. */
export function layOut(urns: readonly string[], edges: readonly Edge[]): Layout {
  const [arrange, followed] = urns.length > READABLE_NODES ? [inRows, edges] : [byLibrary, routable(urns, edges)];
  const parts = connectedParts(urns, followed).map((part) => arrange(part.members, part.edges));
  parts.sort((a, b) => b.height - a.height);
  const area = parts.reduce((sum, part) => sum + (part.width + GAP) * (part.height + GAP), 0);
  const rowWidth = Math.max(Math.sqrt(1.6 * area), ...parts.map((part) => part.width));

  const centres = new Map<string, Point>();
  const routes = new Map<Edge, { path: string; label: Point }>();
  let [left, top, width, height] = [0, 0, 0, 0];
  for (const part of parts) {
    if (left + part.width > rowWidth) [left, top] = [0, height + GAP];
    const moved = ({ x, y }: Point) => ({ x: x + left, y: y + top });
    for (const [urn, centre] of part.centres) centres.set(urn, moved(centre));
    for (const [edge, { points, label }] of part.routes ?? [])
      routes.set(edge, { path: curve(points.map(moved)), label: moved(label) });
    width = Math.max(width, left + part.width);
    height = Math.max(height, top + part.height);
    left += part.width + GAP;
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

function connectedParts(urns: readonly string[], edges: readonly Edge[]) {
  const neighbours = new Map<string, string[]>();
  for (const { from, to } of edges) {
    addTo(neighbours, from, to);
    addTo(neighbours, to, from);
  }
  const parts = new Map<string, { members: string[]; edges: Edge[] }>();
  for (const urn of urns) {
    const part = parts.get(urn) ?? { members: [], edges: [] };
    if (part.members.push(urn) > 1) continue;
    for (const member of reachable([urn], (node) => neighbours.get(node) ?? [])) parts.set(member, part);
  }
  for (const edge of edges) parts.get(edge.from)?.edges.push(edge);
  return [...new Set(parts.values())];
}

/** The shortest edges that fit in the budget. */
function routable(urns: readonly string[], edges: readonly Edge[]): Edge[] {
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
  return edges.filter((edge) => kept.has(edge));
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
