// The provider, policy and program ports, served by a gateway.
import type { GatewayEndpoint } from "../../api/engine.ts";
import { hasCode, messageOf, StackstepError } from "../../model/errors.ts";
import type { PluginSpec } from "../../model/goal.ts";
import type { Diagnostic } from "../../model/source.ts";
import type { PolicyPack } from "../../ports/policy.ts";
import type { Monitor, Program, RunInfo } from "../../ports/program.ts";
import { type Collected, InitFailedError, type Provider, type ProviderHost } from "../../ports/provider.ts";
import { callMethod, createHandles, remoteObject } from "../calls/handles.ts";
import {
  type ClientMethods,
  isChanging,
  MONITOR_METHODS,
  POLICY_METHODS,
  PROVIDER_METHODS,
  type ProviderMethod,
} from "./methods.ts";
import type { Handlers } from "./peer.ts";
import { openSession, type Session } from "./session.ts";

export interface GatewayClient extends Required<ProviderHost> {
  policies(run: RunInfo): Promise<PolicyPack[]>;
  readonly program: Program;
  schema(plugin: PluginSpec): Promise<string | undefined>;
  close(): Promise<void>;
}

export function gatewayClient(endpoint: GatewayEndpoint): GatewayClient {
  /** The run's monitors, and each provider's log. */
  const shared = createHandles<Pick<Monitor, "log">>("not-found", "The client has no such monitor or log");
  const monitorHandles = new Map<Monitor, number>();
  let lastHandle = 0;
  let opening: Promise<Session> | undefined;
  let latest: Session | undefined;

  const share = (target: Pick<Monitor, "log">) => (lastHandle = shared.add(target));

  function handleOf(monitor: Monitor): number {
    const handle = monitorHandles.get(monitor) ?? share(monitor);
    monitorHandles.set(monitor, handle);
    return handle;
  }

  const handlers: Handlers<ClientMethods> = {
    log: (handle, diagnostic) => shared.get(handle).log(diagnostic),
    monitor: (handle, method, args) => callMethod(shared.get(handle), MONITOR_METHODS, method, ...args),
  };
  const warn = (message: string) => shared.find(lastHandle)?.log({ severity: "warning", message });

  /** The live session, or a new one. */
  async function connected(): Promise<Session> {
    if (latest && !latest.ended()) return latest;
    opening ??= openSession(endpoint, handlers, warn)
      .then((session) => (latest = session))
      .finally(() => (opening = undefined));
    return opening;
  }

  const collect = async (operationId: string) => (await connected()).call("collect", operationId);

  /** The session ended under a changing call. The gateway keeps outcomes for longer than sessions, so ask it. */
  async function recover(operationId: string, loss: unknown): Promise<unknown> {
    const outcome = await collect(operationId).catch((): Collected => ({ status: "unknown" }));
    if (outcome.status === "succeeded") return { id: outcome.id, outputs: outcome.outputs };
    if (outcome.status === "init-failed") throw new InitFailedError(outcome.object, outcome.reasons);
    if (outcome.status === "failed") throw new StackstepError("provider-failed", outcome.message);
    throw new StackstepError("outcome-unknown", messageOf(loss));
  }

  async function load(plugin: PluginSpec, run: RunInfo, log: (diagnostic: Diagnostic) => void): Promise<Provider> {
    const named = (error: unknown): never => {
      if (!hasCode(error, "provider-unreachable")) throw error;
      throw new StackstepError(error.code, `The provider ${plugin.name} is out of reach. ${error.message}`);
    };
    const session = await connected().catch(named);
    const handle = share({ log });
    const { handshake } = await session.call("load", handle, plugin, run).catch(named);

    function call(method: ProviderMethod, request: unknown): Promise<unknown> {
      const sent = !session.ended();
      return session.call("provider", handle, method, request).catch((error) => {
        if (!sent || error !== session.ended() || !isChanging(method, request)) return named(error);
        return recover((request as { operationId: string }).operationId, error);
      });
    }
    const component = (method: "construct" | "call") => (request: unknown, monitor: Monitor) =>
      session.call("component", handle, method, request, handleOf(monitor)).catch(named);

    return {
      ...remoteObject(PROVIDER_METHODS, call),
      handshake,
      construct: component("construct"),
      call: component("call"),
      close: () => session.call("unload", handle).catch(() => {}),
    } as unknown as Provider;
  }

  return {
    load,
    collect,
    acknowledge: (operationId) => latest?.notify("acknowledge", operationId),
    schema: async (plugin) => (await connected()).call("schema", plugin),

    async policies(run) {
      const session = await connected();
      return (await session.call("policies", run)).map((pack, index) => ({
        ...pack,
        ...remoteObject(POLICY_METHODS, (method, subject) => session.call("policy", index, method, subject)),
      }));
    },

    async program(monitor, run, signal) {
      const session = await connected();
      if (signal.aborted) throw new StackstepError("cancelled", "The run stopped before the program started");
      const handle = handleOf(monitor);
      const stop = () => session.notify("stopProgram", handle);
      signal.addEventListener("abort", stop);
      await session.call("runProgram", handle, run).finally(() => signal.removeEventListener("abort", stop));
    },

    async close() {
      await opening?.catch(() => {});
      await latest?.close();
    },
  };
}
