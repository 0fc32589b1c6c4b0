// The provider of the package `pulumi-nodejs`, which hands each call to the dynamic provider that its resource names.
import { StackstepError } from "../../model/errors.ts";
import { isArray, isObject, isUnknown, type Properties, type Value } from "../../model/values.ts";
import type { DynamicMethod, DynamicProvider } from "../../ports/dynamic.ts";
import type { RunInfo } from "../../ports/program.ts";
import { InitFailedError, type Provider, type ProviderHost } from "../../ports/provider.ts";
import { DYNAMIC_PACKAGE, isReference, PROVIDER_KEY } from "./reference.ts";
import { dynamicSessions } from "./sessions.ts";

const fields = (value: Value | undefined): Properties => (isObject(value) ? value : {});
const names = (value: Value | undefined) => (isArray(value) ? value.map(String) : undefined);
const withoutProvider = ({ [PROVIDER_KEY]: _, ...rest }: Properties = {}): Properties => rest;
const withProvider = (properties: Value | undefined, reference: Value): Properties => ({
  ...fields(properties),
  [PROVIDER_KEY]: reference,
});

/** The first `__provider` that is known. */
const referenceIn = (...candidates: (Properties | undefined)[]): Value | undefined =>
  candidates.map((candidate) => candidate?.[PROVIDER_KEY]).find((value) => value !== undefined && !isUnknown(value));

/**
 * Like Pulumi's, it takes no secrets and makes no previews: the engine opens secret inputs, and keeps outputs of the
 * same names secret. `other` serves the resources whose `__provider` holds Pulumi's serialised code.
 */
export function dynamicProvider(
  registered: readonly DynamicProvider[],
  run: RunInfo,
  other: () => Promise<Provider>,
): Provider {
  const sessions = dynamicSessions(registered, run);
  let configuration: Parameters<Provider["configure"]>[0];
  let loaded: Promise<Provider> | undefined;

  function fallBack(): Promise<Provider> {
    loaded ??= other().then(async (provider) => {
      await provider.configure(configuration);
      return provider;
    });
    return loaded;
  }

  /** `undefined` if the provider has no such method. Its code never sees `__provider`. */
  async function ask(reference: string, method: DynamicMethod, ...given: (string | Properties | undefined)[]) {
    const args = given.map((arg) => (typeof arg === "string" ? arg : withoutProvider(arg)));
    const answer = await sessions.call(reference, method, args);
    if (answer.status === "failed") throw new StackstepError("provider-failed", answer.message);
    if (answer.status !== "unhealthy") return answer.status === "answered" ? answer.result : undefined;
    throw new InitFailedError({ id: answer.id, outputs: withProvider(answer.outputs, reference) }, answer.reasons);
  }

  return {
    async configure(request) {
      configuration = request;
      return {};
    },
    async check(request) {
      const { olds, news } = request;
      const reference = referenceIn(news, olds);
      if (reference === undefined && isUnknown(news[PROVIDER_KEY])) return { inputs: news };
      if (!isReference(reference)) return (await fallBack()).check(request);
      const result = await ask(reference, "check", olds, news);
      const failures = (isArray(result?.failures) ? result.failures : []).map(fields);
      return {
        inputs: withProvider(result?.inputs ?? news, news[PROVIDER_KEY] ?? reference),
        failures: failures.map(({ property, reason }) => ({
          property: String(property ?? ""),
          reason: String(reason),
        })),
      };
    },
    async diff(request) {
      const reference = referenceIn(request.news, request.oldInputs, request.oldOutputs);
      if (!isReference(reference)) return (await fallBack()).diff(request);
      const result = await ask(reference, "diff", request.id, request.oldOutputs, request.news);
      return {
        changes: result?.changes === true ? "some" : result?.changes === false ? "none" : "unknown",
        replaces: names(result?.replaces),
        stables: names(result?.stables),
        deleteBeforeReplace: result?.deleteBeforeReplace === true,
      };
    },
    async nameOperation(random, resource) {
      const reference = referenceIn(resource.inputs);
      if (reference === undefined || isReference(reference)) return random;
      return (await fallBack()).nameOperation?.(random, resource) ?? random;
    },
    async create(request) {
      const reference = referenceIn(request.inputs);
      if (!isReference(reference)) return (await fallBack()).create(request);
      const result = await ask(reference, "create", request.inputs);
      return { id: String(result?.id ?? ""), outputs: withProvider(result?.outs, reference) };
    },
    async read(request) {
      const { id, inputs, outputs } = request;
      const reference = referenceIn(inputs, outputs);
      if (reference === undefined && registered.length > 0) {
        const message = "A dynamic resource cannot be imported, since its ID does not say which provider it has";
        throw new StackstepError("unsupported", message);
      }
      if (!isReference(reference)) return (await fallBack()).read(request);
      const result = await ask(reference, "read", id, outputs);
      if (!result) return { id, outputs: withProvider(outputs, outputs?.[PROVIDER_KEY] ?? reference) };
      if (!result.id) return undefined;
      return {
        id: String(result.id),
        outputs: withProvider(result.props, outputs?.[PROVIDER_KEY] ?? reference),
        inputs: isObject(result.inputs) ? withProvider(result.inputs, reference) : undefined,
      };
    },
    async update(request) {
      const reference = referenceIn(request.news);
      if (!isReference(reference)) return (await fallBack()).update(request);
      const result = await ask(reference, "update", request.id, request.oldOutputs, request.news);
      return { outputs: withProvider(result?.outs, reference) };
    },
    async delete(request) {
      // The inputs name the newest provider that has seen the resource, even if it found nothing to update.
      const reference = referenceIn(request.oldInputs, request.oldOutputs);
      if (!isReference(reference)) return (await fallBack()).delete(request);
      await ask(reference, "delete", request.id, request.oldOutputs);
    },
    cancel: async () => (await loaded?.catch(() => undefined))?.cancel?.(),
    async close() {
      await sessions.close();
      await (await loaded?.catch(() => undefined))?.close?.();
    },
  };
}

/** Adds the host's dynamic providers to `host`. With none, it still keeps their resources from any other provider. */
export function withDynamicProviders(host: ProviderHost, registered: readonly DynamicProvider[]): ProviderHost {
  return {
    load: async (plugin, run, log) =>
      plugin.name === DYNAMIC_PACKAGE
        ? dynamicProvider(registered, run, () => host.load(plugin, run, log))
        : host.load(plugin, run, log),
    ...(host.collect ? { collect: host.collect.bind(host) } : {}),
    ...(host.acknowledge ? { acknowledge: host.acknowledge.bind(host) } : {}),
  };
}
