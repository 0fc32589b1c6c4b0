// Which old resource does a registration continue?
import type { Alias } from "../model/goal.ts";
import { formatUrn, makeUrn, nameOf, parseUrn } from "../model/urn.ts";
import type { Ledger, Visit } from "./ledger.ts";
import { formerNames, leftBehind } from "./left-behind.ts";
import { problem, Refusal } from "./questions.ts";
import type { Goal } from "./steps.ts";

/** Enters the goal in the ledger, with the old instance that its URN or else one of its aliases finds. */
export function identify(ledger: Ledger, goal: Goal): Visit {
  const { urn, parent } = goal.state;
  const refuse = (message: string) => new Refusal([problem("invalid-program", urn, message)]);
  if (parent && !ledger.visits.has(parent)) throw refuse(`The parent of ${urn} has not been registered: ${parent}`);

  let old = ledger.olds.live(urn);
  const heir = old && ledger.claims.get(old.key)?.goal.state.urn;
  if (heir && heir !== urn) throw refuse(`${urn} is registered, but ${heir} has claimed that URN as an alias`);
  if (ledger.visits.has(urn)) throw refuse(`Duplicate resource URN ${urn}; give one of them another name`);

  const aliases = aliasUrns(ledger, goal);
  for (const alias of old ? [] : aliases) {
    old = ledger.olds.live(alias);
    if (!old) continue;
    const rival = ledger.claims.get(old.key)?.goal.state.urn;
    if (rival) throw refuse(`The alias ${alias} of ${urn} is already taken by ${rival}`);
    break;
  }
  old ??= leftBehind(ledger, goal, aliases);

  const visit: Visit = { goal, old, aliases, formerNames: formerNames(ledger, goal, aliases) };
  ledger.visits.set(urn, visit);
  if (old) ledger.claims.set(old.key, visit);
  return visit;
}

/** The goal's own aliases, then those that it inherits from a parent that was found by alias. */
export function aliasUrns(ledger: Ledger, goal: Goal): string[] {
  const { urn, type, parent } = goal.state;
  const { stack, project } = ledger.scope;
  const formerUrn = (present: string) => ledger.visits.get(present)?.old?.urn ?? present;

  const resolve = (alias: Alias): string => {
    if (alias.urn) return alias.urn;
    const formerParent = alias.noParent ? undefined : alias.parent ? formerUrn(alias.parent) : parent;
    return makeUrn(
      alias.stack || stack,
      alias.project || project,
      alias.type || type,
      alias.name || nameOf(urn),
      formerParent,
    );
  };
  const own = goal.aliases?.map(resolve) ?? [];
  if (!parent || formerUrn(parent) === parent) return own;

  // Children are often named after their parent, as `app-db` is after `app`, so that prefix is renamed too.
  const parentName = nameOf(parent);
  const former = parseUrn(formerUrn(parent));
  const inherit = (childUrn: string): string => {
    const child = parseUrn(childUrn);
    const name = child.name.startsWith(parentName) ? former.name + child.name.slice(parentName.length) : child.name;
    return makeUrn(stack, project, child.type, name, formatUrn(former));
  };
  return [...own, inherit(urn), ...own.map(inherit)];
}
