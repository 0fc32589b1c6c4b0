// What is known of each expression's type before the program runs.
import { cached } from "../../model/cached.ts";
import { formatPath } from "../../model/paths.ts";
import { own } from "../../model/values.ts";
import type { MemberShape, PackageSchema, PropertyShapes, TypeShape } from "../../ports/packages.ts";
import type { Catalog } from "./catalog.ts";
import type { ConfigDeclaration } from "./config-declarations.ts";
import {
  type BuiltinName,
  type Expression,
  type Invoke,
  type ListExpression,
  type Literal,
  literalText,
  type MapExpression,
} from "./expressions.ts";
import type { Reference } from "./interpolation.ts";
import type { Span } from "./problems.ts";
import type { Scope } from "./scope.ts";
import { ANY, ANY_RESOURCE, listOf, STRING } from "./shapes.ts";
import type { Declaration } from "./template.ts";

/** A type, with the schema that its tokens belong to. A resource and a function's result have their `fields` here. */
export interface Typed {
  readonly kind: "typed";
  readonly type: TypeShape;
  readonly schema?: PackageSchema | undefined;
  readonly fields?: PropertyShapes | undefined;
}
/** A value that the program spells out is its own best description. */
export type Described = Typed | Literal | ListExpression | MapExpression;

export const typed = (type: TypeShape, schema?: PackageSchema, fields?: PropertyShapes): Typed => ({
  kind: "typed",
  type,
  schema,
  fields,
});
const UNTYPED = typed(ANY);
/** A string that is told apart by identity, as some providers take an ID for an integer. */
export const ID: TypeShape = { kind: "string" };

/** What a built-in takes, argument by argument, where that is not strings. */
const PARAMETERS: Partial<Record<BuiltinName, readonly TypeShape[]>> = {
  "fn::join": [STRING, listOf(STRING)],
  "fn::select": [{ kind: "integer" }, listOf(ANY)],
  "fn::singleOrNone": [listOf(ANY)],
  "fn::assetArchive": [{ kind: "map", element: { kind: "asset" } }],
  "fn::pulumiResourceName": [ANY_RESOURCE],
  "fn::pulumiResourceType": [ANY_RESOURCE],
  "fn::toJSON": [ANY],
  "fn::secret": [ANY],
  "fn::unsecret": [ANY],
  "fn::length": [ANY],
};
export const parameterOf = (name: BuiltinName, index: number): Typed => typed(PARAMETERS[name]?.[index] ?? STRING);

const RESULTS: Partial<Record<BuiltinName, TypeShape>> = {
  "fn::split": listOf(STRING),
  "fn::length": { kind: "integer" },
  "fn::select": ANY,
  "fn::singleOrNone": ANY,
  "fn::stackReference": ANY,
};

export const fieldsOf = ({ type, schema, fields }: Typed): PropertyShapes | undefined =>
  fields ?? (type.kind === "object" ? schema?.objectType(type.token) : undefined);

function resourceFields({ outputs, component }: MemberShape): PropertyShapes {
  const id = { type: ID, description: "The ID that the provider gave the object." };
  return { ...(!component && { id }), urn: { type: STRING, description: "The resource's URN." }, ...outputs };
}

export function configType({ type, default: value }: ConfigDeclaration): TypeShape {
  const kind = typeof value;
  return type ?? (kind === "string" || kind === "number" || kind === "boolean" ? { kind } : ANY);
}

export function nameOfType(type: TypeShape): string {
  switch (type.kind) {
    case "array":
    case "map":
      return `${type.kind === "map" ? "map" : "list"}${type.element.kind === "any" ? "" : ` of ${nameOfType(type.element)}`}`;
    case "enum":
      return type.values.length > 12 ? typeof type.values[0] : type.values.map((v) => JSON.stringify(v)).join(" | ");
    case "union":
      return [...new Set(type.options.map(nameOfType))].join(" | ");
    default:
      return type.kind;
  }
}

export class Types {
  /** What the program spells out inside `fn::secret`, which no message may quote or hint at. */
  readonly secrets = new Set<Described>();
  private readonly declared = new Map<Declaration, Described>();
  private readonly described = new Map<Expression, Described>();
  private readonly resources = new Map<MemberShape, PropertyShapes>();
  private readonly members = new Map<MapExpression, Map<string | undefined, Expression>>();
  private readonly scope: Scope;
  private readonly catalog: Catalog;

  constructor(scope: Scope, catalog: Catalog) {
    this.scope = scope;
    this.catalog = catalog;
    // In this order each variable is described once, from those before it.
    for (const declaration of scope.declarations) this.declared.set(declaration, this.declare(declaration));
  }

