// The objects of a run whose journal no longer fits the state, because someone broke its lock and changed the stack.
import type { JournalEntry } from "../../model/journal.ts";
import type { ResourceState, Snapshot } from "../../model/resource.ts";
import { isDefaultProvider, isProviderType, providerUrnOf } from "../../model/urn.ts";
import type { Collected } from "../../ports/provider.ts";
import type { StoredOrphan } from "../port.ts";
import type { Place } from "./place.ts";
import { changeRecord, inParallel, readRecord } from "./records.ts";

interface Orphans {
  readonly orphans: readonly StoredOrphan[];
}

/** What the journal made, or may have made. */
function createdIn(entries: readonly JournalEntry[]): StoredOrphan[] {
  const creates = new Map<string, StoredOrphan>();
  const chains = new Map<string | undefined, StoredOrphan["components"]>();
  function placeOf({ urn, parent, provider: reference }: ResourceState) {
    const provider = reference && providerUrnOf(reference);
    const explicit = provider && !isDefaultProvider(provider) ? provider : undefined;
    return { urn, parent, provider: explicit, components: chains.get(parent) };
  }
  for (const entry of entries) {
    for (const edit of entry.kind === "outcome" ? entry.edits : []) {
      if (edit.kind !== "put" || edit.resource.custom) continue;
      const { urn, parent } = edit.resource;
      chains.set(urn, [...(chains.get(parent) ?? []), { urn, parent }]);
    }
    if (entry.kind === "intent") {
      const { id: operation, type, resource } = entry.operation;
      if (type === "creating" && !isProviderType(resource.type))
        creates.set(operation, { operation, ...placeOf(resource) });
    }
    const begun = entry.kind === "outcome" && creates.get(entry.settles ?? "");
    if (!begun) continue;
    const made = entry.edits.find((edit) => edit.kind === "put" && edit.resource.urn === begun.urn);
    if (made?.kind === "put") creates.set(begun.operation, { ...begun, id: made.resource.id });
    else creates.delete(begun.operation);
  }
  return [...creates.values()];
}

const change = ({ blobs, at }: Place, changed: (old: readonly StoredOrphan[]) => readonly StoredOrphan[]) =>
  changeRecord<Orphans>(blobs, at.orphans, (old) => ({ orphans: changed(old?.orphans ?? []) }));

export async function recordOrphans(place: Place, entries: readonly JournalEntry[], state: Snapshot): Promise<void> {
  const known = new Set([
    ...state.resources.map(({ urn, id }) => `${urn} ${id}`),
    ...state.pending.map(({ id }) => id),
  ]);
  const found = createdIn(entries).filter(
    ({ operation, urn, id }) => !known.has(`${urn} ${id}`) && !known.has(operation),
  );
  const again = new Set(found.map(({ operation }) => operation));
  if (found.length > 0)
    await change(place, (old) => [...old.filter(({ operation }) => !again.has(operation)), ...found]);
}

export const readOrphans = async ({ recent, at }: Place): Promise<readonly StoredOrphan[]> =>
  (await readRecord<Orphans>(recent, at.orphans))?.orphans ?? [];

/** Gives those that may have been made their IDs, or forgets them, where their outcomes can be had. */
export async function completeOrphans(
  place: Place,
  collect: (operation: string) => Promise<Collected | undefined>,
): Promise<void> {
  const unsure = (await readOrphans(place)).filter(({ id }) => id === undefined);
  const outcomes = new Map(
    await inParallel(unsure, async ({ operation }) => [operation, await collect(operation)] as const),
  );
  if (![...outcomes.values()].some(Boolean)) return;
  function completed(orphan: StoredOrphan): StoredOrphan | [] {
    const outcome = outcomes.get(orphan.operation);
    if (outcome?.status === "succeeded") return { ...orphan, id: outcome.id };
    if (outcome?.status === "init-failed") return { ...orphan, id: outcome.object.id };
    return outcome?.status === "failed" ? [] : orphan;
  }
  await change(place, (old) => old.flatMap(completed));
}

export function forgetOrphans(place: Place, operations: readonly string[]): Promise<void> {
  const settled = new Set(operations);
  return change(place, (old) => old.filter(({ operation }) => !settled.has(operation)));
}
