// The `${name.key[0]["odd key"]}` references inside a string.
import type { PropertyPath } from "../../model/paths.ts";
import type { Problems, Span } from "./problems.ts";
import type { ScalarNode } from "./syntax.ts";

export interface Reference extends Span {
  readonly kind: "reference";
  readonly name: string;
  readonly path: PropertyPath;
}

const STEP = /\.|\["((?:\\"|[^"])*)"\]|\[([-+]?\d+)\]|([^.[}]+)/y;

/** The keys and indexes that start at `from`, and where they stop. */
export function readAccess(text: string, from: number): { path: (string | number)[]; end: number } {
  const path: (string | number)[] = [];
  let end = from;
  STEP.lastIndex = from;
  for (let step = STEP.exec(text); step; step = STEP.exec(text)) {
    const [, quoted, index, key] = step;
    if (step[0] !== ".") path.push(index ? Number(index) : (key ?? (quoted as string).replaceAll('\\"', '"')));
    end = STEP.lastIndex;
  }
  return { path, end };
}

/** A string's text and references in order. `source` is the whole file. */
export function readInterpolation(node: ScalarNode, source: string, problems: Problems): (string | Reference)[] {
  const { text } = node;
  const written = source.slice(node.start, node.end);
  const parts: (string | Reference)[] = [];
  let literal = "";
  let at = 0;
  let cursor = 0;
  // Quotes, escapes and folding move the text, so each piece is looked for in what was written.
  const locate = (piece: string): Span => {
    const found = cursor < 0 ? -1 : written.indexOf(piece, cursor);
    cursor = found < 0 ? -1 : found + piece.length;
    return found < 0 ? { start: node.start, end: node.end } : { start: node.start + found, end: node.start + cursor };
  };
  for (let dollar = text.indexOf("$"); dollar >= 0; dollar = text.indexOf("$", at)) {
    literal += text.slice(at, dollar);
    if (text[dollar + 1] !== "{") {
      literal += "$";
      at = dollar + (text[dollar + 1] === "$" ? 2 : 1);
      if (at === dollar + 2) locate("$$");
      continue;
    }
    const { path, end } = readAccess(text, dollar + 2);
    const name = path.shift();
    if (text[end] !== "}" || typeof name !== "string") {
      const fault =
        text[end] === "["
          ? 'has a bracket that is neither [index] nor ["key"]'
          : text[end] === "}"
            ? "does not start with a name"
            : "has no closing brace";
      problems.error(locate("${"), `This reference ${fault}. For a literal \${, write $\${`);
      return [""];
    }
    if (literal) parts.push(literal);
    literal = "";
    at = end + 1;
    parts.push({ kind: "reference", name, path, ...locate(text.slice(dollar, at)) });
  }
  literal += text.slice(at);
  if (literal) parts.push(literal);
  return parts;
}
