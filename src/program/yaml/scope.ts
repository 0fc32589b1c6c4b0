// Binds the references of a program or component to its declarations, and orders those.
import { stableOrder } from "../../graph/order.ts";
import { isProviderType, packageOf } from "../../model/urn.ts";
import type { ConfigDeclaration } from "./config-declarations.ts";
import { type Expression, type Placement, walk } from "./expressions.ts";
import type { Reference } from "./interpolation.ts";
import type { Problems, Span } from "./problems.ts";
import { expressionsOf, type ResourceDeclaration } from "./resource-declarations.ts";
import type { Body, Declaration } from "./template.ts";
import type { Token } from "./tokens.ts";
import { PULUMI_VARIABLE } from "./vocabulary.ts";

export interface Scope {
  readonly body: Body;
  /** Each follows those that it needs. */
  readonly declarations: readonly Declaration[];
  readonly names: ReadonlyMap<string, Declaration>;
  readonly needs: ReadonlyMap<Declaration, readonly Declaration[]>;
  /** The `defaultProvider` that serves a declaration which names no provider. */
  readonly providers: ReadonlyMap<Declaration, ResourceDeclaration>;
}

export interface OuterNames {
  /** Names of the project, which may prefix a config key. */
  readonly projects: readonly string[];
  /** Whether a name that nothing declares is config all the same. `isTypo` if it is close to a declared one. */
  isConfig(reference: Reference, isTypo: () => boolean): boolean;
}

interface Edge {
  readonly to: Declaration;
  readonly at: Span;
}

const MAX_CYCLES = 10;

function expressionsIn(declaration: Declaration): (Expression | undefined)[] {
  if (declaration.kind === "resource") return expressionsOf(declaration);
  return [declaration.kind === "variable" ? declaration.value : declaration.computed];
}

export function walkBody(body: Body, visit: (expression: Expression) => void): void {
  for (const declaration of [...body.config, ...body.variables, ...body.resources, ...body.outputs]) {
    for (const expression of expressionsIn(declaration)) walk(expression, visit);
  }
}

export interface TokenUse {
  readonly kind: "resource" | "function";
  readonly token: Token;
  readonly options: Placement;
}

/** The resource types that a body names, and then the functions. */
export function tokensIn(body: Body): TokenUse[] {
  const uses: TokenUse[] = [];
  for (const { type, options } of body.resources) if (type) uses.push({ kind: "resource", token: type, options });
  walkBody(body, (use) => use.kind === "invoke" && uses.push({ ...use, kind: "function" }));
  return uses;
}

export function linkScope(body: Body, outer: OuterNames = { projects: [], isConfig: () => false }): Scope {
  const { problems } = body;
  const names = new Map<string, Declaration>();
  const all: Declaration[] = [...body.config, ...body.variables, ...body.resources];
  for (const declaration of all) {
    const { name, kind, at } = declaration;
    const other = names.get(name);
    const where = declaration.kind === "config" ? declaration.problems : problems;
    if (name === "pulumi") where.error(at, "The name `pulumi` is reserved");
    else if (other) where.error(at, `The ${kind} \`${name}\` has the same name as a ${other.kind}`);
    else names.set(name, declaration);
  }

  const declared = [...names.keys()];
  const bind = (reference: Reference): Declaration | undefined => {
    const { name, path } = reference;
    if (name === "pulumi") return checkPulumiField(reference, problems);
    let found = names.get(name);
    if (found) return found;
    for (const project of outer.projects) {
      const other = names.get(name.startsWith(`${project}:`) ? name.slice(project.length + 1) : `${project}:${name}`);
      if (other?.kind === "config") found = other;
    }
    const hint = () => problems.suggest(name, declared);
    if (!found && outer.isConfig(reference, () => hint() !== "")) {
      found = { kind: "config", name, key: name, at: reference, problems, implicit: true } satisfies ConfigDeclaration;
      all.push(found);
    }
    if (found) names.set(name, found);
    else {
      const escaping = path.length === 0 ? `. For the text itself, write $\${${name}}` : "";
      problems.error(reference, `There is no resource, variable or config named \`${name}\`${hint() || escaping}`);
    }
    return found;
  };
  const edgesOf = (declaration: Declaration): Edge[] => {
    const edges: Edge[] = [];
    const visit = (expression: Expression) => {
      const to = expression.kind === "reference" && bind(expression);
      if (to) edges.push({ to, at: expression });
    };
    for (const expression of expressionsIn(declaration)) walk(expression, visit);
    return edges;
  };

  const providers = defaultProviders(body);
  const edges = new Map<Declaration, Edge[]>();
  for (const output of body.outputs) edgesOf(output);
  for (const declaration of all) edges.set(declaration, edgesOf(declaration));
  for (const [declaration, to] of providers) edges.get(declaration)?.push({ to, at: declaration.at });

  const needs = new Map(Array.from(edges, ([from, list]) => [from, [...new Set(list.map(({ to }) => to))]]));
  const numbers = new Map(all.map((declaration, i) => [declaration, i]));
  const needed = (i: number) => (needs.get(all[i] as Declaration) ?? []).map((to) => numbers.get(to) as number);
  const declarations = stableOrder(all.length, needed).map((i) => all[i] as Declaration);
  reportCycles(declarations, edges, problems);
  return { body, declarations, names, needs, providers };
}

