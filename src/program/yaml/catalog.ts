// Resolves the program's type and function tokens against its components and the packages' schemas.
import { addTo } from "../../graph/order.ts";
import { cached } from "../../model/cached.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import { isProviderType, packageOf } from "../../model/urn.ts";
import type { MemberShape, PackageSchema, Packages, PropertyShapes } from "../../ports/packages.ts";
import { claimsToList } from "../../providers/schema/tokens.ts";
import { MAX_COMPONENT_DEPTH, MAX_RESOURCES } from "./limits.ts";
import type { Problems } from "./problems.ts";
import type { Component, Project } from "./project.ts";
import { linkScope, type Scope, type TokenUse, tokensIn } from "./scope.ts";
import { ANY } from "./shapes.ts";
import type { Body } from "./template.ts";
import { bridgedToken, STACK_REFERENCE, shortToken, type Token, withModule } from "./tokens.ts";

/** What a token stands for. With no schema, only `token` is known. */
export interface Member {
  readonly token: string;
  readonly shape?: MemberShape | undefined;
  readonly schema?: PackageSchema | undefined;
  /** What an advisory schema says. It gives warnings and completion, and changes nothing that the program does. */
  readonly advice?: { readonly shape: MemberShape; readonly schema: PackageSchema } | undefined;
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

function lacks({ kind, token }: TokenUse, known: readonly string[], problems: Problems): string {
  const short = shortToken(withModule(token.text));
  const hint = problems.suggest(token.text, known) || problems.suggest(short, known.map(shortToken));
  return `has no ${kind === "resource" ? "resource type" : "function"} \`${token.text}\`${hint}`;
}

/** The catalog of a program's tokens and its components', the scopes of those components, and each package's schema. */
export async function resolveTokens(
  project: Omit<Project, "packaged">,
  packages: Packages,
): Promise<{ catalog: Catalog; scopes: readonly Scope[]; schemas: readonly (PackageSchema | undefined)[] }> {
  const scopes: Scope[] = [];
  const components = new Map<string, Member>();
  for (const component of project.components) {
    const { token, body } = component;
    const scope = linkScope(body);
    scopes.push(scope);
    components.set(token, { token, scope, shape: componentShape(component), formerTypes: [] });
  }

  const componentsByPackage = new Map<string, string[]>();
  const spelledOut = new Set([...project.program.components.keys()].map(withModule));
  // One that is named by its whole token says nothing of its package's other types.
  for (const token of components.keys())
    if (!spelledOut.has(token)) addTo(componentsByPackage, packageOf(token), token);

  const schemas = new Map<string, Promise<PackageSchema | undefined>>();
  function schemaOf(name: string, { token, options }: TokenUse, problems: Problems) {
    const plugin = project.plugins.get(name);
    const version = options.version ?? (plugin?.parameterization ?? plugin)?.version;
    return cached(schemas, `${name}@${version}`, async () => {
      try {
        return name === "pulumi" ? undefined : await packages.schema(name, version, plugin?.parameterization && plugin);
      } catch (error) {
        const code = error instanceof StackstepError ? error.code : "provider-failed";
        problems.error(token, `The schema of \`${name}\` could not be loaded: ${messageOf(error)}`, code);
        return undefined;
      }
    });
  }

  async function resolve(use: TokenUse, problems: Problems): Promise<Member | undefined> {
    const { kind, token } = use;
    const written = withModule(token.text);
    const name = packageOf(written);
    const component = kind === "resource" ? components.get(written) : undefined;
    if (component) return component;
    if (written === STACK_REFERENCE) return { token: written, shape: STACK_REFERENCE_SHAPE, formerTypes: [] };
    const found = await schemaOf(name, use, problems);
    const advised = found?.advisory ? await advisedMember(use, found, problems) : undefined;
    if (advised) return advised;
    const schema = found?.advisory ? undefined : found;
    const shape = schema && (schema[kind](token.text) ?? schema[kind](written));
    // A simulated stack keeps its resources when their package gains or loses a schema.
    const guess = packages.standIn ? (schema ? written : bridgedToken(written)) : undefined;
    const resolved = isProviderType(written) ? written : (shape?.token ?? written);
    const formerTypes = [...new Set([...(shape?.aliases ?? []), guess ?? resolved])].filter((t) => t !== resolved);
    const siblings = componentsByPackage.get(name) ?? [];
    const known = () => (schema ? schema[`${kind}Tokens`]() : siblings);
    const isComponentTypo = !schema && kind === "resource" && siblings.length > 0 && written.includes(":index:");
    if (shape || isProviderType(written) || !(schema || isComponentTypo)) {
      return { token: resolved, shape, schema, formerTypes };
    }
    problems.error(token, `The package \`${name}\` ${lacks(use, known(), problems)}`);
    return undefined;
  }

  async function advisedMember(use: TokenUse, schema: PackageSchema, problems: Problems): Promise<Member | undefined> {
    const { kind, token } = use;
    const written = withModule(token.text);
    await schema.load?.(written);
    const shape = schema[kind](written);
    if (!shape) {
      const message = () => `\`${schema.name}\` ${schema.version} ${lacks(use, schema[`${kind}Tokens`](), problems)}`;
      if (claimsToList(schema, written)) problems.warn(token, message());
      return undefined;
    }
    // A stack keeps the URNs that it has. A stand-in for a result is the same under either spelling.
    const resolved = kind === "function" || packages.isDeployedAs?.(written) ? written : shape.token;
    const formerTypes = [written, shape.token].filter((type) => type !== resolved);
    return { token: resolved, advice: { shape, schema }, formerTypes };
  }

  const catalog = new Map<Token, Member>();
  const members = new Map<string, Member | undefined>();
  for (const body of [project.program, ...project.components.map(({ body }) => body)]) {
    for (const use of tokensIn(body)) {
      const key = `${use.kind} ${use.token.text} ${use.options.version}`;
      const member = members.get(key) ?? (await resolve(use, body.problems));
      members.set(key, member);
      if (member) catalog.set(use.token, member);
    }
  }
  checkExpansion(project.program, catalog);
  return { catalog, scopes, schemas: await Promise.all([...schemas.keys()].sort().map((key) => schemas.get(key))) };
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
