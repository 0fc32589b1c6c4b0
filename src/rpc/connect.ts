// A real stack's providers, policy packs and program, from its connection.
import type { Connection } from "../api/engine.ts";
import type { PluginLaunch } from "../engine/providers/plugin-inputs.ts";
import { StackstepError } from "../model/errors.ts";
import type { PluginSpec } from "../model/goal.ts";
import { own } from "../model/values.ts";
import type { PolicyPack } from "../ports/policy.ts";
import type { RunInfo } from "../ports/program.ts";
import type { CallRecord, Provider, ProviderHost } from "../ports/provider.ts";
import { type GatewayClient, gatewayClient } from "./gateway/client.ts";
import { checkedUrl } from "./http.ts";
import { openProvider, schemaOf } from "./provider/client.ts";
import { endpointSend } from "./provider/endpoint.ts";
import { takeTurns } from "./provider/turns.ts";

export interface Remote {
  readonly host: ProviderHost;
  /** Present if every provider is behind a gateway, which queues calls. */
  readonly dropQueued?: (() => void) | undefined;
  /** Starts the policy packs that the gateway hosts. */
  policies(run: RunInfo): Promise<PolicyPack[]>;
  /** A program that the gateway hosts. */
  readonly program: GatewayClient["program"];
  readonly programConfig?: GatewayClient["programConfig"] | undefined;
  schema(name: string, version?: string, base?: PluginSpec): Promise<string | undefined>;
  /** Ends the gateway's session, and the processes that it started. */
  close(): Promise<void>;
}

/** Serves one run. Nothing is sent until something is needed. */
export function connect(connection: Connection, newRecord?: () => Promise<CallRecord>): Remote {
  const gateway = connection.gateway && gatewayClient(connection.gateway, newRecord);

  function direct(plugin: PluginSpec): Promise<Provider> | undefined {
    const name = plugin.parameterization?.name ?? plugin.name;
    const endpoint = own(connection.providers, name);
    if (!endpoint) return undefined;
    const send = takeTurns(
      `${name} at ${checkedUrl(endpoint.url, `the provider ${name}`)}`,
      endpointSend(name, endpoint),
    );
    const needsGateway = async (): Promise<never> => {
      const why = "must call back to the engine, which takes a gateway, and this one is connected by its URL";
      throw new StackstepError("unsupported", `Components and methods of the provider ${name} ${why}`);
    };
    return openProvider(send, plugin).then((provider) => ({
      ...provider,
      construct: needsGateway,
      call: needsGateway,
      // Cancel tells a provider to end all its calls, and those of other runs may be among them.
      cancel: async () => {},
    }));
  }

  return {
    dropQueued: Object.keys(connection.providers ?? {}).length === 0 ? gateway?.dropQueued : undefined,
    host: {
      ...(gateway && { collect: gateway.collect, acknowledge: gateway.acknowledge }),
      async load({ envVarMappings, ...plugin }: PluginLaunch, run, log) {
        const message = `envVarMappings has no effect on ${plugin.name}, whose environment is set where it runs`;
        if (envVarMappings) log({ severity: "warning", code: "unsupported", message });
        const provider = direct(plugin) ?? gateway?.load(plugin, run, log);
        if (provider) return provider;
        const remedy = "give the connection a URL for it, or a gateway";
        throw new StackstepError("provider-missing", `There is no provider for the package ${plugin.name}: ${remedy}`);
      },
    },
    policies: async (run) => (await gateway?.policies(run)) ?? [],
    programConfig: gateway?.programConfig,
    program:
      gateway?.program ??
      (() => Promise.reject(new StackstepError("invalid-argument", "The stack has no gateway to run a program"))),
    async schema(name, version, plugin = { name, version }) {
      const provider = await direct(plugin);
      return provider ? schemaOf(provider) : gateway?.schema(plugin);
    },
    close: async () => gateway?.close(),
  };
}
