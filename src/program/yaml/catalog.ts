// Resolves the program's type and function tokens against its components and the packages' schemas.
import { messageOf, StackstepError } from "../../model/errors.ts";
import { isProviderType, packageOf } from "../../model/urn.ts";
import type { MemberShape, PackageSchema, Packages, PropertyShapes } from "../../ports/packages.ts";
import { ANY } from "./config-declarations.ts";
import { MAX_COMPONENT_DEPTH, MAX_RESOURCES } from "./limits.ts";
import type { Problems } from "./problems.ts";
import type { Component, Project } from "./project.ts";
import { linkScope, type Scope, walkBody } from "./scope.ts";
import type { Body } from "./template.ts";
import { bridgedToken, STACK_REFERENCE, shortToken, type Token, withModule } from "./tokens.ts";

/** What a token stands for. With no schema, only `token` is known. */
export interface Member {
  readonly token: string;
  readonly shape?: MemberShape | undefined;
  readonly schema?: PackageSchema | undefined;
  /** For a component that is written in YAML. */
  readonly scope?: Scope | undefined;
  /** Types that the same resource may have in the state. */
  readonly formerTypes: readonly string[];
}

export type Catalog = ReadonlyMap<Token, Member>;

export const STACK_REFERENCE_SHAPE: MemberShape = {
  token: STACK_REFERENCE,
  description: "Reads the outputs of another stack.",
  inputs: { name: { type: { kind: "string" }, description: "The stack, as organization/project/stack." } },
  outputs: {
    name: { type: { kind: "string" } },
    outputs: { type: { kind: "map", element: ANY }, description: "The other stack's outputs." },
    secretOutputNames: { type: { kind: "array", element: { kind: "string" } } },
  },
};

export function componentShape({ token, body }: Component): MemberShape {
  const inputs: PropertyShapes = Object.fromEntries(
    body.config.map(({ name, type = ANY, description, computed, default: value }) => [
      name,
      { type, description, required: value === undefined && !computed },
    ]),
  );
  const outputs = Object.fromEntries(body.outputs.map(({ name }) => [name, { type: ANY }]));
  return { token, description: body.description, inputs, outputs, component: true };
}

type Kind = "resource" | "function";

class Resolver {
  readonly catalog = new Map<Token, Member>();
  readonly scopes: Scope[] = [];
  private readonly members = new Map<string, Member | undefined>();
  private readonly schemas = new Map<string, PackageSchema | undefined>();
  private readonly components = new Map<string, Member>();
  private readonly project: Project;
  private readonly packages: Packages;

  constructor(project: Project, packages: Packages) {
    this.project = project;
    this.packages = packages;
    for (const component of project.components) {
      const scope = linkScope(component.body, { projects: [], isConfig: () => false });
      this.scopes.push(scope);
      const { token } = component;
      this.components.set(token, { token, scope, shape: componentShape(component), formerTypes: [] });
    }
  }

  async resolveAll(body: Body): Promise<void> {
    const uses: [Kind, Token, string | undefined][] = [];
    for (const { type, options } of body.resources) if (type) uses.push(["resource", type, options.version]);
    walkBody(body, (use) => use.kind === "invoke" && uses.push(["function", use.token, use.options.version]));
    for (const [kind, token, version] of uses) {
      const key = `${kind} ${token.text} ${version}`;
      const member = this.members.get(key) ?? (await this.resolve(kind, token, version, body.problems));
      this.members.set(key, member);
      if (member) this.catalog.set(token, member);
    }
  }

  private async resolve(kind: Kind, token: Token, version: string | undefined, problems: Problems) {
    const written = withModule(token.text);
    const name = packageOf(written);
    const component = kind === "resource" ? this.components.get(written) : undefined;
    if (component) return component;
    if (written === STACK_REFERENCE) return { token: written, shape: STACK_REFERENCE_SHAPE, formerTypes: [] };
    const schema = await this.schema(name, version, token, problems);
    const shape = schema && (schema[kind](token.text) ?? schema[kind](written));
    // A simulated stack keeps its resources when their package gains or loses a schema.
    const guess = this.packages.standIn ? (schema ? written : bridgedToken(written)) : undefined;
    const resolved = isProviderType(written) ? written : (shape?.token ?? written);
    const formerTypes = [...new Set([...(shape?.aliases ?? []), guess ?? resolved])].filter((t) => t !== resolved);
    const siblings = [...this.components.keys()].filter((other) => packageOf(other) === name);
    const known = () => (schema ? schema[`${kind}Tokens`]() : siblings);
    const isComponentTypo = !schema && kind === "resource" && siblings.length > 0 && written.includes(":index:");
    if (shape || isProviderType(written) || !(schema || isComponentTypo)) {
      return { token: resolved, shape, schema, formerTypes };
    }
    const hint =
      problems.suggest(token.text, known()) || problems.suggest(shortToken(written), known().map(shortToken));
    const what = kind === "resource" ? "resource type" : "function";
    problems.error(token, `The package \`${name}\` has no ${what} \`${token.text}\`${hint}`);
    return undefined;
  }

  private async schema(name: string, asked: string | undefined, at: Token, problems: Problems) {
    const plugin = this.project.plugins.get(name);
    const version = asked ?? (plugin?.parameterization ?? plugin)?.version;
    const key = `${name}@${version}`;
    if (name === "pulumi" || this.schemas.has(key)) return this.schemas.get(key);
    this.schemas.set(key, undefined);
    try {
      this.schemas.set(key, await this.packages.schema(name, version));
    } catch (error) {
      const code = error instanceof StackstepError ? error.code : "provider-failed";
      problems.error(at, `The schema of \`${name}\` could not be loaded: ${messageOf(error)}`, code);
    }
    return this.schemas.get(key);
  }
}

/** The catalog of a program's tokens and its components', and the scopes of those components. */
export async function resolveTokens(
  project: Project,
  packages: Packages,
): Promise<{ catalog: Catalog; scopes: readonly Scope[] }> {
  const resolver = new Resolver(project, packages);
  for (const body of [project.program, ...project.components.map(({ body }) => body)]) await resolver.resolveAll(body);
  checkExpansion(project.program, resolver.catalog);
  return resolver;
}

/** Refuses components that hold themselves, or that multiply past the limit. */
function checkExpansion(program: Body, catalog: Catalog): void {
  const sizes = new Map<Body, number | "open">();
  const sizeOf = (body: Body, depth: number): number => {
    sizes.set(body, "open");
    let size = 0;
    for (const { type } of body.resources) {
      const inner = type && catalog.get(type)?.scope?.body;
      const known = inner ? sizes.get(inner) : 0;
      if (!type) continue;
      if (known === "open") body.problems.error(type, `The component \`${type.text}\` contains itself`);
      else if (inner && depth >= MAX_COMPONENT_DEPTH) {
        body.problems.error(type, `Components are nested more than ${MAX_COMPONENT_DEPTH} deep`, "limit-exceeded");
      } else size += 1 + (known ?? sizeOf(inner as Body, depth + 1));
      if (size > MAX_RESOURCES && body === program) {
        body.problems.error(type, `The program has more than ${MAX_RESOURCES} resources`, "limit-exceeded");
        break;
      }
    }
    sizes.set(body, size);
    return size;
  };
  sizeOf(program, 0);
}
