// What a program calls the resources of a state, and keys for those that it does not declare yet.
import { addTo } from "../../../graph/order.ts";
import { cached } from "../../../model/cached.ts";
import type { ResourceState } from "../../../model/resource.ts";
import { isProviderType, nameOf, packageOf, STACK_TYPE, typeOf } from "../../../model/urn.ts";
import { tokenKey } from "../../../providers/schema/tokens.ts";
import { walk } from "../expressions.ts";
import type { ResourceDeclaration } from "../resource-declarations.ts";
import type { Body } from "../template.ts";
import { isShortKey } from "./write.ts";

export const parentOf = ({ parent }: ResourceState): string | undefined =>
  parent && typeOf(parent) !== STACK_TYPE ? parent : undefined;

export const referenceTo = (key: string): string =>
  /^[\w-]+$/.test(key) ? `\${${key}}` : `\${["${key.replaceAll('"', '\\"')}"]}`;

/** The name itself, if a reference can spell it. */
export const keyFor = (name: string): string =>
  name !== "pulumi" && !name.includes("\\") && isShortKey(name)
    ? name
    : `${name.slice(0, 40).replace(/[^\w-]/g, "_")}_`;

export function namesIn(program: Body | undefined, byUrn: ReadonlyMap<string, ResourceState>) {
  const { config = [], variables = [], resources = [] } = program ?? {};
  const taken = new Set([...config, ...variables, ...resources].map(({ name }) => name));
  const alike = new Map<string, ResourceDeclaration[]>();
  for (const each of resources) if (each.type) addTo(alike, `${tokenKey(each.type.text)} ${each.logicalName}`, each);
  const byKey = new Map(resources.map((each) => [each.name, each]));
  const counts = new Map<string, number>();

  /** A URN holds the type of each parent, so those tell apart the resources of one type and name. */
  function hasParentsOf(declaration: ResourceDeclaration, resource: ResourceState): boolean {
    let [declared, state] = [declaration, resource];
    for (;;) {
      const [given, parent] = [declared.options.parent, byUrn.get(parentOf(state) ?? "")];
      if (!given || !parent) return !given && !parent;
      const next = given.kind === "reference" ? byKey.get(given.name) : undefined;
      if (!next?.type) return true;
      if (tokenKey(next.type.text) !== tokenKey(parent.type)) return false;
      [declared, state] = [next, parent];
    }
  }

  const found = new Map<string, ResourceDeclaration | undefined>();
  const declarationOf = (resource: ResourceState) =>
    cached(found, resource.urn, () =>
      alike.get(`${tokenKey(resource.type)} ${nameOf(resource.urn)}`)?.find((each) => hasParentsOf(each, resource)),
    );
  return {
    declarationOf,
    /** The key of each package's `defaultProvider`. */
    defaultProviders: new Map(
      resources.flatMap(({ defaultProvider, type, name }) =>
        defaultProvider && type ? [[packageOf(type.text), name]] : [],
      ),
    ),
    /** The packages of the providers that a resource's declaration names. */
    providedBy(resource: ResourceState): string[] {
      const { provider, providers } = declarationOf(resource)?.options ?? {};
      const types: string[] = [];
      for (const option of [provider, providers])
        walk(option, (part) => part.kind === "reference" && types.push(byKey.get(part.name)?.type?.text ?? ""));
      return types.filter(isProviderType).map(packageOf);
    },
    /** A key that nothing has. */
    take(name: string): string {
      const wanted = keyFor(name);
      let key = wanted;
      let count = counts.get(wanted) ?? 1;
      while (taken.has(key)) key = `${wanted}-${++count}`;
      counts.set(wanted, count);
      taken.add(key);
      return key;
    },
  };
}
