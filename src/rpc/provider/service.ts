// pulumirpc.ResourceProvider on the provider port: the reverse of client.ts.
import { base64Encode } from "@bufbuild/protobuf/wire";
import { Code, ConnectError, type HandlerContext, type ServiceImpl } from "@connectrpc/connect";
import { hasCode, messageOf } from "../../model/errors.ts";
import { DIFF_KINDS } from "../../model/steps.ts";
import { packageOf, typeOf } from "../../model/urn.ts";
import { mapValues } from "../../model/values.ts";
import { type CheckResult, type DiffResult, InitFailedError, type Provider } from "../../ports/provider.ts";
import {
  type CheckRequest,
  type DiffRequest,
  ErrorResourceInitFailedSchema,
  type ResourceProvider,
  type UpdateRequest,
} from "../gen/pulumirpc/provider_pb.ts";
import { fromStruct, toStruct, WIRE_CHANGES } from "../wire.ts";

function toStatus(error: unknown): ConnectError {
  if (error instanceof ConnectError) return error;
  if (error instanceof InitFailedError) {
    const { id, outputs, inputs } = error.object;
    const value = {
      id,
      properties: toStruct(outputs),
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

const fromCheck = ({ urn, olds, news, randomSeed }: CheckRequest) => ({
  urn,
  olds: fromStruct(olds),
  news: fromStruct(news),
  randomSeed: base64Encode(randomSeed),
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

/** `choose` gets the package that the request is about, where the request says. */
export function providerService(
  choose: (context: HandlerContext, pkg: string | undefined) => Promise<Provider>,
): Partial<ServiceImpl<typeof ResourceProvider>> {
  const method =
    <Request extends object, Response>(handle: (request: Request, provider: Provider) => Promise<Response>) =>
    async (request: Request, context: HandlerContext): Promise<Response> => {
      try {
        const { urn, tok } = request as { urn?: string; tok?: string };
        const token = urn ? typeOf(urn) : tok;
        return await handle(request, await choose(context, token && packageOf(token)));
      } catch (error) {
        throw toStatus(error);
      }
    };
  const newOperation = (preview: boolean) => (preview ? "" : crypto.randomUUID());

  return {
    // On the wire, to shake hands is to promise previews.
    handshake: method(async (_, { handshake }) => implemented(handshake?.supportsPreview ? handshake : undefined)),
    getPluginInfo: () => ({}),
    getSchema: method(async (_, provider) => ({ schema: implemented(await provider.getSchema?.()) })),
    checkConfig: method(async (r, provider) => toChecked(implemented(await provider.checkConfig?.(fromCheck(r))))),
    diffConfig: method(async (r, provider) => toDiff(implemented(await provider.diffConfig?.(fromChange(r))))),
    configure: method(({ urn = "", id = "", args }, provider) =>
      provider.configure({ urn, id, args: fromStruct(args) }),
    ),
    check: method(async (request, provider) => toChecked(await provider.check(fromCheck(request)))),
    diff: method(async (request, provider) => toDiff(await provider.diff(fromChange(request)))),

    create: method(async ({ urn, properties, timeout, preview }, provider) => {
      const request = { urn, inputs: fromStruct(properties), timeout, preview, operationId: newOperation(preview) };
      const { id, outputs } = await provider.create(request);
      return { id, properties: toStruct(outputs) };
    }),

    read: method(async ({ urn, id, inputs, properties }, provider) => {
      const outputs = fromStruct(properties);
      // An import knows nothing but the ID, which the wire says with an empty state.
      const known = inputs || Object.keys(outputs).length > 0 ? { inputs: inputs && fromStruct(inputs), outputs } : {};
      const found = await provider.read({ urn, id, ...known });
      if (!found) return {};
      return { id: found.id, properties: toStruct(found.outputs), inputs: found.inputs && toStruct(found.inputs) };
    }),

    update: method(async (request, provider) => {
      const { timeout, preview } = request;
      const change = { ...fromChange(request), timeout, preview, operationId: newOperation(preview) };
      return { properties: toStruct((await provider.update(change)).outputs) };
    }),

    delete: method(async ({ urn, id, properties, oldInputs, timeout }, provider) => {
      const olds = { oldOutputs: fromStruct(properties), oldInputs: fromStruct(oldInputs) };
      await provider.delete({ urn, id, ...olds, timeout, operationId: newOperation(false) });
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
