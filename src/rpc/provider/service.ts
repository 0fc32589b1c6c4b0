// pulumirpc.ResourceProvider on the provider port: the reverse of client.ts.
import { base64Encode } from "@bufbuild/protobuf/wire";
import { Code, ConnectError, type HandlerContext, type ServiceImpl } from "@connectrpc/connect";
import { cached } from "../../model/cached.ts";
import { hasCode, messageOf } from "../../model/errors.ts";
import { DIFF_KINDS } from "../../model/steps.ts";
import { packageOf, typeOf } from "../../model/urn.ts";
import { mapValues } from "../../model/values.ts";
import {
  type Capabilities,
  type CheckResult,
  type CloudObject,
  type DiffResult,
  InitFailedError,
  type Provider,
} from "../../ports/provider.ts";
import {
  type CheckRequest,
  type DiffRequest,
  ErrorResourceInitFailedSchema,
  type ResourceProvider,
  type UpdateRequest,
} from "../gen/pulumirpc/provider_pb.ts";
import { fromStruct, toStruct, WIRE_CHANGES } from "../wire.ts";
import { NAMING_MODES } from "./client.ts";
import { SETTINGS_HEADER, serverTurns, settingsDigest } from "./turns.ts";

const toAnswer = ({ outputs, refreshBeforeUpdate }: Omit<CloudObject, "id">) => ({
  properties: toStruct(outputs),
  refreshBeforeUpdate,
});

const toCapabilities = (given: Capabilities) => ({
  ...given,
  supportsAutonamingConfiguration: given?.supportsAutonaming,
});

function toStatus(error: unknown): ConnectError {
  if (error instanceof ConnectError) return error;
  if (error instanceof InitFailedError) {
    const { id, inputs } = error.object;
    const value = {
      id,
      ...toAnswer(error.object),
      inputs: inputs && toStruct(inputs),
      reasons: [...error.reasons],
    };
    return new ConnectError(error.message, Code.Unknown, undefined, [{ desc: ErrorResourceInitFailedSchema, value }]);
  }
  if (hasCode(error, "unimplemented")) return new ConnectError(error.message, Code.Unimplemented);
  return new ConnectError(messageOf(error), hasCode(error, "outcome-unknown") ? Code.DataLoss : Code.Unknown);
}

function implemented<T>(result: T | undefined): T {
  if (result === undefined) throw new ConnectError("the provider does not have this method", Code.Unimplemented);
  return result;
}

const fromCheck = ({ urn, olds, news, randomSeed, autonaming }: CheckRequest) => ({
  urn,
  olds: fromStruct(olds),
  news: fromStruct(news),
  randomSeed: base64Encode(randomSeed),
  ...(autonaming && {
    autonaming: { mode: NAMING_MODES[autonaming.mode] ?? "propose", proposedName: autonaming.proposedName },
  }),
});

const toChecked = ({ inputs, failures = [] }: CheckResult) => ({ inputs: toStruct(inputs), failures: [...failures] });

const fromChange = ({ urn, id, olds, oldInputs, news, ignoreChanges }: DiffRequest | UpdateRequest) => ({
  urn,
  id,
  oldOutputs: fromStruct(olds),
  oldInputs: fromStruct(oldInputs),
  news: fromStruct(news),
  ignoreChanges,
});

const toDiff = ({ changes, diffs = [], replaces = [], stables = [], ...result }: DiffResult) => ({
  changes: WIRE_CHANGES.indexOf(changes),
  diffs: [...diffs],
  replaces: [...replaces],
  stables: [...stables],
  deleteBeforeReplace: result.deleteBeforeReplace,
  hasDetailedDiff: result.detailedDiff !== undefined,
  detailedDiff: mapValues(result.detailedDiff ?? {}, ({ kind, inputDiff }) => ({
    kind: DIFF_KINDS.indexOf(kind),
    inputDiff,
  })),
});

/** Clients that cannot know of each other take turns here: Configure names its settings, and later calls quote the name. */
function shareProvider() {
  const salt = crypto.randomUUID();
  const under = serverTurns(salt);
  const configurations = new Map<string, () => Promise<unknown>>();
  return async <T>(request: object, context: HandlerContext, call: () => Promise<T>): Promise<T> => {
    if (context.method.name === "Configure") {
      const digest = settingsDigest(request, salt);
      const answer = await under<T>(digest, call);
      configurations.set(await digest, call);
      context.responseHeader.set(SETTINGS_HEADER, await digest);
      return answer;
    }
    const digest = context.requestHeader.get(SETTINGS_HEADER);
    if (!digest) return call();
    const configure = configurations.get(digest);
    if (configure) return under(Promise.resolve(digest), configure, call);
    throw new ConnectError("The provider has been started again, and has lost this run's settings", Code.Aborted);
  };
}

