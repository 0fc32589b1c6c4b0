// How a program uses each value, so that a value that has to be made up can be made in that shape.
import { cached } from "../../model/cached.ts";
import { own } from "../../model/values.ts";
import type { Catalog } from "./catalog.ts";
import { expectationsOf } from "./expectations.ts";
import { type Call, type Expression, type Invoke, literalText } from "./expressions.ts";
import type { ResourceDeclaration } from "./resource-declarations.ts";
import type { Scope } from "./scope.ts";
import type { Declaration } from "./template.ts";
import { isRequired } from "./typecheck.ts";
import { configType, fieldsOf, parameterOf, type Typed, type Types, typed } from "./types.ts";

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
  return cached(usage.parts, key, (): Usage => ({}));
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

/** `known` gives a declaration's usage in the whole program, where this is a part of it. */
export function traceUsage(
  program: Scope,
  catalog: Catalog,
  types: ReadonlyMap<Scope, Types>,
  known: (name: string) => Usage | undefined,
): Usages {
  const usages = new Map<Declaration | Invoke | Call, Usage>(
    program.declarations.map((each) => [each, known(each.name) ?? {}]),
  );
  const usageOf = (owner: Declaration | Invoke | Call) => cached(usages, owner, (): Usage => ({}));
  let steps = 10_000;

  /** Users come before what they use, so each declaration is visited once, with all of its uses known. */
  function traceScope(scope: Scope, outputs: Usage): void {
    for (const { name, value } of scope.body.outputs) use(value, outputs.parts?.get(name) ?? {}, scope);
    for (const declaration of scope.declarations.toReversed()) {
      const usage = usageOf(declaration);
      if (declaration.kind === "variable") use(declaration.value, usage, scope);
      else if (declaration.kind === "resource") traceResource(declaration, scope);
      else {
        const declared = usageOfType(typed(configType(declaration)));
        merge(usage, declared);
        usage.kind = declared.kind ?? usage.kind;
        if (declaration.computed) use(declaration.computed, usage, scope);
      }
    }
  }

  function merge(into: Usage, from: Usage, depth = 0): void {
    if (depth > MAX_USAGE_DEPTH || --steps < 0) return;
    // Anything can be used as text, so that says least.
    if (from.kind && (!into.kind || into.kind === "string")) into.kind = from.kind;
    for (const [key, usage] of from.parts ?? []) merge(part(into, key), usage, depth + 1);
    if (!from.each) return;
    into.each ??= {};
    merge(into.each, from.each, depth + 1);
  }

  function traceResource(resource: ResourceDeclaration, scope: Scope): void {
    const inner = resource.type && catalog.get(resource.type)?.scope;
    traceUser(resource, scope);
    if (!inner) return;
    traceScope(inner, usageOf(resource));
    const inputs = new Map(inner.body.config.map((input) => [input.name, usageOf(input)]));
    use(resource.properties, { parts: inputs }, scope);
  }

  function traceUser(user: ResourceDeclaration | Invoke, scope: Scope): void {
    for (const { expression, expected } of expectationsOf(user, catalog)) expect(expression, expected, scope);
  }

  function expect(expression: Expression, expected: Typed, scope: Scope): void {
    const { type, schema } = expected;
    const element = "element" in type ? type.element : ({ kind: "any" } as const);
    if (expression.kind === "list") {
      for (const item of expression.items) expect(item, typed(element, schema), scope);
    } else if (expression.kind === "map") {
      const fields = fieldsOf(expected);
      for (const { key, value } of expression.members) {
        use(key, { kind: "string" }, scope);
        expect(value, typed(own(fields, literalText(key) ?? "")?.type ?? element, schema), scope);
      }
    } else if (expression.kind !== "literal") use(expression, usageOfType(expected), scope);
  }

  function use(expression: Expression, usage: Usage, scope: Scope): void {
    steps += STEPS_PER_EXPRESSION;
    switch (expression.kind) {
      case "reference": {
        const declaration = scope.names.get(expression.name);
        if (!declaration) return;
        const target = expression.path.slice(0, MAX_USAGE_DEPTH).reduce(part, usageOf(declaration));
        reach(target, expression, usage, scope);
        return;
      }
      case "invoke": {
        const result = usageOf(expression);
        reach(expression.return ? part(result, expression.return.name) : result, expression, usage, scope);
        traceUser(expression, scope);
        return;
      }
      case "interpolation":
        for (const piece of expression.parts) if (typeof piece !== "string") use(piece, { kind: "string" }, scope);
        return;
      case "list":
        for (const [i, item] of expression.items.entries()) {
          const both: Usage = {};
          for (const one of [usage.each, usage.parts?.get(i)]) if (one) merge(both, one);
          use(item, both, scope);
        }
        return;
      case "map":
        for (const { key, value } of expression.members) {
          use(key, { kind: "string" }, scope);
          use(value, usage.parts?.get(literalText(key) ?? "") ?? {}, scope);
        }
        return;
      case "call":
        traceCall(expression, usage, scope);
    }
  }

  /** A schema knows better than the use what kind of value is there. */
  function reach(target: Usage, expression: Expression, usage: Usage, scope: Scope): void {
    merge(target, usage);
    const described = types.get(scope)?.of(expression);
    if (described?.kind !== "typed" || !described.schema || described.fields) return;
    const declared = usageOfType(described, 4);
    merge(target, declared);
    target.kind = declared.kind ?? target.kind;
  }

  function traceCall(call: Call, usage: Usage, scope: Scope): void {
    const { name, args } = call;
    const [first, second = first] = args;
    if (name === "fn::split" || name === "fn::stackReference") merge(usageOf(call), usage);
    if (name === "fn::secret" || name === "fn::unsecret") use(first, usage, scope);
    else if (name === "fn::length") use(first, {}, scope);
    else if (name === "fn::singleOrNone") use(first, { kind: "list", parts: new Map([[0, usage]]) }, scope);
    else if (name === "fn::select") {
      use(first, { kind: "number" }, scope);
      const index = first.kind === "literal" && typeof first.value === "number" ? first.value : undefined;
      const items = index === undefined ? { each: usage } : { parts: new Map([[index, usage]]) };
      use(second, { kind: "list", ...items }, scope);
    } else {
      for (const [i, argument] of args.entries()) expect(argument, parameterOf(name, i), scope);
    }
  }

  traceScope(program, {});
  return usages;
}
