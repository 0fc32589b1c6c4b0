// Checks a resource's options, and puts them as the monitor takes them.
import { StackstepError } from "../../model/errors.ts";
import type { Alias, HookNames, ProviderChoice, Registration } from "../../model/goal.ts";
import { isProviderType, packageOf, providerReference } from "../../model/urn.ts";
import { mapValues, setOwn, UNKNOWN } from "../../model/values.ts";
import { dependencyUrns, nodes, type ResourceNode } from "./node.ts";
import type { Declared, Hooks, InvokeOptions, ResourceAlias, ResourceOptions } from "./option-types.ts";
import { resolveDeep } from "./output.ts";

const PLAIN_OPTIONS = [
  "deleteBeforeReplace",
  "ignoreChanges",
  "replaceOnChanges",
  "hideDiffs",
  "customTimeouts",
  "retainOnDelete",
  "additionalSecretOutputs",
] as const;
const OPTIONS = new Set<string>([
  ...PLAIN_OPTIONS,
  ...["parent", "provider", "providers", "version", "pluginDownloadURL", "dependsOn", "protect", "replaceWith"],
  ...["replacementTrigger", "aliases", "import", "deletedWith", "transformations", "transforms", "hooks"],
]);

const MOMENTS = [
  "beforeCreate",
  "afterCreate",
  "beforeUpdate",
  "afterUpdate",
  "beforeDelete",
  "afterDelete",
  "onError",
];

export const describe = ({ type, name }: Pick<Declared, "type" | "name">): string => `${type} "${name}"`;

export const misuse = (owner: string, problem: string) => new StackstepError("invalid-program", `${owner}: ${problem}`);

/** A misspelt `protect` must not pass in silence. */
export function checkOptionNames(options: object, owner: string): void {
  const stray = Object.keys(options).find((key) => !OPTIONS.has(key));
  if (stray !== undefined) throw misuse(owner, `there is no option "${stray}"`);
}

export function nodeOf(resource: unknown, owner: string, option: string): ResourceNode {
  const node = nodes.get(resource as object);
  if (!node) throw misuse(owner, `${option} must be a resource that this program declared`);
  return node;
}

export const nodesOf = (resources: readonly unknown[] | undefined, owner: string, option: string): ResourceNode[] =>
  [resources ?? []].flat().map((resource) => nodeOf(resource, owner, option));

/** The parent's providers, overlaid with those that the options name. */
export function inheritProviders(parent: ResourceNode, options: ResourceOptions, owner: string) {
  const named = [
    ...nodesOf(options.providers, owner, "providers"),
    ...nodesOf([options.provider ?? []].flat(), owner, "provider"),
  ];
  if (named.length === 0) return parent.providers;
  if (!named.every(({ type }) => isProviderType(type))) throw misuse(owner, "a provider must be made by provider()");
  return new Map([...parent.providers, ...named.map((node) => [packageOf(node.type), node] as const)]);
}

export async function referenceTo(provider: ResourceNode): Promise<string> {
  const { urn, id } = await provider.identity;
  return providerReference(urn, id || UNKNOWN);
}

export async function providerChoice(
  token: string,
  providers: ResourceNode["providers"],
  { version, pluginDownloadURL }: InvokeOptions,
): Promise<ProviderChoice> {
  // A provider has no provider, but its methods, whose tokens add a slash and a name, go to itself.
  const [name, method] = packageOf(token).split("/");
  const provider = isProviderType(token) && !method ? undefined : providers.get(name as string);
  return { provider: provider && (await referenceTo(provider)), version, pluginDownloadURL };
}

const urnOf = async (resource: unknown, owner: string, option: string) =>
  (await nodeOf(resource, owner, option).identity).urn;

async function aliasOf(alias: ResourceAlias, owner: string): Promise<Alias> {
  if (typeof alias === "string") return { urn: alias };
  const { parent, ...parts } = alias;
  if (parent === null) return { ...parts, noParent: true };
  return { ...parts, parent: typeof parent === "object" ? await urnOf(parent, owner, "an alias's parent") : parent };
}

function hookNames(hooks: Hooks, owner: string): HookNames {
  return mapValues({ ...hooks }, (given = [], moment) => {
    if (!MOMENTS.includes(moment)) throw misuse(owner, `hooks has no "${moment}", but ${MOMENTS.join(", ")}`);
    if (Array.isArray(given) && given.every((hook) => typeof hook === "object" && hook?.name))
      return given.map(({ name }) => name);
    throw misuse(
      owner,
      `hooks.${moment} must be a list of what ${moment === "onError" ? "errorHook" : "hook"}() gives`,
    );
  });
}

/** The options that only a registration has, as the monitor takes them. */
export async function registrationOptions(
  node: Pick<ResourceNode, "kind" | "order" | "protect" | "providers">,
  options: ResourceOptions,
  owner: string,
): Promise<Partial<Registration>> {
  const providers: Record<string, string> = {};
  if (node.kind !== "custom") {
    for (const [name, provider] of node.providers) setOwn(providers, name, await referenceTo(provider));
  }
  const imported = options.import === undefined ? undefined : await resolveDeep(options.import);
  if (imported && (typeof imported.value !== "string" || imported.secret)) {
    throw misuse(owner, "import must be an ID that is known and not secret");
  }
  return {
    ...Object.fromEntries(PLAIN_OPTIONS.map((key) => [key, options[key]])),
    protect: node.protect,
    hooks: options.hooks && hookNames(options.hooks, owner),
    providers: node.kind === "custom" ? undefined : providers,
    import: imported?.value as string | undefined,
    aliases: options.aliases && (await Promise.all(options.aliases.map((alias) => aliasOf(alias, owner)))),
    deletedWith: options.deletedWith && (await urnOf(options.deletedWith, owner, "deletedWith")),
    replaceWith:
      options.replaceWith && (await dependencyUrns(nodesOf(options.replaceWith, owner, "replaceWith"), node.order)),
  };
}
