// A short notation for the stand-ins' schemas. A type is `string`, `[T]`, `{T}`, `A|B`, or the name of one of `types`.
import { mapValues } from "../../../src/model/values.ts";

const BUILT_IN = { any: "Any", asset: "Asset", archive: "Archive" };

function typeOf(text, name) {
  if (text[0] === "[") return { type: "array", items: typeOf(text.slice(1, -1), name) };
  if (text[0] === "{") return { type: "object", additionalProperties: typeOf(text.slice(1, -1), name) };
  if (text.includes("|")) return { oneOf: text.split("|").map((option) => typeOf(option, name)) };
  if (text.includes("#")) return { $ref: text };
  if (BUILT_IN[text]) return { $ref: `pulumi.json#/${BUILT_IN[text]}` };
  return /^[A-Z]/.test(text) ? { $ref: `#/types/${name}:index:${text}` } : { type: text };
}

/** A field is a type, or `{ is: type }` with more of the schema's keys. One whose name ends in `?` is optional. */
function objectOf(fields = {}, name) {
  const entries = Object.entries(fields).map(([key, field]) => {
    const { is, ...more } = typeof field === "string" ? { is: field } : field;
    return [key.replace(/\?$/, ""), { ...typeOf(is, name), ...more }];
  });
  const required = Object.keys(fields).filter((key) => !key.endsWith("?"));
  return { type: "object", properties: Object.fromEntries(entries), required };
}

export const tokenOf = (name, member) => `${name}:${member.includes(":") ? "" : "index:"}${member}`;

export function schemaOf(name, version, { provider = {}, resources = {}, functions = {}, types = {} }) {
  const section = (members, spec) =>
    Object.fromEntries(Object.entries(mapValues(members, spec)).map(([key, value]) => [tokenOf(name, key), value]));
  const resource = ({ takes, gives = takes, construct }) => {
    const { properties: inputProperties, required: requiredInputs } = objectOf(takes, name);
    return { ...objectOf(gives, name), inputProperties, requiredInputs, isComponent: !!construct };
  };
  return JSON.stringify({
    name,
    version,
    provider: resource(provider),
    resources: section(resources, resource),
    functions: section(functions, ({ takes, gives }) => ({
      inputs: objectOf(takes, name),
      returnType: typeof gives === "string" ? typeOf(gives, name) : objectOf(gives, name),
    })),
    types: section(types, (type) =>
      Array.isArray(type) ? { type: typeof type[0], enum: type.map((value) => ({ value })) } : objectOf(type, name),
    ),
  });
}
