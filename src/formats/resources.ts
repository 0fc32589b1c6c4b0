// Resources and pending operations in Pulumi's deployment format.
import { addTo } from "../graph/order.ts";
import type { CustomTimeouts, Instance, PendingKind, PendingOperation, ResourceState } from "../model/resource.ts";
import { mapValues, type Properties, type Value } from "../model/values.ts";
import {
  anything,
  type Codec,
  flag,
  listOf,
  mapOf,
  name,
  number,
  object,
  omitEmpty,
  oneOf,
  optional,
  record,
  text,
  within,
} from "./codec.ts";

export const strings = optional(listOf(text));
export const propertyDependencies = optional(mapOf(listOf(text)));
export const properties = omitEmpty(object);

const TIMEOUTS = ["create", "update", "delete", "read"] as const;
const timeouts: Codec<CustomTimeouts | undefined> = {
  read(raw) {
    const source = object.read(raw);
    const given = TIMEOUTS.filter((key) => within(key, () => number.read(source[key])));
    return given.length > 0 ? Object.fromEntries(given.map((key) => [key, source[key]])) : undefined;
  },
  write: (value) => timeouts.read(value as Properties) as Properties | undefined,
};

export const resourceCodec = record<ResourceState>({
  urn: name,
  custom: flag,
  delete: optional(flag),
  id: optional(text),
  type: name,
  inputs: properties,
  outputs: properties,
  parent: optional(text),
  protect: optional(flag),
  taint: optional(flag),
  external: optional(flag),
  dependencies: strings,
  initErrors: strings,
  provider: optional(text),
  propertyDependencies,
  pendingReplacement: optional(flag),
  additionalSecretOutputs: strings,
  aliases: strings,
  customTimeouts: timeouts,
  importID: optional(text),
  retainOnDelete: optional(flag),
  deletedWith: optional(text),
  replaceWith: strings,
  created: optional(text),
  modified: optional(text),
  sourcePosition: optional(text),
  ignoreChanges: strings,
  hideDiff: strings,
  replaceOnChanges: strings,
  replacementTrigger: anything,
});

/** Before version 3, every input counts as depending on all of the resource's dependencies. */
export function upgradeResource(resource: ResourceState): ResourceState {
  const { dependencies, inputs } = resource;
  if (!dependencies || resource.propertyDependencies) return resource;
  return { ...resource, propertyDependencies: mapValues(inputs, () => dependencies) };
}

/** Pulumi gives operations no ID. Those that come without one get this prefix, and no provider has seen them. */
const IMPORTED_OPERATION = "imported-";

const operationCodec = record<{ resource: ResourceState; type: PendingKind; id?: string | undefined }>({
  resource: resourceCodec,
  type: oneOf(["creating", "updating", "deleting", "reading", "importing"]),
  id: ["stackstepOperationId", optional(text)],
});

export function readOperations(raws: readonly Value[], resources: readonly Instance[]): PendingOperation[] {
  if (raws.length === 0) return [];
  const byUrn = new Map<string, Instance[]>();
  for (const resource of resources) addTo(byUrn, resource.urn, resource);
  const ids = new Set<string>();
  return raws.map((raw, i) => {
    const operation = within(i, () => operationCodec.read(raw));
    const { type, resource } = operation;
    const id = operation.id && !ids.has(operation.id) ? operation.id : `${IMPORTED_OPERATION}${i + 1}`;
    ids.add(id);
    const instances = byUrn.get(resource.urn) ?? [];
    const same = instances.filter((instance) => instance.id === resource.id);
    const subject =
      type === "deleting"
        ? (same.find((instance) => instance.delete === resource.delete) ?? same[0])
        : instances.find((instance) => !instance.delete);
    return { ...operation, id, ...(subject && { key: subject.key }) };
  });
}

export const writeOperation = (operation: PendingOperation): Value =>
  operationCodec.write({
    ...operation,
    id: operation.id.startsWith(IMPORTED_OPERATION) ? undefined : operation.id,
  }) as Value;
