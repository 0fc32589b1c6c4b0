// One provider instance in a process of its own.
import type { PluginLaunch } from "../../engine/providers/plugin-inputs.ts";
import type { PluginSpec } from "../../model/goal.ts";
import { own, type Properties } from "../../model/values.ts";
import { sameVersion } from "../../model/versions.ts";
import type { Monitor, RunInfo } from "../../ports/program.ts";
import type { Provider } from "../../ports/provider.ts";
import { runEnvironment, wireRunInfo } from "../../program/nodejs/run-info.ts";
import { ResourceProvider } from "../../rpc/gen/pulumirpc/provider_pb.ts";
import type { Log } from "../../rpc/monitor/engine-service.ts";
import { fromUrnLists, toConstructOptions, toUrnLists } from "../../rpc/monitor/registration.ts";
import { type Caller, routeMonitor } from "../../rpc/monitor/service.ts";
import { fromFailures, openProvider, withPortErrors } from "../../rpc/provider/client.ts";
import { fromStruct, toStruct } from "../../rpc/wire.ts";
import { callbackClient } from "./callbacks.ts";
import { findPlugin, type Search } from "./find.ts";
import { type GrpcServer, serveGrpc } from "./grpc-server.ts";
import type { Launcher } from "./launcher.ts";
import { type Downloads, withFileHashes } from "./local-assets.ts";
import { type Plugin, startPlugin } from "./plugin.ts";

const rpc = ResourceProvider.method;

/** Construct and Call, with a monitor service for the plugin to call back. */
function componentMethods(plugin: Plugin, folder: string): Required<Pick<Provider, "construct" | "call" | "close">> {
  const send = withPortErrors(plugin.send);
  const servers = new Map<Monitor, Promise<GrpcServer>>();
  const { invokeCallback, close } = callbackClient();
  const caller: Caller = {
    invokeCallback,
    hashAssets: (values) => withFileHashes(values, folder),
    track: plugin.waitsFor,
  };

  async function context(monitor: Monitor, run: RunInfo) {
    const server =
      servers.get(monitor) ??
      serveGrpc((router) => routeMonitor(router, monitor, { ...caller, run: wireRunInfo(run) }));
    servers.set(monitor, server);
    return { ...wireRunInfo(run), monitorEndpoint: (await server).address, acceptsOutputValues: true };
  }

  return {
    async construct(request, monitor, run) {
      const { urn, state, stateDependencies } = await send(rpc.construct, {
        ...(await context(monitor, run)),
        ...toConstructOptions(request),
        inputs: toStruct(request.inputs),
      });
      return { urn, outputs: fromStruct(state), outputDependencies: fromUrnLists(stateDependencies) };
    },

    async call({ token, args, argDependencies }, monitor, run) {
      const answer = await send(rpc.call, {
        ...(await context(monitor, run)),
        tok: token,
        args: toStruct(args),
        argDependencies: toUrnLists(argDependencies),
      });
      const outputDependencies = fromUrnLists(answer.returnDependencies);
      return { outputs: fromStruct(answer.return), failures: fromFailures(answer.failures), outputDependencies };
    },

    async close() {
      await plugin.close(rpc.cancel);
      close();
      for (const server of servers.values()) (await server).close();
    },
  };
}

/**
 * Plugins tell whether an asset has changed by its hash, and take one with none to have changed. What Check returns is
 * what the later calls and the state get.
 */
function hashingMethods({ check, invoke }: Provider, folder: string): Pick<Provider, "check" | "invoke"> {
  const downloads: Downloads = new Map();
  const hashed = (values: Properties) => withFileHashes(values, folder, downloads);
  return {
    check: async (request) => check({ ...request, news: await hashed(request.news) }),
    ...(invoke && { invoke: async (request) => invoke({ ...request, args: await hashed(request.args) }) }),
  };
}

/** A plugin on PATH or at a given path is used whatever its version, so say when that is not the one asked for. */
async function warnOfOtherVersion(plugin: Plugin, { name, version }: PluginSpec, log: Log): Promise<void> {
  if (!version) return;
  const actual = (await plugin.send(rpc.getPluginInfo, {}).catch(() => undefined))?.version;
  if (!actual || sameVersion(actual, version)) return;
  log({ severity: "warning", message: `The plugin ${name} is version ${actual}, and the stack asks for ${version}` });
}

/** Only a user who may run any plugin chooses its environment. A gateway's is its operator's, and no page's. */
function mappedVariables({ envVarMappings = {} }: PluginLaunch, { env }: Launcher, { allow }: Pick<Search, "allow">) {
  const pairs = Object.entries(allow === "all" ? envVarMappings : {});
  return Object.fromEntries(
    pairs.flatMap(([from, to]) => (own(env, from) === undefined ? [] : [[String(to), String(env[from])]])),
  );
}

export async function startProvider(
  launcher: Launcher,
  search: Pick<Search, "allow" | "paths">,
  spec: PluginSpec,
  run: RunInfo,
  log: Log,
): Promise<Provider & { close(): Promise<void> }> {
  const { file, args, directory } = findPlugin(spec, { ...search, cwd: launcher.cwd, env: launcher.env });
  const launch = {
    what: `plugin ${spec.name}`,
    env: { ...mappedVariables(spec, launcher, search), ...runEnvironment(run) },
  };
  const plugin = await startPlugin(launcher, launch, (engine) => ({ file, args: [...args, engine] }), log);
  try {
    const { engineAddress } = plugin;
    const where = { engineAddress, rootDirectory: directory, programDirectory: directory };
    const provider = await openProvider(plugin.send, spec, where);
    await warnOfOtherVersion(plugin, spec, log);
    return { ...provider, ...hashingMethods(provider, launcher.cwd), ...componentMethods(plugin, launcher.cwd) };
  } catch (error) {
    await plugin.close();
    throw error;
  }
}
