// The parts of a registration that go both ways: from a program to the monitor, and from there to Construct.
import { fromJson, type JsonValue, type MessageInitShape, toJson } from "@bufbuild/protobuf";
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import { StackstepError } from "../../model/errors.ts";
import type { Alias, HookNames, Registration } from "../../model/goal.ts";
import { isProviderType } from "../../model/urn.ts";
import { mapValues, type Properties, type Value } from "../../model/values.ts";
import type { HookOptions, TransformOptions } from "../../ports/callbacks.ts";
import type { ResourceOptions } from "../gen/pulumirpc/callback_pb.ts";
import type {
  AliasSchema,
  CustomTimeouts,
  ResourceHooksBinding,
  UrnList,
  Alias as WireAlias,
} from "../gen/pulumirpc/common_pb.ts";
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

const fromTrigger = (trigger: RegisterResourceRequest["replacementTrigger"]) =>
  (trigger?.kind.case && fromWire(toJson(ValueSchema, trigger) as Value)) ?? undefined;
const toTrigger = (trigger: Value | undefined) =>
  trigger === undefined ? undefined : fromJson(ValueSchema, trigger as JsonValue, binaryOptions);

const fromTimeouts = (timeouts: CustomTimeouts | undefined) =>
  timeouts && {
    create: timeouts.create || undefined,
    update: timeouts.update || undefined,
    delete: timeouts.delete || undefined,
    read: timeouts.read || undefined,
  };

/** The Node SDK sends a binding with every resource, and most are empty. */
function fromHooks(binding: ResourceHooksBinding | undefined): HookNames | undefined {
  const bound = Object.entries(binding ?? {}).filter(([, names]) => Array.isArray(names) && names.length > 0);
  return bound.length > 0 ? Object.fromEntries(bound) : undefined;
}
const toHooks = (hooks: HookNames | undefined) => hooks && mapValues({ ...hooks }, (names = []) => [...names]);

export const fromChoice = (request: Record<"provider" | "version" | "pluginDownloadUrl" | "packageRef", string>) => ({
  provider: request.provider || undefined,
  version: request.version || undefined,
  pluginDownloadURL: request.pluginDownloadUrl || undefined,
  packageRef: request.packageRef || undefined,
});

/** The state keeps a provider's variable mappings among its inputs. */
export function withMappings(inputs: Properties, { type, envVarMappings }: RegisterResourceRequest): Properties {
  if (Object.keys(envVarMappings).length === 0) return inputs;
  if (isProviderType(type)) return { ...inputs, __internal: { envVarMappings } };
  throw new StackstepError("invalid-argument", `envVarMappings is only for providers, and ${type} is none`);
}

/** Everything but the inputs. */
export function fromRegisterRequest(request: RegisterResourceRequest): Registration {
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
    replacementTrigger: fromTrigger(request.replacementTrigger),
    hooks: fromHooks(request.hooks),
    hideDiffs: request.hideDiffs,
    additionalSecretOutputs: request.additionalSecretOutputs,
    aliases: [...request.aliasUrns.map((urn) => ({ urn })), ...request.aliases.map(fromAlias)],
    import: request.importId || undefined,
    customTimeouts: fromTimeouts(request.customTimeouts),
    retainOnDelete: request.retainOnDelete,
    deletedWith: request.deletedWith || undefined,
    acceptSecrets: request.acceptSecrets,
    acceptResources: request.acceptResources,
    supportsPartialValues: request.supportsPartialValues,
    supportsResultReporting: request.supportsResultReporting,
  };
}

/** What Construct and the callbacks take under the same names. */
const toSharedOptions = (options: HookOptions) => ({
  parent: options.parent,
  protect: options.protect,
  providers: options.providers,
  additionalSecretOutputs: options.additionalSecretOutputs?.slice(),
  customTimeouts: options.customTimeouts,
  deletedWith: options.deletedWith,
  deleteBeforeReplace: options.deleteBeforeReplace,
  ignoreChanges: options.ignoreChanges?.slice(),
  replaceOnChanges: options.replaceOnChanges?.slice(),
  retainOnDelete: options.retainOnDelete,
  replaceWith: options.replaceWith?.slice(),
  aliases: options.aliases?.map(toAlias),
  replacementTrigger: toTrigger(options.replacementTrigger),
});

/** A component's options, as Construct takes them. */
export const toConstructOptions = (request: Registration) => ({
  ...toSharedOptions(request),
  type: request.type,
  name: request.name,
  dependencies: request.dependencies?.slice(),
  inputDependencies: toUrnLists(request.propertyDependencies),
  resourceHooks: toHooks(request.hooks),
});

/** The options that a transform or a hook is shown. */
export const toOptions = (options: HookOptions) => ({
  ...toSharedOptions(options),
  dependsOn: options.dependencies?.slice(),
  provider: options.provider,
  version: options.version,
  pluginDownloadUrl: options.pluginDownloadURL,
  import: options.import,
  hideDiff: options.hideDiffs?.slice(),
  hooks: toHooks(options.hooks),
});

/** The options that a transform gives back. */
export const fromOptions = (options: ResourceOptions): TransformOptions => ({
  ...fromChoice({ ...options, packageRef: "" }),
  protect: options.protect,
  providers: options.providers,
  dependencies: options.dependsOn,
  additionalSecretOutputs: options.additionalSecretOutputs,
  customTimeouts: fromTimeouts(options.customTimeouts),
  deletedWith: options.deletedWith || undefined,
  deleteBeforeReplace: options.deleteBeforeReplace,
  ignoreChanges: options.ignoreChanges,
  replaceOnChanges: options.replaceOnChanges,
  retainOnDelete: options.retainOnDelete,
  replaceWith: options.replaceWith,
  aliases: options.aliases.map(fromAlias),
  replacementTrigger: fromTrigger(options.replacementTrigger),
  import: options.import || undefined,
  hideDiffs: options.hideDiff,
  hooks: fromHooks(options.hooks),
});
