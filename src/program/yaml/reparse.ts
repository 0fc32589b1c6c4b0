// Parsing is most of the work of planning a program, so an edit parses only the declarations that it touches.
import type { SyntaxFault } from "./problems.ts";
import { type Entry, entriesOf, type MapNode, type Node, parseSyntax, type Syntax, spanOf } from "./syntax.ts";

interface Parsed {
  readonly text: string;
  readonly syntax: Syntax;
}

/** The last text that had no faults, and the last that had some. One run asks for its text several times. */
let latest: Parsed | undefined;
let faulty: Parsed | undefined;

export function parseCached(text: string): Syntax {
  for (const known of [latest, faulty]) if (known?.text === text) return known.syntax;
  const syntax = (latest && reparse(latest, text)) ?? parseSyntax(text);
  if (syntax.faults.length === 0) latest = { text, syntax };
  else faulty = { text, syntax };
  return syntax;
}

/** A program's text may hold secrets, so it must not outlive the engine that ran it. */
export function forgetParsed(): void {
  latest = undefined;
  faulty = undefined;
}

/** What a key that lacks its colon yet gives. After most other faults, the parser loses its place. */
const HALF_TYPED = /^Invalid YAML: Implicit (map )?keys need/;

export const isBlockMap = (node: Node | undefined): node is MapNode => node?.kind === "map" && !node.flow;

function shift<T extends Node>(node: T, by: number): T;
function shift(node: Node, by: number): Node {
  if (by === 0) return node;
  const [start, end] = [node.start + by, node.end + by];
  if (node.kind === "list")
    return { kind: "list", flow: node.flow, items: node.items.map((item) => shift(item, by)), start, end };
  if (node.kind === "map") return { kind: "map", flow: node.flow, entries: shiftEntries(node.entries, by), start, end };
  return { kind: "scalar", value: node.value, text: node.text, start, end };
}

const shiftEntries = (entries: readonly Entry[], by: number): Entry[] =>
  entries.map(({ key, value }) => ({ key: shift(key, by), value: shift(value, by) }));

function withEntries(map: MapNode, entries: readonly Entry[]): MapNode {
  return { ...map, entries, end: spanOf(entries.at(-1) as Entry).end };
}

/** How far two texts agree, up to `most`. Comparing stretches is many times faster than comparing characters. */
function commonLength(most: number, agree: (at: number, size: number) => boolean): number {
  let length = 0;
  for (const size of [4096, 64, 1]) while (length + size <= most && agree(length, size)) length += size;
  return length;
}

/**
 * The entries of a piece of a section, parsed between keys that are indented as its real neighbours are. If those are
 * still read as keys, no mistake in the piece has spread to the rest of the text.
 */
function parsePiece(piece: string, indent: string, isFirst: boolean, following: string | undefined) {
  const heading = `section:\n${isFirst ? "" : `${indent}previous: 0\n`}`;
  const [start, end] = [heading.length, heading.length + piece.length];
  const { root, faults, lenient } = parseSyntax(
    `${heading}${piece}${following === undefined ? "" : `${following}next: 0`}`,
  );
  const [section, ...others] = entriesOf(root);
  const all = [...(isBlockMap(section?.value) ? section.value.entries : []).slice(isFirst ? 0 : 1), ...others];
  if (all[0]?.key.start !== start + indent.length) return undefined;
  const entries = following === undefined ? all : all.slice(0, -1);
  const isFollowed = following === undefined || all.at(-1)?.key.start === end + following.length;
  const staysInside = (fault: SyntaxFault) =>
    fault.start >= start && (fault.end < end || following === undefined) && HALF_TYPED.test(fault.message);
  // What the parser makes of a quoted key over two lines depends on what comes before it.
  if (faults.some((fault) => /["']/.test(piece.charAt(fault.start - start)))) return undefined;
  const isSound = isFollowed && others.length === (following === "" ? 1 : 0) && faults.every(staysInside);
  return isSound && entries.length > 0 ? { entries, faults, lenient, start } : undefined;
}

/** The same tree as `parseSyntax(text)`, or `undefined` unless the edit lies cleanly within one top-level section. */
export function reparse({ text: old, syntax: { root, lenient } }: Parsed, text: string): Syntax | undefined {
  if (!isBlockMap(root) || /^%/m.test(old)) return undefined;
  const growth = text.length - old.length;
  const shorter = Math.min(old.length, text.length);
  const from = commonLength(shorter, (at, size) => old.slice(at, at + size) === text.slice(at, at + size));
  const endOf = (whole: string, at: number, size: number) => whole.slice(whole.length - at - size, whole.length - at);
  const to = old.length - commonLength(shorter - from, (at, size) => endOf(old, at, size) === endOf(text, at, size));

  const lineOf = (entry: Entry) => old.lastIndexOf("\n", entry.key.start) + 1;
  const index = root.entries.findLastIndex(({ key }) => key.start < from);
  const section = root.entries[index];
  if (!section || !isBlockMap(section.value)) return undefined;
  const { entries } = section.value;
  const first = entries.findLastIndex(({ key }) => key.start <= from);
  if (first < 0) return undefined;
  let after = first + 1;
  // The line break before the next key must be an old one, or that key no longer starts a line.
  while (after < entries.length && lineOf(entries[after] as Entry) <= to) after++;
  const next = entries[after] ?? root.entries[index + 1];
  const [start, end] = [lineOf(entries[first] as Entry), next ? lineOf(next) : old.length];
  if (next && (end <= to || !/^ *$/.test(old.slice(end, next.key.start)))) return undefined;

  const indent = old.slice(start, (entries[first] as Entry).key.start);
  const piece = text.slice(start, end + growth);
  const outdented = new RegExp(`^(?! {${indent.length}}| *(#|\\r?$))`, "m");
  if (!/^ +$/.test(indent) || outdented.test(piece)) return undefined;
  const following = entries[after] ? indent : next && "";
  const parsed = parsePiece(piece, indent, first === 0, following);
  if (!parsed || (lenient && parsed.faults.length > 0)) return undefined;
  const by = start - parsed.start;
  const faults = parsed.faults.map((fault) => ({ ...fault, start: fault.start + by, end: fault.end + by }));

  const value = withEntries(section.value, [
    ...entries.slice(0, first),
    ...shiftEntries(parsed.entries, by),
    ...shiftEntries(entries.slice(after), growth),
  ]);
  const sections = [
    ...root.entries.slice(0, index),
    { key: section.key, value },
    ...shiftEntries(root.entries.slice(index + 1), growth),
  ];
  return { root: withEntries(root, sections), faults, lenient: lenient || parsed.lenient };
}
