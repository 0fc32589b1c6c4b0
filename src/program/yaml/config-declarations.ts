// The `config` section in its present and older forms, and a component's `inputs`.
import { exactNumber } from "../../formats/yaml-scalars.ts";
import { TOO_MANY_DIGITS } from "../../model/numbers.ts";
import type { Value } from "../../model/values.ts";
import type { TypeShape } from "../../ports/packages.ts";
import { type Expression, type Reading, readExpression } from "./expressions.ts";
import { readEntries, readFields, readFlag, readText } from "./fields.ts";
import type { Problems, Span } from "./problems.ts";
import { ANY } from "./shapes.ts";
import { entryOf, fieldOf, isNothing, type Node, textOf } from "./syntax.ts";
import { CONFIG_FIELDS } from "./vocabulary.ts";

export interface ConfigDeclaration {
  readonly kind: "config";
  /** What the program calls it. */
  readonly name: string;
  readonly at: Span;
  /** A program's config may be declared in its project file, so each declaration knows its own. */
  readonly problems: Problems;
  /** The key in the stack's config, with or without a namespace. */
  readonly key: string;
  readonly type?: TypeShape | undefined;
  readonly default?: Value | undefined;
  /** A default that holds references or functions. */
  readonly computed?: Expression | undefined;
  readonly secret?: boolean | undefined;
  readonly description?: string | undefined;
  /** It is referred to without being declared. */
  readonly implicit?: boolean | undefined;
}

const TYPES = new Map<string, TypeShape>([
  ["string", { kind: "string" }],
  ["integer", { kind: "integer" }],
  ["int", { kind: "integer" }],
  ["number", { kind: "number" }],
  ["boolean", { kind: "boolean" }],
  ["bool", { kind: "boolean" }],
  ["array", { kind: "array", element: ANY }],
  ["object", { kind: "map", element: ANY }],
]);

function parseType(text: string): TypeShape | undefined {
  const [, inner] = /^list<(.{1,200})>$/.exec(text) ?? [];
  const element = inner && parseType(inner.trim());
  return element ? { kind: "array", element } : TYPES.get(text);
}

function readType(type: Node | undefined, items: Node | undefined, problems: Problems): TypeShape | undefined {
  const text = readText(type, "`type`", problems);
  if (!type || text === undefined) return undefined;
  const shape = parseType(text.toLowerCase());
  if (!shape) {
    const hint = problems.suggest(text, TYPES.keys(), `: use one of ${CONFIG_FIELDS.type.slice(0, -1)}`);
    problems.error(type, `\`${text}\` is not a config type${hint}`);
  }
  const element = shape?.kind === "array" && readType(fieldOf(items, "type"), fieldOf(items, "items"), problems);
  return element ? { kind: "array", element } : shape;
}

/** A node as plain data. */
function dataOf(node: Node, problems: Problems): Value {
  if (node.kind === "list") return node.items.map((item) => dataOf(item, problems));
  if (node.kind === "map")
    return Object.fromEntries(node.entries.map(({ key, value }) => [key.text, dataOf(value, problems)]));
  if (typeof node.value !== "number") return node.value;
  const exact = exactNumber(node.text, node.value);
  if (exact !== node.value && Number.isFinite(node.value))
    problems.warn(node, `This has ${TOO_MANY_DIGITS}, so it is read as text`);
  return exact;
}

const isConstant = (node: Node): boolean =>
  node.kind === "scalar"
    ? !node.text.includes("$")
    : node.kind === "list"
      ? node.items.every(isConstant)
      : node.entries.every(({ key, value }) => !/^fn::/i.test(key.text) && isConstant(value));

/** A project file's `config` is plain data. Elsewhere `reading` is given, and a default is an expression. */
export function readConfig(
  section: Node | undefined,
  what: string,
  problems: Problems,
  reading?: Reading,
): ConfigDeclaration[] {
  return readEntries(section, what, problems).map(({ key, value }) => {
    const declared = { kind: "config", name: key.text, key: key.text, at: key, problems } as const;
    if (isNothing(value)) return declared;
    if (value.kind !== "map") return { ...declared, default: dataOf(value, problems) };
    // A map with none of a declaration's fields can only be the value itself.
    const isData = value.entries.length > 0 && !Object.keys(CONFIG_FIELDS).some((field) => entryOf(value, field));
    if (isData && key.text.includes(":")) return { ...declared, default: dataOf(value, problems) };
    const fields = readFields(value, CONFIG_FIELDS, "a config declaration", problems, "warn");
    const type = readType(fields.type, fields.items, problems);
    const written = fields.default ?? fields.value;
    const computed = reading && written && !isConstant(written) ? readExpression(written, reading) : undefined;
    const given = computed ? undefined : written;
    return {
      ...declared,
      key: readText(fields.name, "`name`", problems) || key.text,
      type,
      computed,
      // `default: 1.10` for a string keeps its last zero.
      default: given && (type?.kind === "string" && given.kind === "scalar" ? given.text : dataOf(given, problems)),
      secret: readFlag(fields.secret, "`secret`", problems),
      description: textOf(fields.description),
    };
  });
}
