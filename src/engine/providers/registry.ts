// The providers of a run: one plugin instance for each provider resource, configured when it is first used.
import { cached } from "../../model/cached.ts";
import { StackstepError, unlessUnimplemented } from "../../model/errors.ts";
import type { PluginSpec } from "../../model/goal.ts";
import type { ResourceState } from "../../model/resource.ts";
import { providerReference } from "../../model/urn.ts";
import { containsUnknown, type Properties, reveal, UNKNOWN } from "../../model/values.ts";
import type { CheckResult, DiffResult, Provider, ReadObjectRequest } from "../../ports/provider.ts";
import type { Redactor } from "../../secrets/redactor.ts";
import { answeredDiff, answeredProperties, malformed } from "./answers.ts";
import { downgrade, restoreSecrets } from "./conversions.ts";
import { configOf, pluginOf } from "./plugin-inputs.ts";
import { type Made, ProviderSession } from "./session.ts";

interface Entry {
  readonly state: ResourceState;
  plugin?: Promise<Provider> | undefined;
  session?: Promise<ProviderSession> | undefined;
}

export const referenceTo = (provider: ResourceState): string => providerReference(provider.urn, provider.id || UNKNOWN);

export class ProviderRegistry {
  readonly #loadPlugin: (plugin: PluginSpec) => Promise<Provider>;
  readonly #findOld: (reference: string) => ResourceState | undefined;
  readonly #redactor: Redactor;
  readonly #warn: (urn: string, message: string) => void;
  /** By reference. */
  readonly #entries = new Map<string, Entry>();
  /** By URN: plugins that have checked a configuration, and wait for their resource's step. */
  readonly #unconfigured = new Map<string, Promise<Provider>>();
  readonly #loaded: Promise<Provider>[] = [];
  readonly #moves = new Map<string, Promise<DiffResult>>();

  constructor(
    load: (plugin: PluginSpec) => Promise<Provider>,
    findOld: (reference: string) => ResourceState | undefined,
    redactor: Redactor,
    warn: (urn: string, message: string) => void,
  ) {
    this.#warn = warn;
    this.#redactor = redactor;
    this.#loadPlugin = load;
    this.#findOld = findOld;
  }

  /** Whether the program has registered it, or the run has had to load it. */
  has(reference: string): boolean {
    return this.#entries.has(reference);
  }

  stateOf(reference: string): ResourceState | undefined {
    return this.#entries.get(reference)?.state ?? this.#findOld(reference);
  }

  /** Puts a provider resource into use. One that is renamed or updated also serves its old reference. */
  register(state: ResourceState, old?: ResourceState): void {
    const entry = { state, plugin: this.#unconfigured.get(state.urn) };
    this.#unconfigured.delete(state.urn);
    this.#entries.set(referenceTo(state), entry);
    if (old && old.id === state.id) this.#entries.set(referenceTo(old), entry);
  }

  session(reference: string | undefined): Promise<ProviderSession> {
    const entry = this.#entry(reference ?? "");
    entry.session ??= this.#configure(entry);
    return entry.session;
  }

  /** Reads an object that must exist. */
  async find({ provider }: ResourceState, request: ReadObjectRequest): Promise<Made> {
    const found = await (await this.session(provider)).read(request);
    if (!found) throw new StackstepError("not-found", `The object ${JSON.stringify(request.id)} does not exist`);
    return found;
  }

  async checkConfig(resource: ResourceState, olds: Properties, news: Properties): Promise<CheckResult> {
    const loading = this.#load({ type: resource.type, inputs: news });
    this.#unconfigured.set(resource.urn, loading);
    const plugin = await loading;
    const request = { urn: resource.urn, olds: shown(plugin, olds), news: shown(plugin, news), randomSeed: "" };
    const result = await unlessUnimplemented(plugin.checkConfig?.(request));
    if (!result) return { inputs: news };
    // A plugin need not return the keys that choose it.
    const { version, __internal } = news;
    const inputs = restoreSecrets(answeredProperties("CheckConfig", result.inputs), news, this.#redactor, [olds]);
    this.#redactor.learn(inputs);
    if (version && inputs.version && reveal(inputs.version) !== reveal(version))
      throw malformed("CheckConfig", "it changes the provider's version");
    if (__internal && inputs.__internal)
      this.#warn(resource.urn, "The provider's value for __internal is dropped, as that key is the engine's");
    return {
      failures: result.failures,
      inputs: { ...inputs, ...(version && { version }), ...(__internal && { __internal }) },
    };
  }

  async diffConfig(resource: ResourceState, old: ResourceState, news: Properties): Promise<DiffResult> {
    const plugin = await (this.#unconfigured.get(resource.urn) ?? this.#plugin(this.#entry(referenceTo(old))));
    return askDiffConfig(plugin, resource, old, news);
  }

  /** Asked once for each pair, however many resources move between them. */
  diffProviders(from: ResourceState, to: string): Promise<DiffResult> {
    const pair = `${referenceTo(from)} ${to}`;
    const entry = this.#entry(to);
    return cached(this.#moves, pair, async () =>
      askDiffConfig(await this.#plugin(entry), entry.state, from, entry.state.inputs),
    );
  }

  async close(cancel: boolean): Promise<void> {
    await Promise.allSettled(
      this.#loaded.map(async (loading) => {
        const plugin = await loading;
        if (cancel) await plugin.cancel?.().catch(() => {});
        await plugin.close?.();
      }),
    );
  }

  #entry(reference: string): Entry {
    return cached(this.#entries, reference, () => {
      const state = this.#findOld(reference);
      if (state) return { state };
      const message = `The provider ${reference} is neither in the program nor in the state`;
      throw new StackstepError("provider-missing", message);
    });
  }

  #load(resource: Pick<ResourceState, "type" | "inputs">): Promise<Provider> {
    const loading = this.#loadPlugin(pluginOf(resource));
    this.#loaded.push(loading);
    return loading;
  }

  #plugin(entry: Entry): Promise<Provider> {
    entry.plugin ??= this.#load(entry.state);
    return entry.plugin;
  }

  async #configure(entry: Entry): Promise<ProviderSession> {
    const plugin = await this.#plugin(entry);
    const { urn, id, inputs } = entry.state;
    this.#redactor.learnConfiguration(inputs);
    if (containsUnknown(inputs)) return new ProviderSession(plugin, undefined, this.#redactor);
    return new ProviderSession(
      plugin,
      (await plugin.configure({ urn, id: id || UNKNOWN, args: configOf(inputs) })) ?? {},
      this.#redactor,
    );
  }
}

const shown = (plugin: Provider, inputs: Properties): Properties => downgrade(configOf(inputs), plugin.handshake ?? {});

async function askDiffConfig(
  plugin: Provider,
  resource: ResourceState,
  old: ResourceState,
  news: Properties,
): Promise<DiffResult> {
  const olds = { oldInputs: shown(plugin, old.inputs), oldOutputs: shown(plugin, { ...old.inputs, ...old.outputs }) };
  const request = {
    urn: resource.urn,
    id: old.id ?? "",
    ...olds,
    news: shown(plugin, news),
    ignoreChanges: resource.ignoreChanges ?? [],
  };
  return answeredDiff((await unlessUnimplemented(plugin.diffConfig?.(request))) ?? { changes: "unknown" });
}
