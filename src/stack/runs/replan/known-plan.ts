// What is remembered of a simulated stack's last preview: who needs whom, and which resources are settled.
import { addTo, reachable } from "../../../graph/order.ts";
import type { ResourceChange } from "../../../model/changes.ts";
import type { Instance, Snapshot } from "../../../model/resource.ts";
import type { RunResult } from "../../../model/run.ts";
import type { Diagnostic } from "../../../model/source.ts";
import { isProviderType } from "../../../model/urn.ts";
import { contains, isOrdinary, isResourceReference, type Value } from "../../../model/values.ts";
import type { Surroundings, Trace, Traced } from "../../../program/yaml/trace.ts";
import type { Finder } from "../../../secrets/redactor.ts";
import { linkedUrns } from "../../../state/links.ts";

/** Its nodes are resources by their URNs, and variables and config by `#` and their names. */
export interface Graph {
  readonly nodes: readonly string[];
  /** Through the program, or through the state. */
  readonly needs: ReadonlyMap<string, readonly string[]>;
  readonly users: ReadonlyMap<string, readonly string[]>;
  readonly instances: ReadonlyMap<string, readonly Instance[]>;
  /** What the outputs need, and one user of each provider, so that it is still registered. */
  readonly roots: readonly string[];
}

export interface KnownPlan {
  readonly graph: Graph;
  /** Of the whole program. */
  readonly trace: Trace;
  readonly surroundings: Surroundings;
  /** Of the secrets that the whole program has. */
  readonly finds: Finder | undefined;
  /** By URN, in their order. */
  readonly changes: ReadonlyMap<string, ResourceChange>;
  /** The names, by URN, of resources that plan the same for as long as all that they need does. */
  readonly settled: ReadonlyMap<string, string>;
}

export const byUrn = (changes: readonly ResourceChange[]) => new Map(changes.map((change) => [change.urn, change]));

export const nodeOf = (name: string, traced: Traced | undefined): string => traced?.urn ?? `#${name}`;

export function graphOf({ declarations, outputsNeed }: Trace, { changes }: RunResult, snapshot: Snapshot): Graph {
  const [needs, users] = [new Map<string, string[]>(), new Map<string, string[]>()];
  const instances = new Map<string, Instance[]>();
  const link = (user: string, used: string) => [addTo(needs, user, used), addTo(users, used, user)];
  const named = (name: string) => nodeOf(name, declarations.get(name));
  for (const [name, traced] of declarations) for (const used of traced.needs) link(named(name), named(used));
  for (const { urn, dependencies } of changes) for (const used of dependencies) link(urn, used.urn);
  for (const instance of snapshot.resources) {
    addTo(instances, instance.urn, instance);
    for (const used of linkedUrns(instance)) link(instance.urn, used);
  }
  const firstUsers = new Map(changes.toReversed().map(({ provider, urn }) => [provider, urn]));
  const nodes = [...new Set([...[...declarations.keys()].map(named), ...needs.keys()])];
  return { nodes, needs, users, instances, roots: [...outputsNeed.map(named), ...firstUsers.values()] };
}

function liesIn({ source }: ResourceChange, { range }: Diagnostic): boolean {
  if (!source || !range || source.range.file !== range.file) return false;
  return source.range.start.offset <= range.start.offset && range.start.offset <= source.range.end.offset;
}

/** A secret is looked for in the values of every resource, so what holds one bears on them all. */
export const isPlain = (...values: readonly unknown[]): boolean => isOrdinary(values as Value[]);

/** Those of the resources that `trace` and `result` cover. */
export function settledIn(trace: Trace, result: RunResult, { instances }: Graph): [urn: string, name: string][] {
  const changes = byUrn(result.changes);
  // A create may then be taken for a rename, which weighs it against all the others.
  const deletes = result.changes.some(({ op }) => op === "delete");
  // What is wrong with a value for its user may be shown where a variable or the config gives it.
  const hasStray = result.diagnostics.some(
    (each) => each.range && !result.changes.some((change) => liesIn(change, each)),
  );
  return [...trace.declarations].flatMap(([name, { urn = "", value, selfContained, needs }]): [string, string][] => {
    const change = changes.get(urn);
    if (hasStray && needs.some((used) => !trace.declarations.get(used)?.urn)) return [];
    if (!selfContained || !change?.custom || isProviderType(change.type) || change.stateDiff) return [];
    const [old, second] = instances.get(urn) ?? [];
    const isQuiet = old ? !second && change.reason?.kind === "unchanged" : change.op === "create" && !deletes;
    if (!isQuiet || change.steps.length > 1 || !isPlain(value, change.diff, old)) return [];
    return result.diagnostics.some((each) => each.urn === urn || liesIn(change, each)) ? [] : [[urn, name]];
  });
}

export const withDependents = ({ users }: Graph, nodes: Iterable<string>): Set<string> =>
  reachable(nodes, (node) => users.get(node) ?? []);

/** The settled resources that neither are `wanted`, nor are needed by anything that must be planned. */
export function leftOut({ graph, trace, settled }: KnownPlan, wanted: Iterable<string>): Map<string, string> {
  // Through a reference, a user can read a resource that it does not name.
  const readers = [...trace.declarations].flatMap(([name, traced]) => {
    const node = nodeOf(name, traced);
    return (!settled.has(node) && contains(traced.value as Value, isResourceReference) && graph.users.get(node)) || [];
  });
  const unsettled = graph.nodes.filter((node) => !settled.has(node));
  const planned = reachable(
    [...wanted, ...unsettled, ...readers, ...graph.roots],
    (node) => graph.needs.get(node) ?? [],
  );
  return new Map([...settled].filter(([urn]) => !planned.has(urn)));
}
