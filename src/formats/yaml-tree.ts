// Reads a YAML file's values as Pulumi does, and keeps each scalar as it was written.
import { type Alias, isAlias, isMap, isScalar, isSeq, type Node, type Pair, parseDocument, type Scalar } from "yaml";
import { type ErrorCode, StackstepError } from "../model/errors.ts";
import { TOO_MANY_DIGITS } from "../model/numbers.ts";
import { MAX_DEPTH, type Value } from "../model/values.ts";
import { MAX_CONFIG_BYTES } from "./limits.ts";
import { hidesPasteMistake, pasteMistakeIn } from "./paste-mistakes.ts";
import { positionAt } from "./text.ts";
import { exactNumber, plainScalar, taggedScalar } from "./yaml-scalars.ts";

const MAX_WARNINGS = 20;
/** A file within its own limit reaches this only by repeating itself through aliases. */
const MAX_EXPANDED_SIZE = 2 * MAX_CONFIG_BYTES;
/** The file and its `config` are two levels around each value. */
const MAX_LEVELS = MAX_DEPTH + 2;
const TOO_DEEP = `values nest deeper than ${MAX_DEPTH} levels`;

/** A node's value, with its size and depth once aliases are expanded. */
interface Read {
  readonly value: Value;
  readonly size: number;
  readonly depth: number;
  /** A map's pairs by key, with those that it merges in. */
  readonly entries?: ReadonlyMap<string, Pair>;
}

const NOTHING: Read = { value: null, size: 1, depth: 0 };

export const isMerge = ({ key }: Pair): boolean => isScalar(key) && key.type === "PLAIN" && key.value === "<<";

export type Tree = ReturnType<typeof readTree>;

export function readTree(text: string, name: string) {
  // The library's own check for duplicate keys, and its search for an alias's anchor, are quadratic.
  const options = { schema: "failsafe", resolveKnownTags: false, uniqueKeys: false, prettyErrors: false };
  // It takes a lone carriage return for text, where YAML ends a line.
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), options);
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  const known = new Map<unknown, Read>();
  const warnings: string[] = [];
  const readOf = (node: unknown) => known.get(node) ?? NOTHING;

  function locate(at: unknown, cause: string) {
    const start = positionAt(text, typeof at === "number" ? at : ((at as Node | undefined)?.range?.[0] ?? 0));
    return { message: `${name}:${start.line}:${start.column}: ${cause}`, range: { file: name, start, end: start } };
  }

  function refuse(at: unknown, cause: string, code: ErrorCode = "invalid-file"): never {
    const { message, range } = locate(at, cause);
    throw new StackstepError(code, message, { range });
  }

  function refusePasted(from = 0, to = 0): void {
    const pasted = pasteMistakeIn(text, from, to);
    if (pasted) refuse(pasted.start, pasted.message);
  }

  function warn(node: Node, cause: string): void {
    if (warnings.length < MAX_WARNINGS) warnings.push(locate(node, cause).message);
  }

  function readScalar(node: Scalar): Read {
    const source = String(node.value ?? "");
    if (node.type === "PLAIN" && (hidesPasteMistake(source, true) || hidesPasteMistake(source, false)))
      refusePasted(node.range?.[0], node.range?.[1]);
    const typed = node.tag ? taggedScalar(source, node.tag) : node.type === "PLAIN" ? plainScalar(source) : source;
    if (typed === undefined) refuse(node, "this value is not of the type that its tag names");
    const value = typeof typed === "number" ? exactNumber(source, typed) : typed;
    if (value !== typed && Number.isFinite(typed)) warn(node, `this has ${TOO_MANY_DIGITS}, so it is read as text.`);
    else if (typeof value === "number" && /^[-+]?0\d|\.\d*0$/.test(source)) {
      warn(
        node,
        "as in Pulumi, this is a number, which drops its outer zeros and is octal after a leading one. Quote it to keep it as text.",
      );
    }
    return { value, size: 1 + source.length, depth: 0 };
  }

  /** A map's own keys come before those that it merges in, and an earlier merge before a later. */
  function entriesIn(pairs: readonly Pair[]): Map<string, Pair> {
    const entries = new Map<string, Pair>();
    for (const pair of pairs.filter((each) => !isMerge(each))) {
      const { value: key, depth } = readOf(pair.key);
      if (depth > 0) refuse(pair.key, "a key cannot be a list or a map");
      if (entries.has(String(key))) refuse(pair.key, `${key} is given twice`);
      entries.set(String(key), pair);
    }
    for (const { value } of pairs.filter(isMerge)) {
      for (const source of isSeq(value) ? value.items : [value]) {
        const merged = readOf(source).entries ?? refuse(source, "`<<` needs a map, or a list of maps");
        for (const [key, pair] of merged) if (!entries.has(key)) entries.set(key, pair);
      }
    }
    return entries;
  }

  function readCollection(node: Node, level: number): Read {
    const children = isMap(node) ? node.items.flatMap(({ key, value }) => [key, value]) : isSeq(node) ? node.items : [];
    let [size, depth] = [1, 1];
    for (const child of children) {
      const read = child ? readNode(child as Node, level + 1) : NOTHING;
      size += read.size;
      depth = Math.max(depth, read.depth + 1);
      if (size > MAX_EXPANDED_SIZE) refuse(child, "aliases repeat too much of the file", "limit-exceeded");
    }
    if (!isMap(node)) return { value: children.map((child) => readOf(child).value), size, depth };
    const entries = entriesIn(node.items);
    const value = Object.fromEntries(Array.from(entries, ([key, pair]) => [key, readOf(pair.value).value]));
    return { value, size, depth, entries };
  }

  function readAlias(node: Alias): Read {
    const target = anchors.get(node.source);
    const read = target && known.get(target);
    if (!read) refuse(node, "this alias has no complete anchor before it");
    targets.set(node, target);
    return read;
  }

  function readNode(node: Node, level: number): Read {
    if (level > MAX_LEVELS) refuse(node, TOO_DEEP, "limit-exceeded");
    if (node.anchor) anchors.set(node.anchor, node);
    const read = isAlias(node) ? readAlias(node) : isScalar(node) ? readScalar(node) : readCollection(node, level);
    if (level + read.depth > MAX_LEVELS) refuse(node, TOO_DEEP, "limit-exceeded");
    known.set(node, read);
    return read;
  }

  for (const { code, pos, message } of document.errors) {
    if (code === "RESOURCE_EXHAUSTION") refuse(pos[0], TOO_DEEP, "limit-exceeded");
    refusePasted(pos[0], pos[1] + 3);
    refuse(pos[0], message);
  }
  if (document.contents) readNode(document.contents, 0);
  return {
    document,
    warnings,
    refuse,
    /** The node that each alias stands for. */
    targets,
    valueOf: (node: unknown): Value => readOf(node).value,
    entriesOf: (node: unknown): ReadonlyMap<string, Pair> => readOf(node).entries ?? new Map(),
  };
}