/** `choose` gets the package that the request is about, where the request says. */
export function providerService(
  choose: (context: HandlerContext, pkg: string | undefined) => Promise<Provider>,
): Partial<ServiceImpl<typeof ResourceProvider>> {
  const shares = new WeakMap<Provider, ReturnType<typeof shareProvider>>();
  const method =
    <Request extends object, Response>(handle: (request: Request, provider: Provider) => Promise<Response>) =>
    async (request: Request, context: HandlerContext): Promise<Response> => {
      try {
        const { urn, tok } = request as { urn?: string; tok?: string };
        const token = urn ? typeOf(urn) : tok;
        const provider = await choose(context, token && packageOf(token));
        return await cached(shares, provider, shareProvider)(request, context, () => handle(request, provider));
      } catch (error) {
        throw toStatus(error);
      }
    };
  const newOperation = (preview: boolean) => (preview ? "" : crypto.randomUUID());

  /** By URN. A client that was killed leaves its Update or Delete running here, and its recovery must read what that leaves. */
  const changes = new Map<string, Promise<unknown>>();
  function changing<T>(urn: string, call: Promise<T>): Promise<T> {
    const all: Promise<unknown> = Promise.allSettled([changes.get(urn), call]).then(
      () => changes.get(urn) === all && changes.delete(urn),
    );
    changes.set(urn, all);
    return call;
  }

  return {
    // On the wire, to shake hands is to promise previews.
    handshake: method(async (_, { handshake }) =>
      implemented(handshake?.supportsPreview ? toCapabilities(handshake) : undefined),
    ),
    getPluginInfo: () => ({}),
    getSchema: method(async (_, provider) => ({ schema: implemented(await provider.getSchema?.()) })),
    checkConfig: method(async (r, provider) => toChecked(implemented(await provider.checkConfig?.(fromCheck(r))))),
    diffConfig: method(async (r, provider) => toDiff(implemented(await provider.diffConfig?.(fromChange(r))))),
    configure: method(({ urn = "", id = "", args }, provider) =>
      provider.configure({ urn, id, args: fromStruct(args) }).then(toCapabilities),
    ),
    check: method(async (request, provider) => toChecked(await provider.check(fromCheck(request)))),
    diff: method(async (request, provider) => toDiff(await provider.diff(fromChange(request)))),

    create: method(async ({ urn, properties, timeout, preview }, provider) => {
      const request = { urn, inputs: fromStruct(properties), timeout, preview, operationId: newOperation(preview) };
      const made = await provider.create(request);
      return { id: made.id, ...toAnswer(made) };
    }),

    read: method(async ({ urn, id, inputs, properties, timeout }, provider) => {
      const outputs = fromStruct(properties);
      // An import knows nothing but the ID, which the wire says with an empty state.
      const known = inputs || Object.keys(outputs).length > 0 ? { inputs: inputs && fromStruct(inputs), outputs } : {};
      await changes.get(urn);
      const found = await provider.read({ urn, id, ...known, ...(timeout > 0 && { timeout }) });
      if (!found) return {};
      return { id: found.id, ...toAnswer(found), inputs: found.inputs && toStruct(found.inputs) };
    }),

    update: method(async (request, provider) => {
      const { timeout, preview } = request;
      const change = { ...fromChange(request), timeout, preview, operationId: newOperation(preview) };
      return toAnswer(await changing(request.urn, provider.update(change)));
    }),

    delete: method(async ({ urn, id, properties, oldInputs, timeout }, provider) => {
      const olds = { oldOutputs: fromStruct(properties), oldInputs: fromStruct(oldInputs) };
      await changing(urn, provider.delete({ urn, id, ...olds, timeout, operationId: newOperation(false) }));
      return {};
    }),

    invoke: method(async ({ tok, args, preview }, provider) => {
      const result = implemented(await provider.invoke?.({ token: tok, args: fromStruct(args), preview }));
      return { return: toStruct(result.outputs), failures: [...(result.failures ?? [])] };
    }),

    // The provider outlives one client's run, and serves others, so that client cannot cancel it.
    cancel: () => ({}),
  };
}
