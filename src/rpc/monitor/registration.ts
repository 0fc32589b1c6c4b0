// The parts of a registration that go both ways: from a program to the monitor, and from there to Construct.
import { fromJson, type JsonValue, type MessageInitShape, toJson } from "@bufbuild/protobuf";
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import type { Alias, Registration } from "../../model/goal.ts";
import { mapValues, type Value } from "../../model/values.ts";
import type { AliasSchema, UrnList, Alias as WireAlias } from "../gen/pulumirpc/common_pb.ts";
import type { RegisterResourceRequest } from "../gen/pulumirpc/resource_pb.ts";
import { binaryOptions, fromWire } from "../wire.ts";

type UrnsByProperty = Readonly<Record<string, readonly string[]>>;

export const toUrnLists = (lists: UrnsByProperty = {}) => mapValues(lists, (urns) => ({ urns: [...urns] }));
export const fromUrnLists = (lists: Record<string, UrnList>): UrnsByProperty => mapValues(lists, ({ urns }) => urns);

function fromAlias({ alias }: WireAlias): Alias {
  if (alias.case !== "spec") return { urn: alias.value };
  const { name, type, stack, project, parent } = alias.value;
  return {
    name: name || undefined,
    type: type || undefined,
    stack: stack || undefined,
    project: project || undefined,
    parent: (parent.case === "parentUrn" && parent.value) || undefined,
    noParent: (parent.case === "noParent" && parent.value) || undefined,
  };
}

function toAlias({ urn, parent, noParent, ...parts }: Alias): MessageInitShape<typeof AliasSchema> {
  if (urn) return { alias: { case: "urn", value: urn } };
  const former = parent
    ? ({ case: "parentUrn", value: parent } as const)
    : noParent
      ? ({ case: "noParent", value: true } as const)
      : undefined;
  return { alias: { case: "spec", value: { ...parts, parent: former } } };
}

export const fromChoice = (request: Record<"provider" | "version" | "pluginDownloadUrl" | "packageRef", string>) => ({
  provider: request.provider || undefined,
  version: request.version || undefined,
  pluginDownloadURL: request.pluginDownloadUrl || undefined,
  packageRef: request.packageRef || undefined,
});

/** Everything but the inputs. */
export function fromRegisterRequest(request: RegisterResourceRequest): Registration {
  const { customTimeouts: timeouts, replacementTrigger: trigger } = request;
  const orderIsGiven = request.deleteBeforeReplace || request.deleteBeforeReplaceDefined;
  return {
    ...fromChoice(request),
    type: request.type,
    name: request.name,
    parent: request.parent || undefined,
    custom: request.custom,
    remote: request.remote,
    protect: request.protect,
    dependencies: request.dependencies,
    propertyDependencies: fromUrnLists(request.propertyDependencies),
    providers: request.providers,
    deleteBeforeReplace: orderIsGiven ? request.deleteBeforeReplace : undefined,
    ignoreChanges: request.ignoreChanges,
    replaceOnChanges: request.replaceOnChanges,
    replaceWith: request.replaceWith,
    replacementTrigger: (trigger?.kind.case && fromWire(toJson(ValueSchema, trigger) as Value)) ?? undefined,
    hideDiffs: request.hideDiffs,
    additionalSecretOutputs: request.additionalSecretOutputs,
    aliases: [...request.aliasUrns.map((urn) => ({ urn })), ...request.aliases.map(fromAlias)],
    import: request.importId || undefined,
    customTimeouts: timeouts && {
      create: timeouts.create || undefined,
      update: timeouts.update || undefined,
      delete: timeouts.delete || undefined,
      read: timeouts.read || undefined,
    },
    retainOnDelete: request.retainOnDelete,
    deletedWith: request.deletedWith || undefined,
    acceptSecrets: request.acceptSecrets,
    acceptResources: request.acceptResources,
    supportsPartialValues: request.supportsPartialValues,
    supportsResultReporting: request.supportsResultReporting,
  };
}

/** A component's options, as Construct takes them. */
export function toConstructOptions(request: Registration) {
  const { replacementTrigger: trigger } = request;
  return {
    type: request.type,
    name: request.name,
    parent: request.parent,
    protect: request.protect,
    providers: request.providers,
    dependencies: request.dependencies?.slice(),
    inputDependencies: toUrnLists(request.propertyDependencies),
    additionalSecretOutputs: request.additionalSecretOutputs?.slice(),
    customTimeouts: request.customTimeouts,
    deletedWith: request.deletedWith,
    deleteBeforeReplace: request.deleteBeforeReplace,
    ignoreChanges: request.ignoreChanges?.slice(),
    replaceOnChanges: request.replaceOnChanges?.slice(),
    retainOnDelete: request.retainOnDelete,
    replaceWith: request.replaceWith?.slice(),
    aliases: request.aliases?.map(toAlias),
    replacementTrigger: trigger === undefined ? undefined : fromJson(ValueSchema, trigger as JsonValue, binaryOptions),
  };
}
