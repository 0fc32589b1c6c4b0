// The plan as a tree by parent, flattened to the rows that a filter leaves.
import { addTo } from "../../graph/order.ts";
import type { ResourceChange } from "../../model/changes.ts";
import { own } from "../../model/values.ts";
import { type Group, groupOf } from "../wording.ts";

export interface Row {
  readonly change: ResourceChange;
  readonly depth: number;
  /** The index of its parent's row, or -1. */
  readonly parent: number;
  /** Its place among its siblings, from 1, and how many they are. */
  readonly position: number;
  readonly siblings: number;
  /** Absent for a row with no children to show. */
  readonly expanded: boolean | undefined;
}

export interface Filter {
  readonly search: string;
  /** Every group if empty. */
  readonly groups: ReadonlySet<Group>;
  readonly unchanged: boolean;
}

export function matcher({ search, groups, unchanged }: Filter): (change: ResourceChange) => boolean {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  return (change) => {
    const group = groupOf(change);
    if (groups.size > 0 && !groups.has(group)) return false;
    if (words.length === 0) return unchanged || groups.size > 0 || group !== "same";
    const paths = [...change.diff, ...(change.stateDiff ?? [])].map(({ path }) => path);
    const text = `${change.name} ${change.type} ${paths.join(" ")}`.toLowerCase();
    return words.every((word) => text.includes(word) || change.urn.toLowerCase() === word);
  };
}

/** A match keeps its ancestors. A resource whose parent is not in the plan is a root. */
export function treeRows(
  changes: readonly ResourceChange[],
  matches: (change: ResourceChange) => boolean,
  collapsed: ReadonlySet<string>,
): Row[] {
  const byUrn = new Map(changes.map((change) => [change.urn, change]));
  const parentOf = (change: ResourceChange) => (change.parent === undefined ? undefined : byUrn.get(change.parent));
  const kept = new Set<ResourceChange>();
  const roots = new Set<ResourceChange>();
  for (const start of changes) {
    if (!matches(start)) continue;
    const path = new Set<ResourceChange>();
    for (let change: ResourceChange | undefined = start; change && !kept.has(change); change = parentOf(change)) {
      kept.add(change);
      path.add(change);
      const parent = parentOf(change);
      // A damaged log can hold a circle of parents, which is cut here.
      if (!parent || path.has(parent)) roots.add(change);
    }
  }

  const children = new Map<ResourceChange | undefined, ResourceChange[]>();
  for (const change of changes)
    if (kept.has(change)) addTo(children, roots.has(change) ? undefined : parentOf(change), change);

  // The order of events differs from run to run. The program's order holds still, and is the one its author knows.
  const place = ({ source }: ResourceChange) => source?.range.start.offset ?? Number.MAX_SAFE_INTEGER;
  for (const list of children.values()) list.sort((a, b) => place(a) - place(b));

  const rows: Row[] = [];
  const open = [{ list: children.get(undefined) ?? [], next: 0, parent: -1 }];
  for (let level = open.at(-1); level; level = open.at(-1)) {
    const change = level.list[level.next++];
    if (!change) {
      open.pop();
      continue;
    }
    const list = children.get(change);
    const expanded = list && !collapsed.has(change.urn);
    const { parent, next: position } = level;
    rows.push({ change, depth: open.length - 1, parent, position, siblings: level.list.length, expanded });
    if (list && expanded) open.push({ list, next: 0, parent: rows.length - 1 });
  }
  return rows;
}

const ROW_STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, End: Infinity };

/** What a key does on the row at `index`, which is -1 if none is selected. */
export function treeKey(rows: readonly Row[], index: number, key: string): number | "toggle" | undefined {
  const row = rows[index];
  const within = (target: number) => Math.max(0, Math.min(rows.length - 1, target));
  const step = own(ROW_STEPS, key);
  if (step) return within(index + step);
  switch (key) {
    case "ArrowRight":
      return row?.expanded === false ? "toggle" : within(row?.expanded ? index + 1 : index);
    case "ArrowLeft":
      return row?.expanded ? "toggle" : within(row && row.parent >= 0 ? row.parent : index);
    case "Enter":
    case " ":
      return row?.expanded === undefined ? within(index) : "toggle";
    default:
      return undefined;
  }
}
