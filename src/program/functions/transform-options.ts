// A resource's options between the engine, which names resources by URN, and a transform, which is given objects.
import { packageOf, providerIdOf, providerUrnOf, typeOf } from "../../model/urn.ts";
import { isUnknown, mapValues } from "../../model/values.ts";
import type { InvokeTransformOptions, TransformOptions } from "../../ports/callbacks.ts";
import { dependencyUrns, type ResourceNode } from "./node.ts";
import type { AnyResource, InvokeOptions, ResourceOptions } from "./option-types.ts";
import { checkOptionNames, misuse, nodeOf, nodesOf, referenceTo, registrationOptions } from "./options.ts";
import { OutputCell } from "./output.ts";
import { resourceObject } from "./resource-object.ts";
import type { Run } from "./run.ts";
import { fromWire, serialize } from "./wire.ts";

/** Stands for a resource that may have been declared by a provider. It has only its URN and its ID. */
function named(run: Run, urn: string, id = ""): AnyResource {
  const identity = Promise.resolve({ urn, id: isUnknown(id) ? "" : id });
  const inherits = { plugin: {}, protect: undefined, providers: new Map(), transformations: [] };
  const node: ResourceNode = { kind: "remote", type: typeOf(urn), order: 0, identity, children: [], ...inherits };
  return resourceObject(run, node, async (key) =>
    fromWire(key === "urn" ? urn : key === "id" ? id : undefined, new Set([node])),
  );
}

const providerAt = (run: Run, reference: string) => named(run, providerUrnOf(reference), providerIdOf(reference));

export const fromInvokeOptions = (run: Run, { provider, version, pluginDownloadURL }: InvokeTransformOptions) => ({
  provider: provider ? providerAt(run, provider) : undefined,
  version,
  pluginDownloadURL,
});

export async function toInvokeOptions(options: InvokeOptions, owner: string): Promise<InvokeTransformOptions> {
  const { provider, version, pluginDownloadURL } = options;
  checkOptionNames(options, owner);
  return { provider: provider && (await referenceTo(nodeOf(provider, owner, "provider"))), version, pluginDownloadURL };
}

export function fromOptions(run: Run, options: TransformOptions, parent: string | undefined): ResourceOptions {
  const { dependencies, providers, replaceWith, deletedWith, aliases, hooks, replacementTrigger, ...plain } =
    structuredClone(options);
  const all = (urns: readonly string[] = []) => urns.map((urn) => named(run, urn));
  return {
    ...plain,
    ...fromInvokeOptions(run, options),
    parent: parent ? named(run, parent) : undefined,
    dependsOn: all(dependencies),
    providers: Object.values(providers ?? {}).map((reference) => providerAt(run, reference)),
    replaceWith: all(replaceWith),
    deletedWith: deletedWith ? named(run, deletedWith) : undefined,
    aliases: aliases?.map(({ urn, noParent, ...parts }) => urn || { ...parts, ...(noParent && { parent: null }) }),
    hooks: hooks && mapValues({ ...hooks }, (names) => names?.map((name) => ({ name }))),
    replacementTrigger:
      replacementTrigger === undefined
        ? undefined
        : new OutputCell(Promise.resolve(fromWire(replacementTrigger, new Set())), run.work),
  };
}

/** `shown` is what the transform was given of `before`. */
export async function toOptions(
  options: ResourceOptions,
  shown: ResourceOptions,
  before: TransformOptions,
  owner: string,
  order: number,
): Promise<TransformOptions> {
  if (options.parent && options.parent !== shown.parent) throw misuse(owner, "a transform cannot change the parent");
  if (options.transforms || options.transformations) throw misuse(owner, "a transform cannot add others");
  const providers = new Map(nodesOf(options.providers, owner, "providers").map((node) => [packageOf(node.type), node]));
  const self = { kind: "component", order, protect: options.protect, providers } as const;
  const trigger = options.replacementTrigger;
  return {
    ...(await toInvokeOptions(options, owner)),
    ...(await registrationOptions(self, options, owner)),
    dependencies: await dependencyUrns(nodesOf(options.dependsOn, owner, "dependsOn"), order),
    replacementTrigger:
      trigger === shown.replacementTrigger
        ? before.replacementTrigger
        : (await serialize({ trigger }, owner, order)).values.trigger,
  };
}
