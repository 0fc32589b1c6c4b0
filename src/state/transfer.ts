// Takes resources out of one stack's snapshot and puts them into another's, with their children and providers.
import { addTo, reachable } from "../graph/order.ts";
import { StackstepError } from "../model/errors.ts";
import type { Instance, Snapshot } from "../model/resource.ts";
import { isProviderType, makeUrn, nameOf, parseUrn, providerReference, STACK_TYPE } from "../model/urn.ts";
import { deepEqual, reveal } from "../model/values.ts";
import { mapUrns, moveSnapshot, notInState, type StackName, stackOf } from "./edits.ts";
import { checkIntegrity } from "./integrity.ts";
import { type LinkKind, linkedUrns, mapLinks, ownerOf } from "./links.ts";

export interface Transfer {
  readonly source: Snapshot;
  readonly destination: Snapshot;
  /** The URN in the destination of each resource that leaves the source, but for providers. */
  readonly moved: ReadonlyMap<string, string>;
  readonly warnings: readonly string[];
}

type Warn = (message: string) => void;

const isRoot = ({ type, parent }: Instance) => type === STACK_TYPE && !parent;
const isProvider = ({ type }: Instance) => isProviderType(type);
const referenceTo = ({ urn, id = "" }: Instance) => providerReference(urn, id);
const urnsOf = (resources: readonly Instance[]) => new Set(resources.map(({ urn }) => urn));

/** Those that were asked for and all that is under them, providers too. The root itself stays. */
function chosen({ resources }: Snapshot, urns: readonly string[], withParents: boolean, warn: Warn): Set<string> {
  const byUrn = new Map(resources.map((resource) => [resource.urn, resource]));
  const asked = urns.flatMap((urn) => byUrn.get(urn) ?? []);
  for (const urn of urns) {
    if (byUrn.has(urn)) continue;
    if (asked.length === 0) throw notInState(urn, byUrn.keys());
    warn(`${urn} is not in the state, and is passed over.`);
  }
  const { urn } = asked.find(isProvider) ?? {};
  if (urn) throw new StackstepError("invalid-argument", `${urn} is a provider, which goes with its resources`, { urn });
  const view = asked.find(ownerOf);
  if (view) {
    const message = `${view.urn} is a view, which goes with ${ownerOf(view)}`;
    throw new StackstepError("invalid-argument", message, { urn: view.urn });
  }

  const children = new Map<string, Instance[]>();
  for (const resource of resources) addTo(children, ownerOf(resource) ?? resource.parent ?? "", resource);
  const ancestors = withParents ? reachable(asked, ({ parent = "" }) => [byUrn.get(parent) ?? []].flat()) : [];
  const tops = [...asked, ...[...ancestors].filter((each) => !isRoot(each) && !isProvider(each))];
  const all = [...reachable(tops, (each) => children.get(each.urn) ?? [])];
  // Under the root, a provider is no part of anything that moves.
  const parts = urnsOf(all.filter((each) => !isRoot(each) && !isProvider(each)));
  return urnsOf(all.filter((each) => parts.has(each.urn) || (isProvider(each) && parts.has(each.parent ?? ""))));
}

function rootOf({ resources }: Snapshot, { project, stack }: StackName): string {
  return resources.find(isRoot)?.urn ?? makeUrn(stack, project, STACK_TYPE, `${project}-${stack}`);
}

/** Cuts each link that `isKept` refuses. A resource that loses its parent goes under `root`, and its URN follows. */
function rehomed(
  resources: readonly Instance[],
  root: string,
  isKept: (urn: string, kind: LinkKind) => boolean,
  warn: Warn,
) {
  const { project, stack } = parseUrn(root);
  const urns = new Map<string, string>();
  const cut = resources.map((resource) => {
    const lost = new Set<string>();
    const linked = mapLinks(resource, (urn, kind) => {
      if (kind === "provider" || isKept(urn, kind)) return urn;
      if (kind === "parent") return root;
      lost.add(urn);
      return undefined;
    });
    const { urn, type, parent } = linked;
    for (const other of lost) warn(`${urn} depends on ${other}, which is in the other stack. That link is cut.`);
    if (!urns.has(urn)) urns.set(urn, makeUrn(stack, project, type, nameOf(urn), urns.get(parent ?? "")));
    return linked;
  });
  return { cut, urns };
}

