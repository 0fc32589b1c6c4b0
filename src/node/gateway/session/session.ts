// What one client's run has in the gateway: its plugins, policy packs and program.

import { recordOf } from "../../../backend/bucket/calls.ts";
import { StackstepError } from "../../../model/errors.ts";
import type { Diagnostic } from "../../../model/source.ts";
import { parseUrn } from "../../../model/urn.ts";
import { type Monitor, type RunInfo, SIMULATED_FEATURE } from "../../../ports/program.ts";
import type { Capabilities, Provider } from "../../../ports/provider.ts";
import { projectConfig } from "../../../program/nodejs/project.ts";
import { callMethod, createHandles, remoteObject } from "../../../rpc/calls/handles.ts";
import {
  type ClientMethods,
  type GatewayMethods,
  isChanging,
  MONITOR_METHODS,
  POLICY_METHODS,
  PROVIDER_METHODS,
  type ProviderMethod,
  withUpgradeAdvice,
} from "../../../rpc/gateway/methods.ts";
import { createPeer, type Frame } from "../../../rpc/gateway/peer.ts";
import { createQueues } from "../../../rpc/gateway/queues.ts";
import { type PluginHost, pluginHost } from "../../plugins/host.ts";
import type { Launcher } from "../../plugins/launcher.ts";
import { readNodeProject } from "../../plugins/node-sdk.ts";
import { startPolicyPack } from "../../plugins/policy-pack.ts";
import { nodeProgram } from "../../plugins/program.ts";
import { type KeptCalls, keepCalls } from "../bucket/kept-calls.ts";
import type { OpenBucket } from "../bucket/open.ts";
import type { GatewayOptions } from "../options.ts";
import { permissionsOf } from "../permissions.ts";
import { pluginFolder, programFolder } from "../programs.ts";
import type { Operations } from "./operations.ts";
import { createPathGuard } from "./path-guard.ts";

/** A call that has taken longer than this is not about to end. */
const QUICK_CALL_MS = 200;

interface Surroundings {
  readonly options: GatewayOptions;
  readonly launcher: Launcher;
  readonly operations: Operations;
  readonly openBucket: OpenBucket;
  /** Users see each other's operations only through a stack's bucket. */
  readonly user: string;
  /** Of the protocol, as agreed with the client. */
  readonly version: number;
  post(frame: Frame): void;
  /** The client has said goodbye. */
  onEnd(): void;
}

interface Loaded {
  readonly provider: Provider;
  readonly run: RunInfo;
  readonly cwd: string;
  /** One that does not would take a preview's Create for a real one. */
  supportsPreview?: boolean | undefined;
}

