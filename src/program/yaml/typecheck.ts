// Checks a program's values against the types that schemas, options and built-ins ask for.
import { cached } from "../../model/cached.ts";
import { isExact } from "../../model/numbers.ts";
import { isProviderType } from "../../model/urn.ts";
import { MAX_DEPTH, own } from "../../model/values.ts";
import type { PropertyShape, TypeShape } from "../../ports/packages.ts";
import type { Catalog } from "./catalog.ts";
import { expectationsOf } from "./expectations.ts";
import { type Expression, type Invoke, literalText, type MapExpression } from "./expressions.ts";
import type { Problems, Span } from "./problems.ts";
import type { ResourceDeclaration } from "./resource-declarations.ts";
import { type Scope, walkBody } from "./scope.ts";
import { type Described, fieldsOf, ID, nameOfType, parameterOf, type Typed, type Types, typed } from "./types.ts";

interface Mismatch {
  readonly at: Span;
  /** Worded only if it is reported, since most options of a union fail. */
  readonly message: () => string;
  /** The name of a field that the type lacks. */
  readonly isStray?: boolean;
}

export const isRequired = (field: PropertyShape): boolean =>
  !!field.required && field.default === undefined && field.const === undefined;

const article = (name: string) => (/^["\d]/.test(name) ? name : `${/^[aeiou]/.test(name) ? "an" : "a"} ${name}`);

function kindOf(from: Described): TypeShape {
  if (from.kind === "typed") return from.type;
  if (from.kind !== "literal") return { kind: from.kind === "list" ? "array" : "map", element: { kind: "any" } };
  return { kind: from.value === null ? "any" : (typeof from.value as "string" | "number" | "boolean") };
}

/** A number with more digits than a double keeps is written in quotes. */
const isLongNumber = (from: Described) =>
  from.kind === "literal" &&
  typeof from.value === "string" &&
  /^-?\d+(\.\d+)?$/.test(from.value) &&
  !isExact(from.value);

/** As in Pulumi, numbers, booleans and resources pass for strings, and archives for assets. */
function fits(from: TypeShape, to: TypeShape): boolean {
  if (from.kind === "any" || to.kind === "any") return true;
  if (from === ID && (to.kind === "integer" || to.kind === "number")) return true;
  if (from.kind === "union") return from.options.some((option) => fits(option, to));
  if (to.kind === "union") return to.options.some((option) => fits(from, option));
  if (from.kind === "enum") return fits({ kind: typeof from.values[0] as "string" }, to);
  if (to.kind === "enum") return fits(from, { kind: typeof to.values[0] as "string" });
  if (from.kind === to.kind && "element" in from && "element" in to) return fits(from.element, to.element);
  const accepted: Partial<Record<TypeShape["kind"], readonly string[]>> = {
    string: ["number", "integer", "boolean", "resource"],
    number: ["integer"],
    integer: ["number"],
    asset: ["archive"],
    map: ["object"],
    object: ["map"],
  };
  return from.kind === to.kind || !!accepted[to.kind]?.includes(from.kind);
}

function checkerOf(types: Types, problems: Problems) {
  /** A variable may be used many times over, and is checked against each type once. */
  const checked = new Map<Described, Map<unknown, Mismatch[]>>();

  function check(expression: Expression, to: Typed, label: string, depth = 0): Mismatch[] {
    const from = types.of(expression);
    const { type } = to;
    if (type.kind === "any" || depth > MAX_DEPTH) return [];
    if (type.kind === "resource" && types.isUndeclared(expression)) {
      return [{ at: expression, message: () => `There is no resource named \`${expression.name}\`` }];
    }
    if ((type.kind === "number" || type.kind === "integer") && isLongNumber(from)) return [];
    const found = kindOf(from);
    if (!fits(found, type)) {
      const hint = type.kind === "resource" && from.kind === "literal" ? ": refer to it as ${name}" : "";
      const message = () => `${label} must be ${article(nameOfType(type))}, not ${article(nameOfType(found))}${hint}`;
      return [{ at: expression, message }];
    }
    if (from.kind === "typed" || found.kind === "any") return [];
    if (from === expression) return checkInside(from, to, label, depth);
    const byType = cached(checked, from, () => new Map<unknown, Mismatch[]>());
    return cached(byType, to.fields ?? type, () => checkInside(from, to, label, depth).slice(0, 20));
  }

  function checkInside(from: Exclude<Described, Typed>, to: Typed, label: string, depth: number): Mismatch[] {
    const { type, schema } = to;
    if (type.kind === "union") {
      const options = type.options.filter((option) => fits(kindOf(from), option));
      const attempts = options.map((option) => check(from, typed(option, schema), label, depth + 1));
      return attempts.reduce((best, attempt) => (attempt.length < best.length ? attempt : best));
    }
    if (from.kind === "literal") {
      if (type.kind === "integer" && !Number.isInteger(from.value)) {
        return [{ at: from, message: () => `${label} must be a whole number` }];
      }
      if (type.kind !== "enum" || type.values.some((value) => String(value) === String(from.value))) return [];
      const values = type.values.map(String);
      const list = `${values.slice(0, 12).join(", ")}${values.length > 12 ? ", …" : ""}`;
      const hint = () => (types.secrets.has(from) ? "" : problems.suggest(String(from.value), values));
      const message = () => `${label} must be one of ${list}${hint()}`;
      return [{ at: from, message }];
    }
    if (type.kind !== "array" && type.kind !== "map") return checkFields(from as MapExpression, to, label, depth);
    const items = from.kind === "list" ? from.items : from.members.map(({ value }) => value);
    const itemLabel = label.startsWith("An item") ? label : `An item of ${label}`;
    return items.flatMap((item) => check(item, typed(type.element, schema), itemLabel, depth + 1));
  }

  function checkFields(from: MapExpression, to: Typed, label: string, depth: number): Mismatch[] {
    const fields = fieldsOf(to);
    if (!fields) return [];
    const given = new Set(from.members.map(({ key }) => literalText(key)));
    const meant = new Set<string>();
    const mismatches = from.members.flatMap(({ key, value }): Mismatch[] => {
      const name = literalText(key);
      if (name === undefined) return [];
      const field = own(fields, name);
      if (field) return check(value, typed(field.type, to.schema), `\`${name}\``, depth + 1);
      if (types.secrets.has(from)) return [{ at: key, isStray: true, message: () => `${label} has no such property` }];
      const hint = problems.suggest(name, Object.keys(fields));
      meant.add(hint.split("`")[1] ?? "");
      return [{ at: key, isStray: true, message: () => `${label} has no property \`${name}\`${hint}` }];
    });
    const isMissing = (name: string) =>
      isRequired(fields[name] as PropertyShape) && !given.has(name) && !meant.has(name);
    const missing = given.has(undefined) ? [] : Object.keys(fields).filter(isMissing);
    const at = from.members[0]?.key ?? from;
    return mismatches.concat(missing.map((name) => ({ at, message: () => `${label} needs the property \`${name}\`` })));
  }

  return check;
}

export function checkTypes({ body }: Scope, types: Types, catalog: Catalog): void {
  const { problems } = body;
  const check = checkerOf(types, problems);
  const checkUser = (user: ResourceDeclaration | Invoke) => {
    for (const { expression, expected, label } of expectationsOf(user, catalog)) {
      for (const { at, message, isStray } of check(expression, expected, label)) {
        // Pulumi only warns of an argument that a function does not have.
        problems[isStray && user.kind === "invoke" ? "warn" : "error"](at, message());
      }
    }
    const { provider } = user.options;
    const type = provider && kindOf(types.of(provider));
    if (provider && type?.kind === "resource" && type.token && !isProviderType(type.token)) {
      problems.error(provider, "`provider` must be a resource of a type `pulumi:providers:<package>`");
    }
  };
  const identities = new Set<string>();
  for (const resource of body.resources) {
    checkUser(resource);
    const member = resource.type && catalog.get(resource.type);
    if (!member || resource.options.parent) continue;
    const identity = `${member.token}::${resource.logicalName}`;
    if (identities.has(identity))
      problems.error(resource.at, `Another resource of this type is named \`${resource.logicalName}\``);
    identities.add(identity);
  }
  walkBody(body, (expression) => {
    types.of(expression);
    if (expression.kind === "invoke") checkUser(expression);
    if (expression.kind !== "call") return;
    for (const [i, argument] of expression.args.entries()) {
      const label = `${expression.args.length === 1 ? "The" : i ? "The second" : "The first"} argument of \`${expression.name}\``;
      const expected = parameterOf(expression.name, i);
      for (const { at, message } of check(argument, expected, label))
        problems.error(at, message().replace("of The", "of the"));
    }
  });
}
