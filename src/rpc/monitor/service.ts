// pulumirpc.ResourceMonitor on the monitor port, for programs written with a Pulumi SDK and plugins that construct components.
import type { JsonObject } from "@bufbuild/protobuf";
import { base64Encode } from "@bufbuild/protobuf/wire";
import { Code, ConnectError, type ConnectRouter } from "@connectrpc/connect";
import { hasCode, messageOf, StackstepError } from "../../model/errors.ts";
import type { InvokeResult } from "../../model/goal.ts";
import type { Properties } from "../../model/values.ts";
import type { Callback } from "../../ports/callbacks.ts";
import type { Monitor } from "../../ports/program.ts";
import {
  type DeploymentInfo,
  ResourceMonitor,
  ResourceMonitorFeatureSchema,
  Result,
} from "../gen/pulumirpc/resource_pb.ts";
import { fromStruct, toStruct } from "../wire.ts";
import { callbacksOver, type InvokeCallback } from "./callbacks.ts";
import { fromChoice, fromRegisterRequest, fromUrnLists, toUrnLists, withMappings } from "./registration.ts";

/** Today's SDKs take any other result than success for an error, and to be left out by the targets is none. */
const RESULTS = { failed: Result.FAIL, skipped: Result.SKIP, "not-targeted": Result.SUCCESS };

/** A monitor has these if it takes callbacks. */
const CALLBACK_FEATURES = ["transforms", "invokeTransforms", "resourceHooks", "errorHooks", "sendsOptionsToHooks"];

/** `ALIAS_SPECS` is `aliasSpecs`. */
const featureId = (name: string) => name.toLowerCase().replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** An error travels escaped and in two headers, and Node breaks the connection at 64 KiB of them. */
const MAX_ERROR_LENGTH = 4000;

const toReturn = ({ outputs, failures = [] }: InvokeResult) => ({ return: toStruct(outputs), failures: [...failures] });

export type { InvokeCallback };

export interface Caller {
  /** Without it, a newer SDK asks for each feature, and holds back its invokes itself. */
  run?: Partial<Omit<DeploymentInfo, "$typeName" | "$unknown" | "supportedFeatures">>;
  /** Its SDK is older than 3.252. Only a resource that is reported as skipped has unknown outputs there. */
  takesSkips?: boolean;
  /** Reaches the caller's transforms and hooks. */
  invokeCallback?: InvokeCallback;
  /** Adds the hashes of assets that only the caller's side can read, such as its files. */
  hashAssets?(values: Properties): Promise<Properties>;
  /** Sees each call. */
  track?<T>(work: Promise<T>): Promise<T>;
}

export interface MonitorService {
  /** Resolves once the steps that are running need the caller's hooks no more, so that a stopped run can end it. */
  hooksEnded(): Promise<void>;
}

