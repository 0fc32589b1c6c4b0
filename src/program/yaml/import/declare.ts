// The YAML that declares imported resources, so that a program with it plans no change to them.
import { newestPlugins, pluginOf } from "../../../engine/providers/plugin-inputs.ts";
import type { PluginSpec } from "../../../model/goal.ts";
import { formatPath } from "../../../model/paths.ts";
import type { ResourceState } from "../../../model/resource.ts";
import type { Diagnostic } from "../../../model/source.ts";
import { isDefaultProvider, isProviderType, nameOf, packageOf, providerUrnOf } from "../../../model/urn.ts";
import type { Properties } from "../../../model/values.ts";
import type { Packages } from "../../../ports/packages.ts";
import { Redactor } from "../../../secrets/redactor.ts";
import type { Project } from "../project.ts";
import { keyFor, namesIn, parentOf, referenceTo } from "./names.ts";
import { propertiesOf } from "./properties.ts";
import { escapeDollars, type Written, writeYaml } from "./write.ts";

export interface Imported {
  /** The whole state after the import, with its secrets open in their envelopes. */
  readonly resources: readonly ResourceState[];
  readonly urns: ReadonlySet<string>;
  readonly config: Properties;
  /** The program that the YAML is for. Without it, a parent or a provider is taken to be declared under its name. */
  readonly project: Project | undefined;
  readonly packages: Packages;
}

type Fields = Record<string, Written | undefined>;

const isEmpty = (value: Written | undefined) =>
  value === undefined || ((value instanceof Map || Array.isArray(value)) && [...value].length === 0);
const mapOf = (fields: Fields) =>
  new Map(Object.entries(fields).filter((entry): entry is [string, Written] => !isEmpty(entry[1])));

/** The options that choose the plugin of a provider, or of a default provider's resource. */
function pluginOptions(provider: ResourceState, usual: PluginSpec | undefined): Fields {
  const { version, pluginDownloadURL: url, parameterization, envVarMappings = {} } = pluginOf(provider);
  const isImplied = parameterization || (usual && usual.version === version && usual.pluginDownloadURL === url);
  const mappings = Object.entries(envVarMappings).map(
    ([from, to]) => [escapeDollars(from), escapeDollars(String(to))] as const,
  );
  return {
    ...(!isImplied && { version, pluginDownloadURL: url && escapeDollars(url) }),
    envVarMappings: new Map(mappings),
  };
}

