// The provider, policy and program ports, served by a gateway.
import type { GatewayEndpoint } from "../../api/engine.ts";
import { hasCode, messageOf, StackstepError } from "../../model/errors.ts";
import type { PluginSpec, Registration } from "../../model/goal.ts";
import { once } from "../../model/once.ts";
import type { Diagnostic } from "../../model/source.ts";
import type { PolicyPack } from "../../ports/policy.ts";
import type { Monitor, RunInfo } from "../../ports/program.ts";
import {
  type CallRecord,
  type Collected,
  InitFailedError,
  type Provider,
  type ProviderHost,
} from "../../ports/provider.ts";
import { callMethod, createHandles, remoteObject } from "../calls/handles.ts";
import {
  type ClientMethods,
  isChanging,
  MONITOR_METHODS,
  POLICY_METHODS,
  PROVIDER_METHODS,
  type ProviderMethod,
  tooOld,
  withUpgradeAdvice,
} from "./methods.ts";
import type { Handlers } from "./peer.ts";
import { createQueues } from "./queues.ts";
import { openSession, type Session } from "./session.ts";

export interface GatewayClient extends Required<ProviderHost> {
  policies(run: RunInfo): Promise<PolicyPack[]>;
  program(monitor: Monitor, run: RunInfo, signal: AbortSignal, name?: string): Promise<void>;
  /** The config of its Pulumi.yaml, if the gateway can tell. */
  programConfig(run: RunInfo, name?: string): Promise<RunInfo["config"]>;
  schema(plugin: PluginSpec): Promise<string | undefined>;
  dropQueued(): void;
  close(): Promise<void>;
}

/** `newRecord` is for a shared stack, whose calls the gateway keeps in its bucket. */
export function gatewayClient(endpoint: GatewayEndpoint, newRecord?: () => Promise<CallRecord>): GatewayClient {
  /** The run's monitors, and each provider's log. */
  const shared = createHandles<Pick<Monitor, "log">>("not-found", "The client has no such monitor or log");
  const monitorHandles = new Map<Monitor, number>();
  const records = new WeakMap<Session, () => Promise<CallRecord | undefined>>();
  const queues = createQueues();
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
    log: (handle, diagnostic) =>
      shared.get(handle).log(latest?.version === 1 ? withUpgradeAdvice(diagnostic, "The gateway") : diagnostic),
    monitor: (handle, method, args) => callMethod(shared.get(handle), MONITOR_METHODS, method, ...args),
    lend(monitor, handle, callback) {
      const session = latest as Session;
      const run = (request: unknown) => session.call("callback", handle, request);
      return callMethod(shared.get(monitor), ["registerCallback"], "registerCallback", { ...callback, run }) as string;
    },
    finish: (monitor) => (shared.get(monitor) as Monitor).finish?.(),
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
    if (outcome.status === "succeeded")
      return { id: outcome.id, outputs: outcome.outputs, refreshBeforeUpdate: outcome.refreshBeforeUpdate };
    if (outcome.status === "init-failed") throw new InitFailedError(outcome.object, outcome.reasons);
    if (outcome.status === "failed") throw new StackstepError("provider-failed", outcome.message);
    throw new StackstepError("outcome-unknown", messageOf(loss));
  }

  /** Made at a session's first changing call. `undefined` if the gateway has another backend, or none. */
  function recordOf(session: Session): Promise<CallRecord | undefined> {
    const make = async () => {
      const record = session.version >= 2 ? await newRecord?.() : undefined;
      return record && (await session.call("keepCalls", record)) ? record : undefined;
    };
    const made = records.get(session) ?? once(make);
    records.set(session, made);
    return made();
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
      const send = () => session.call("provider", handle, method, request);
      return (session.version < 2 ? queues.inTurn(method, request, run.parallel, send) : send()).catch((error) => {
        if (!sent || error !== session.ended() || !isChanging(method, request)) return named(error);
        return recover((request as { operationId: string }).operationId, error);
      });
    }
    const component = (method: "construct" | "call") => async (request: Registration, monitor: Monitor) => {
      if (request.hooks && session.version < 2) throw new StackstepError("unsupported", tooOld("The gateway", "hooks"));
      return session.call("component", handle, method, request, handleOf(monitor)).catch(named);
    };
    const nameOperation: Provider["nameOperation"] = async (random, { additionalSecretOutputs: secrets = [] }) => {
      const record = await recordOf(session).catch(named);
      if (!record) return random;
      const id = `${record.name}_${random}`;
      if (!record.key && secrets.length > 0) session.notify("withhold", id, secrets);
      return id;
    };

    return {
      ...remoteObject(PROVIDER_METHODS, call),
      ...(newRecord && { nameOperation }),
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

    async programConfig(run, name) {
      const session = await connected();
      return session.version < 2 ? {} : session.call("programConfig", run, { name });
    },

    async program(monitor, run, signal, name) {
      const session = await connected();
      if (signal.aborted) throw new StackstepError("cancelled", "The run stopped before the program started");
      if (name !== undefined && session.version < 2)
        throw new StackstepError("unsupported", tooOld("The gateway", "named programs"));
      const handle = handleOf(monitor);
      const stop = () => session.notify("stopProgram", handle);
      signal.addEventListener("abort", stop);
      const running =
        name === undefined
          ? session.call("runProgram", handle, run)
          : session.call("runNamedProgram", handle, run, name);
      await running.finally(() => signal.removeEventListener("abort", stop));
    },

    dropQueued() {
      queues.drop();
      if (latest && latest.version >= 2) latest.call("dropQueued").catch(() => {});
    },

    async close() {
      await opening?.catch(() => {});
      await latest?.close();
    },
  };
}
