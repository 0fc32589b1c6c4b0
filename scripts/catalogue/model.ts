// A package as the generator holds it, between reading its SDK and writing its facts.
import type { Change } from "../../src/providers/catalogue/format.ts";

export type Type =
  | { readonly kind: "string" | "number" | "boolean" | "asset" | "archive" | "any" }
  | { readonly kind: "array" | "map"; readonly element: Type }
  /** Types refer to themselves, so `fields` is a function. It gives the same object each time. */
  | { readonly kind: "object"; readonly name: string; fields(): Fields }
  | { readonly kind: "enum"; readonly values: readonly (string | number | boolean)[] }
  | { readonly kind: "union"; readonly options: readonly Type[] };

/** What a provider does with one property. */
export interface Answer {
  /** The changes that replace. Any other is an update. */
  readonly on: Readonly<Partial<Record<Change, "will" | "may">>>;
  readonly onlyIf?: string | undefined;
  readonly default?: string | number | boolean | undefined;
  readonly unordered?: boolean | undefined;
  readonly kept?: boolean | undefined;
  readonly whole?: boolean | undefined;
}

export interface Field {
  readonly type: Type;
  readonly required: boolean;
  readonly secret?: boolean | undefined;
  readonly constant?: string | undefined;
  readonly answer?: Answer | undefined;
}
export type Fields = Readonly<Record<string, Field>>;

export interface Member {
  readonly kind: "resource" | "function";
  readonly token: string;
  readonly inputs: Fields;
  readonly outputs: Fields;
  readonly component?: boolean | undefined;
}

/** The type with each object in it changed, at its first level of objects. */
export function withObjects(type: Type, change: (fields: Fields, name: string) => Fields): Type {
  if ("element" in type) return { ...type, element: withObjects(type.element, change) };
  if (type.kind === "union") return { ...type, options: type.options.map((option) => withObjects(option, change)) };
  if (type.kind !== "object") return type;
  const fields = change(type.fields(), type.name);
  return { ...type, fields: () => fields };
}
