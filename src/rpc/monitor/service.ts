// pulumirpc.ResourceMonitor on the monitor port, for programs written with a Pulumi SDK and plugins that construct components.
import type { JsonObject } from "@bufbuild/protobuf";
import { base64Encode } from "@bufbuild/protobuf/wire";
import { Code, ConnectError, type ConnectRouter } from "@connectrpc/connect";
import { hasCode, messageOf } from "../../model/errors.ts";
import type { InvokeResult } from "../../model/goal.ts";
import type { Properties } from "../../model/values.ts";
import type { Monitor } from "../../ports/program.ts";
import { ResourceMonitor, Result } from "../gen/pulumirpc/resource_pb.ts";
import { fromStruct, toStruct } from "../wire.ts";
import { fromChoice, fromRegisterRequest, fromUrnLists, toUrnLists } from "./registration.ts";

/** An SDK takes any other result than success for an error, and to be left out by the targets is none. */
const RESULTS = { failed: Result.FAIL, skipped: Result.SKIP, "not-targeted": Result.SUCCESS };

/** These need a callback service in the program, which the monitor port has no way to reach. */
const CALLBACK_FEATURES = ["transforms", "invokeTransforms", "resourceHooks", "errorHooks"];

/** An error travels escaped and in two headers, and Node breaks the connection at 64 KiB of them. */
const MAX_ERROR_LENGTH = 4000;

const toReturn = ({ outputs, failures = [] }: InvokeResult) => ({ return: toStruct(outputs), failures: [...failures] });

/**
 * Makes a call to `pulumirpc.Callbacks.Invoke` in the caller. `request` and the result are the bytes inside that call's
 * messages. It rejects with the callback's own error message.
 */
export type InvokeCallback = (target: string, token: string, request: Uint8Array) => Promise<Uint8Array>;

export interface Caller {
  /** Reaches the caller's transforms and hooks. */
  invokeCallback?: InvokeCallback;
  /** Adds the hashes of assets that only the caller's side can read, such as its files. */
  hashAssets?(values: Properties): Promise<Properties>;
  /** Sees each call. */
  track?<T>(work: Promise<T>): Promise<T>;
}

export function routeMonitor(
  router: ConnectRouter,
  monitor: Monitor,
  { hashAssets = async (values) => values, track = (work) => work }: Caller = {},
): void {
  const values = (struct: JsonObject | undefined) => hashAssets(fromStruct(struct));
  const method =
    <Request, Response>(handle: (request: Request) => Promise<Response>) =>
    (request: Request): Promise<Response> =>
      track(handle(request)).catch((error) => {
        // The SDKs take Unavailable to mean that the engine has stopped and has said why, and so add no error.
        const stopped = hasCode(error, "cancelled") || hasCode(error, "closed");
        throw new ConnectError(messageOf(error).slice(0, MAX_ERROR_LENGTH), stopped ? Code.Unavailable : Code.Unknown);
      });

  router.service(ResourceMonitor, {
    supportsFeature: method(async ({ id }) => ({
      hasSupport: !CALLBACK_FEATURES.includes(id) && (await monitor.supportsFeature(id)),
    })),

    registerPackage: method(async ({ name, version, downloadUrl, parameterization: given }) => ({
      ref: await monitor.registerPackage({
        name,
        version: version || undefined,
        pluginDownloadURL: downloadUrl || undefined,
        parameterization: given && { name: given.name, version: given.version, value: base64Encode(given.value) },
      }),
    })),

    registerResource: method(async (request) => {
      const registration = { ...fromRegisterRequest(request), inputs: await values(request.object) };
      const { urn, id, outputs, failed, propertyDependencies } = await monitor.registerResource(registration);
      const result = failed ? RESULTS[failed] : Result.SUCCESS;
      return { urn, id, result, object: toStruct(outputs), propertyDependencies: toUrnLists(propertyDependencies) };
    }),

    registerResourceOutputs: method(async ({ urn, outputs }) => {
      await monitor.registerResourceOutputs(urn, await values(outputs));
      return {};
    }),

    readResource: method(async (request) => {
      const { id, type, name, dependencies, additionalSecretOutputs, acceptSecrets, acceptResources } = request;
      const { urn, outputs } = await monitor.readResource({
        ...fromChoice(request),
        ...{ id, type, name, dependencies, additionalSecretOutputs, acceptSecrets, acceptResources },
        parent: request.parent || undefined,
        inputs: await values(request.properties),
      });
      return { urn, properties: toStruct(outputs) };
    }),

    invoke: method(async (request) => {
      const { tok: token, acceptResources } = request;
      const args = await values(request.args);
      return toReturn(await monitor.invoke({ ...fromChoice(request), token, args, acceptResources }));
    }),

    call: method(async (request) => {
      const result = await monitor.call({
        ...fromChoice(request),
        token: request.tok,
        args: await values(request.args),
        argDependencies: fromUrnLists(request.argDependencies),
      });
      return { ...toReturn(result), returnDependencies: toUrnLists(result.outputDependencies) };
    }),
  });
}
