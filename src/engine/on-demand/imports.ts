// Brings existing objects into the state by their IDs, with no program.
import { cached } from "../../model/cached.ts";
import { differences } from "../../model/diff.ts";
import type { PluginSpec } from "../../model/goal.ts";
import { formatPath, parsePathOrKey } from "../../model/paths.ts";
import type { Instance, ResourceState } from "../../model/resource.ts";
import type { ImportEntry } from "../../model/run.ts";
import { isProviderType, makeUrn, packageOf, STACK_TYPE } from "../../model/urn.ts";
import { deepEqual, own, type Properties } from "../../model/values.ts";
import { check } from "../../plan/check.ts";
import { objectOf } from "../../plan/deletes.ts";
import { diffResource } from "../../plan/diff.ts";
import { step } from "../../plan/steps.ts";
import { type Effect, findImported } from "../effects.ts";
import { randomSeed } from "../environment.ts";
import { createdInstance, succession } from "../instances.ts";
import { drive } from "../oracle.ts";
import { defaultProviderGoal } from "../provider-choice.ts";
import { withSecretOutputs } from "../providers/conversions.ts";
import { newestPlugins, pluginVersion, withPlugin } from "../providers/plugin-inputs.ts";
import { referenceTo } from "../providers/registry.ts";
import type { Run } from "../run.ts";
import { runStep } from "../step-runner.ts";
import { importOrder, type PlacedEntry } from "./import-order.ts";

/** An entry that fails keeps only those that name it from being imported. */
export async function importResources(run: Run, entries: readonly ImportEntry[]): Promise<void> {
  const { ledger, info, reporter } = run;
  const root = makeUrn(info.stack, info.project, STACK_TYPE, `${info.project}-${info.stack}`);
  const order = importOrder(run, entries, root);
  // What is new goes after them, as it may name any.
  run.recorder.outcome(ledger.olds.resources.map(({ key }) => ({ kind: "keep", key })));
  const live = ledger.olds.resources.filter((old) => !old.delete);
  reporter.unchanged(live.map((old) => step({ op: "same", old, new: old, reason: { kind: "unchanged" } })));

  const named = order.flatMap((entry) =>
    entry.version && !entry.provider && !entry.component ? [pluginFor(entry)] : [],
  );
  const newest = newestPlugins([...live, ...named.map((plugin) => defaultProviderGoal(info, plugin).state)]);
  const present = new Map(live.map((old) => [old.urn, Promise.resolve<Instance | undefined>(old)]));
  const owners = new Map(live.filter(({ external }) => !external).map((old) => [objectOf(old), old.urn]));
  const ensure = (state: ResourceState) => cached(present, state.urn, () => create(run, state));

  for (const entry of order) {
    const { urn, type, parent, protect, component, inputs = {}, outputs = {} } = entry;
    run.outcome.throwIfStopped();
    await ensure({ urn: root, type: STACK_TYPE, custom: false, inputs: {}, outputs: {} });
    if (!(await present.get(parent))) continue;
    const state = { urn, type, custom: !component, parent, protect, inputs, outputs };
    if (component) present.set(urn, adopt(run, entry, state));
    else if (isProviderType(type)) await ensure({ ...state, inputs: withPlugin(inputs, pluginFor(entry, newest)) });
    else {
      const provider = await (entry.provider
        ? present.get(entry.provider)
        : ensure(defaultProviderGoal(info, pluginFor(entry, newest)).state));
      if (provider) present.set(urn, adopt(run, entry, { ...state, id: entry.id, provider: referenceTo(provider) }));
    }
    const imported = await present.get(urn);
    if (imported?.provider) warnIfShared(run, imported, owners);
  }
}

/** An ID need not be unique even within its type, so this is no refusal. */
function warnIfShared({ outcome }: Run, imported: Instance, owners: Map<string, string>): void {
  const { urn } = imported;
  const owner = cached(owners, objectOf(imported), () => urn);
  const message = `${urn} has the type and ID of ${owner}. If they are one object, deleting either deletes it, so remove one from the state`;
  if (owner !== urn) outcome.report({ severity: "warning", urn, message });
}

