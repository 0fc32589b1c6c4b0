// Did an edit change only plain values among the properties of resources? Then every reference is as it was.
import type { ResourceSource, SourceRange } from "../../model/source.ts";
import { mapValues } from "../../model/values.ts";
import { readInterpolation } from "./interpolation.ts";
import { ignoreProblems } from "./problems.ts";
import { isBlockMap, parseCached } from "./reparse.ts";
import { type Entry, entriesOf, fieldOf, type Node } from "./syntax.ts";

export interface Listing {
  readonly text: string;
  readonly resources: readonly Entry[];
  /** Where the next section starts. White space before it may belong to a block scalar. */
  readonly end: number;
}

interface Move {
  readonly offset: number;
  readonly lines: number;
}

export interface ValueEdit {
  /** By name, as are `moves`. */
  readonly edited: ReadonlySet<string>;
  readonly moves: ReadonlyMap<string, Move>;
}

/** `undefined` unless the text has no faults, and its resources are a block map. */
export function listingOf(text: string): Listing | undefined {
  const { root, faults } = parseCached(text);
  const section = fieldOf(root, "resources");
  if (faults.length > 0 || !isBlockMap(section)) return undefined;
  const next = entriesOf(root).find(({ key }) => key.start > section.start);
  return { text, resources: section.entries, end: next?.key.start ?? text.length };
}

const source = (text: string, { start, end }: Node) => text.slice(start, end);
const isComputed = ({ key }: Entry) => /^fn::(?!toJSON$)|\$/i.test(key.text);

/** Each reference and function, with its place, which says what type is expected there. */
function computedParts(text: string, node: Node, path: string): string[] {
  if (node.kind === "list") return node.items.flatMap((item, i) => computedParts(text, item, `${path}[${i}]`));
  if (node.kind === "scalar") {
    const parts = node.text.includes("$") ? readInterpolation(node, text, ignoreProblems()) : [];
    const form = parts.map((part) => typeof part !== "string" && [part.name, part.path]);
    return form.some(Boolean) ? [`${path} ${JSON.stringify(form)}`] : [];
  }
  const hasTwins = new Set(node.entries.map(({ key }) => key.text)).size < node.entries.length;
  if (hasTwins || node.entries.some(isComputed)) return [`${path} ${source(text, node)}`];
  const alone = node.entries.length === 1;
  return node.entries.flatMap(({ key, value }) =>
    computedParts(text, value, `${path}.${JSON.stringify(key.text)}${/^fn::/i.test(key.text) && alone ? "()" : ""}`),
  );
}

const outline = (text: string, { value }: Entry): string =>
  JSON.stringify(
    entriesOf(value).map(({ key, value }) => [
      key.text,
      key.text === "properties" && value.kind === "map" ? computedParts(text, value, "") : source(text, value),
    ]),
  );

/** From the resource's name to the next one's. */
const stretch = ({ text, resources, end }: Listing, i: number) =>
  text.slice(resources[i]?.key.start, resources[i + 1]?.key.start ?? end);

const around = ({ text, resources, end }: Listing) => `${text.slice(0, resources[0]?.key.start)}\0${text.slice(end)}`;

export function valueEdit(before: Listing, after: Listing): ValueEdit | undefined {
  if (before.resources.length !== after.resources.length || around(before) !== around(after)) return undefined;
  const edited = new Set<string>();
  const moves = new Map<string, Move>();
  let lines = 0;
  for (const [i, entry] of after.resources.entries()) {
    const old = before.resources[i] as Entry;
    const [name, offset] = [entry.key.text, entry.key.start - old.key.start];
    if (name !== old.key.text) return undefined;
    if (offset !== 0 || lines !== 0) moves.set(name, { offset, lines });
    const [was, is] = [stretch(before, i), stretch(after, i)];
    if (was === is) continue;
    if (outline(before.text, old) !== outline(after.text, entry)) return undefined;
    edited.add(name);
    lines += is.split("\n").length - was.split("\n").length;
  }
  return { edited, moves };
}

export function moved({ range, properties = {} }: ResourceSource, { offset, lines }: Move): ResourceSource {
  const move = ({ start, end, ...rest }: SourceRange): SourceRange => ({
    ...rest,
    start: { line: start.line + lines, column: start.column, offset: start.offset + offset },
    end: { line: end.line + lines, column: end.column, offset: end.offset + offset },
  });
  return { range: move(range), properties: mapValues(properties, move) };
}
