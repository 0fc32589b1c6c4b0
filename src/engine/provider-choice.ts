// Which provider serves a request: the one that it names, its parent's, or a default provider.
import { cached } from "../model/cached.ts";
import { StackstepError } from "../model/errors.ts";
import type { PluginSpec, ProviderChoice, Registration } from "../model/goal.ts";
import { parseJson } from "../model/json.ts";
import type { ResourceState } from "../model/resource.ts";
import {
  isDefaultProvider,
  isProviderType,
  makeUrn,
  PROVIDER_TYPE_PREFIX,
  packageOf,
  providerUrnOf,
  typeOf,
} from "../model/urn.ts";
import { isArray, own, reveal } from "../model/values.ts";
import type { Goal } from "../plan/steps.ts";
import type { RunInfo } from "../ports/program.ts";
import { checkProviderReference } from "./goals.ts";
import {
  defaultProviderName,
  newestPlugins,
  packageConfig,
  pluginVersion,
  withPlugin,
} from "./providers/plugin-inputs.ts";
import { referenceTo } from "./providers/registry.ts";
import type { Run } from "./run.ts";

type ByPackage = Readonly<Record<string, string>>;
type Deploy = (goal: Goal) => Promise<{ readonly result?: ResourceState | undefined }>;

export class ProviderChooser {
  readonly #run: Pick<Run, "info" | "outcome">;
  readonly #deploy: Deploy;
  readonly #packages = new Map<string, PluginSpec>();
  readonly #newest: ReadonlyMap<string, PluginSpec>;
  /** By the default provider's URN. */
  readonly #defaults = new Map<string, Promise<string>>();
  /** By a parent's URN: the explicit providers that its children inherit. */
  readonly #inherited = new Map<string, ByPackage>();

  constructor(run: Pick<Run, "info" | "outcome" | "ledger">, deploy: Deploy) {
    this.#run = run;
    this.#deploy = deploy;
    this.#newest = newestPlugins(run.ledger.olds.resources);
  }

  registerPackage(plugin: PluginSpec): string {
    if (!plugin?.name) throw new StackstepError("invalid-argument", "A package needs a name");
    const spec = { ...plugin, version: pluginVersion(plugin.version) };
    const same = [...this.#packages].find(([, known]) => JSON.stringify(known) === JSON.stringify(spec));
    const reference = same?.[0] ?? `package-${this.#packages.size + 1}`;
    this.#packages.set(reference, spec);
    return reference;
  }

  pluginFor(token: string, { version, pluginDownloadURL, packageRef }: ProviderChoice): PluginSpec {
    if (!packageRef) {
      // As in Pulumi, a request with no version stays with the newest one that the state has.
      const newest = this.#newest.get(packageOf(token));
      const url = pluginDownloadURL?.replace(/\/$/, "") || newest?.pluginDownloadURL;
      return { name: packageOf(token), version: pluginVersion(version) ?? newest?.version, pluginDownloadURL: url };
    }
    const plugin = this.#packages.get(packageRef);
    if (!plugin) throw new StackstepError("invalid-argument", `The package ${packageRef} has not been registered`);
    return plugin;
  }

  /** The explicit providers that are in force for a registration, by package. */
  providersFor({ provider, providers, parent }: Registration): ByPackage | undefined {
    const inherited = this.inheritedFrom(parent);
    if (!provider && !providers) return inherited;
    const named = provider && { [packageOf(typeOf(providerUrnOf(checkProviderReference(provider))))]: provider };
    return { ...inherited, ...providers, ...named };
  }

  inheritedFrom(parent = ""): ByPackage | undefined {
    return this.#inherited.get(parent);
  }

  passOn(urn: string, providers: ByPackage | undefined): void {
    if (providers) this.#inherited.set(urn, providers);
  }

  choose(token: string, choice: ProviderChoice, inForce?: ByPackage, parent?: ResourceState): string | Promise<string> {
    const explicit = choice.provider || own(inForce, packageOf(token));
    if (explicit) return checkProviderReference(explicit);
    // A child that chooses no plugin shares the default provider of a parent of its package.
    const isFree = !(choice.version || choice.pluginDownloadURL || choice.packageRef);
    const shared = isFree && parent && packageOf(parent.type) === packageOf(token) && parent.provider;
    if (shared && isDefaultProvider(providerUrnOf(shared))) return shared;
    const plugin = this.pluginFor(token, choice);
    const urn = defaultProviderUrn(this.#run.info, plugin);
    return cached(this.#defaults, urn, () => this.#register(packageOf(token), plugin));
  }

  async #register(name: string, plugin: PluginSpec): Promise<string> {
    const { info, outcome } = this.#run;
    if (name !== "pulumi" && disabledPackages(info).some((disabled) => disabled === "*" || disabled === name)) {
      throw new StackstepError(
        "provider-missing",
        `The default provider of ${name} is disabled by pulumi:disable-default-providers, so name a provider`,
      );
    }
    const goal = defaultProviderGoal(info, plugin);
    try {
      const { result } = await this.#deploy(goal);
      if (result) return referenceTo(result);
    } catch (error) {
      // Reported here, once, and not by each resource that waits for the provider.
      outcome.reportError(error, "provider-failed", goal.state.urn);
    }
    throw outcome.stop();
  }
}

const packageServedBy = (plugin: PluginSpec): string => plugin.parameterization?.name ?? plugin.name;

const defaultProviderUrn = (info: RunInfo, plugin: PluginSpec): string =>
  makeUrn(info.stack, info.project, PROVIDER_TYPE_PREFIX + packageServedBy(plugin), defaultProviderName(plugin));

export function defaultProviderGoal(info: RunInfo, plugin: PluginSpec): Goal {
  const name = packageServedBy(plugin);
  const inputs = name === "pulumi" ? {} : withPlugin(packageConfig(info.config, name), plugin);
  const urn = defaultProviderUrn(info, plugin);
  return { state: { urn, type: PROVIDER_TYPE_PREFIX + name, custom: true, inputs, outputs: {} } };
}

function disabledPackages(info: RunInfo): readonly unknown[] {
  const given = reveal(info.config["pulumi:disable-default-providers"] || []);
  const list = typeof given === "string" ? parseJson(given) : given;
  if (!isArray(list))
    throw new StackstepError("invalid-argument", "pulumi:disable-default-providers must be a list of package names");
  return list;
}

export const lacksProvider = ({ custom, provider, type }: ResourceState): boolean =>
  custom && !provider && !isProviderType(type);
