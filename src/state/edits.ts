// Edits of a snapshot that call no provider. Each returns a new snapshot, or refuses and says why.
import { addTo, reachable } from "../graph/order.ts";
import { StackstepError } from "../model/errors.ts";
import type { Instance, PendingOperation, ResourceState, Snapshot } from "../model/resource.ts";
import { formatUrn, isUrn, parseUrn, STACK_TYPE } from "../model/urn.ts";
import { isResourceReference, mapChildren, type Properties, type Value } from "../model/values.ts";
import { checkIntegrity } from "./integrity.ts";
import { forEachLink, linkedUrns, mapLinks } from "./links.ts";

/** `also` names more resources for the same edit. */
export type SnapshotEdit =
  | {
      readonly kind: "protect" | "unprotect" | "taint" | "untaint";
      readonly urn: string;
      readonly also?: readonly string[] | undefined;
    }
  /** Forgets the resource, and leaves its object alone. `force` overrides protection. */
  | {
      readonly kind: "delete";
      readonly urn: string;
      readonly also?: readonly string[] | undefined;
      readonly dependents?: boolean | undefined;
      readonly force?: boolean | undefined;
    }
  | { readonly kind: "rename"; readonly urn: string; readonly name: string };

/** A URN is easily mistyped in its type or stack, and seldom in its name. */
export function notInState(urn: string, known: Iterable<string>): StackstepError {
  const name = String(urn).split("::").at(-1)?.toLowerCase();
  const namesakes = [...known].filter((each) => each.toLowerCase().endsWith(`::${name}`)).slice(0, 3);
  const hint = namesakes.length > 0 ? `. Did you mean ${namesakes.join(" or ")}?` : "";
  return new StackstepError("not-found", `${urn} is not in the state${hint}`, { urn });
}

function listed(resources: readonly ResourceState[]): string {
  const urns = resources.slice(0, 10).map(({ urn }) => urn);
  return urns.join(", ") + (resources.length > urns.length ? ` and ${resources.length - urns.length} more` : "");
}

export function setFlag(
  snapshot: Snapshot,
  urns: ReadonlySet<string>,
  flag: "protect" | "taint",
  on: boolean,
): Snapshot {
  const resources = snapshot.resources.map((resource) => {
    const { urn } = resource;
    // A replaced instance can be protected like any other, but there is nothing left to replace.
    if (!urns.has(urn) || (flag === "taint" && resource.delete)) return resource;
    if (flag === "taint" && on && (!resource.custom || resource.external)) {
      const what = resource.custom ? "is only read" : "is a component";
      throw new StackstepError("invalid-argument", `${urn} ${what}, so it cannot be replaced`, { urn });
    }
    const { [flag]: _, ...rest } = resource;
    return (on ? { ...rest, [flag]: true } : rest) as Instance;
  });
  return { ...snapshot, resources };
}

function forget(
  snapshot: Snapshot,
  urns: ReadonlySet<string>,
  { urn, dependents, force }: Extract<SnapshotEdit, { kind: "delete" }>,
): Snapshot {
  const users = new Map<string, string[]>();
  for (const resource of snapshot.resources) forEachLink(resource, (link) => addTo(users, link, resource.urn));
  const removedUrns = reachable(urns, (each) => users.get(each) ?? []);
  const gone = snapshot.resources.filter((resource) => removedUrns.has(resource.urn));
  const others = gone.filter((resource) => !urns.has(resource.urn));
  if (others.length > 0 && !dependents) {
    const needed = [...urns].find((each) => users.get(each)?.some((user) => !urns.has(user)));
    const message = `${needed} is needed by ${listed(others)}. Delete those first, or delete it with its dependents.`;
    throw new StackstepError("integrity", message, { urn });
  }
  const guarded = gone.filter((resource) => resource.protect);
  if (guarded.length > 0 && !force) {
    throw new StackstepError("protected", `Protected: ${listed(guarded)}. Unprotect first, or force it.`, { urn });
  }
  const isAffected = ({ resource }: PendingOperation) =>
    [resource.urn, ...linkedUrns(resource)].some((each) => removedUrns.has(each));
  const pending = snapshot.pending.filter(isAffected);
  if (pending.length > 0 && !force) {
    const message = `An operation is pending on ${listed(pending.map(({ resource }) => resource))}. Recover it first, or force it.`;
    throw new StackstepError("pending-operation", message, { urn });
  }
  if (gone.length - others.length > urns.size && !force) {
    const message = `${gone.find((each) => each.delete && urns.has(each.urn))?.urn ?? urn} also has a replaced object that awaits deletion. Run an update first, or force it to forget both.`;
    throw new StackstepError("conflict", message, { urn });
  }
  return {
    resources: snapshot.resources.filter((resource) => !removedUrns.has(resource.urn)),
    pending: snapshot.pending.filter((operation) => !isAffected(operation)),
  };
}

