// What a program's components cost once each instance is made. Its own declarations are limited by its length.
import { cached } from "../../model/cached.ts";
import type { Catalog } from "./catalog.ts";
import { COSTS, MAX_TOTAL_SIZE, TOTAL_TOO_LARGE } from "./limits.ts";
import type { ResourceDeclaration } from "./resource-declarations.ts";
import { type Scope, walkBody } from "./scope.ts";
import type { Body } from "./template.ts";

/** Reports a program that passes the limit by that alone. No component may contain itself. */
export function costOfInstances(program: Body, catalog: Catalog): number {
  const costs = new Map<Scope, number>();
  function costOf({ type }: ResourceDeclaration): number {
    const scope = type && catalog.get(type)?.scope;
    return scope ? cached(costs, scope, () => costOfOne(scope)) : 0;
  }
  function costOfOne({ body, declarations }: Scope): number {
    let cost = declarations.length * COSTS.declaration;
    for (const resource of body.resources) cost += COSTS.resource + costOf(resource);
    walkBody(body, () => (cost += COSTS.expression));
    return cost;
  }

  let total = 0;
  for (const resource of program.resources) {
    total += costOf(resource);
    if (total <= MAX_TOTAL_SIZE) continue;
    program.problems.error(resource.at, TOTAL_TOO_LARGE, "limit-exceeded");
    break;
  }
  return total;
}