/** What stays. A provider that is part of a moved component stays only while something there needs it. */
function remainder(source: Snapshot, leaving: ReadonlySet<string>, warn: Warn): Snapshot {
  const { resources } = source;
  const needed = new Set(resources.flatMap((each) => (leaving.has(each.urn) ? [] : [...linkedUrns(each)])));
  const staying = resources.filter((each) => !leaving.has(each.urn) || (isProvider(each) && needed.has(each.urn)));
  const kept = urnsOf(staying);
  const { cut, urns } = rehomed(staying, rootOf(source, stackOf(source) as StackName), (urn) => kept.has(urn), warn);
  return mapUrns({ resources: cut, pending: [] }, (urn) => (leaving.has(urn) && urns.get(urn)) || urn);
}

/** An ID alone does not say so: the other stack may only read the object, or have one of that ID in another account. */
const isCopyOf = (held: Instance, arriving: Instance) =>
  held.id === arriving.id &&
  (isProvider(held) ||
    (held.created === arriving.created &&
      held.provider === arriving.provider &&
      !held.external === !arriving.external));

/** Adds what the destination lacks. It may have a provider already, or everything, if a move was cut short. */
function merged({ resources }: Snapshot, arriving: readonly Instance[], root: string): Snapshot {
  const held = new Map<string, Instance[]>();
  for (const resource of resources) addTo(held, resource.urn, resource);
  const standIns = new Map<string | undefined, string>();
  const added = arriving.flatMap((given): Instance[] => {
    const resource = { ...given, provider: standIns.get(given.provider) ?? given.provider };
    const { urn, inputs } = resource;
    const namesakes = held.get(urn) ?? [];
    if (namesakes.some((each) => isCopyOf(each, resource))) return [];
    const live = namesakes.find((each) => !each.delete);
    if (!live || resource.delete) return [resource];
    if (!isProvider(resource) || !deepEqual(reveal(live.inputs), reveal(inputs))) {
      const difference = isProvider(resource) ? ", with another configuration" : "";
      throw new StackstepError("already-exists", `The destination already has ${urn}${difference}`, { urn });
    }
    standIns.set(referenceTo(resource), referenceTo(live));
    return [];
  });
  const newRoot = held.has(root) ? [] : [{ urn: root, type: STACK_TYPE, custom: false, inputs: {}, outputs: {} }];
  return { resources: [...newRoot, ...resources, ...added].map((each, key) => ({ ...each, key })), pending: [] };
}

function requireWhole({ resources }: Snapshot, subject: string): void {
  const [fault] = checkIntegrity(resources);
  if (fault) throw new StackstepError("integrity", `${subject}: ${fault.message}`, { urn: fault.urn });
}

/** Neither side may have pending operations. */
export function transfer(
  source: Snapshot,
  destination: Snapshot,
  to: StackName,
  urns: readonly string[],
  withParents: boolean,
): Transfer {
  requireWhole(source, "The source must be repaired first");
  requireWhole(destination, "The destination must be repaired first");
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(message);
  const { resources } = source;
  const leaving = chosen(source, urns, withParents, warn);
  const moving = resources.filter((each) => leaving.has(each.urn) && !isProvider(each));
  if (moving.length === 0) throw new StackstepError("not-found", "There is no resource to move");
  const { urn } = moving.find(({ extra }) => extra?.extensionRef) ?? {};
  if (urn) throw new StackstepError("unsupported", `${urn} is of an extension package, and cannot move`, { urn });

  const used = new Set(moving.map(({ provider }) => provider));
  const arriving = resources.filter((each) => leaving.has(each.urn) || used.has(referenceTo(each)));
  const present = urnsOf(arriving);
  // As in Pulumi, a provider that is only copied is nobody's parent in the destination.
  const isKept = (each: string, kind: LinkKind) => (kind === "parent" ? leaving : present).has(each);
  const held = moveSnapshot(destination, to);
  const root = rootOf(held, to);
  const { cut, urns: renamed } = rehomed(arriving, root, isKept, warn);
  const copies = mapUrns({ resources: cut, pending: [] }, (each) => renamed.get(each) ?? each).resources;

  const result = {
    source: remainder(source, leaving, warn),
    destination: merged(held, copies, root),
    moved: new Map(moving.map((each) => [each.urn, renamed.get(each.urn) as string])),
    warnings: [...new Set(warnings)],
  };
  requireWhole(result.source, "The move would break the source");
  requireWhole(result.destination, "The move would break the destination");
  return result;
}
