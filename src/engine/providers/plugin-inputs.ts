// A provider resource's inputs say which plugin it is. Pulumi keeps all but the version under `__internal`.
import { StackstepError } from "../../model/errors.ts";
import type { PluginSpec } from "../../model/goal.ts";
import { toGoJson } from "../../model/json.ts";
import type { ResourceState } from "../../model/resource.ts";
import { isProviderType, packageOf } from "../../model/urn.ts";
import {
  isObject,
  isSecret,
  type Properties,
  reveal,
  secret,
  setOwn,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import { compareVersions, fullVersion, withoutV } from "../../model/versions.ts";

export function pluginVersion(version: string | undefined): string | undefined {
  if (!version) return undefined;
  if (!fullVersion(version))
    throw new StackstepError("invalid-argument", `${JSON.stringify(version)} is not a version`);
  return withoutV(version);
}

export function withPlugin(
  inputs: Properties,
  { name, version, pluginDownloadURL, parameterization }: PluginSpec,
): Properties {
  const { envVarMappings } = isObject(inputs.__internal) ? inputs.__internal : {};
  const internal: Record<string, Value> = envVarMappings ? { envVarMappings } : {};
  if (pluginDownloadURL) internal.pluginDownloadURL = pluginDownloadURL;
  if (parameterization)
    Object.assign(internal, { name, version: version ?? "", parameterization: parameterization.value });
  const packageVersion = parameterization?.version ?? version;
  return {
    ...inputs,
    ...(packageVersion && { version: packageVersion }),
    ...(Object.keys(internal).length > 0 && { __internal: internal }),
  };
}

export interface PluginLaunch extends PluginSpec {
  /** Variables of the host's environment, each with the name that the plugin gets its value under. */
  readonly envVarMappings?: Properties | undefined;
}

export function pluginOf({ type, inputs }: Pick<ResourceState, "type" | "inputs">): PluginLaunch {
  const plain = reveal(inputs);
  const internal = isObject(plain.__internal) ? plain.__internal : {};
  const text = (value: Value | undefined) => (typeof value === "string" && value !== UNKNOWN && value) || undefined;
  const version = pluginVersion(text(plain.version));
  const pluginDownloadURL = text(internal.pluginDownloadURL ?? plain.pluginDownloadURL);
  const value = text(internal.parameterization);
  const { envVarMappings } = internal;
  const plugin = {
    name: packageOf(type),
    version,
    pluginDownloadURL,
    ...(isObject(envVarMappings) && { envVarMappings }),
  };
  if (value === undefined) return plugin;
  const parameterization = { name: packageOf(type), version: version ?? "", value };
  return { ...plugin, name: text(internal.name) ?? plugin.name, version: text(internal.version), parameterization };
}

/** By plugin name, among the providers of a state. */
export function newestPlugins(resources: readonly ResourceState[]): Map<string, PluginSpec> {
  const plugins = resources.filter(({ type }) => isProviderType(type)).map(pluginOf);
  plugins.sort((a, b) => compareVersions(a.version, b.version));
  return new Map(plugins.flatMap((plugin) => (plugin.parameterization ? [] : [[plugin.name, plugin]])));
}

/** What the plugin itself is shown. */
export const configOf = ({ __internal, ...config }: Properties): Properties => config;

export function defaultProviderName({ version, pluginDownloadURL, parameterization }: PluginSpec): string {
  const parts = [
    (parameterization?.version ?? version)?.replace(/[.+]|(?<=^[\d.]+)-/g, "_"),
    pluginDownloadURL
      ?.split("/")
      .filter(Boolean)
      .join("/")
      .replace(/[^\w./-]/g, "_"),
  ];
  return ["default", ...parts].filter(Boolean).join("_");
}

/** A default provider takes its package's config, each value as text. */
export function packageConfig(config: Properties, name: string): Properties {
  const inputs: Record<string, Value> = {};
  for (const [key, value] of Object.entries(config)) {
    if (key.startsWith(`${name}:`))
      setOwn(inputs, key.slice(name.length + 1).replace(/^config:/, ""), configText(value));
  }
  return inputs;
}

export function configText(value: Value): Value {
  const plain = reveal(value);
  const text = typeof plain === "string" ? plain : toGoJson(plain);
  return isSecret(value) || plain !== value ? secret(text) : text;
}
