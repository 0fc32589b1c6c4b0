// YAML text to a small tree of plain data with offsets.
import { Composer, type CST, isAlias, isMap, isSeq, type Pair, type ParsedNode, Parser } from "yaml";
import { hidesPasteMistake, pasteMistakeIn } from "../../formats/paste-mistakes.ts";
import { plainScalar, type Scalar, taggedScalar } from "../../formats/yaml-scalars.ts";
import { MAX_DEPTH } from "../../model/values.ts";
import { lexemesOf } from "./lexemes.ts";
import { MAX_PROBLEMS } from "./limits.ts";
import type { Span, SyntaxFault } from "./problems.ts";

export interface ScalarNode extends Span {
  readonly kind: "scalar";
  readonly value: Scalar;
  /** The text before it was given a type. */
  readonly text: string;
}
export interface ListNode extends Span {
  readonly kind: "list";
  readonly flow: boolean;
  readonly items: readonly Node[];
}
export interface MapNode extends Span {
  readonly kind: "map";
  readonly flow: boolean;
  readonly entries: readonly Entry[];
}
export interface Entry {
  readonly key: ScalarNode;
  readonly value: Node;
}
export type Node = ScalarNode | ListNode | MapNode;

/** With faults, `root` is the parser's best guess. */
export interface Syntax {
  readonly root: Node;
  readonly faults: readonly SyntaxFault[];
  /** It may have been read only at the second try. */
  readonly lenient?: boolean | undefined;
}

const nothingAt = (at: number): ScalarNode => ({ kind: "scalar", value: null, text: "", start: at, end: at });
export const isNothing = (node: Node): boolean => node.kind === "scalar" && node.value === null;
export const spanOf = ({ key, value }: Entry): Span => ({ start: key.start, end: Math.max(key.end, value.end) });
export const entriesOf = (node: Node | undefined): readonly Entry[] => (node?.kind === "map" ? node.entries : []);
export const itemsOf = (node: Node | undefined): readonly Node[] => (node?.kind === "list" ? node.items : []);
/** Pulumi matches the names of its own fields in any case. */
export const entryOf = (node: Node | undefined, name: string): Entry | undefined =>
  entriesOf(node).find(({ key }) => key.text.toLowerCase() === name.toLowerCase());
export const fieldOf = (node: Node | undefined, name: string): Node | undefined => entryOf(node, name)?.value;
export const textOf = (node: Node | undefined): string | undefined =>
  node?.kind === "scalar" && node.value !== null ? node.text : undefined;

export function parseSyntax(text: string): Syntax {
  // YAML allows no control characters, and the lexer uses some as its own markers.
  const control = text.search(/[^\P{Cc}\t\n\r\x7f-\x9f]/u);
  if (control >= 0) {
    const message = "Invalid YAML: this is a control character. Is the file text?";
    return { root: nothingAt(0), faults: [{ start: control, end: control + 1, message }] };
  }
  const strict = parse(text, false);
  // The strict reading places a missing quote or bracket better, so the other is only a second try.
  const lenient = strict.faults.some(({ message }) => /closing|end with/.test(message)) && parse(text, true);
  if (lenient && lenient.faults.length === 0) return { ...lenient, lenient: true };
  // One mistake makes the library complain several times.
  let lineEnd = -1;
  const faults = strict.faults
    .toSorted((a, b) => a.start - b.start)
    .filter(({ start }) => {
      if (start <= lineEnd) return false;
      lineEnd = (text.indexOf("\n", start) + 1 || text.length + 1) - 1;
      return true;
    });
  return { root: strict.root, faults };
}

function parse(text: string, anyIndent: boolean): Syntax {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of lexemesOf(text, anyIndent)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    // The composer recurses, so depth is refused before it runs.
    if (parser.stack.length > MAX_DEPTH) {
      const message = `The program is nested more than ${MAX_DEPTH} levels deep`;
      const end = Math.min(parser.offset, text.length);
      return { root: nothingAt(0), faults: [{ start: end - 1, end, message, code: "limit-exceeded" }] };
    }
  }
  for (const token of parser.end()) tokens.push(token);

  const faults: SyntaxFault[] = [];
  // The library's own check for duplicate keys is quadratic.
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false, resolveKnownTags: false });
  let root: Node = nothingAt(0);
  for (const document of composer.compose(tokens, true, text.length)) {
    for (const { pos, message, code } of document.errors) {
      if (message.startsWith("Comments must be separated")) continue;
      const [start, end] = pos.map((at) => Math.min(at, text.length)) as [number, number];
      // Some of the library's messages end by quoting the text, which may be a secret.
      const cause = code === "BAD_DQ_ESCAPE" ? "Invalid escape sequence" : message.replace(/(?<=\w): .*/s, "");
      const hint = code === "MULTILINE_IMPLICIT_KEY" ? ". Check the indentation, and that each key ends in `: `" : "";
      const pasted = faults.length < MAX_PROBLEMS ? pasteMistakeIn(text, start, end + 3) : undefined;
      faults.push(pasted ?? { start, end, message: `Invalid YAML: ${cause}${hint}` });
    }
    const node = convert(document.contents, 0, text, faults);
    if (isNothing(root)) root = node;
    else if (!isNothing(node))
      faults.push({ ...node, message: "A program is one YAML document, and this is a second" });
  }
  return { root, faults };
}

function convert(node: ParsedNode | null, at: number, text: string, faults: SyntaxFault[], isKey = false): Node {
  if (!node) return nothingAt(at);
  const start = node.range[0];
  let end = node.range[1];
  if (isAlias(node)) {
    faults.push({ start, end, message: "YAML aliases are not supported: declare a variable and refer to it" });
    return nothingAt(start);
  }
  if (isSeq(node)) {
    const items = node.items.map((item) => convert(item, start, text, faults));
    return { kind: "list", flow: !!node.flow, items, start, end: node.flow ? end : (items.at(-1)?.end ?? end) };
  }
  if (isMap(node)) {
    const entries = convertEntries(node.items, start, text, faults);
    const last = entries.at(-1);
    // A pair in a flow list is a map with no range of its own.
    return { kind: "map", flow: !!node.flow, entries, start, end: node.flow || !last ? end : spanOf(last).end };
  }
  const source = String(node.value ?? "");
  if (node.type?.startsWith("BLOCK")) while (end > start && /\s/.test(text[end - 1] as string)) end--;
  const value = node.tag ? taggedScalar(source, node.tag) : node.type === "PLAIN" ? plainScalar(source) : source;
  if (value === undefined) faults.push({ start, end, message: "This value is not of the type that its tag names" });
  const pasted = node.type === "PLAIN" && hidesPasteMistake(source, isKey) && pasteMistakeIn(text, start, end);
  if (pasted) faults.push(pasted);
  if (start === end && value === null) return nothingAt(start);
  return { kind: "scalar", value: value ?? null, text: source, start, end };
}

function convertEntries(
  pairs: readonly Pair<ParsedNode, ParsedNode | null>[],
  at: number,
  text: string,
  faults: SyntaxFault[],
): Entry[] {
  const entries: Entry[] = [];
  for (const pair of pairs) {
    const key = convert(pair.key, at, text, faults, true);
    const value = convert(pair.value, key.end, text, faults);
    if (key.kind === "scalar" && typeof key.value === "string") entries.push({ key, value });
    else faults.push({ start: key.start, end: key.end, message: "A key must be a string: put it in quotes" });
  }
  return entries;
}