/** `yaml` is absent if there is nothing to declare. */
export async function declareImported({ resources: all, urns, config, project, packages }: Imported) {
  const resources = all.filter((each) => !each.delete);
  const byUrn = new Map(resources.map((each) => [each.urn, each]));
  const names = namesIn(project?.program, byUrn);
  const components = new Map(project?.components.map(({ token, body }) => [token, body]));
  const redactor = new Redactor();
  redactor.learn([config, ...all.flatMap(({ inputs, outputs }) => [inputs, outputs])]);

  const above = (resource: ResourceState) => byUrn.get(parentOf(resource) ?? "");
  const providerOf = (resource: ResourceState) =>
    isProviderType(resource.type) ? resource : byUrn.get(providerUrnOf(resource.provider ?? ""));
  const explicitOf = (resource: ResourceState) => {
    const provider = providerOf(resource);
    return provider && provider !== resource && !isDefaultProvider(provider.urn) ? provider : undefined;
  };
  const usesDefault = (resource: ResourceState) =>
    resource.custom && !isProviderType(resource.type) && !explicitOf(resource);

  const newest = newestPlugins(resources);
  /** What a resource that names no plugin is sure to get, even once the program names the imported ones' versions. */
  function usualPlugin(name: string): PluginSpec | undefined {
    const plugin = project?.plugins.get(name);
    return plugin?.version === newest.get(name)?.version ? plugin : undefined;
  }

  const wanted = new Set(urns);
  const imported = resources.filter(({ urn }) => urns.has(urn));
  if (project) {
    // A provider that the program lacks is declared too, since nothing else can serve its resources.
    for (const provider of imported.map(explicitOf))
      if (provider && !names.declarationOf(provider)) wanted.add(provider.urn);
  } else {
    const linked = new Set(imported.flatMap((each) => [above(each), explicitOf(each)]));
    for (const other of linked) if (other && !wanted.has(other.urn)) names.take(nameOf(other.urn));
  }

  const keys = new Map<string, string>();
  const keyOf = (resource: ResourceState) =>
    keys.get(resource.urn) ?? (project ? names.declarationOf(resource)?.name : keyFor(nameOf(resource.urn)));
  /** The packages for which a resource's children get an explicit provider, unless they name another. */
  const passedOn = new Map<ResourceState | undefined, ReadonlySet<string>>();

  /** Where `parent` cannot be used, the URN as an alias keeps the resource. */
  function placeOf(resource: ResourceState): Fields {
    const parent = above(resource);
    const protect = resource.protect || undefined;
    if (!parent) return { protect };
    const key = keyOf(parent);
    const isOverruled = usesDefault(resource) && passedOn.get(parent)?.has(packageOf(resource.type));
    if (key && !isOverruled)
      return { parent: referenceTo(key), protect: protect ?? (parent.protect ? false : undefined) };
    const note = key ? "under its parent it would get that one's provider" : "the program does not declare its parent";
    return { protect, aliases: [{ value: escapeDollars(resource.urn), note }] };
  }

  function warningFor(resource: ResourceState): string | undefined {
    const name = packageOf(resource.type);
    const [provider, rival] = [providerOf(resource), names.defaultProviders.get(name)];
    if (rival && usesDefault(resource))
      return `The program would move it to the provider ${rival}, and so replace it. Take it out of the state, and import it with that provider`;
    const isUndeclared = provider && pluginOf(provider).parameterization && !project?.plugins.has(name);
    return isUndeclared ? `The program must also declare the package ${name}` : undefined;
  }

  async function declare(resource: ResourceState, key: string, isGroup: boolean): Promise<Written> {
    const { urn, type, inputs } = resource;
    const [provider, explicit] = [providerOf(resource), explicitOf(resource)];
    const { properties, kept, token } = isGroup
      ? { properties: undefined, kept: Object.keys(inputs).map((input) => formatPath([input])), token: type }
      : await propertiesOf(resource, provider, packages, redactor);
    const { parent, ...place } = placeOf(resource);
    const known = new Set(kept);
    const amended = (resource.ignoreChanges ?? []).filter((path) => !known.has(path) && redactor.scrub(path) === path);
    const options = mapOf({
      parent,
      ...(explicit
        ? { provider: referenceTo(keyOf(explicit) as string) }
        : provider && pluginOptions(provider, usualPlugin(packageOf(provider.type)))),
      ...(token !== type && { aliases: [escapeDollars(urn)] }),
      ...place,
      ignoreChanges: [
        ...kept.map(escapeDollars),
        ...amended.map((path) => ({ value: escapeDollars(path), note: "else the provider would change it" })),
      ],
    });
    return mapOf({ type, name: key === nameOf(urn) ? undefined : escapeDollars(nameOf(urn)), properties, options });
  }

  /** A component that the program defines declares its own resources. */
  function isInComponent(resource: ResourceState): boolean {
    const parent = above(resource);
    const members = parent ? (components.get(parent.type)?.resources ?? []) : [];
    return members.some(({ logicalName }) => nameOf(resource.urn) === `${nameOf(parent?.urn ?? "")}-${logicalName}`);
  }

  const [declarations, groups] = [new Map<string, Written>(), new Map<string, Written>()];
  const warnings: Diagnostic[] = [];
  for (const resource of resources) {
    const { urn, type, custom } = resource;
    const inherited = passedOn.get(above(resource)) ?? new Set();
    const own = [...names.providedBy(resource), ...(explicitOf(resource) ? [packageOf(type)] : [])];
    passedOn.set(resource, own.length > 0 ? new Set([...inherited, ...own]) : inherited);
    if (!wanted.has(urn) || isInComponent(resource)) continue;

    const key = names.declarationOf(resource)?.name ?? names.take(nameOf(urn));
    keys.set(urn, key);
    const isGroup = !custom && !components.has(type);
    if (isGroup)
      groups.set(type, { value: new Map(), note: "it only holds the resources that name it as their parent" });
    const [value, note] = [await declare(resource, key, isGroup), warningFor(resource)];
    declarations.set(key, note ? { value, note } : value);
    if (note) warnings.push({ severity: "warning", urn, message: `${nameOf(urn)}: ${note}` });
  }
  const sections = mapOf({ components: groups, resources: declarations });
  return { yaml: sections.size > 0 ? writeYaml(sections) : undefined, warnings };
}
