// What providers made while the bucket was out of reach. It waits in the engine's own database, and goes to the bucket
// when that is back, where anyone's recovery collects it.
import type { JournalEntry } from "../../model/journal.ts";
import type { Collected } from "../../ports/provider.ts";
import { type Sealed, type StackKey, seal } from "./keys.ts";
import type { Place } from "./place.ts";
import { keysUnder, readRecord, recordBytes } from "./records.ts";

/** Only creates are kept, since recovery learns the outcome of any other call by reading its object. */
export async function keepOutcomes(
  { at, context }: Place,
  run: string,
  entries: readonly JournalEntry[],
  creating: ReadonlyMap<string, string>,
  key: StackKey | undefined,
): Promise<void> {
  for (const entry of entries) {
    if (entry.kind !== "outcome" || !creating.has(entry.settles ?? "")) continue;
    const put = entry.edits.find(
      (edit) => edit.kind === "put" && edit.resource.urn === creating.get(entry.settles ?? ""),
    );
    const { id = "", outputs = {}, initErrors: reasons } = put?.kind === "put" ? put.resource : {};
    const made: Collected = reasons?.length
      ? { status: "init-failed", object: { id, outputs }, reasons }
      : { status: "succeeded", id, outputs };
    const outcome = await seal<Collected>(put ? made : { status: "failed", message: "It made nothing" }, key);
    await context.outbox.set(`${at.lateOutcomes}${run}/${entry.settles}`, recordBytes({ outcome }));
  }
}

export async function deliverOutcomes({ at, blobs, context }: Place): Promise<void> {
  for (const [key, bytes] of await context.outbox.under(at.lateOutcomes)) {
    const [run, operation] = key.slice(at.lateOutcomes.length).split("/");
    // Another bucket may have a stack of this name. Only the right one has the run's journal, or its fence.
    if ((await keysUnder(blobs, `${at.runs}${run}/`)).length === 0) continue;
    await blobs.put(at.lateOutcomes + operation, bytes);
    await context.outbox.set(key, undefined);
  }
}

export async function collectLate({ at, blobs, keys }: Place, operation: string): Promise<Collected | undefined> {
  if (!/^[\w-]+$/.test(operation)) return undefined;
  const record = await readRecord<{ outcome: Sealed<Collected> }>(blobs, at.lateOutcomes + operation);
  return record && keys.open(record.outcome);
}
