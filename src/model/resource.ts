// A stack's state: its resources and its pending operations.
import { STACK_TYPE } from "./urn.ts";
import type { Properties, Value } from "./values.ts";

/** Seconds. */
export interface CustomTimeouts {
  readonly create?: number | undefined;
  readonly update?: number | undefined;
  readonly delete?: number | undefined;
  readonly read?: number | undefined;
}

/** One resource as the state records it, with the field names of Pulumi's deployment format. */
export interface ResourceState {
  readonly urn: string;
  readonly type: string;
  readonly custom: boolean;
  /** A component has none. */
  readonly id?: string | undefined;
  readonly inputs: Properties;
  readonly outputs: Properties;
  readonly parent?: string | undefined;
  /** A provider reference: `<URN>::<ID>`. */
  readonly provider?: string | undefined;
  readonly dependencies?: readonly string[] | undefined;
  readonly propertyDependencies?: Readonly<Record<string, readonly string[]>> | undefined;
  /** Replaced, and still to be deleted. */
  readonly delete?: boolean | undefined;
  /** Deleted, and still to be created again. */
  readonly pendingReplacement?: boolean | undefined;
  /** Read, and not managed. */
  readonly external?: boolean | undefined;
  readonly protect?: boolean | undefined;
  readonly taint?: boolean | undefined;
  readonly retainOnDelete?: boolean | undefined;
  readonly deletedWith?: string | undefined;
  readonly replaceWith?: readonly string[] | undefined;
  readonly initErrors?: readonly string[] | undefined;
  readonly additionalSecretOutputs?: readonly string[] | undefined;
  readonly aliases?: readonly string[] | undefined;
  readonly customTimeouts?: CustomTimeouts | undefined;
  readonly importID?: string | undefined;
  readonly ignoreChanges?: readonly string[] | undefined;
  readonly replaceOnChanges?: readonly string[] | undefined;
  readonly replacementTrigger?: Value | undefined;
  /** Property paths. */
  readonly hideDiff?: readonly string[] | undefined;
  readonly created?: string | undefined;
  readonly modified?: string | undefined;
  readonly sourcePosition?: string | undefined;
  /** Pulumi's other fields, as it writes them. The engine sets `resourceHooks` and `refreshBeforeUpdate`. */
  readonly extra?: Properties | undefined;
}

/** A resource in a snapshot. A replaced resource shares its URN with its successor, so `key` tells them apart. */
export interface Instance extends ResourceState {
  readonly key: number;
}

export type PendingKind = "creating" | "updating" | "deleting" | "reading" | "importing";

/** A provider call that was begun, and whose outcome is not recorded. */
export interface PendingOperation {
  /** Unique for all time. The provider call carries it as `operationId`. */
  readonly id: string;
  readonly type: PendingKind;
  /** The resource as it was meant to become or, when deleting, as it was. */
  readonly resource: ResourceState;
  /** The key of the instance that is being updated, deleted or replaced, where that is known. */
  readonly key?: number | undefined;
  readonly extra?: Properties | undefined;
}

export interface Snapshot {
  /** Parents, dependencies and providers come before their users. */
  readonly resources: readonly Instance[];
  readonly pending: readonly PendingOperation[];
}

export const EMPTY_SNAPSHOT: Snapshot = { resources: [], pending: [] };

export const isEmpty = ({ resources, pending }: Snapshot): boolean => resources.length + pending.length === 0;

/** The stack's outputs. */
export const outputsOf = ({ resources }: Snapshot): Properties =>
  resources.find(({ type, parent, delete: replaced }) => type === STACK_TYPE && !parent && !replaced)?.outputs ?? {};

/** A resource's inputs, overlaid with its outputs. */
export const mergedProperties = (resource: ResourceState): Properties => ({ ...resource.inputs, ...resource.outputs });
