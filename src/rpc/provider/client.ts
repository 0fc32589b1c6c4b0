// The provider port on pulumirpc.ResourceProvider, whatever carries the calls.
import { base64Decode } from "@bufbuild/protobuf/wire";
import { StackstepError, unlessUnimplemented } from "../../model/errors.ts";
import type { PluginSpec } from "../../model/goal.ts";
import { DIFF_KINDS } from "../../model/steps.ts";
import { packageOf, parseUrn, typeOf } from "../../model/urn.ts";
import { mapValues, type Properties, reveal } from "../../model/values.ts";
import type { Capabilities, CheckRequest, DiffRequest, DiffResult, Provider } from "../../ports/provider.ts";
import {
  type CheckFailure,
  type ConfigureResponse,
  type ProviderHandshakeResponse,
  ResourceProvider,
} from "../gen/pulumirpc/provider_pb.ts";
import { fromStruct, type Send, toStruct, WIRE_CHANGES } from "../wire.ts";
import { fromAnswer, fromStatus } from "./errors.ts";

const rpc = ResourceProvider.method;

/** In the order of the enum on the wire. */
export const NAMING_MODES = ["propose", "enforce", "disable"] as const;

function fromCapabilities(
  answer: ProviderHandshakeResponse | ConfigureResponse,
  supportsPreview: boolean,
): Capabilities {
  const { acceptSecrets, acceptResources, acceptOutputs, supportsAutonamingConfiguration: names } = answer;
  return { acceptSecrets, acceptResources, acceptOutputs, supportsPreview, ...(names && { supportsAutonaming: true }) };
}

export const withPortErrors =
  (send: Send): Send =>
  (method, request, traits) =>
    send(method, request, traits).catch((error) => Promise.reject(fromStatus(error, traits?.changing)));

export const fromFailures = (failures: readonly CheckFailure[]) =>
  failures.map(({ property, reason }) => ({ property, reason }));

function identify(urn: string) {
  const { name, type } = parseUrn(urn);
  return { urn, name, type };
}

const toChange = (request: DiffRequest) => ({
  ...identify(request.urn),
  id: request.id,
  olds: toStruct(request.oldOutputs),
  oldInputs: toStruct(request.oldInputs),
  news: toStruct(request.news),
  ignoreChanges: [...request.ignoreChanges],
});

function toVariables(urn: string, args: Properties): Record<string, string> {
  const settings = Object.entries(reveal(args)).filter(([key]) => key !== "version");
  return Object.fromEntries(
    settings.map(([key, value]) => [
      `${packageOf(typeOf(urn))}:config:${key}`,
      typeof value === "string" ? value : JSON.stringify(value),
    ]),
  );
}

/** Where a plugin's process runs. A provider behind a URL has no such place. */
interface Surroundings {
  readonly engineAddress?: string;
  readonly rootDirectory?: string;
  readonly programDirectory?: string;
}

async function shakeHands(send: Send, surroundings: Surroundings): Promise<Capabilities | undefined> {
  const request = {
    ...surroundings,
    configureWithUrn: true,
    invokeWithPreview: true,
    supportsRefreshBeforeUpdate: true,
  };
  const answer = await unlessUnimplemented(send(rpc.handshake, request));
  return answer && fromCapabilities(answer, true);
}

async function parameterize(send: Send, { name, parameterization: wanted }: PluginSpec): Promise<void> {
  if (!wanted) return;
  const became = await send(rpc.parameterize, { value: { ...wanted, value: base64Decode(wanted.value) } });
  if (became.name !== wanted.name) {
    throw new StackstepError("provider-failed", `The plugin ${name} became ${became.name}, and not ${wanted.name}`);
  }
}

