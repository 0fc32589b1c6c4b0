// Names that fit in a node, and still tell the resources apart.
import { addTo } from "../../graph/order.ts";

const ROOM = 17;
const END = 6;

function byLabel(names: Iterable<string>, labelOf: (name: string) => string): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const name of names) addTo(groups, labelOf(name), name);
  return groups;
}

function firstDifference([first = "", ...others]: readonly string[]): number {
  let at = 0;
  while (at < first.length && others.every((other) => other[at] === first[at])) at++;
  return at;
}

/** A long name keeps its two ends. Those that would then look alike show where they first differ, or else are numbered. */
export function shortNames(names: Iterable<string>): Map<string, string> {
  const cut = (name: string, from: number) =>
    name.length <= ROOM
      ? name
      : `${`${from > 0 ? "…" : ""}${name.slice(from)}`.slice(0, ROOM - END - 1)}…${name.slice(-END)}`;
  const labels = new Map<string, string>();
  for (const alike of byLabel(new Set(names), (name) => cut(name, 0)).values()) {
    const from = alike.length > 1 ? Math.max(0, firstDifference(alike) - 3) : 0;
    for (const [label, same] of byLabel(alike, (name) => cut(name, from))) {
      for (const [i, name] of same.entries())
        labels.set(name, same.length > 1 ? `${label.slice(0, -END)} (${i + 1})` : label);
    }
  }
  return labels;
}
