// Checks the entries of an import, and puts each after the parent and provider that it names.
import { addTo } from "../../graph/order.ts";
import { type ErrorCode, StackstepError } from "../../model/errors.ts";
import type { Instance } from "../../model/resource.ts";
import type { ImportEntry } from "../../model/run.ts";
import { isProviderType, PROVIDER_TYPE_PREFIX, packageOf, typeOf } from "../../model/urn.ts";
import { containsUnknown, own, reveal } from "../../model/values.ts";
import { checkProperties, urnOf } from "../goals.ts";
import { configText } from "../providers/plugin-inputs.ts";
import type { Run } from "../run.ts";

/** `parent` and `provider` are URNs. */
export interface PlacedEntry extends ImportEntry {
  readonly urn: string;
  readonly parent: string;
}

const refusal = (code: ErrorCode, { name }: ImportEntry, cause: string, urn?: string) =>
  new StackstepError(code, `${urn ?? name} cannot be imported: ${cause}`, { urn });

/** Leaves out the entries that the state has already. Throws before anything is imported. */
export function importOrder(
  { info, ledger: { olds } }: Pick<Run, "info" | "ledger">,
  entries: readonly ImportEntry[],
  root: string,
): PlacedEntry[] {
  const named = new Map<string, ImportEntry[]>();
  for (const entry of entries) addTo(named, entry.name, entry);
  /** By the name and by the URN of each entry that has its place. */
  const urns = new Map([[root, root]]);
  const resolve = (text: string) => urns.get(text) ?? olds.live(text)?.urn;
  const waiting = new Map<string, ImportEntry[]>();
  const placed: PlacedEntry[] = [];

  const queue = [...entries];
  for (const entry of queue) {
    const links = [entry.parent, entry.provider].flatMap((text) => text || []);
    const shared = links.find((text) => (named.get(text)?.length ?? 0) > 1);
    if (shared) throw refusal("invalid-argument", entry, `several entries are named ${shared}, so give a URN`);
    const missing = links.find((text) => !resolve(text));
    if (missing) {
      addTo(waiting, missing, entry);
      continue;
    }
    const parent = resolve(entry.parent || root) as string;
    const urn = urnOf(info, { type: entry.type, name: entry.name, parent }, !entry.component);
    const next = { ...entry, urn, parent, provider: entry.provider && resolve(entry.provider) };
    if (urns.has(urn)) throw refusal("already-exists", entry, "it is listed twice", urn);
    checkEntry(next);
    const old = olds.live(urn);
    const conflict = old && conflictWith(old, next);
    if (conflict) throw refusal("already-exists", entry, conflict, urn);
    if (!old) placed.push(next);
    for (const text of [urn, entry.name]) {
      urns.set(text, urn);
      for (const released of waiting.get(text) ?? []) queue.push(released);
      waiting.delete(text);
    }
  }
  for (const [text, [entry]] of waiting)
    throw refusal("not-found", entry as ImportEntry, `${text} is not in the state, and is not imported before it`);
  return placed;
}

const isObjectEntry = ({ component, type }: ImportEntry): boolean => !component && !isProviderType(type);

/** Why the state's resource under the entry's URN is not what importing the entry would give. */
function conflictWith(old: Instance, entry: PlacedEntry): string | undefined {
  const isSame = isObjectEntry(entry)
    ? old.id === entry.id || old.importID === entry.id
    : old.custom === !entry.component;
  if (!isSame) return "the state has another resource under that URN";
  if (old.external) return "the stack only reads it; give it the import option in the program";
  if (!isProviderType(entry.type)) return undefined;
  // The objects that name it would be looked for in another account or region than was asked.
  const other = Object.entries(reveal(entry.inputs ?? {})).find(
    ([key, value]) => configText(value) !== configText(reveal(own(old.inputs, key) ?? null)),
  );
  return other && `the state has that provider with another ${other[0]}`;
}

function checkEntry(entry: PlacedEntry): void {
  const { urn, type, id, provider, inputs, outputs, version, parameterization, properties = [] } = entry;
  const invalid = (cause: string) => refusal("invalid-argument", entry, cause, urn);
  if (isObjectEntry(entry) && (typeof id !== "string" || !id)) throw invalid("it has no ID");
  if (entry.component && isProviderType(type)) throw invalid("a provider is not a component");
  if (!isObjectEntry(entry) && (id || provider)) throw invalid("a component or a provider takes no ID or provider");
  if (containsUnknown([id ?? "", checkProperties(inputs), checkProperties(outputs)]))
    throw invalid("a value is unknown");
  if (!Array.isArray(properties)) throw invalid("its properties are not a list of names");
  if (parameterization && !version) throw invalid("a parameterized package needs its version");
  if (provider && typeOf(provider) !== PROVIDER_TYPE_PREFIX + packageOf(type))
    throw refusal("not-found", entry, `${provider} is not a provider of its package`, urn);
}
