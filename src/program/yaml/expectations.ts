// The type that each part of a resource declaration or an invoke must have.
import { isProviderType } from "../../model/urn.ts";
import { mapValues } from "../../model/values.ts";
import type { TypeShape } from "../../ports/packages.ts";
import type { Catalog } from "./catalog.ts";
import { ANY } from "./config-declarations.ts";
import type { Expression, Invoke, Placement } from "./expressions.ts";
import { COMPUTED_OPTIONS, type ResourceDeclaration } from "./resource-declarations.ts";
import { ANY_RESOURCE, listOf, STRING, type Typed, typed } from "./types.ts";

export interface Expectation {
  readonly expression: Expression;
  readonly expected: Typed;
  /** What a message calls the place. */
  readonly label: string;
}

const BOOLEAN: TypeShape = { kind: "boolean" };
const RESOURCES = listOf(ANY_RESOURCE);
const OPTION_TYPES: Record<(typeof COMPUTED_OPTIONS)[number], TypeShape> = {
  aliases: listOf(ANY),
  customTimeouts: { kind: "map", element: STRING },
  deleteBeforeReplace: BOOLEAN,
  deletedWith: ANY_RESOURCE,
  import: STRING,
  protect: BOOLEAN,
  providers: { kind: "union", options: [RESOURCES, { kind: "map", element: ANY_RESOURCE }] },
  replaceWith: RESOURCES,
  replacementTrigger: ANY,
  retainOnDelete: BOOLEAN,
};
const OBJECT: TypeShape = { kind: "object", token: "" };

const option = (name: string, expression: Expression | undefined, type: TypeShape): Expectation[] =>
  expression ? [{ expression, expected: typed(type), label: `\`${name}\`` }] : [];

const placement = ({ parent, provider, dependsOn }: Placement): Expectation[] => [
  ...option("parent", parent, ANY_RESOURCE),
  ...option("provider", provider, ANY_RESOURCE),
  ...option("dependsOn", dependsOn, RESOURCES),
];

export function expectationsOf(user: ResourceDeclaration | Invoke, catalog: Catalog): Expectation[] {
  const token = user.kind === "invoke" ? user.token : user.type;
  const { shape, schema } = (token && catalog.get(token)) ?? {};
  const bag = (expression: Expression, fields = shape?.inputs): Expectation => ({
    expression,
    expected: { ...typed(OBJECT, schema), fields },
    label: `\`${token?.text}\``,
  });
  if (user.kind === "invoke") return [bag(user.args), ...placement(user.options)];
  // A read is given only some of its outputs, and a provider takes the rest of its inputs from its environment.
  const optional = user.id ? shape?.outputs : token && isProviderType(token.text) ? shape?.inputs : undefined;
  return [
    bag(user.properties, optional && mapValues(optional, (field) => ({ ...field, required: false }))),
    ...option("id", user.id, STRING),
    ...placement(user.options),
    ...COMPUTED_OPTIONS.flatMap((name) => option(name, user.options[name], OPTION_TYPES[name])),
  ];
}
