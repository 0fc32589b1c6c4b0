// Where an offset lies in a program, and what the language expects there.
import { packageOf } from "../../model/urn.ts";
import { own } from "../../model/values.ts";
import type { MemberShape, PackageSchema, Packages, PropertyShapes, TypeShape } from "../../ports/packages.ts";
import { withAdvice } from "./advice.ts";
import { componentShape, resolveTokens, STACK_REFERENCE_SHAPE } from "./catalog.ts";
import { componentsOf } from "./project.ts";
import { PATH_OPTIONS } from "./resource-declarations.ts";
import { linkScope, type Scope } from "./scope.ts";
import { ANY, BOOLEAN } from "./shapes.ts";
import { fieldOf, type ListNode, type MapNode, type Node, type ScalarNode, spanOf, textOf } from "./syntax.ts";
import type { Template } from "./template.ts";
import { STACK_REFERENCE, withModule } from "./tokens.ts";
import { fieldsOf, type Typed, Types, typed } from "./types.ts";
import * as words from "./vocabulary.ts";

export interface Step {
  readonly parent: MapNode | ListNode;
  readonly key: string | number;
}

export interface Cursor {
  /** From the root to the scalar's own entry or item. */
  readonly trail: readonly Step[];
  readonly scalar: ScalarNode;
  readonly isKey: boolean;
}

export function cursorAt(root: Node, offset: number): Cursor | undefined {
  const trail: Step[] = [];
  const holds = ({ start, end }: { start: number; end: number }) => start <= offset && offset <= end;
  for (let node: Node | undefined = root; node; ) {
    if (node.kind === "scalar") return holds(node) ? { trail, scalar: node, isKey: false } : undefined;
    if (node.kind === "list") {
      const index = node.items.findIndex(holds);
      trail.push({ parent: node, key: index });
      node = node.items[index];
      continue;
    }
    const entry: MapNode["entries"][number] | undefined = node.entries.find((each) => holds(spanOf(each)));
    if (!entry) break;
    trail.push({ parent: node, key: entry.key.text });
    if (holds(entry.key)) return { trail, scalar: entry.key, isKey: true };
    node = entry.value;
  }
  return undefined;
}

export type Expected =
  /** A map whose keys the language fixes. */
  | { readonly kind: "words"; readonly words: Readonly<Record<string, string>>; readonly owner?: Node }
  /** A map of the user's own names, or a list. */
  | { readonly kind: "many"; readonly each: Expected }
  | { readonly kind: "token"; readonly of: "resource" | "function" }
  | { readonly kind: "path"; readonly fields: PropertyShapes }
  | { readonly kind: "nothing" }
  | Typed;

const NOTHING: Expected = { kind: "nothing" };
const ANYTHING = typed(ANY);
const fixed = (vocabulary: Readonly<Record<string, string>>, owner?: Node): Expected => ({
  kind: "words",
  words: vocabulary,
  owner,
});
const many = (each: Expected): Expected => ({ kind: "many", each });

/** What editors know of one program. */
export class Analysis {
  readonly template: Template;
  private readonly packages: Packages;

  constructor(template: Template, packages: Packages) {
    this.template = template;
    this.packages = packages;
  }

  /** A schema that cannot be loaded is the plan's to report. */
  schema(name: string): Promise<PackageSchema | undefined> {
    return this.packages.schema(name).catch(() => undefined);
  }

  get components() {
    return componentsOf(this.template, this.template.name ?? "project");
  }

  async member(kind: "resource" | "function", token = ""): Promise<{ shape?: MemberShape; schema?: PackageSchema }> {
    const component = this.components.find((each) => each.token === withModule(token));
    if (component) return { shape: componentShape(component) };
    if (token === STACK_REFERENCE) return { shape: STACK_REFERENCE_SHAPE };
    const schema = token.includes(":") ? await this.schema(packageOf(token)) : undefined;
    await schema?.load?.(token);
    return { schema, shape: schema?.[kind](token) };
  }

