// What the backends that keep a state in Pulumi's format share.
import { toPulumiDeployment } from "../formats/deployment.ts";
import type { Snapshot } from "../model/resource.ts";
import { containsSecret, deepEqual, isOutputValue, isSecret, mapChildren, type Value } from "../model/values.ts";
import type { State, UpdateEnd } from "./port.ts";

const asJson = (snapshot: Snapshot) => toPulumiDeployment({ snapshot }, { showSecrets: true });

/** Whether an update would write the same resources again. */
export const leavesAsItWas = ({ state: { snapshot }, entries, rename }: UpdateEnd, before: State): boolean =>
  Boolean(entries || rename) &&
  snapshot.resources.length === before.snapshot.resources.length &&
  deepEqual(asJson(snapshot), asJson(before.snapshot));

const blank = (value: Value): Value =>
  isSecret(value) || (isOutputValue(value) && containsSecret(value)) ? null : mapChildren(value, blank);

/** For a stack with no key. What a provider has made must not be lost for want of one. */
export const withNullForSecrets = <T>(data: T): T => blank(data as Value) as T;
