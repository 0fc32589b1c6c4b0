import { StackstepError } from "../../model/errors.ts";
import type { PluginSpec } from "../../model/goal.ts";
import type { ProviderHost } from "../../ports/provider.ts";
import { NO_RUN } from "../../program/nodejs/run-info.ts";
import { schemaOf } from "../../rpc/provider/client.ts";
import { findTerraformProvider } from "../terraform/find.ts";
import type { Search } from "./find.ts";
import { createLauncher, type LaunchOptions } from "./launcher.ts";
import { startProvider } from "./provider.ts";

export type PluginOptions = LaunchOptions & Pick<Search, "allow" | "paths" | "terraform">;

export interface PluginHost extends ProviderHost {
  schema(name: string, version?: string, base?: PluginSpec): Promise<string | undefined>;
  /** Ends the plugins that still run, each once its changing calls are done. */
  close(): Promise<void>;
}

/** Providers from installed plugins and Terraform providers, one process for each. Hosts that share a launcher share its limit. */
export function pluginHost(options: PluginOptions, launcher = createLauncher(options)): PluginHost {
  const live = new Set<ReturnType<typeof startProvider>>();
  let closed = false;

  async function start(...[plugin, run, log]: Parameters<ProviderHost["load"]>) {
    const found = findTerraformProvider(plugin, { ...options, cwd: launcher.cwd, env: launcher.env });
    if (!found) return startProvider(launcher, options, plugin, run, log);
    return (await import("../terraform/provider.ts")).startTerraformProvider(launcher, found, log);
  }

  const load: ProviderHost["load"] = async (plugin, run, log) => {
    if (closed) throw new StackstepError("closed", `The plugin ${plugin.name} was not started: its run has ended`);
    const starting = start(plugin, run, log);
    const forget = () => void live.delete(starting);
    live.add(starting);
    starting.catch(forget);
    const provider = await starting;
    return { ...provider, close: () => provider.close().then(forget) };
  };

  return {
    load,
    async schema(name, version, plugin = { name, version }) {
      const provider = await load(plugin, NO_RUN, () => {});
      return schemaOf(provider).finally(provider.close);
    },
    async close() {
      closed = true;
      await Promise.allSettled([...live].map(async (provider) => (await provider).close()));
    },
  };
}
