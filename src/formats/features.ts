// Version 4 of the state format lists the features that a reader must know.
import type { ResourceState } from "../model/resource.ts";
import { anything, Malformed, omitEmpty } from "./codec.ts";

const given = (resource: ResourceState, field: string) => omitEmpty(anything).write(resource.extra?.[field]);

/** The features that show in a resource's fields. */
const USES: Readonly<Record<string, (resource: ResourceState) => unknown>> = {
  extensionParameterization: (resource) => given(resource, "extensionRef"),
  hooks: (resource) => given(resource, "resourceHooks"),
  refreshBeforeUpdate: (resource) => given(resource, "refreshBeforeUpdate"),
  replaceWith: (resource) => resource.replaceWith?.length,
  taint: (resource) => resource.taint,
  views: (resource) => given(resource, "viewOf"),
};
const KNOWN = [...Object.keys(USES), "byteString", "snippets-prototype"];
const ACTED_ON = ["hooks", "refreshBeforeUpdate", "replaceWith", "taint", "byteString"];

export const featuresUsed = (resources: readonly ResourceState[]): string[] =>
  Object.entries(USES).flatMap(([feature, uses]) => (resources.some(uses) ? [feature] : []));

/** The declared features that no field shows stay, since they may still hold. */
export const featuresToDeclare = (declared: readonly string[], used: readonly string[]): string[] =>
  [...declared.filter((feature) => !Object.hasOwn(USES, feature)), ...used].sort();

export function checkFeatures(declared: readonly string[]): void {
  const unknown = declared.filter((feature) => !KNOWN.includes(feature));
  if (unknown.length === 0) return;
  throw new Malformed(`the state needs features that Stackstep does not support: ${unknown.join(", ")}`, "unsupported");
}

export const featureWarnings = (features: readonly string[]): string[] =>
  features
    .filter((feature) => !ACTED_ON.includes(feature))
    .map(
      (feature) => `The state uses Pulumi's feature "${feature}". Stackstep keeps its fields and does not act on them.`,
    );
