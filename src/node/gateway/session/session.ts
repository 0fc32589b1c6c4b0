// What one client's run has in the gateway: its plugins, policy packs and program.
import { StackstepError } from "../../../model/errors.ts";
import type { Monitor, RunInfo } from "../../../ports/program.ts";
import type { Provider } from "../../../ports/provider.ts";
import { callMethod, createHandles, remoteObject } from "../../../rpc/calls/handles.ts";
import {
  type ClientMethods,
  type GatewayMethods,
  isChanging,
  MONITOR_METHODS,
  POLICY_METHODS,
  PROVIDER_METHODS,
} from "../../../rpc/gateway/methods.ts";
import { createPeer, type Frame } from "../../../rpc/gateway/peer.ts";
import { pluginHost } from "../../plugins/host.ts";
import type { Launcher } from "../../plugins/launcher.ts";
import { startPolicyPack } from "../../plugins/policy-pack.ts";
import { nodeProgram } from "../../plugins/program.ts";
import type { GatewayOptions } from "../options.ts";
import type { Operations } from "./operations.ts";
import { createPathGuard } from "./path-guard.ts";

interface Surroundings {
  readonly options: GatewayOptions;
  readonly launcher: Launcher;
  readonly operations: Operations;
  /** Users do not see each other's operations. */
  readonly user: string;
  post(frame: Frame): void;
  /** The client has said goodbye. */
  onEnd(): void;
}

export function createSession({ options, launcher, operations, user, post, onEnd }: Surroundings) {
  const host = pluginHost({ allow: options.allow, paths: options.plugins }, launcher);
  const guard = createPathGuard(launcher.cwd, options.allowRead ?? []);
  const providers = createHandles<{ provider: Provider; run: RunInfo }>(
    "not-found",
    "The session has no such provider",
  );
  const monitors = new Map<number, Monitor>();
  const programs = new Map<number, { readonly stop: AbortController; readonly done: Promise<void> }>();
  let packs: ReturnType<typeof startPolicyPack>[] | undefined;
  let released: Promise<unknown> | undefined;

  const keyOf = (operationId: string) => JSON.stringify([user, operationId]);

  /** The reverse channel: a monitor whose calls go to the client's. */
  function monitorFor(handle: number): Monitor {
    const known = monitors.get(handle);
    if (known) return known;
    const methods = remoteObject(MONITOR_METHODS, async (method, ...args) => {
      guard.allow(args);
      return peer.call("monitor", handle, method, args);
    });
    const monitor = { ...methods, log: (entry) => peer.notify("log", handle, entry) } as Monitor;
    monitors.set(handle, monitor);
    return monitor;
  }

  /** Old state is not checked: a stack can be refreshed and destroyed wherever its assets came from. */
  function checkPaths(request: unknown): void {
    const { news, inputs, args } = (request ?? {}) as Record<string, unknown>;
    guard.check([news, inputs, args]);
  }

  function assertLive(): void {
    if (released) throw new StackstepError("closed", "The session has ended");
  }

  function release(): Promise<unknown> {
    for (const { stop } of programs.values()) stop.abort();
    released ??= Promise.allSettled([
      host.close(),
      ...(packs ?? []).map(async (pack) => (await pack).close()),
      ...[...programs.values()].map(({ done }) => done),
    ]);
    return released;
  }

  const peer = createPeer<ClientMethods, GatewayMethods>(post, {
    async load(handle, plugin, run) {
      const provider = await host.load(plugin, run, (diagnostic) => peer.notify("log", handle, diagnostic));
      providers.add({ provider, run }, handle);
      return { handshake: provider.handshake };
    },

    provider(handle, method, request) {
      const call = async () => {
        if (method !== "read") checkPaths(request);
        return callMethod(providers.get(handle).provider, PROVIDER_METHODS, method, request);
      };
      if (!isChanging(method, request)) return call();
      const { operationId } = request as { operationId?: unknown };
      if (typeof operationId !== "string" || !operationId) {
        throw new StackstepError("invalid-argument", "A changing call must carry an operation ID");
      }
      return operations.run(keyOf(operationId), call);
    },

    component(handle, method, request, monitor) {
      const { provider, run } = providers.get(handle);
      checkPaths(request);
      return callMethod(provider, ["construct", "call"], method, request, monitorFor(monitor), run);
    },

    async unload(handle) {
      const loaded = providers.find(handle);
      providers.remove(handle);
      await loaded?.provider.close?.();
    },

    schema: (plugin) => host.schema(plugin.name, plugin.version, plugin),
    collect: (operationId) => operations.collect(keyOf(operationId)),
    acknowledge: (operationId) => operations.acknowledge(keyOf(operationId)),

    async policies(run) {
      assertLive();
      packs ??= (options.policyPacks ?? []).map((folder) => startPolicyPack(launcher, folder, run));
      return (await Promise.all(packs)).map(({ name, version }) => ({ name, version }));
    },

    async policy(index, method, subject) {
      const pack = await packs?.[index];
      if (!pack) throw new StackstepError("not-found", "The session has no such policy pack");
      return callMethod(pack, POLICY_METHODS, method, subject);
    },

    async runProgram(monitor, run) {
      assertLive();
      if (!options.program) {
        throw new StackstepError("not-found", "The gateway hosts no program. Start it with --program and a folder");
      }
      const stop = new AbortController();
      const done = nodeProgram(launcher, options.program)(monitorFor(monitor), run, stop.signal);
      programs.set(monitor, { stop, done });
      await done.finally(() => programs.delete(monitor));
    },

    stopProgram: (monitor) => programs.get(monitor)?.stop.abort(),

    end() {
      void release();
      onEnd();
    },
  });

  return {
    receive: peer.receive,
    /** Resolves once every process has ended, which waits for changing calls. */
    async close(): Promise<void> {
      peer.fail(new StackstepError("closed", "The engine that started this run is gone"));
      await release();
    },
  };
}
