// A Terraform provider's schema as one tree of types, whether a part is an attribute or a block.
import { fromBinary } from "@bufbuild/protobuf";
import { cached } from "../../model/cached.ts";
import { mapValues, type Value } from "../../model/values.ts";
import { Nesting } from "../../rpc/gen/terraform/common_pb.ts";
import * as v5 from "../../rpc/gen/terraform/tfplugin5_pb.ts";
import * as v6 from "../../rpc/gen/terraform/tfplugin6_pb.ts";
import { propertyName } from "./names.ts";

export type Type =
  | { readonly kind: "string" | "number" | "bool" | "dynamic" }
  | { readonly kind: "list" | "set" | "map"; readonly element: Type }
  | { readonly kind: "tuple"; readonly elements: readonly Type[] }
  | ObjectType;

export interface ObjectType {
  readonly kind: "object";
  readonly fields: readonly Field[];
}

export interface Field {
  /** Terraform's name, and Pulumi's. */
  readonly name: string;
  readonly property: string;
  readonly type: Type;
  /** What is inside "nested" attributes and blocks has flags of its own. A "group" is a block that is never null. */
  readonly form: "attribute" | "nested" | "block" | "group";
  /** A list or set of at most one block, which Pulumi writes as that block. */
  readonly single?: boolean;
  readonly required?: boolean;
  readonly optional?: boolean;
  readonly computed?: boolean;
  readonly sensitive?: boolean;
  readonly writeOnly?: boolean;
  readonly deprecated?: boolean;
  readonly description?: string;
}

/** Of a resource, a data source or the provider's configuration. */
export interface Schema {
  readonly version: number;
  readonly type: ObjectType;
  readonly description: string;
  readonly deprecated: boolean;
}

export type Protocol = 5 | 6;

export const isInput = (field: Field): boolean => Boolean(field.required || field.optional);
export const fieldOf = (type: Type, name: string | number | undefined): Field | undefined =>
  type.kind === "object" ? type.fields.find((field) => field.name === name) : undefined;

function objectOf(fields: readonly Omit<Field, "property">[]): ObjectType {
  const names = new Set(fields.map(({ name }) => name));
  const isMany = ({ type, single }: (typeof fields)[number]) =>
    (type.kind === "list" || type.kind === "set") && !single;
  return {
    kind: "object",
    fields: fields.map((field) => ({ ...field, property: propertyName(field.name, isMany(field), names) })),
  };
}

/** From its JSON, such as `["map", ["object", { "port": "number" }]]`. */
export function parseType(json: Value): Type {
  if (json === "string" || json === "number" || json === "bool" || json === "dynamic") return { kind: json };
  const [kind, inner] = json as [Value, Value];
  if (kind === "list" || kind === "set" || kind === "map") return { kind, element: parseType(inner) };
  if (kind === "tuple") return { kind, elements: (inner as Value[]).map(parseType) };
  if (kind !== "object") throw new Error(`${JSON.stringify(kind)} is not a kind of type`);
  const types = Object.entries(mapValues(inner as Record<string, Value>, parseType));
  return objectOf(types.map(([name, type]) => ({ name, type, form: "attribute", optional: true })));
}

const COLLECTIONS: Partial<Record<Nesting, "list" | "set" | "map">> = {
  [Nesting.LIST]: "list",
  [Nesting.SET]: "set",
  [Nesting.MAP]: "map",
};

function nest(element: ObjectType, nesting: Nesting): Type {
  const kind = COLLECTIONS[nesting];
  return kind ? { kind, element } : element;
}

const decoder = new TextDecoder();

function attributeField(attribute: v5.Attribute | v6.Attribute): Omit<Field, "property"> {
  const { name, required, optional, computed, sensitive, writeOnly, deprecated, description } = attribute;
  const nested = "nested" in attribute ? attribute.nested : undefined;
  const type = nested
    ? nest(objectOf(nested.attributes.map(attributeField)), nested.nesting)
    : parseType(JSON.parse(decoder.decode(attribute.type)));
  const form = nested ? "nested" : "attribute";
  return { name, type, form, required, optional, computed, sensitive, writeOnly, deprecated, description };
}

type Block = Omit<Schema, "version">;

function blockField({ name, nesting, minItems, maxItems }: v5.NestedBlock | v6.NestedBlock, block: Block) {
  return {
    ...block,
    name,
    type: nest(block.type, nesting),
    form: nesting === Nesting.GROUP ? "group" : "block",
    single: maxItems === 1n && (nesting === Nesting.LIST || nesting === Nesting.SET),
    required: minItems > 0n,
    optional: minItems === 0n,
  } as const;
}

export function decodeSchema(bytes: Uint8Array, protocol: Protocol): Schema {
  const { SchemaSchema, BlockSchema } = protocol === 5 ? v5 : v6;
  // AWS's firewall rules repeat a few blocks thousands of times.
  const decoded = new Map<string, Block>();
  const decodeBlock = (encoded: Uint8Array): Block =>
    cached(decoded, Buffer.from(encoded).toString("latin1"), () => {
      const { attributes, blocks, description, deprecated } = fromBinary(BlockSchema, encoded);
      const nested = blocks.map((each) => blockField(each, decodeBlock(each.block)));
      return { type: objectOf([...attributes.map(attributeField), ...nested]), description, deprecated };
    });
  const { version, block } = fromBinary(SchemaSchema, bytes);
  return { version: Number(version), ...decodeBlock(block) };
}
