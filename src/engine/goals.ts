// Validates what a program sends, and turns it into a goal.
import { StackstepError } from "../model/errors.ts";
import type { ReadRequest, Registration, TimeoutOptions } from "../model/goal.ts";
import { parsePath } from "../model/paths.ts";
import type { CustomTimeouts, ResourceState } from "../model/resource.ts";
import { checkUrn, isProviderType, makeUrn, parseUrn, providerIdOf, providerUrnOf } from "../model/urn.ts";
import { isObject, mapValues, own, type Properties } from "../model/values.ts";
import type { Goal } from "../plan/steps.ts";
import type { RunInfo } from "../ports/program.ts";
import { compact } from "../state/records.ts";
import { downgrade, STORED, withOutputDependencies } from "./providers/conversions.ts";
import { valueFault } from "./value-fault.ts";

const invalid = (message: string) => new StackstepError("invalid-argument", message);

export function checkToken(token: string): void {
  if (typeof token !== "string" || !/^[^:$\s]+:[^:$\s]*:[^:$\s]+$/.test(token)) {
    throw invalid(`${JSON.stringify(token)} is not a token of the form <package>:<module>:<name>`);
  }
}

export function checkProperties(properties: Properties | undefined): Properties {
  const fault = isObject(properties ?? {}) ? valueFault(properties ?? {}) : "the properties are not an object";
  if (fault) throw invalid(fault);
  return properties ?? {};
}

export function checkProviderReference(reference: string): string {
  if (
    !parseUrn(providerUrnOf(reference) || reference).type.startsWith("pulumi:providers:") ||
    !providerIdOf(reference)
  ) {
    throw invalid(`${JSON.stringify(reference)} is not a provider reference of the form <provider's URN>::<ID>`);
  }
  return reference;
}

export function urnOf({ stack, project }: RunInfo, request: Registration | ReadRequest, strict: boolean): string {
  const { type, name, parent } = request;
  if (strict) checkToken(type);
  else if (typeof type !== "string" || !type || /::|\$|^:|:$/.test(type))
    throw invalid(`${JSON.stringify(type)} is not a type`);
  if (typeof name !== "string" || !name) throw invalid("A resource needs a name");
  return makeUrn(stack, project, type, name, parent);
}

const NONE: readonly string[] = [];

function urns(list: readonly string[] | undefined): readonly string[] {
  if (!list?.length) return NONE;
  for (const urn of list) checkUrn(urn);
  return list.length === 1 ? list : [...new Set(list)];
}

function paths(list: readonly string[] | undefined): readonly string[] | undefined {
  for (const path of list ?? []) if (parsePath(path).length === 0) throw invalid("A property path is empty");
  return list;
}

const SECONDS: Readonly<Record<string, number>> = { ns: 1e-9, us: 1e-6, µs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;

function timeouts(options: TimeoutOptions | undefined): CustomTimeouts | undefined {
  if (!options) return undefined;
  const given = (["create", "update", "delete", "read"] as const).flatMap((name) => {
    const text = options[name];
    if (!text || text === "0") return [];
    if (typeof text !== "string" || text.replace(DURATION_PART, "") !== "")
      throw invalid(`The ${name} timeout ${JSON.stringify(text)} is not a duration such as 90s or 1h30m`);
    const parts = [...text.matchAll(DURATION_PART)].map(
      ([, count, unit]) => Number(count) * (SECONDS[unit as string] as number),
    );
    return [[name, parts.reduce((sum, part) => sum + part)]];
  });
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/** A caller that names no per-property dependencies is taken to mean that each property may have any of them. */
export function dependenciesOf(request: Registration, inputs: Properties) {
  const dependencies = urns(request.dependencies);
  const given = request.propertyDependencies ?? {};
  const fallback = Object.keys(given).length === 0 && !request.remote ? dependencies : undefined;
  const propertyDependencies = mapValues(inputs, (value, key) =>
    urns(withOutputDependencies(own(given, key) ?? fallback, value)),
  );
  return { dependencies, propertyDependencies };
}

/** `parent` is the state that the parent was registered with. An option that the child sets wins, even if false. */
export const withInherited = (request: Registration, parent: ResourceState | undefined): Registration => ({
  ...request,
  protect: request.protect ?? parent?.protect,
  retainOnDelete: request.retainOnDelete ?? parent?.retainOnDelete,
  deletedWith: request.deletedWith || parent?.deletedWith,
});

export function goalOf(request: Registration, urn: string, inputs: Properties, provider: string | undefined): Goal {
  const { type, aliases, deleteBeforeReplace, reads, source, replacementTrigger } = request;
  const custom = request.custom || isProviderType(type);
  const { dependencies, propertyDependencies } = dependenciesOf(request, inputs);
  for (const alias of aliases ?? []) urns([alias.urn, alias.parent].filter((text) => text) as string[]);
  const state = compact<ResourceState>({
    urn,
    type,
    custom,
    inputs: downgrade(inputs, STORED),
    outputs: {},
    parent: request.parent,
    provider,
    dependencies,
    // Empty lists say nothing, and would be most of a record.
    propertyDependencies: withoutEmpty(propertyDependencies),
    protect: request.protect,
    retainOnDelete: request.retainOnDelete,
    deletedWith: urns(request.deletedWith ? [request.deletedWith] : [])[0],
    replaceWith: urns(request.replaceWith),
    replacementTrigger:
      replacementTrigger === undefined
        ? undefined
        : downgrade(checkProperties({ replacementTrigger }), STORED).replacementTrigger,
    additionalSecretOutputs: request.additionalSecretOutputs,
    customTimeouts: timeouts(request.customTimeouts),
    importID: custom ? request.import : undefined,
    ignoreChanges: paths(request.ignoreChanges),
    replaceOnChanges: paths(request.replaceOnChanges),
    hideDiff: paths(request.hideDiffs),
    extra: hooksOf(request),
  });
  return { state, aliases: aliases?.length ? aliases : undefined, deleteBeforeReplace, reads, source };
}

/** As Pulumi's state has them. */
function hooksOf({ hooks }: Registration): Properties | undefined {
  if (!hooks) return undefined;
  const named = Object.entries(hooks).map(([moment, names]) => [
    moment.replace(/./, (first) => first.toUpperCase()),
    names?.map(String) ?? [],
  ]);
  const resourceHooks = withoutEmpty(Object.fromEntries(named));
  return resourceHooks && { resourceHooks };
}

function withoutEmpty(lists: Record<string, readonly string[]>): Record<string, readonly string[]> | undefined {
  const entries = Object.entries(lists).filter(([, list]) => list.length > 0);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function readGoalOf(request: ReadRequest, urn: string, provider: string): Goal {
  const { type, id, parent, additionalSecretOutputs, source } = request;
  if (typeof id !== "string" || !id) throw invalid("A read needs the ID of the object");
  const inputs = downgrade(checkProperties(request.inputs), STORED);
  const links = { parent, provider, dependencies: urns(request.dependencies) };
  const state = { urn, type, custom: true, id, inputs, outputs: {}, external: true, ...links, additionalSecretOutputs };
  return { state: compact(state), source };
}
