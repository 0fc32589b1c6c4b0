// Which old resource is this, if an earlier run renamed its ancestors and did not reach it?
// They are now found without their aliases, so it inherits none. Its name may still begin with a former one of theirs,
// and its URN has taken on their new types, so an alias that spells out the former types misses it.
import type { Instance } from "../model/resource.ts";
import { makeUrn, nameOf, parseUrn } from "../model/urn.ts";
import type { Ledger, Visit } from "./ledger.ts";
import type { Goal } from "./steps.ts";

export function leftBehind(ledger: Ledger, { state }: Goal, aliases: readonly string[]): Instance | undefined {
  const { olds, claims, scope } = ledger;
  const parent = ledger.visits.get(state.parent ?? "");
  const home = parent?.old?.urn;
  if (aliases.length === 0 && !parent?.formerNames.length) return undefined;
  const siblings = [state.urn, ...aliases]
    .map(parseUrn)
    .flatMap(({ type, name }) =>
      inheritedNames(parent, name).map((it) => olds.live(makeUrn(scope.stack, scope.project, type, it, home))),
    );
  const moved = aliases
    .map(parseUrn)
    .flatMap(({ stack, project, qualifiedType, name }) =>
      stack === scope.stack && project === scope.project
        ? olds.named(name).filter((old) => hadTypes(ledger, old, qualifiedType))
        : [],
    );
  const candidates = [...siblings.filter((old) => old?.parent === home), ...moved];
  return candidates.find((old) => old && !old.delete && !claims.has(old.key));
}

/** The names that its children's may still begin with. Only those in the state are kept, or they multiply with depth. */
export function formerNames(ledger: Ledger, { state }: Goal, aliases: readonly string[]): string[] {
  const parent = ledger.visits.get(state.parent ?? "");
  if (aliases.length === 0 && !parent?.formerNames.length) return [];
  const names = new Set([state.urn, ...aliases].map(nameOf).flatMap((name) => [name, ...inheritedNames(parent, name)]));
  names.delete(nameOf(state.urn));
  return [...names].filter((name) => ledger.olds.hasNameStarting(name));
}

function inheritedNames(parent: Visit | undefined, name: string): string[] {
  if (!parent?.formerNames.length) return [];
  const prefix = nameOf(parent.goal.state.urn);
  return name.startsWith(prefix) ? parent.formerNames.map((former) => former + name.slice(prefix.length)) : [];
}

/** Whether its URN had these types, by the aliases of those of its ancestors that are registered. */
function hadTypes({ olds, claims }: Ledger, resource: Instance, qualifiedType: string): boolean {
  let types = qualifiedType;
  for (let old: Instance | undefined = resource; old; old = olds.live(old.parent ?? "")) {
    const forms = [old.urn, ...(claims.get(old.key)?.aliases ?? [])].map(parseUrn);
    if (forms.some((form) => form.qualifiedType === types)) return true;
    const last = forms.find((form) => types.endsWith(`$${form.type}`));
    if (!last) break;
    types = types.slice(0, -last.type.length - 1);
  }
  return false;
}