  /** The declarations that can be referred to from a place, and their types. */
  async scopeAt([first, second]: readonly Step[]): Promise<{ scope: Scope; types: Types }> {
    const { template } = this;
    const project = { program: template, main: ".", components: this.components, plugins: new Map() };
    const { catalog } = await resolveTokens(project, this.packages);
    const body = (first?.key === "components" && template.components.get(String(second?.key))) || template;
    const scope = linkScope(body);
    return { scope, types: new Types(scope, withAdvice(catalog)) };
  }

  async expectedAt(trail: readonly Step[]): Promise<Expected> {
    let expected = fixed(words.SECTIONS);
    for (const step of trail) expected = await this.descend(expected, step);
    return expected;
  }

  private async inputs(kind: "resource" | "function", token?: string, side: "inputs" | "outputs" = "inputs") {
    const { shape, schema } = await this.member(kind, token);
    return typed({ kind: "object", token: "" }, schema, shape?.[side]);
  }

  private async descend(from: Expected, { parent, key }: Step): Promise<Expected> {
    if (from.kind === "many") return from.each;
    if (from.kind === "words") return this.field(from.words, from.owner, parent, String(key));
    if (from.kind !== "typed") return NOTHING;
    if (key === "fn::invoke") return fixed(words.INVOKE_FIELDS);
    if (key === "fn::secret") return from;
    if (/^fn::.+:/.test(String(key))) return this.inputs("function", String(key).slice(4));
    const { type, schema } = narrow(from, parent.kind);
    return typed(
      "element" in type ? type.element : (own(fieldsOf(narrow(from, "map")), String(key))?.type ?? ANY),
      schema,
    );
  }

  private async field(vocabulary: object, owner: Node | undefined, map: Node, key: string): Promise<Expected> {
    const type = textOf(fieldOf(owner ?? map, "type"));
    if (vocabulary === words.SECTIONS || vocabulary === words.COMPONENT_FIELDS) {
      if (/^(config|configuration|inputs)$/.test(key)) return many(fixed(words.CONFIG_FIELDS));
      if (key === "resources") return many(fixed(words.RESOURCE_FIELDS));
      if (key === "components") return many(fixed(words.COMPONENT_FIELDS));
      if (key === "runtime") return typed({ kind: "enum", values: ["yaml"] });
      return key === "variables" || key === "outputs" ? many(ANYTHING) : NOTHING;
    }
    if (/^(secret|defaultProvider|protect|retainOnDelete|deleteBeforeReplace|noParent)$/.test(key))
      return typed(BOOLEAN);
    if (vocabulary === words.CONFIG_FIELDS) {
      const values = ["string", "integer", "number", "boolean", "array", "object"];
      return key === "type" ? typed({ kind: "enum", values }) : key === "items" ? fixed(words.CONFIG_FIELDS) : NOTHING;
    }
    if (vocabulary === words.INVOKE_FIELDS) {
      const token = textOf(fieldOf(map, "function"));
      if (key === "function") return { kind: "token", of: "function" };
      if (key === "return")
        return { kind: "path", fields: (await this.inputs("function", token, "outputs")).fields ?? {} };
      return key === "options" ? fixed(words.INVOKE_OPTIONS) : this.inputs("function", token);
    }
    if (PATH_OPTIONS.some((option) => option === key)) {
      const { fields = {} } = await this.inputs("resource", type, key.endsWith("Outputs") ? "outputs" : "inputs");
      return many({ kind: "path", fields });
    }
    switch (key) {
      case "type":
        return { kind: "token", of: "resource" };
      case "properties":
        return this.inputs("resource", type);
      case "state":
        return this.inputs("resource", type, "outputs");
      case "options":
        return fixed(words.OPTIONS, map);
      case "get":
        return fixed(words.GET_FIELDS, map);
      case "aliases":
        return many(fixed(words.ALIAS_FIELDS));
      case "customTimeouts":
        return fixed(words.TIMEOUT_FIELDS);
      default:
        return ANYTHING;
    }
  }
}

/** The option of a union that is written as a map or as a list. */
export function narrow(from: Typed, written: "map" | "list"): Typed {
  const kinds: readonly TypeShape["kind"][] = written === "list" ? ["array"] : ["object", "map"];
  const option = from.type.kind === "union" && from.type.options.find(({ kind }) => kinds.includes(kind));
  return option ? typed(option, from.schema) : from;
}
