// Where a run's providers come from: the simulation, unless the flags name real ones.
import { resolve } from "node:path";
import type { ProviderEndpoint } from "../../api/engine.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { PackageSchema, Packages } from "../../ports/packages.ts";
import type { PolicyPack } from "../../ports/policy.ts";
import type { RunInfo } from "../../ports/program.ts";
import type { ProviderHost } from "../../ports/provider.ts";
import { withDynamicProviders } from "../../providers/dynamic/provider.ts";
import { parseSchema } from "../../providers/schema/parse.ts";
import type { SimulationStore } from "../../providers/simulation/store.ts";
import { readInput } from "../disk/files.ts";
import { pairsOf, UsageError } from "./arguments.ts";
import type { RunFlags } from "./flags.ts";
import type { Terminal } from "./terminal.ts";

export interface Providers {
  readonly host: ProviderHost;
  readonly packages: Packages;
  policies?(run: RunInfo): Promise<PolicyPack[]>;
  close(): Promise<void>;
}

export const isSimulated = (flags: RunFlags): boolean =>
  !(flags.provider || flags.plugins || flags.plugin || flags.gateway);

async function readSchemas(files: readonly string[] = []): Promise<Map<string, PackageSchema>> {
  const schemas = new Map<string, PackageSchema>();
  for (const file of files) {
    const schema = await parseSchema(await readInput(file)).catch((error) => {
      throw new StackstepError(
        error instanceof StackstepError ? error.code : "invalid-file",
        `${file}: ${messageOf(error)}`,
      );
    });
    schemas.set(schema.name, schema);
  }
  return schemas;
}

export async function simulatedProviders(
  flags: RunFlags,
  store: SimulationStore & { close?(): Promise<void> },
): Promise<Providers> {
  const schemas = await readSchemas(flags.schema);
  const { createSimulation } = await import("../../providers/simulation/simulation.ts");
  const { host, packages } = await createSimulation({ store, schema: async (name) => schemas.get(name) });
  return { host: withDynamicProviders(host, []), packages, close: async () => store.close?.() };
}

function checkedUrl(flag: string, url: string): string {
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new UsageError(`--${flag} needs a URL that starts with http:// or https://`);
}

/** A package with no URL of its own goes to the plugins, or else to the gateway. */
export async function realProviders(flags: RunFlags, folder: string, { env }: Terminal): Promise<Providers> {
  const usePlugins = flags.plugins || flags.plugin;
  if (usePlugins && flags.gateway) throw new UsageError("Give plugins or --gateway, and not both");
  if (flags.placeholders) throw new UsageError("--placeholders is for the simulation, and not for real providers");
  const given = await readSchemas(flags.schema);
  const headers = Object.fromEntries(pairsOf("provider-header", "NAME=VALUE", flags["provider-header"]));
  const protocol = flags["grpc-web"] ? "grpc-web" : "connect";
  const providers: Record<string, ProviderEndpoint> = Object.fromEntries(
    pairsOf("provider", "PACKAGE=URL", flags.provider).map(([name, url]) => {
      return [name, { url: checkedUrl("provider", url), protocol, headers }];
    }),
  );
  const gateway = flags.gateway
    ? { url: checkedUrl("gateway", flags.gateway), token: env.STACKSTEP_GATEWAY_TOKEN }
    : undefined;
  const paths = Object.fromEntries(
    pairsOf("plugin", "PACKAGE=PATH", flags.plugin).map(([name, path]) => [name, resolve(path)]),
  );

  const remote = (await import("../../rpc/connect.ts")).connect({ providers, gateway });
  const plugins = usePlugins
    ? (await import("../plugins/host.ts")).pluginHost({ allow: "all", paths, cwd: resolve(folder) })
    : undefined;
  const pluginsFor = (name: string) => (Object.hasOwn(providers, name) ? undefined : plugins);
  const host: ProviderHost = {
    ...remote.host,
    load: (plugin, run, log) =>
      (pluginsFor((plugin.parameterization ?? plugin).name) ?? remote.host).load(plugin, run, log),
  };

  const fetched = new Map<string, Promise<PackageSchema | undefined>>();
  const fetchSchema = async (name: string, version: string | undefined) => {
    const text = await (pluginsFor(name) ?? remote).schema(name, version);
    return text === undefined ? undefined : parseSchema(text);
  };
  const packages: Packages = {
    async schema(name, version) {
      if (given.has(name)) return given.get(name);
      const id = `${name}@${version}`;
      if (!fetched.has(id)) fetched.set(id, fetchSchema(name, version));
      return fetched.get(id);
    },
  };
  return {
    host: withDynamicProviders(host, []),
    packages,
    policies: remote.policies,
    close: async () => void (await Promise.allSettled([remote.close(), plugins?.close()])),
  };
}
