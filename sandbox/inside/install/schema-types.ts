// The declarations of a module that is made from a schema.
import type { SchemaExcerpt } from "../../../src/api/schemas.ts";
import { cached } from "../../../src/model/cached.ts";
import { own } from "../../../src/model/values.ts";
import type { PropertyShapes, TypeShape } from "../../../src/ports/packages.ts";
import { type Member, membersOf } from "./schema-module.ts";

/** Inputs may hold outputs at any depth. Plain values are a function's arguments, and all results. */
type Form = "Input" | "Plain";

const comment = (text: string | undefined) => (text ? `/** ${text.replaceAll("*/", "*\\/")} */\n` : "");
const quoted = (text: unknown) => JSON.stringify(text);

/** By their path in the package. */
export function declarationsOf(schema: SchemaExcerpt): Record<string, string> {
  const objects = new Map<string, string>();
  const interfaces: string[] = [];

  function objectName(token: string, form: Form): string {
    const properties = own(schema.objectTypes, token);
    if (!properties) return "any";
    const key = `${form} ${token}`;
    if (!objects.has(key)) {
      const name = `${token.replace(/.*:|\W/g, "").replace(/^\d/, "_$&")}${form === "Input" ? "Args" : ""}_${objects.size}`;
      objects.set(key, name);
      interfaces.push(`export interface ${name} {\n${fields(properties, form)}}\n`);
    }
    return `$types.${objects.get(key)}`;
  }

  const wrapped = (type: TypeShape, form: Form) =>
    form === "Input" ? `pulumi.Input<${typeOf(type, form)}>` : typeOf(type, form);

  function typeOf(type: TypeShape, form: Form): string {
    switch (type.kind) {
      case "integer":
        return "number";
      case "asset":
        return "pulumi.asset.Asset | pulumi.asset.Archive";
      case "archive":
        return "pulumi.asset.Archive";
      case "array":
        return `(${wrapped(type.element, form)})[]`;
      case "map":
        return `{ [key: string]: ${wrapped(type.element, form)} }`;
      case "object":
        return objectName(type.token, form);
      case "resource":
        return "pulumi.Resource";
      case "enum":
        return type.values.map(quoted).join(" | ") || "never";
      case "union":
        return type.options.map((option) => typeOf(option, form)).join(" | ") || "any";
      default:
        return type.kind;
    }
  }

  const isNeeded = ({ required, default: fallback, const: fixed }: PropertyShapes[string]) =>
    required && fallback === undefined && fixed === undefined;
  const fields = (properties: PropertyShapes, form: Form) =>
    Object.entries(properties)
      .map(
        ([name, property]) =>
          `${comment(property.description)}${quoted(name)}${isNeeded(property) ? "" : "?"}: ${wrapped(property.type, form)};\n`,
      )
      .join("");

  function declare({ kind, name, shape: { inputs, outputs, description, component } }: Member): string {
    const title = name.replace(/^./, (first) => first.toUpperCase());
    const args = `args${Object.values(inputs).some(isNeeded) ? "" : "?"}: ${title}`;
    if (kind === "function") {
      return `export interface ${title}Args {\n${fields(inputs, "Plain")}}
export interface ${title}OutputArgs {\n${fields(inputs, "Input")}}
export interface ${title}Result {\n${fields(outputs, "Plain")}}
${comment(description)}declare function $${name}(${args}Args, opts?: pulumi.InvokeOptions): Promise<${title}Result>;
export { $${name} as ${name} };
${comment(description)}export declare function ${name}Output(${args}OutputArgs, opts?: pulumi.InvokeOutputOptions): pulumi.Output<${title}Result>;\n`;
    }
    const base = kind === "provider" ? "ProviderResource" : component ? "ComponentResource" : "CustomResource";
    const options = `opts?: pulumi.${kind === "provider" ? "Resource" : base}Options`;
    const members = Object.entries(outputs)
      .filter(([name]) => name !== "id" && name !== "urn")
      .map(
        ([name, { description, type, required }]) =>
          `${comment(description)}readonly ${quoted(name)}: pulumi.Output<${typeOf(type, "Plain")}${required ? "" : " | undefined"}>;\n`,
      );
    const get = `static get(name: string, id: pulumi.Input<pulumi.ID>, state?: Partial<${title}Args>, ${options}): ${name};\n`;
    return `export interface ${title}Args {\n${fields(inputs, "Input")}}
${comment(description)}export declare class ${name} extends pulumi.${base} {
constructor(name: string, ${args}Args, ${options});
static isInstance(value: any): value is ${name};
${base === "CustomResource" ? get : ""}${members.join("")}}\n`;
  }

  const modules = new Map<string, string[]>();
  const header = (depth: number) =>
    `import * as pulumi from "@pulumi/pulumi";\nimport * as $types from "./${"../".repeat(depth)}$types";\n`;
  const moduleAt = (path: readonly string[]): string[] =>
    cached(modules, [...path, "index.d.ts"].join("/"), () => {
      if (path.length > 0) moduleAt(path.slice(0, -1)).push(`export * as ${path.at(-1)} from "./${path.at(-1)}";\n`);
      return [header(path.length)];
    });
  moduleAt([]);
  for (const member of membersOf(schema)) moduleAt(member.module).push(declare(member));
  modules.set("$types.d.ts", [header(0), ...interfaces]);
  return Object.fromEntries([...modules].map(([file, parts]) => [file, parts.join("")]));
}
