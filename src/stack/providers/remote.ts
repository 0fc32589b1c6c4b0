// A real stack's providers, for one run. The RPC code is loaded only for a stack that has a connection.

import type { Connection } from "../../api/engine.ts";
import { labelOf } from "../../backend/errors.ts";
import type { Settings } from "../../backend/port.ts";
import { StackstepError } from "../../model/errors.ts";
import { own } from "../../model/values.ts";
import type { Packages } from "../../ports/packages.ts";
import type { ProviderHost } from "../../ports/provider.ts";
import type { Remote } from "../../rpc/connect.ts";
import type { Selection } from "../workspace.ts";
import { parse } from "./schemas.ts";

/** The providers of a stack with no connection: those of the engine's host, if it has one. */
function hosted({ workspace, options }: Selection): Remote {
  const missing = (what: string) =>
    Promise.reject(
      new StackstepError("provider-missing", `The stack ${labelOf(options)} has no connection, so ${what}`),
    );
  const host: ProviderHost = workspace.host ?? { load: ({ name }) => missing(`there is no provider for ${name}`) };
  return {
    host,
    policies: async () => [],
    program: () => missing("there is no gateway to run a program"),
    async schema(name, version, plugin = { name, version }) {
      const { project, stack } = options;
      const run = { organization: "organization", project, stack, config: {}, preview: true, parallel: 1 };
      const { schemaOf } = await import("../../rpc/provider/client.ts");
      const provider = await workspace.host?.load(plugin, run, () => {});
      return provider && schemaOf(provider).finally(() => provider.close?.());
    },
    close: async () => {},
  };
}

/** A package that has no URL of its own goes to the gateway, or else to the engine's host. */
export async function connectRemote(selection: Selection, settings: Settings): Promise<Remote> {
  const { workspace, stored, open, options } = selection;
  // A shared stack stores no connection, and the gateway that keeps it has plugins too.
  const fallback: Connection | undefined =
    workspace.gateway && !workspace.host ? { gateway: workspace.gateway } : undefined;
  const connection = options.connection ?? open.connection ?? settings.connection ?? fallback;
  const local = hosted(selection);
  if (!connection) return local;
  const remote = (await import("../../rpc/connect.ts")).connect(connection, stored.newCallRecord);
  if (connection.gateway || !workspace.host) return remote;
  const serving = (name: string) => (own(connection.providers, name) ? remote : local);
  return {
    ...remote,
    host: { load: (plugin, run, log) => serving((plugin.parameterization ?? plugin).name).host.load(plugin, run, log) },
    schema: (name, version, base) => serving(name).schema(name, version, base),
  };
}

/**
 * The stored schema serves a program that names its version. Otherwise the provider is asked, once for each engine,
 * since the plugin may have been upgraded. Its answer is stored by the next run that is not a preview.
 */
export function remotePackages({ workspace, open }: Selection, remote: Remote, preview: boolean): Packages {
  const { schemas } = workspace;
  return {
    async schema(name, version, base) {
      // Other parameters give another schema under the same version.
      const exact = version && !base ? await schemas.get(name, version) : schemas.overrides.get(name);
      if (exact) return exact;
      const key = JSON.stringify([name, version, base]);
      let answer = open.providerSchemas.get(key);
      if (!answer) {
        const unstored = await remote.schema(name, version, base);
        answer = unstored === undefined ? {} : { schema: await parse(unstored), unstored };
        open.providerSchemas.set(key, answer);
      }
      const { schema, unstored } = answer;
      if (unstored !== undefined && !preview) {
        answer.unstored = undefined;
        // It is only a cache, so a run goes on without it.
        await schemas.add(unstored, schema).catch(() => {});
      }
      return schema ?? schemas.get(name);
    },
  };
}