export function routeMonitor(
  router: ConnectRouter,
  monitor: Monitor,
  { run, takesSkips, invokeCallback, hashAssets = async (values) => values, track = (work) => work }: Caller = {},
): MonitorService {
  const values = (struct: JsonObject | undefined) => hashAssets(fromStruct(struct));
  const callbacks = invokeCallback && monitor.registerCallback && callbacksOver(invokeCallback, values);
  /** The calls whose steps may still run a hook, once the caller has lent one. */
  const running = new Set<Promise<unknown>>();
  let hasHooks = false;
  let finishing: Promise<void> | undefined;

  function lend(make: (over: NonNullable<typeof callbacks>) => Callback): Promise<string> {
    if (!callbacks || !monitor.registerCallback) throw new Error("Transforms and hooks are not supported here");
    const callback = make(callbacks);
    hasHooks ||= "name" in callback;
    return monitor.registerCallback(callback);
  }

  async function stepsEnded(): Promise<void> {
    while (hasHooks && running.size > 0) await Promise.allSettled(running);
  }

  /** An SDK exits at the first refusal, which would cut off the hooks of the steps that are still running. */
  async function stepping<T>(call: Promise<T>): Promise<T> {
    running.add(call);
    return call
      .finally(() => running.delete(call))
      .catch(async (error) => {
        await stepsEnded();
        throw error;
      });
  }

  const method =
    <Request, Response>(handle: (request: Request) => Promise<Response>) =>
    (request: Request): Promise<Response> =>
      track(handle(request)).catch((error) => {
        // The SDKs take Unavailable to mean that the engine has stopped and has said why, and so add no error.
        const stopped = hasCode(error, "cancelled") || hasCode(error, "closed");
        throw new ConnectError(messageOf(error).slice(0, MAX_ERROR_LENGTH), stopped ? Code.Unavailable : Code.Unknown);
      });

  const supports = async (id: string) =>
    CALLBACK_FEATURES.includes(id) ? Boolean(callbacks) : monitor.supportsFeature(id);

  router.service(ResourceMonitor, {
    supportsFeature: method(async ({ id }) => ({ hasSupport: await supports(id) })),

    ...(run && {
      getDeploymentInfo: method(async () => {
        const features = ResourceMonitorFeatureSchema.values;
        const answers = await Promise.all(features.map(({ localName }) => supports(featureId(localName))));
        return { ...run, supportedFeatures: features.filter((_, i) => answers[i]).map(({ number }) => number) };
      }),
    }),

    registerPackage: method(async ({ name, version, downloadUrl, parameterization: given, extension }) => {
      if (extension)
        throw new StackstepError(
          "unsupported",
          `${extension.name} is an extension parameterization, which is not supported`,
        );
      return {
        ref: await monitor.registerPackage({
          name,
          version: version || undefined,
          pluginDownloadURL: downloadUrl || undefined,
          parameterization: given && { name: given.name, version: given.version, value: base64Encode(given.value) },
        }),
      };
    }),

    registerStackTransform: method(async (callback) => {
      await lend((over) => ({ kind: "stack-transform", run: over.transform(callback) }));
      return {};
    }),

    registerStackInvokeTransform: method(async (callback) => {
      await lend((over) => ({ kind: "invoke-transform", run: over.invokeTransform(callback) }));
      return {};
    }),

    registerResourceHook: method(async ({ name, callback, onDryRun, ignoreErrors }) => {
      await lend((over) => ({ kind: "hook", name, onDryRun, ignoreErrors, run: over.hook(callback) }));
      return {};
    }),

    registerErrorHook: method(async ({ name, callback }) => {
      await lend((over) => ({ kind: "error-hook", name, run: over.errorHook(callback) }));
      return {};
    }),

    signalAndWaitForShutdown: method(async () => {
      finishing ??= monitor.finish?.();
      await finishing;
      return {};
    }),

    registerResource: method(async (request) => {
      const lent = request.transforms.map((callback) =>
        lend((over) => ({ kind: "transform", run: over.transform(callback) })),
      );
      const transforms = lent.length > 0 ? await Promise.all(lent) : undefined;
      const registration = {
        ...fromRegisterRequest(request),
        transforms,
        inputs: withMappings(await values(request.object), request),
      };
      const { urn, id, outputs, failed, propertyDependencies } = await stepping(monitor.registerResource(registration));
      const unknown = failed === "not-targeted";
      const result = failed ? RESULTS[unknown && takesSkips ? "skipped" : failed] : Result.SUCCESS;
      return {
        urn,
        id,
        result,
        unknown,
        object: toStruct(outputs),
        propertyDependencies: toUrnLists(propertyDependencies),
      };
    }),

    registerResourceOutputs: method(async ({ urn, outputs }) => {
      await stepping(monitor.registerResourceOutputs(urn, await values(outputs)));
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
      const { tok: token, dependsOn } = request;
      // An SDK that follows a reference takes references, whether or not it says so.
      const acceptResources = request.acceptResources || token === "pulumi:pulumi:getResource";
      const [args, parent] = [await values(request.args), request.parent || undefined];
      const result = await monitor.invoke({ ...fromChoice(request), token, args, acceptResources, dependsOn, parent });
      return { ...toReturn(result), unknown: result.unknown ?? false };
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
  return { hooksEnded: async () => void (await Promise.allSettled([stepsEnded(), hasHooks && finishing])) };
}
