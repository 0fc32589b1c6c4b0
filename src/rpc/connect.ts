// A real stack's providers, policy packs and program, from its connection.
import type { Connection } from "../api/engine.ts";
import { StackstepError } from "../model/errors.ts";
import type { PluginSpec } from "../model/goal.ts";
import { own } from "../model/values.ts";
import type { PolicyPack } from "../ports/policy.ts";
import type { Program, RunInfo } from "../ports/program.ts";
import type { Provider, ProviderHost } from "../ports/provider.ts";
import { gatewayClient } from "./gateway/client.ts";
import { openProvider, schemaOf } from "./provider/client.ts";
import { endpointSend } from "./provider/endpoint.ts";
import { takeTurns } from "./provider/turns.ts";
import type { Send } from "./wire.ts";

export interface Remote {
  readonly host: ProviderHost;
  /** Starts the policy packs that the gateway hosts. */
  policies(run: RunInfo): Promise<PolicyPack[]>;
  /** The program that the gateway hosts. */
  readonly program: Program;
  schema(name: string, version?: string): Promise<string | undefined>;
  /** Ends the gateway's session, and the processes that it started. */
  close(): Promise<void>;
}

/** Serves one run. Nothing is sent until something is needed. */
export function connect(connection: Connection): Remote {
  const gateway = connection.gateway && gatewayClient(connection.gateway);
  const instancesOf = new Map<string, () => Send>();

  function direct(plugin: PluginSpec): Promise<Provider> | undefined {
    const name = plugin.parameterization?.name ?? plugin.name;
    const endpoint = own(connection.providers, name);
    if (!endpoint) return undefined;
    const instance = instancesOf.get(name) ?? takeTurns(endpointSend(name, endpoint));
    instancesOf.set(name, instance);
    const needsGateway = async (): Promise<never> => {
      const why = "must call back to the engine, which takes a gateway, and this one is connected by its URL";
      throw new StackstepError("unsupported", `Components and methods of the provider ${name} ${why}`);
    };
    return openProvider(instance(), plugin).then((provider) => ({
      ...provider,
      construct: needsGateway,
      call: needsGateway,
    }));
  }

  return {
    host: {
      ...(gateway && { collect: gateway.collect, acknowledge: gateway.acknowledge }),
      async load(plugin, run, log) {
        const provider = direct(plugin) ?? gateway?.load(plugin, run, log);
        if (provider) return provider;
        const remedy = "give the connection a URL for it, or a gateway";
        throw new StackstepError("provider-missing", `There is no provider for the package ${plugin.name}: ${remedy}`);
      },
    },
    policies: async (run) => (await gateway?.policies(run)) ?? [],
    program:
      gateway?.program ??
      (() => Promise.reject(new StackstepError("invalid-argument", "The stack has no gateway to run a program"))),
    async schema(name, version) {
      const provider = await direct({ name, version });
      return provider ? schemaOf(provider) : gateway?.schema({ name, version });
    },
    close: async () => gateway?.close(),
  };
}
