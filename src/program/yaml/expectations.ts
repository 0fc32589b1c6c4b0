// The type that each part of a resource declaration or an invoke must have.
import { isProviderType } from "../../model/urn.ts";
import { mapValues, own } from "../../model/values.ts";
import type { TypeShape } from "../../ports/packages.ts";
import type { Catalog } from "./catalog.ts";
import type { Expression, Invoke } from "./expressions.ts";
import { OPTION_TYPES, type ResourceDeclaration } from "./resource-declarations.ts";
import { STRING } from "./shapes.ts";
import { type Typed, typed } from "./types.ts";

export interface Expectation {
  readonly expression: Expression;
  readonly expected: Typed;
  /** What a message calls the place. */
  readonly label: string;
}

const OBJECT: TypeShape = { kind: "object", token: "" };

export function expectationsOf(user: ResourceDeclaration | Invoke, catalog: Catalog): Expectation[] {
  const token = user.kind === "invoke" ? user.token : user.type;
  const { shape, schema } = (token && catalog.get(token)) ?? {};
  const id = user.kind === "resource" ? user.id : undefined;
  // A read is given only some of its outputs, and a provider takes the rest of its inputs from its environment.
  const optional = id ? shape?.outputs : token && isProviderType(token.text) ? shape?.inputs : undefined;
  const fields = optional ? mapValues(optional, (field) => ({ ...field, required: false })) : shape?.inputs;
  const expression = user.kind === "invoke" ? user.args : user.properties;
  const expectations = [{ expression, expected: typed(OBJECT, schema, fields), label: `\`${token?.text}\`` }];
  if (id) expectations.push({ expression: id, expected: typed(STRING), label: "`id`" });
  for (const [name, option] of Object.entries(user.options)) {
    const type = option && own<TypeShape>(OPTION_TYPES, name);
    if (type) expectations.push({ expression: option as Expression, expected: typed(type), label: `\`${name}\`` });
  }
  return expectations;
}
