// Reads the names and types of a package's resources and functions from its SDK on npm. Comments are never read.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseSync } from "rolldown/utils";
import { mapValues } from "../../src/model/values.ts";
import { root } from "../project.ts";
import type { Field, Fields, Member, Type } from "./model.ts";

// biome-ignore lint/suspicious/noExplicitAny: a few kinds of node are picked out of a whole language's syntax tree
type Node = any;

const ANY: Type = { kind: "any" };
const WRAPPERS = ["pulumi.Input", "pulumi.Output"];
const NAMED: Readonly<Record<string, Type>> = {
  "pulumi.asset.Asset": { kind: "asset" },
  "pulumi.asset.Archive": { kind: "archive" },
};
const KEYWORDS: Readonly<Record<string, Type>> = {
  TSStringKeyword: { kind: "string" },
  TSNumberKeyword: { kind: "number" },
  TSBooleanKeyword: { kind: "boolean" },
};

const nameOf = (node: Node): string => (node.left ? `${nameOf(node.left)}.${node.right.name}` : node.name);
const annotationOf = (node: Node): Node => node.typeAnnotation?.typeAnnotation;

/** The interfaces, classes and enums of a file, by their names with their namespaces. */
function declarationsIn(statements: readonly Node[], prefix: string, found = new Map<string, Node>()) {
  for (const statement of statements) {
    const node = statement.declaration ?? statement;
    if (node.type === "TSModuleDeclaration") declarationsIn(node.body.body, `${prefix}${nameOf(node.id)}.`, found);
    else if (/^(TSInterface|Class)Declaration$/.test(node.type)) found.set(prefix + node.id.name, node);
    for (const { id } of node.declarations ?? []) found.set(prefix + id.name, annotationOf(id));
  }
  return found;
}

function unwrapped(node: Node): Node {
  if (node.type === "TSParenthesizedType") return unwrapped(node.typeAnnotation);
  const isWrapper = node.type === "TSTypeReference" && WRAPPERS.includes(nameOf(node.typeName));
  return isWrapper ? unwrapped(node.typeArguments.params[0]) : node;
}

const optionsOf = (node: Node): Node[] => unwrapped(node).types?.flatMap(optionsOf) ?? [unwrapped(node)];
const isUndefined = (node: Node) => node.type === "TSUndefinedKeyword";

function typeReader(shared: ReadonlyMap<string, Node>) {
  const objects = new Map<string, Fields>();

  function named(name: string): Type {
    const node = shared.get(name);
    if (!node) return NAMED[name] ?? ANY;
    if (node.members)
      return { kind: "enum", values: node.members.map((each: Node) => annotationOf(each).literal.value) };
    const fields = () => objects.get(name) ?? (objects.set(name, fieldsOf(node)).get(name) as Fields);
    return { kind: "object", name, fields };
  }

  function single(node: Node): Type {
    if (node.type === "TSArrayType") return { kind: "array", element: typeOf(node.elementType) };
    if (node.type === "TSTypeReference") return named(nameOf(node.typeName));
    if (node.type === "TSLiteralType") return { kind: "enum", values: [node.literal.value] };
    const [index] = node.members ?? [];
    if (index?.type === "TSIndexSignature") return { kind: "map", element: typeOf(annotationOf(index)) };
    return KEYWORDS[node.type] ?? ANY;
  }

  function typeOf(node: Node): Type {
    const options = optionsOf(node)
      .filter((option) => !isUndefined(option))
      .map(single);
    // A place for an asset takes an archive too.
    const whole = options.find(({ kind }) => kind === "any" || kind === "asset");
    return whole ?? (options.length === 1 ? (options[0] as Type) : { kind: "union", options });
  }

  function fieldOf(property: Node): Field {
    const node = annotationOf(property);
    const [type, required] = [typeOf(node), !property.optional && !optionsOf(node).some(isUndefined)];
    const constant = optionsOf(node)[0].literal?.value;
    return type.kind === "enum" && constant ? { type: { kind: "string" }, required, constant } : { type, required };
  }

  function fieldsOf(declaration: Node | undefined): Fields {
    const properties = (declaration?.body.body ?? []).filter((each: Node) => annotationOf(each) && !each.static);
    return Object.fromEntries(properties.map((each: Node) => [each.key.name ?? each.key.value, fieldOf(each)]));
  }

  return fieldsOf;
}

const marked = (fields: Fields, secrets: readonly string[]): Fields =>
  mapValues(fields, (field, name) => (secrets.includes(name) ? { ...field, secret: true } : field));

export function readSdk(name: string): { version: string; members: Member[] } {
  const folder = join(root, "node_modules/@pulumi", name);
  const text = (file: string) => readFileSync(join(folder, file), "utf8");
  const parsed = (file: string) => parseSync(file, text(file)).program.body;
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((file) => file.replaceAll("\\", "/"))
    .filter((file) => file.endsWith(".d.ts") && !file.includes("node_modules/"))
    .sort();

  const shared = new Map<string, Node>();
  for (const file of files) {
    const [, side, enums] = /^types\/(?:(input|output)|(enums.*)\/index)\.d\.ts$/.exec(file) ?? [];
    if (side || enums) declarationsIn(parsed(file), side ? `${side}s.` : `${enums?.replaceAll("/", ".")}.`, shared);
  }
  const fieldsOf = typeReader(shared);

  function memberIn(file: string): Member | undefined {
    const code = text(file.replace(/d\.ts$/, "js"));
    const [, resource] = /__pulumiType = '([^']+)'/.exec(code) ?? [];
    const [, invoked] = /runtime\.invoke\("([^"]+)"/.exec(code) ?? [];
    const [, className, base] = /^class (\w+) extends pulumi\.(\w+)Resource/m.exec(code) ?? [];
    if (!(resource && className) && !(invoked && /(^|\/)get[^/]+$/.test(file))) return undefined;
    const own = declarationsIn(parsed(file), "");
    if (!resource) {
      const ending = (end: RegExp) => fieldsOf([...own].find(([each]) => end.test(each))?.[1]);
      return { kind: "function", token: invoked as string, inputs: ending(/Args$/), outputs: ending(/Result$/) };
    }
    const secretInputs = [...code.matchAll(/pulumi\.secret\(args\.(\w+)\)/g)].map(([, key]) => key as string);
    const secretOutputs = JSON.parse(/additionalSecretOutputs: (\[.*?\])/.exec(code)?.[1] ?? "[]");
    return {
      kind: "resource",
      token: base === "Provider" ? `pulumi:providers:${resource}` : resource,
      inputs: marked(fieldsOf(own.get(`${className}Args`)), secretInputs),
      outputs: marked(fieldsOf(own.get(className as string)), secretOutputs),
      component: base === "Component",
    };
  }

  const members = files.filter((file) => !file.startsWith("types/")).flatMap((file) => memberIn(file) ?? []);
  return { version: JSON.parse(text("package.json")).version, members };
}