function checkPulumiField(reference: Reference, problems: Problems): undefined {
  const [field] = reference.path;
  if (field === undefined || Object.hasOwn(PULUMI_VARIABLE, field)) return;
  const fields = Object.keys(PULUMI_VARIABLE);
  const hint = problems.suggest(String(field), fields, `, only ${fields.join(", ")}`);
  problems.error(reference, `\`pulumi\` has no field \`${field}\`${hint}`);
}

/** As in Pulumi, an invoke is served only if it is the whole of a variable. */
function defaultProviders({ resources, variables, problems }: Body): Map<Declaration, ResourceDeclaration> {
  const byPackage = new Map<string, ResourceDeclaration>();
  for (const resource of resources) {
    if (resource.defaultProvider && resource.type) byPackage.set(packageOf(resource.type.text), resource);
  }
  const served = new Map<Declaration, ResourceDeclaration>();
  for (const declaration of byPackage.size > 0 ? [...resources, ...variables] : []) {
    const user = declaration.kind === "resource" ? declaration : declaration.value;
    if (user.kind !== "resource" && user.kind !== "invoke") continue;
    const token = (user.kind === "resource" ? user.type : user.token)?.text;
    const provider = token && !isProviderType(token) && !user.options.provider && byPackage.get(packageOf(token));
    if (!provider) continue;
    served.set(declaration, provider);
    for (const option of ["version", "pluginDownloadURL"] as const) {
      if (user.options[option] === undefined || user.options[option] === provider.options[option]) continue;
      problems.error(
        declaration.at,
        `Its \`${option}\` differs from that of the default provider \`${provider.name}\``,
      );
    }
  }
  return served;
}

/** In the order given, only an edge that closes a cycle points forward. */
function reportCycles(
  order: readonly Declaration[],
  edges: ReadonlyMap<Declaration, Edge[]>,
  problems: Problems,
): void {
  const done = new Set<Declaration>();
  let cycles = 0;
  for (const from of order) {
    for (const { to, at } of edges.get(from) ?? []) {
      if (done.has(to) || cycles++ >= MAX_CYCLES) continue;
      const cameFrom = new Map<Declaration, Declaration | undefined>([[to, undefined]]);
      for (const node of cameFrom.keys()) {
        for (const edge of edges.get(node) ?? []) if (!cameFrom.has(edge.to)) cameFrom.set(edge.to, node);
      }
      const cycle: string[] = [];
      for (let node: Declaration | undefined = from; node; node = cameFrom.get(node)) cycle.push(`\`${node.name}\``);
      cycle.reverse();
      if (cycle.length > 8) cycle.splice(4, cycle.length - 7, "…");
      problems.error(at, `Circular dependency: \`${from.name}\` needs ${cycle.join(", which needs ")}`);
    }
    done.add(from);
  }
}