/** Greets the provider, and gives it every method but Construct and Call, which need a way to call back. */
export async function openProvider(carrier: Send, plugin: PluginSpec, where: Surroundings = {}): Promise<Provider> {
  const send = withPortErrors(carrier);
  const handshake = await shakeHands(send, where);
  await parameterize(send, plugin);

  const checkWith =
    (method: typeof rpc.check) =>
    async ({ autonaming, ...request }: CheckRequest) => {
      const { inputs, failures } = await send(method, {
        ...identify(request.urn),
        olds: toStruct(request.olds),
        news: toStruct(request.news),
        randomSeed: base64Decode(request.randomSeed),
        autonaming: autonaming && { ...autonaming, mode: NAMING_MODES.indexOf(autonaming.mode) },
      });
      return { inputs: fromStruct(inputs), failures: fromFailures(failures) };
    };

  const diffWith =
    (method: typeof rpc.diff) =>
    async (request: DiffRequest): Promise<DiffResult> => {
      const answer = await send(method, toChange(request));
      const { diffs, replaces, stables, deleteBeforeReplace } = answer;
      const detailedDiff = answer.hasDetailedDiff
        ? mapValues(answer.detailedDiff, ({ kind, inputDiff }) => ({ kind: DIFF_KINDS[kind] ?? "update", inputDiff }))
        : undefined;
      const changes = WIRE_CHANGES[answer.changes] ?? "unknown";
      return { changes, diffs, replaces, stables, deleteBeforeReplace, detailedDiff };
    };

  return {
    handshake,
    checkConfig: checkWith(rpc.checkConfig),
    diffConfig: diffWith(rpc.diffConfig),
    check: checkWith(rpc.check),
    diff: diffWith(rpc.diff),

    async configure({ urn, id, args }) {
      const answer = await send(rpc.configure, {
        ...identify(urn),
        id,
        args: toStruct(args),
        variables: toVariables(urn, args),
        acceptSecrets: true,
        acceptResources: true,
        sendsOldInputs: true,
        sendsOldInputsToDelete: true,
      });
      return handshake ?? fromCapabilities(answer, answer.supportsPreview);
    },

    async create({ urn, inputs, timeout, preview }) {
      const request = { ...identify(urn), properties: toStruct(inputs), timeout, preview };
      const made = await send(rpc.create, request, { changing: !preview, timeout });
      return { id: made.id, ...fromAnswer(made) };
    },

    async read({ urn, id, inputs, outputs, timeout }) {
      const request = { ...identify(urn), id, properties: toStruct(outputs), inputs: inputs && toStruct(inputs) };
      const found = await send(rpc.read, { ...request, timeout });
      if (!found.id) return undefined;
      return { id: found.id, ...fromAnswer(found), inputs: found.inputs && fromStruct(found.inputs) };
    },

    async update(request) {
      const { timeout, preview } = request;
      const change = { ...toChange(request), timeout, preview };
      return fromAnswer(await send(rpc.update, change, { changing: !preview, timeout }));
    },

    async delete({ urn, id, oldInputs, oldOutputs, timeout }) {
      const olds = { properties: toStruct(oldOutputs), oldInputs: toStruct(oldInputs) };
      await send(rpc.delete, { ...identify(urn), ...olds, id, timeout }, { changing: true, timeout });
    },

    async invoke({ token, args, preview }) {
      const answer = await send(rpc.invoke, { tok: token, args: toStruct(args), preview });
      return { outputs: fromStruct(answer.return), failures: fromFailures(answer.failures) };
    },

    async getSchema() {
      const { name: subpackageName, version: subpackageVersion } = plugin.parameterization ?? {};
      return (await send(rpc.getSchema, { subpackageName, subpackageVersion })).schema;
    },

    async cancel() {
      // A provider is free to ignore the request.
      await send(rpc.cancel, {}).catch(() => {});
    },
  };
}

/** `undefined` if the provider has no schema. The Node SDK says that with an empty object. */
export async function schemaOf(provider: Provider): Promise<string | undefined> {
  const schema = await unlessUnimplemented(provider.getSchema?.());
  return schema && schema !== "{}" ? schema : undefined;
}
