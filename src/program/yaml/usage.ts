// How a program uses each value, so that a value that has to be made up can be made in that shape.
import { own } from "../../model/values.ts";
import type { Catalog } from "./catalog.ts";
import { expectationsOf } from "./expectations.ts";
import { type Call, type Expression, type Invoke, literalText } from "./expressions.ts";
import type { ResourceDeclaration } from "./resource-declarations.ts";
import type { Scope } from "./scope.ts";
import type { Declaration } from "./template.ts";
import { isRequired } from "./typecheck.ts";
import { configType, fieldsOf, parametersOf, type Typed, type Types, typed } from "./types.ts";

export interface Usage {
  kind?: "string" | "number" | "boolean" | "list" | "object" | "asset" | "archive" | undefined;
  /** By key or index. */
  parts?: Map<string | number, Usage>;
  /** What holds for every item of a list. */
  each?: Usage;
}

export type Usages = ReadonlyMap<Declaration | Invoke | Call, Usage>;

const MAX_USAGE_DEPTH = 32;
/** Variables can multiply a usage, so merging stops after this many steps for each expression. */
const STEPS_PER_EXPRESSION = 200;

function part(usage: Usage, key: string | number): Usage {
  usage.kind = typeof key === "number" ? "list" : "object";
  usage.parts ??= new Map();
  if (!usage.parts.has(key)) usage.parts.set(key, {});
  return usage.parts.get(key) as Usage;
}

function usageOfType(expected: Typed, depth = 0): Usage {
  const { type, schema } = expected;
  switch (type.kind) {
    case "any":
    case "resource":
      return {};
    case "integer":
      return { kind: "number" };
    case "enum":
      return { kind: typeof type.values[0] as "string" };
    case "union":
      return type.options.some(({ kind }) => kind === "string") ? { kind: "string" } : {};
    case "array":
      return { kind: "list", each: usageOfType(typed(type.element, schema), depth + 1) };
    case "map":
    case "object": {
      const required = Object.entries((depth < 4 && fieldsOf(expected)) || {}).filter(([, field]) => isRequired(field));
      const parts = required.map(([name, field]) => [name, usageOfType(typed(field.type, schema), depth + 1)] as const);
      return { kind: "object", parts: new Map(parts) };
    }
    default:
      return { kind: type.kind };
  }
}

class Tracer {
  readonly usages = new Map<Declaration | Invoke | Call, Usage>();
  private steps = 10_000;
  private readonly catalog: Catalog;
  private readonly types: ReadonlyMap<Scope, Types>;

  constructor(catalog: Catalog, types: ReadonlyMap<Scope, Types>) {
    this.catalog = catalog;
    this.types = types;
  }

  /** Users come before what they use, so each declaration is visited once, with all of its uses known. */
  scope(scope: Scope, outputs: Usage): void {
    for (const { name, value } of scope.body.outputs) this.use(value, outputs.parts?.get(name) ?? {}, scope);
    for (const declaration of scope.declarations.toReversed()) {
      const usage = this.of(declaration);
      if (declaration.kind === "variable") this.use(declaration.value, usage, scope);
      else if (declaration.kind === "resource") this.resource(declaration, scope);
      else {
        const declared = usageOfType(typed(configType(declaration)));
        this.merge(usage, declared);
        usage.kind = declared.kind ?? usage.kind;
        if (declaration.computed) this.use(declaration.computed, usage, scope);
      }
    }
  }

  private of(owner: Declaration | Invoke | Call): Usage {
    if (!this.usages.has(owner)) this.usages.set(owner, {});
    return this.usages.get(owner) as Usage;
  }

  private merge(into: Usage, from: Usage, depth = 0): void {
    if (depth > MAX_USAGE_DEPTH || --this.steps < 0) return;
    // Anything can be used as text, so that says least.
    if (from.kind && (!into.kind || into.kind === "string")) into.kind = from.kind;
    for (const [key, usage] of from.parts ?? []) this.merge(part(into, key), usage, depth + 1);
    if (!from.each) return;
    into.each ??= {};
    this.merge(into.each, from.each, depth + 1);
  }