/** Without a version it is the newest of the state's and the other entries', which the next update would choose too. */
function pluginFor(entry: ImportEntry, newest?: ReadonlyMap<string, PluginSpec>): PluginSpec {
  const { parameterization: base, pluginDownloadURL } = entry;
  const name = packageOf(entry.type);
  const version = pluginVersion(entry.version);
  if (base) {
    const parameterization = { name, version: version as string, value: base.value };
    return { name: base.pluginName, version: pluginVersion(base.pluginVersion), pluginDownloadURL, parameterization };
  }
  const usual = newest?.get(name);
  return { name, version: version ?? usual?.version, pluginDownloadURL: pluginDownloadURL ?? usual?.pluginDownloadURL };
}

/** The root or a provider. */
async function create(run: Run, state: ResourceState): Promise<Instance | undefined> {
  run.reporter.redactor.learn(state.inputs);
  const checked = await drive(run, check({ state }, {}, state.inputs)).catch((error) =>
    run.outcome.reportError(error, "provider-failed", state.urn),
  );
  if (!checked) return undefined;
  const next = run.ledger.newInstance({ state }, checked.inputs);
  return (await runStep(run, step({ op: "create", new: next, reason: { kind: "new" } }))).result;
}

async function adopt(run: Run, entry: PlacedEntry, state: ResourceState): Promise<Instance | undefined> {
  run.reporter.redactor.learn([state.inputs, state.outputs]);
  const next = run.ledger.newInstance({ state });
  const reason = { kind: "import", id: entry.id ?? "" } as const;
  return (await runStep(run, step({ op: "import", new: next, reason }), () => record(run, entry, next))).result;
}

async function record(run: Run, { properties = [] }: ImportEntry, next: Instance): Promise<Effect> {
  const isGiven = !next.custom || Object.keys(next.outputs).length > 0;
  // Outputs are marked by all the given inputs, before `properties` drops any.
  const found = isGiven ? { ...withSecretOutputs(next), id: next.id ?? "" } : await findImported(run, next);
  const filled = Object.entries(next.inputs).filter(([key]) => (own(found.inputs, key) ?? null) === null);
  const all = { ...found.inputs, ...Object.fromEntries(filled) };
  const inputs = Object.fromEntries(
    Object.entries(all).filter(([key]) => properties.length === 0 || properties.includes(key)),
  );
  const read = createdInstance(run, { ...next, inputs }, found);
  const checked = next.custom ? await checkedInputs(run, read, all) : undefined;
  const ignoreChanges = checked ? await pathsToIgnore(run, read, checked) : [];
  const result = ignoreChanges.length > 0 ? { ...read, ignoreChanges } : read;
  return { result, edits: succession(run, undefined, result) };
}

/** The object is what it is, so inputs that its provider would refuse do not stop the import. */
async function checkedInputs(run: Run, { urn, provider, inputs: news }: Instance, olds: Properties) {
  const session = await run.providers.session(provider);
  const { inputs, failures = [] } = await session.check({ urn, olds, news, randomSeed: randomSeed(run.environment) });
  for (const { property, reason } of failures) {
    const message = `${urn} is imported, but a program must mend ${property || "its inputs"}: ${reason}`;
    run.outcome.report({ severity: "warning", urn, message });
  }
  return failures.length === 0 ? inputs : undefined;
}

/** What the provider's Check adds to the inputs that it read, or alters, and its Diff would then change in the object. */
async function pathsToIgnore(run: Run, read: Instance, checked: Properties): Promise<string[]> {
  const amended = differences(read.inputs, checked);
  if (amended.length === 0) return [];
  // The next preview reports a Diff that fails.
  const diff = await drive(run, diffResource(read, read, checked)).catch(() => undefined);
  if (diff?.changes !== "some") return [];
  const named = [diff.diffs ?? [], diff.replaces ?? [], Object.keys(diff.detailedDiff ?? {})].flat();
  const changed = new Set(named.map((text) => parsePathOrKey(text)[0]));
  const paths = amended
    .filter(({ path }) => (changed.size === 0 || changed.has(path[0])) && !path.includes("__defaults"))
    // An item that only one side has cannot be ignored by itself.
    .map(({ path, before, after }) =>
      typeof path.at(-1) === "number" && (before === undefined || after === undefined) ? path.slice(0, -1) : path,
    )
    .filter((path) => deepEqual(parsePathOrKey(formatPath(path)), path));
  return [...new Set(paths.map(formatPath))];
}