/** Rewrites URNs wherever a snapshot holds them, resource references in values among them. */
export function mapUrns(snapshot: Snapshot, f: (urn: string) => string): Snapshot {
  const inValue = <T extends Value>(value: T): T =>
    isResourceReference(value) && f(value.urn) !== value.urn
      ? ({ ...(value as Properties), urn: f(value.urn) } as Value as T)
      : mapChildren(value, inValue);
  const inResource = <T extends ResourceState>(resource: T): T => {
    const { aliases, replacementTrigger, extra } = resource;
    return {
      ...mapLinks(resource, f),
      urn: f(resource.urn),
      inputs: inValue(resource.inputs),
      outputs: inValue(resource.outputs),
      ...(aliases && { aliases: aliases.map(f) }),
      ...(replacementTrigger !== undefined && { replacementTrigger: inValue(replacementTrigger) }),
      ...(typeof extra?.viewOf === "string" && { extra: { ...extra, viewOf: f(extra.viewOf) } }),
    };
  };
  return {
    resources: snapshot.resources.map(inResource),
    pending: snapshot.pending.map((operation) => ({ ...operation, resource: inResource(operation.resource) })),
  };
}

function rename(snapshot: Snapshot, urn: string, name: string): Snapshot {
  const parts = parseUrn(urn);
  if (typeof name !== "string" || !name) throw new StackstepError("invalid-argument", "The new name is empty", { urn });
  if (parts.qualifiedType === STACK_TYPE) {
    throw new StackstepError("invalid-argument", "The root resource takes its name from the stack", { urn });
  }
  const renamed = formatUrn({ ...parts, name });
  const taken = (resource: ResourceState) => resource.urn === renamed;
  if (snapshot.resources.some(taken) || snapshot.pending.some(({ resource }) => taken(resource))) {
    throw new StackstepError("already-exists", `${renamed} is already in the state`, { urn: renamed });
  }
  return mapUrns(snapshot, (each) => (each === urn ? renamed : each));
}

function edited(snapshot: Snapshot, urns: ReadonlySet<string>, edit: SnapshotEdit): Snapshot {
  switch (edit.kind) {
    case "protect":
    case "unprotect":
      return setFlag(snapshot, urns, "protect", edit.kind === "protect");
    case "taint":
    case "untaint":
      return setFlag(snapshot, urns, "taint", edit.kind === "taint");
    case "delete":
      return forget(snapshot, urns, edit);
    case "rename":
      return rename(snapshot, edit.urn, edit.name);
    default:
      throw new StackstepError(
        "invalid-argument",
        `${JSON.stringify((edit as SnapshotEdit).kind)} is not a state edit`,
      );
  }
}

/** An edit may leave the integrity faults that it found, and may add none. */
export function applyEdit(snapshot: Snapshot, edit: SnapshotEdit): Snapshot {
  const { urn } = edit;
  const urns = new Set([urn, ...(("also" in edit && edit.also) || [])]);
  const known = new Set(snapshot.resources.map((resource) => resource.urn));
  for (const each of urns) if (!known.has(each)) throw notInState(each, known);
  const result = edited(snapshot, urns, edit);
  const faults = checkIntegrity(result.resources);
  if (faults.length > 0 && faults.length > checkIntegrity(snapshot.resources).length) {
    throw new StackstepError("integrity", `The edit would break the state: ${faults[0]?.message}`, { urn });
  }
  return result;
}

export interface StackName {
  readonly project: string;
  readonly stack: string;
}

/** The stack that a snapshot's URNs belong to, or `undefined` if it is empty. */
export function stackOf(snapshot: Snapshot): StackName | undefined {
  const named = (resource: ResourceState) => isUrn(resource.urn);
  const first = snapshot.resources.find(named) ?? snapshot.pending.map(({ resource }) => resource).find(named);
  if (!first) return undefined;
  const { project, stack } = parseUrn(first.urn);
  return { project, stack };
}

/** Moves a snapshot to another project or stack name. References to other stacks' resources stay. */
export function moveSnapshot(snapshot: Snapshot, to: StackName): Snapshot {
  const from = stackOf(snapshot);
  if (!from || (from.project === to.project && from.stack === to.stack)) return snapshot;
  return mapUrns(snapshot, (urn) => {
    const parts = isUrn(urn) ? parseUrn(urn) : undefined;
    if (parts?.project !== from.project || parts.stack !== from.stack) return urn;
    const name = parts.qualifiedType === STACK_TYPE ? `${to.project}-${to.stack}` : parts.name;
    return formatUrn({ ...parts, project: to.project, stack: to.stack, name });
  });
}
