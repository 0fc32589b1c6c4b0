// The objects of a run whose journal no longer fits the state, because someone broke its lock and changed the stack.
import type { Orphan } from "../../api/stack.ts";
import type { JournalEntry } from "../../model/journal.ts";
import type { Snapshot } from "../../model/resource.ts";
import { isProviderType } from "../../model/urn.ts";
import type { Collected } from "../../ports/provider.ts";
import type { Place } from "./place.ts";
import { changeRecord, inParallel, readRecord } from "./records.ts";

interface Orphans {
  readonly orphans: readonly Orphan[];
}

/** What the journal made, or may have made. */
function createdIn(entries: readonly JournalEntry[]): Orphan[] {
  const creates = new Map<string, Orphan>();
  for (const entry of entries) {
    if (entry.kind === "intent") {
      const { id: operation, type, resource } = entry.operation;
      if (type === "creating" && !isProviderType(resource.type))
        creates.set(operation, { operation, urn: resource.urn });
    }
    const begun = entry.kind === "outcome" && creates.get(entry.settles ?? "");
    if (!begun) continue;
    const made = entry.edits.find((edit) => edit.kind === "put" && edit.resource.urn === begun.urn);
    if (made?.kind === "put") creates.set(begun.operation, { ...begun, id: made.resource.id });
    else creates.delete(begun.operation);
  }
  return [...creates.values()];
}

const change = ({ blobs, at }: Place, changed: (old: readonly Orphan[]) => readonly Orphan[]) =>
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

export const readOrphans = async ({ blobs, at }: Place): Promise<readonly Orphan[]> =>
  (await readRecord<Orphans>(blobs, at.orphans))?.orphans ?? [];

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
  function completed(orphan: Orphan): Orphan | [] {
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
