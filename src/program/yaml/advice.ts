// What the simulation's catalogue finds wrong with a program. It may be for another version, so these are warnings.
import type { Catalog } from "./catalog.ts";
import type { Scope } from "./scope.ts";
import { checkTypes } from "./typecheck.ts";
import { Types } from "./types.ts";

/** The catalog as it would be if advice were a schema. */
export const withAdvice = (catalog: Catalog): Catalog =>
  new Map([...catalog].map(([token, member]) => [token, member.advice ? { ...member, ...member.advice } : member]));

/** Call it after the check that finds errors: a problem is reported only once. */
export function advise(scopes: readonly Scope[], catalog: Catalog): void {
  if (![...catalog.values()].some(({ advice }) => advice)) return;
  const advised = withAdvice(catalog);
  for (const scope of scopes) {
    const { problems } = scope.body;
    const error = (...[span, message]: Parameters<typeof problems.error>) => problems.warn(span, message);
    const lenient = { ...scope, body: { ...scope.body, problems: { ...problems, error } } };
    checkTypes(lenient, new Types(lenient, advised), advised);
  }
}
