// Plays a run's `program` against a resource monitor, as a language SDK would. Both the recorder and our engine use it.
import { isObject, mapChildren, mapValues, secret, UNKNOWN } from "../../../src/model/values.ts";
import { registerHooks, registerTransform } from "./callbacks.ts";

export const PROJECT = "proj";
export const STACK = "dev";
export const URN_PREFIX = `urn:pulumi:${STACK}::${PROJECT}::`;
export const fullUrn = (urn) => (urn.startsWith("urn:") || urn.startsWith("*") ? urn : URN_PREFIX + urn);

const hasFailed = ({ failed }) => failed === "failed" || failed === "skipped";
const METHODS = { read: "readResource", invoke: "invoke" };

/** The labels of the earlier entries that an entry names. */
export function labelsUsedBy(entry) {
  const references = [...JSON.stringify(entry.inputs ?? {}).matchAll(/"\$ref":"([^".]*)/g)].map(([, label]) => label);
  const options = [
    entry.parent,
    entry.provider,
    entry.deletedWith,
    ...(entry.dependsOn ?? []),
    ...(entry.replaceWith ?? []),
  ];
  return [...references, ...options].filter(Boolean);
}

/** Entries go one at a time or, with `concurrently`, each as soon as those that it names are done. */
export const scriptedProgram =
  (run, { concurrently = false, onHook } = {}) =>
  async (monitor, { preview }) => {
    if (run.keepsHooks || run.program.some((entry) => entry.hooks)) await registerHooks(monitor, onHook);
    await play(run, monitor, preview, concurrently);
  };

async function play(run, monitor, preview, concurrently) {
  const known = new Map(); // label -> { urn, id, outputs, failed }
  const urnOf = (label) => label && known.get(label).urn;

  function resolve(value, dependencies) {
    if (isObject(value) && "$secret" in value) return secret(resolve(value.$secret, dependencies));
    if (!isObject(value) || !("$ref" in value)) return mapChildren(value, (v) => resolve(v, dependencies));
    const [label, key] = value.$ref.split(".");
    const source = known.get(label);
    if (source.urn) dependencies.add(source.urn);
    if (hasFailed(source)) return UNKNOWN;
    return (key === "id" ? source.id || undefined : source.outputs[key]) ?? (preview ? UNKNOWN : "missing");
  }
  const resolveAll = (values) => resolve(values ?? {}, new Set());

  const root = await monitor.registerResource({ type: "pulumi:pulumi:Stack", name: `${PROJECT}-${STACK}`, inputs: {} });

  async function declare(entry) {
    if (entry.throw) throw new Error("scripted program failure");
    const { as, kind = "custom", type = "test:index:Thing", dependsOn = [], outputs, ...options } = entry;
    const byProperty = mapValues(entry.inputs ?? {}, () => new Set());
    const inputs = mapValues(entry.inputs ?? {}, (value, key) => resolve(value, byProperty[key]));
    const propertyDependencies = mapValues(byProperty, (urns) => [...urns]);
    const provider = entry.provider && known.get(entry.provider);
    const request = {
      ...options,
      type,
      inputs,
      token: type,
      args: inputs,
      custom: kind !== "component",
      parent: urnOf(entry.parent) ?? root.urn,
      provider: provider && `${provider.urn}::${provider.id || UNKNOWN}`,
      dependencies: [...new Set([...dependsOn.map(urnOf), ...Object.values(propertyDependencies).flat()])],
      propertyDependencies,
      transforms: entry.transforms && (await Promise.all(entry.transforms.map((it) => registerTransform(monitor, it)))),
      deletedWith: urnOf(entry.deletedWith),
      replaceWith: entry.replaceWith?.map(urnOf),
      aliases: entry.aliases?.map((alias) =>
        mapValues(alias, (v, k) => (k === "urn" || k === "parent" ? fullUrn(v) : v)),
      ),
    };
    known.set(as ?? entry.name, await monitor[METHODS[kind] ?? "registerResource"](request));
  }

  const declared = new Map();
  for (const entry of run.program) {
    const done = Promise.all(labelsUsedBy(entry).map((label) => declared.get(label))).then(() => declare(entry));
    declared.set(entry.as ?? entry.name ?? done, done);
    if (!concurrently) await done;
  }
  await Promise.all(declared.values());

  for (const entry of run.program.filter((e) => e.kind === "component").reverse()) {
    const component = known.get(entry.as ?? entry.name);
    if (!hasFailed(component)) await monitor.registerResourceOutputs(component.urn, resolveAll(entry.outputs));
  }
  await monitor.registerResourceOutputs(root.urn, resolveAll(run.outputs));
}