  /** Reports a reference to a field that cannot exist. */
  of(expression: Expression): Described {
    if (expression.kind === "literal" || expression.kind === "list" || expression.kind === "map") return expression;
    let described = this.described.get(expression);
    if (described) return described;
    // A variable that reaches into itself is a cycle, which is reported elsewhere.
    this.described.set(expression, UNTYPED);
    if (expression.kind === "call" && expression.name === "fn::secret") this.hide(expression.args[0]);
    if (expression.kind === "interpolation") described = typed(STRING);
    else if (expression.kind === "reference") described = this.reference(expression);
    else if (expression.kind === "invoke") described = this.invoke(expression);
    else if (/secret$/.test(expression.name)) described = this.of(expression.args[0]);
    else if (/Asset$/.test(expression.name)) described = typed({ kind: "asset" });
    else if (/Archive$/.test(expression.name)) described = typed({ kind: "archive" });
    else described = typed(RESULTS[expression.name] ?? STRING);
    this.described.set(expression, described);
    return described;
  }

  /** Whether it refers to a name that nothing declares, and that was taken for config. */
  isUndeclared(expression: Expression): expression is Reference {
    const declaration = expression.kind === "reference" ? this.scope.names.get(expression.name) : undefined;
    return declaration?.kind === "config" && !!declaration.implicit;
  }

  private hide(expression: Expression): void {
    const described = this.of(expression);
    if (described.kind === "typed" || this.secrets.has(described)) return;
    this.secrets.add(described);
    if (described.kind === "list") for (const item of described.items) this.hide(item);
    if (described.kind === "map") for (const { value } of described.members) this.hide(value);
  }

  private declare(declaration: Declaration): Described {
    if (declaration.kind === "config") return typed(configType(declaration));
    if (declaration.kind === "variable") {
      // Describing its members now keeps a later look into them from following a whole chain of variables.
      const prime = (expression: Expression): Described => {
        if (expression.kind === "list") expression.items.forEach(prime);
        else if (expression.kind === "map") for (const { value } of expression.members) prime(value);
        else if (expression.kind === "call") expression.args.forEach(prime);
        return this.of(expression);
      };
      return prime(declaration.value);
    }
    const { token = "", shape, schema } = (declaration.type && this.catalog.get(declaration.type)) ?? {};
    const fields = shape && cached(this.resources, shape, () => resourceFields(shape));
    return typed({ kind: "resource", token }, schema, fields);
  }

  private invoke({ token, return: field }: Invoke): Described {
    const { shape, schema } = this.catalog.get(token) ?? {};
    if (!shape || Object.keys(shape.outputs).length === 0) return UNTYPED;
    const result = typed({ kind: "object", token: "" }, schema, shape.outputs);
    return field ? this.step(result, field.name, () => `The result of \`${token.text}\``, field) : result;
  }

  private reference(reference: Reference): Described {
    const { name, path } = reference;
    if (name === "pulumi") return path.length === 1 ? typed(STRING) : UNTYPED;
    const declaration = this.scope.names.get(name);
    let described = (declaration && this.declared.get(declaration)) ?? UNTYPED;
    for (const [i, key] of path.entries()) {
      const owner = () => `\`${name}${formatPath(["_", ...path.slice(0, i)]).slice(1)}\``;
      described = this.step(described, key, owner, reference);
    }
    return described;
  }

  private step(from: Described, key: string | number, owner: () => string, at: Span): Described {
    const { problems } = this.scope.body;
    const fail = (message: string) => {
      problems.error(at, `${owner()} ${message}`);
      return UNTYPED;
    };
    const missing = (names: readonly string[], what = "field") => {
      if (this.secrets.has(from)) return fail(`has no ${what} \`${key}\``);
      const others = names.length > 0 && names.length <= 8 ? `, only ${names.join(", ")}` : "";
      return fail(`has no ${what} \`${key}\`${problems.suggest(String(key), names, others)}`);
    };
    const kind = from.kind === "typed" ? from.type.kind : from.kind;
    if (kind === "any" || kind === "union") return UNTYPED;
    const isList = kind === "list" || kind === "array";
    if (!isList && kind !== "map" && kind !== "object" && kind !== "resource") {
      return fail(`is not a list or a map, so it has no \`${key}\``);
    }
    if (isList !== (typeof key === "number")) {
      return fail(isList ? `is a list: use an index, such as [0], and not \`${key}\`` : "is not a list");
    }
    if (from.kind === "list") {
      const item = from.items[key as number];
      return item ? this.of(item) : fail(`has ${from.items.length} items, so there is no [${key}]`);
    }
    if (from.kind === "map") {
      const members = this.members.get(from) ?? new Map(from.members.map((m) => [literalText(m.key), m.value]));
      this.members.set(from, members);
      const member = members.get(key as string);
      if (member || members.has(undefined)) return member ? this.of(member) : UNTYPED;
      return missing([...members.keys()] as string[]);
    }
    const { type, schema } = from as Typed;
    if (type.kind === "array" || type.kind === "map") return typed(type.element, schema);
    const fields = fieldsOf(from as Typed);
    const field = own(fields, key as string);
    if (field) return typed(field.type, schema);
    if (kind === "resource" && (key === "id" || key === "urn") && !fields) return typed(key === "id" ? ID : STRING);
    return fields ? missing(Object.keys(fields), kind === "resource" ? "output" : "field") : UNTYPED;
  }
}
