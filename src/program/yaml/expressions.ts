// Reads the syntax tree's values as expressions.

import type { Scalar } from "../../formats/yaml-scalars.ts";
import { TOO_MANY_DIGITS } from "../../model/numbers.ts";
import { SIGNATURE } from "../../model/values.ts";
import { readEntries, readFields, readText, spelling } from "./fields.ts";
import { type Reference, readInterpolation } from "./interpolation.ts";
import type { Problems, Span } from "./problems.ts";
import type { Entry, MapNode, Node, ScalarNode } from "./syntax.ts";
import { readToken, readVersion, type Token } from "./tokens.ts";
import { BUILTINS, INVOKE_FIELDS, INVOKE_OPTIONS } from "./vocabulary.ts";

export type BuiltinName = Exclude<keyof typeof BUILTINS, "fn::invoke">;

export interface Literal extends Span {
  readonly kind: "literal";
  readonly value: Scalar;
}
export interface Interpolation extends Span {
  readonly kind: "interpolation";
  readonly parts: readonly (string | Reference)[];
}
export interface ListExpression extends Span {
  readonly kind: "list";
  readonly items: readonly Expression[];
}
export interface Member {
  readonly key: Expression;
  readonly value: Expression;
}
export interface MapExpression extends Span {
  readonly kind: "map";
  readonly members: readonly Member[];
}
export interface Call extends Span {
  readonly kind: "call";
  readonly name: BuiltinName;
  readonly args: readonly [Expression, ...Expression[]];
}
/** What picks the provider of a resource or an invoke. */
export interface Placement {
  readonly parent?: Expression | undefined;
  readonly provider?: Expression | undefined;
  readonly dependsOn?: Expression | undefined;
  readonly version?: string | undefined;
  readonly pluginDownloadURL?: string | undefined;
}
export interface Invoke extends Span {
  readonly kind: "invoke";
  readonly token: Token;
  readonly args: Expression;
  readonly options: Placement;
  readonly return?: (Span & { readonly name: string }) | undefined;
}
export type Expression = Literal | Reference | Interpolation | ListExpression | MapExpression | Call | Invoke;

/** The file that is being read. */
export interface Reading {
  readonly text: string;
  readonly problems: Problems;
}

export const literal = (value: Scalar, { start, end }: Span): Literal => ({ kind: "literal", value, start, end });
export const emptyMap = ({ start, end }: Span): MapExpression => ({ kind: "map", members: [], start, end });
export const literalText = (expression: Expression | undefined): string | undefined =>
  expression?.kind === "literal" && typeof expression.value === "string" ? expression.value : undefined;

const TWO_ARGUMENTS: Partial<Record<BuiltinName, string>> = {
  "fn::join": "a delimiter and a list",
  "fn::split": "a delimiter and a string",
  "fn::select": "an index and a list",
  "fn::stackReference": "a stack's name and an output's name",
};

export function readExpression(node: Node, reading: Reading): Expression {
  if (node.kind === "scalar") return readScalar(node, reading);
  const { start, end } = node;
  if (node.kind === "list") {
    return { kind: "list", items: node.items.map((item) => readExpression(item, reading)), start, end };
  }
  const call = node.entries.find(({ key }) => /^fn::/i.test(key.text));
  return (call && readCall(node, call, reading)) ?? readMap(node, reading);
}

export const readOptional = (node: Node | undefined, reading: Reading): Expression | undefined =>
  node && readExpression(node, reading);

function readScalar(node: ScalarNode, { text, problems }: Reading): Expression {
  const { value, start, end } = node;
  if (typeof value === "number" && !Number.isFinite(value)) problems.error(node, "A number must be finite");
  else if (typeof value === "number" && !/^[^x]*[.e]/i.test(node.text) && !Number.isSafeInteger(value))
    problems.error(node, `This integer has ${TOO_MANY_DIGITS}: put it in quotes`);
  if (typeof value !== "string" || !value.includes("$")) return literal(value, node);
  const parts = readInterpolation(node, text, problems);
  const only = parts[0] as string | Reference;
  if (parts.length > 1) return { kind: "interpolation", parts, start, end };
  return typeof only === "string" ? literal(only, node) : only;
}