export function createSession({ options, launcher, operations, openBucket, user, version, post, onEnd }: Surroundings) {
  /** By the plugins' working folder. */
  const hosts = new Map<string, PluginHost>();
  const guard = createPathGuard(options.allowRead ?? []);
  const providers = createHandles<Loaded>("not-found", "The session has no such provider");
  const callbacks = createHandles<(request: never) => Promise<unknown>>(
    "not-found",
    "The session has no such callback",
  );
  const monitors = new Map<string, Monitor>();
  const programs = new Map<number, { readonly stop: AbortController; readonly done: Promise<void> }>();
  const queues = createQueues();
  const serving = new Set<{ readonly since: number }>();
  let packs: ReturnType<typeof startPolicyPack>[] | undefined;
  let lastProgram: string | undefined;
  let kept: KeptCalls;
  let released: Promise<unknown> | undefined;

  const keyOf = (operationId: string) => JSON.stringify([user, operationId]);

  /** The host is asked afresh each time, so that a right that is taken away ends a run's changes. */
  const permissions = () => permissionsOf(user, options.authorize?.bind(options));
  const requireRun = (run: RunInfo) => permissions().require(run, run.preview ? "preview" : "change");

  function hostIn(cwd: string): PluginHost {
    assertLive();
    const there: Launcher = {
      ...launcher,
      cwd,
      start: (launch, ...rest) => launcher.start({ cwd, ...launch }, ...rest),
    };
    const host =
      hosts.get(cwd) ??
      pluginHost({ allow: options.allow, paths: options.plugins, terraform: options.terraform }, there);
    hosts.set(cwd, host);
    return host;
  }

  const logFor = (handle: number) => (entry: Diagnostic) =>
    peer.notify("log", handle, version < 2 ? withUpgradeAdvice(entry, "This page or command") : entry);

  /** The reverse channel: a monitor whose calls go to the client's. */
  function monitorFor(handle: number, run: RunInfo): Monitor {
    const key = JSON.stringify([handle, run.project, run.stack]);
    const known = monitors.get(key);
    if (known) return known;
    const methods = remoteObject(MONITOR_METHODS, async (method, ...args) => {
      // Version 1 has no simulated runs, and its clients were never asked.
      if (version < 2 && method === "supportsFeature" && args[0] === SIMULATED_FEATURE) return false;
      guard.allow(args);
      return peer.call("monitor", handle, method, args);
    });
    const lending: Partial<Monitor> = {
      registerCallback({ run: call, ...callback }) {
        // The client says when a hook is due, and one that is not for previews may change things.
        const changes = callback.kind === "hook" && !callback.onDryRun;
        const guarded = async (request: never) => {
          if (changes) await permissions().require(run, "change");
          return call(request);
        };
        return peer.call("lend", handle, callbacks.add(guarded), callback);
      },
      finish: () => peer.call("finish", handle),
    };
    const monitor = { ...methods, ...(version >= 2 && lending), log: logFor(handle) } as Monitor;
    monitors.set(key, monitor);
    return monitor;
  }

  /** Old state is not checked: a stack can be refreshed and destroyed wherever its assets came from. */
  function checkPaths(request: unknown, cwd: string): void {
    const { news, inputs, args } = (request ?? {}) as Record<string, unknown>;
    guard.check([news, inputs, args], cwd);
  }

  function assertLive(): void {
    if (released) throw new StackstepError("closed", "The session has ended");
  }

  function release(): Promise<unknown> {
    for (const { stop } of programs.values()) stop.abort();
    released ??= Promise.allSettled([
      ...[...hosts.values()].map((host) => host.close()),
      kept?.close(),
      ...(packs ?? []).map(async (pack) => (await pack).close()),
      ...[...programs.values()].map(({ done }) => done),
    ]);
    return released;
  }

  async function callProvider(loaded: Loaded, method: ProviderMethod, request: unknown): Promise<unknown> {
    assertLive();
    if (method !== "read") checkPaths(request, loaded.cwd);
    const result = await callMethod(loaded.provider, PROVIDER_METHODS, method, request);
    if (method === "configure") loaded.supportsPreview = (result as Capabilities).supportsPreview;
    return result;
  }

  async function requireChange({ run }: Loaded, request: unknown): Promise<void> {
    if (!options.authorize) return;
    const may = permissions();
    await may.require(run, "change");
    await may.require(parseUrn(String((request as { urn?: unknown }).urn)), "change");
  }

  async function change(handle: number, method: ProviderMethod, request: unknown, operation: string): Promise<unknown> {
    const loaded = providers.get(handle);
    await requireChange(loaded, request);
    const call = () => callProvider(loaded, method, request);
    if (kept?.covers(operation)) return kept.run(operation, call);
    // Recovery would take it for a call that was never made.
    if (recordOf(operation)) throw new StackstepError("invalid-argument", "The session does not keep that record");
    return call();
  }

  async function serveProvider(handle: number, method: ProviderMethod, request: unknown): Promise<unknown> {
    if (!isChanging(method, request)) {
      const loaded = providers.get(handle);
      if ((method === "create" || method === "update") && !loaded.supportsPreview) await requireChange(loaded, request);
      return queues.inTurn(method, request, loaded.run.parallel, () => callProvider(loaded, method, request));
    }
    const { operationId } = request as { operationId?: unknown };
    if (typeof operationId !== "string" || !operationId) {
      throw new StackstepError("invalid-argument", "A changing call must carry an operation ID");
    }
    return operations.run(keyOf(operationId), () => change(handle, method, request, operationId));
  }

  async function runProgram(monitor: number, run: RunInfo, name?: string): Promise<void> {
    assertLive();
    const stop = new AbortController();
    const done = requireRun(run).then(() => {
      lastProgram = programFolder(options, name);
      return nodeProgram(launcher, lastProgram)(monitorFor(monitor, run), run, stop.signal);
    });
    programs.set(monitor, { stop, done });
    await done.finally(() => programs.delete(monitor));
  }

  const peer = createPeer<ClientMethods, GatewayMethods>(post, {
    async load(handle, plugin, run) {
      await requireRun(run);
      const cwd = pluginFolder(options, lastProgram, run.project) ?? launcher.cwd;
      const provider = await hostIn(cwd).load(plugin, run, logFor(handle));
      providers.add({ provider, run, cwd }, handle);
      return { handshake: provider.handshake };
    },

    provider(...call) {
      const mark = { since: performance.now() };
      serving.add(mark);
      return serveProvider(...call).finally(() => serving.delete(mark));
    },
    dropQueued: queues.drop,

    async component(handle, method, request, monitor) {
      const { provider, run, cwd } = providers.get(handle);
      await requireRun(run);
      checkPaths(request, cwd);
      return callMethod(provider, ["construct", "call"], method, request, monitorFor(monitor, run), run);
    },

    async unload(handle) {
      const loaded = providers.find(handle);
      providers.remove(handle);
      await loaded?.provider.close?.();
    },

    schema: (plugin) =>
      hostIn(pluginFolder(options, lastProgram) ?? launcher.cwd).schema(plugin.name, plugin.version, plugin),
    collect: (operationId) => operations.collect(keyOf(operationId)),
    acknowledge(operationId) {
      operations.acknowledge(keyOf(operationId));
      kept?.forget(operationId);
    },

    async keepCalls(record) {
      if (options.backend === undefined) return false;
      await permissions().require(record, "change");
      const calls = await keepCalls(await openBucket(), record);
      kept ??= calls;
      return calls !== undefined && kept === calls;
    },
    withhold: (operationId, outputs) => kept?.withhold(operationId, outputs),

    async policies(run) {
      await requireRun(run);
      assertLive();
      packs ??= (options.policyPacks ?? []).map((folder) =>
        startPolicyPack(launcher, folder, run, { summaries: version >= 2 }),
      );
      return (await Promise.all(packs)).map(({ name, version, policyNames }) => ({ name, version, policyNames }));
    },

    async policy(index, method, subject) {
      const pack = await packs?.[index];
      if (!pack) throw new StackstepError("not-found", "The session has no such policy pack");
      return callMethod(pack, POLICY_METHODS, method, subject);
    },

    async callback(handle, request) {
      // A transform hands these back, and a path in them would then pass for the program's own.
      const { inputs, options: given } = (request ?? {}) as Record<string, unknown>;
      guard.check([inputs, given], lastProgram ?? launcher.cwd);
      const answer = await callbacks.get(handle)(request as never);
      guard.allow(answer);
      return answer;
    },

    async programConfig(run, { name }) {
      await requireRun(run);
      return projectConfig(readNodeProject(programFolder(options, name), "Pulumi").config, run.project);
    },

    runProgram: (monitor, run) => runProgram(monitor, run),
    runNamedProgram: runProgram,
    stopProgram: (monitor) => programs.get(monitor)?.stop.abort(),

    end() {
      void release();
      onEnd();
    },
  });

  return {
    receive: peer.receive,
    expectsAnswer: () => [...serving].some(({ since }) => performance.now() - since < QUICK_CALL_MS),
    /** Resolves once every process has ended, which waits for changing calls. */
    async close(): Promise<void> {
      peer.fail(new StackstepError("closed", "The engine that started this run is gone"));
      await release();
    },
  };
}