  private resource(resource: ResourceDeclaration, scope: Scope): void {
    const inner = resource.type && this.catalog.get(resource.type)?.scope;
    this.user(resource, scope);
    if (!inner) return;
    this.scope(inner, this.of(resource));
    const inputs = new Map(inner.body.config.map((input) => [input.name, this.of(input)]));
    this.use(resource.properties, { parts: inputs }, scope);
  }

  private user(user: ResourceDeclaration | Invoke, scope: Scope): void {
    for (const { expression, expected } of expectationsOf(user, this.catalog)) this.expect(expression, expected, scope);
  }

  private expect(expression: Expression, expected: Typed, scope: Scope): void {
    const { type, schema } = expected;
    const element = "element" in type ? type.element : ({ kind: "any" } as const);
    if (expression.kind === "list") {
      for (const item of expression.items) this.expect(item, typed(element, schema), scope);
    } else if (expression.kind === "map") {
      const fields = fieldsOf(expected);
      for (const { key, value } of expression.members) {
        this.use(key, { kind: "string" }, scope);
        this.expect(value, typed(own(fields, literalText(key) ?? "")?.type ?? element, schema), scope);
      }
    } else if (expression.kind !== "literal") this.use(expression, usageOfType(expected), scope);
  }

  private use(expression: Expression, usage: Usage, scope: Scope): void {
    this.steps += STEPS_PER_EXPRESSION;
    switch (expression.kind) {
      case "reference": {
        const declaration = scope.names.get(expression.name);
        if (!declaration) return;
        this.reach(
          expression.path.slice(0, MAX_USAGE_DEPTH).reduce(part, this.of(declaration)),
          expression,
          usage,
          scope,
        );
        return;
      }
      case "invoke": {
        const result = this.of(expression);
        this.reach(expression.return ? part(result, expression.return.name) : result, expression, usage, scope);
        this.user(expression, scope);
        return;
      }
      case "interpolation":
        for (const piece of expression.parts) if (typeof piece !== "string") this.use(piece, { kind: "string" }, scope);
        return;
      case "list":
        for (const [i, item] of expression.items.entries()) {
          const both: Usage = {};
          for (const one of [usage.each, usage.parts?.get(i)]) if (one) this.merge(both, one);
          this.use(item, both, scope);
        }
        return;
      case "map":
        for (const { key, value } of expression.members) {
          this.use(key, { kind: "string" }, scope);
          this.use(value, usage.parts?.get(literalText(key) ?? "") ?? {}, scope);
        }
        return;
      case "call":
        this.call(expression, usage, scope);
    }
  }

  /** A schema knows better than the use what kind of value is there. */
  private reach(target: Usage, expression: Expression, usage: Usage, scope: Scope): void {
    this.merge(target, usage);
    const described = this.types.get(scope)?.of(expression);
    if (described?.kind !== "typed" || !described.schema || described.fields) return;
    const declared = usageOfType(described, 4);
    this.merge(target, declared);
    target.kind = declared.kind ?? target.kind;
  }

  private call(call: Call, usage: Usage, scope: Scope): void {
    const { name, args } = call;
    const [first, second = first] = args;
    if (name === "fn::split" || name === "fn::stackReference") this.merge(this.of(call), usage);
    if (name === "fn::secret" || name === "fn::unsecret") this.use(first, usage, scope);
    else if (name === "fn::length") this.use(first, {}, scope);
    else if (name === "fn::singleOrNone") this.use(first, { kind: "list", parts: new Map([[0, usage]]) }, scope);
    else if (name === "fn::select") {
      this.use(first, { kind: "number" }, scope);
      const index = first.kind === "literal" && typeof first.value === "number" ? first.value : undefined;
      const items = index === undefined ? { each: usage } : { parts: new Map([[index, usage]]) };
      this.use(second, { kind: "list", ...items }, scope);
    } else {
      for (const [i, argument] of args.entries())
        this.expect(argument, typed(parametersOf(name)[i] ?? { kind: "any" }), scope);
    }
  }
}

export function traceUsage(program: Scope, catalog: Catalog, types: ReadonlyMap<Scope, Types>): Usages {
  const tracer = new Tracer(catalog, types);
  tracer.scope(program, {});
  return tracer.usages;
}
