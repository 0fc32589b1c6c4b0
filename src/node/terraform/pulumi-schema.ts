// The Pulumi schema of a Terraform provider's package.
import { createHash } from "node:crypto";
import { cached } from "../../model/cached.ts";
import { memberName } from "../../providers/schema/tokens.ts";
import { isAutoNamed } from "./check.ts";
import { pascalCase } from "./names.ts";
import type { Member, Package, Section } from "./package.ts";
import { isSecretField, shownType } from "./properties.ts";
import { type Field, isInput, type Schema, type Type } from "./schema.ts";

const ANY = { $ref: "pulumi.json#/Any" };

const docsOf = ({ description, deprecated }: Field | Schema) => ({
  description: description || undefined,
  deprecationMessage: deprecated ? "Deprecated" : undefined,
});

function namesOf(fields: readonly Field[]): string[] | undefined {
  return fields.length > 0 ? fields.map(({ property }) => property) : undefined;
}

export function pulumiSchema(served: Package, provider: Schema): string {
  const types: Record<string, object> = {};
  /** Equal types are declared once. AWS's rules for firewalls would otherwise be most of its schema. */
  const tokensByContent = new Map<string, string>();
  const declared = new WeakMap<Type, string>();

  function declare(fields: readonly Field[], name: string): string {
    const required = namesOf(fields.filter((field) => field.required));
    const spec = { type: "object", properties: propertiesOf(fields, name), required };
    const content = createHash("sha256").update(JSON.stringify(spec)).digest("base64");
    const known = tokensByContent.get(content);
    if (known) return known;
    const tokenOf = (member: string) => `${served.name}:index/${member}:${member}`;
    let token = tokenOf(name);
    for (let variant = 2; token in types; variant++) token = tokenOf(`${name}V${variant}`);
    types[token] = spec;
    tokensByContent.set(content, token);
    return token;
  }

  function typeSpec(type: Type, name: string): object {
    switch (type.kind) {
      case "object":
        return { $ref: `#/types/${cached(declared, type, () => declare(type.fields, name))}` };
      case "list":
      case "set":
        return { type: "array", items: typeSpec(type.element, name) };
      case "map":
        return { type: "object", additionalProperties: typeSpec(type.element, name) };
      case "tuple":
        return { type: "array", items: ANY };
      case "dynamic":
        return ANY;
      default:
        return { type: type.kind === "bool" ? "boolean" : type.kind };
    }
  }

  function propertiesOf(fields: readonly Field[], owner: string): Record<string, object> {
    const specOf = (field: Field) => ({
      ...typeSpec(shownType(field), owner + pascalCase(field.name)),
      ...docsOf(field),
      secret: isSecretField(field) || undefined,
    });
    return Object.fromEntries(fields.map((field) => [field.property, specOf(field)]));
  }

  function sides(fields: readonly Field[], owner: string, mustGive: (field: Field) => unknown) {
    const all = propertiesOf(fields, owner);
    const side = (kept: readonly Field[], isRequired: (field: Field) => unknown) => ({
      properties: Object.fromEntries(kept.map(({ property }) => [property, all[property]])),
      required: namesOf(kept.filter(isRequired)),
    });
    const shown = fields.filter((field) => !field.writeOnly);
    return {
      inputs: side(fields.filter(isInput), mustGive),
      outputs: side(shown, (field) => field.required || field.computed),
    };
  }

  function resourceSpec(schema: Schema, owner: string, mustGive: (field: Field) => unknown): object {
    const fields = schema.type.fields.filter(({ property }) => property !== "id");
    const { inputs, outputs } = sides(fields, owner, mustGive);
    return { ...docsOf(schema), ...outputs, inputProperties: inputs.properties, requiredInputs: inputs.required };
  }

  const specsOf = ({ tokens, load }: Section, specOf: (member: Member, owner: string) => object) =>
    Object.fromEntries([...tokens].map(([token, name]) => [token, specOf(load(name), memberName(token))]));

  return JSON.stringify({
    name: served.name,
    version: served.version,
    meta: { moduleFormat: "(.*)(?:/[^/]*)" },
    language: { terraform: true },
    provider: resourceSpec(provider, "Provider", (field) => field.required),
    resources: specsOf(served.resources, (member, owner) =>
      resourceSpec(member, owner, (field) => field.required && !isAutoNamed(field)),
    ),
    functions: specsOf(served.functions, (member, owner) => ({
      ...docsOf(member),
      ...sides(member.type.fields, owner, (field) => field.required),
    })),
    types,
  });
}