function readMap(node: MapNode, reading: Reading): MapExpression {
  const members = readEntries(node, "This", reading.problems, "warn").map(({ key, value }) => {
    if (key.text === SIGNATURE) reading.problems.error(key, "This key is reserved for Pulumi's special values");
    return { key: readScalar(key, reading), value: readExpression(value, reading) };
  });
  return { kind: "map", members, start: node.start, end: node.end };
}

/** `undefined` if the map is only data. */
function readCall(node: MapNode, entry: Entry, reading: Reading): Expression | undefined {
  const { problems } = reading;
  const { key, value } = entry;
  const { start, end } = node;
  const name = spelling(entry, BUILTINS, problems);
  if (node.entries.length > 1) {
    const message = `\`${key.text}\` must be the only key of its map`;
    if (name && /^fn::(string|file|remote)(Asset|Archive)$/.test(name)) problems.error(key, message);
    else if (name) problems.warn(key, `${message} to be called. Check the indentation`);
    return undefined;
  }
  if (name === "fn::invoke") return readInvoke(node, value, reading);
  if (name === undefined) {
    if (/^fn::[^:]+:[^:]+(:[^:]+)?$/i.test(key.text)) {
      const args = value.kind === "scalar" && !value.text ? emptyMap(key) : readExpression(value, reading);
      const token = { text: key.text.slice(4), start: key.start, end: key.end };
      return { kind: "invoke", token, args, options: {}, start, end };
    }
    const hint = problems.suggest(key.text, Object.keys(BUILTINS));
    problems.warn(key, `\`${key.text}\` is not a built-in function, so it stays as data${hint}`);
    return undefined;
  }
  const argument = readExpression(value, reading);
  const expected = TWO_ARGUMENTS[name];
  if (name === "fn::stackReference") problems.warn(key, "`fn::stackReference` is deprecated: declare a StackReference");
  if (!expected) return { kind: "call", name, args: [argument], start, end };
  if (argument.kind === "list" && argument.items.length === 2) {
    return { kind: "call", name, args: argument.items as [Expression, Expression], start, end };
  }
  problems.error(value, `\`${name}\` takes a list of two items: ${expected}`);
  return literal(null, node);
}

function readInvoke(node: MapNode, body: Node, reading: Reading): Expression {
  const { problems } = reading;
  const fields = readFields(body, INVOKE_FIELDS, "an invoke", problems, "warn");
  const token = readToken(fields.function, "function", problems);
  if (!fields.function) problems.error(node, "`fn::invoke` needs a `function`");
  const options = readFields(fields.options, INVOKE_OPTIONS, "an invoke's options", problems, "warn");
  const field = readText(fields.return, "`return`", problems);
  if (!token) return literal(null, node);
  return {
    kind: "invoke",
    token,
    args: readOptional(fields.arguments, reading) ?? emptyMap(token),
    options: readPlacement(options, reading),
    return: fields.return && field ? { name: field, start: fields.return.start, end: fields.return.end } : undefined,
    start: node.start,
    end: node.end,
  };
}

export function readPlacement(fields: Partial<Record<keyof Placement, Node>>, reading: Reading): Placement {
  return {
    parent: readOptional(fields.parent, reading),
    provider: readOptional(fields.provider, reading),
    dependsOn: readOptional(fields.dependsOn, reading),
    version: readVersion(fields.version, reading.problems),
    pluginDownloadURL: readText(fields.pluginDownloadURL, "`pluginDownloadURL`", reading.problems),
  };
}

/** Visits an expression and everything in it. */
export function walk(expression: Expression | undefined, visit: (expression: Expression) => void): void {
  if (!expression) return;
  visit(expression);
  switch (expression.kind) {
    case "interpolation":
      for (const part of expression.parts) if (typeof part !== "string") visit(part);
      break;
    case "list":
      for (const item of expression.items) walk(item, visit);
      break;
    case "map":
      for (const { key, value } of expression.members) {
        walk(key, visit);
        walk(value, visit);
      }
      break;
    case "call":
      for (const argument of expression.args) walk(argument, visit);
      break;
    case "invoke": {
      const { parent, provider, dependsOn } = expression.options;
      for (const part of [expression.args, parent, provider, dependsOn]) walk(part, visit);
    }
  }
}
