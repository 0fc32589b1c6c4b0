// The words that editors show for properties and declarations.
import type { PropertyShape, PropertyShapes } from "../../ports/packages.ts";
import { literalText } from "./expressions.ts";
import { ANY, STRING } from "./shapes.ts";
import type { Declaration } from "./template.ts";
import { isRequired } from "./typecheck.ts";
import { configType, type Described, fieldsOf, nameOfType } from "./types.ts";
import { PULUMI_VARIABLE } from "./vocabulary.ts";

const MAX_SUMMARY = 600;

/** A schema's description without its examples and markup. */
export function summary(description = ""): string {
  const [prose = ""] = description.slice(0, 20 * MAX_SUMMARY).split(/\{\{% examples|\n#+ |<!--Start|```/, 1);
  const text = prose
    .replace(/<\/?span[^>]*>/g, "")
    .replace(/\[([^\]]*)\]\([^)]*\)/g, "$1")
    .trim();
  return text.length > MAX_SUMMARY ? `${text.slice(0, MAX_SUMMARY)}…` : text;
}

export function signature(field: PropertyShape, isInput: boolean): string {
  const marks = [
    isInput && isRequired(field) && "required",
    isInput && field.default !== undefined && !field.secret && `default ${JSON.stringify(field.default)}`,
    isInput && (field.replaces || field.replaceOnChanges) && "a change replaces the resource",
    field.secret && "secret",
  ];
  return [nameOfType(field.type), ...marks.filter(Boolean)].join(", ");
}

export function describeDeclaration(declaration: Declaration): string {
  if (declaration.kind === "resource") return declaration.type?.text ?? "resource";
  if (declaration.kind === "variable") return "variable";
  return `${declaration.secret ? "secret " : ""}config, ${nameOfType(configType(declaration))}`;
}

export const PULUMI_FIELDS: PropertyShapes = Object.fromEntries(
  Object.entries(PULUMI_VARIABLE).map(([name, description]) => [name, { type: STRING, description }]),
);

/** The fields that can be read from a value. */
export function readableFields(value: Described): PropertyShapes {
  if (value.kind === "map") {
    return Object.fromEntries(
      value.members.flatMap(({ key }) => (literalText(key) ? [[literalText(key), { type: ANY }]] : [])),
    );
  }
  if (value.kind !== "typed") return {};
  return fieldsOf(value) ?? (value.type.kind === "resource" ? { id: { type: STRING }, urn: { type: STRING } } : {});
}
