// The updates that a stack has had, with their programs and events.
import type { UpdateDetails, UpdateSummary } from "../api/stack.ts";
import { requireKeptUpdate } from "../backend/errors.ts";
import { readSummaries, type StoredProgram, unpackProgram } from "../backend/history.ts";
import type { EngineEvent } from "../model/events.ts";
import { damagedError } from "./errors.ts";
import { partKey, type StackLayout } from "./layout.ts";
import { type Head, readHead, type StackRecords } from "./state-log.ts";
import { type KeyRange, only, under, type Write } from "./store.ts";
import { runningIn } from "./writer-lock.ts";

/** Stores `head`, less the updates past the limit, and removes the records that only those need. */
export function prune(layout: StackLayout, head: Head, limit: number): Write[] {
  const oldest = Math.max(head.oldest, head.version - limit + 1);
  const base = head.checkpoints.findLast((version) => version <= oldest) ?? 0;
  const checkpoints = head.checkpoints.filter((version) => version >= base);
  const writes: Write[] = [{ key: layout.head, value: { ...head, oldest, checkpoints } satisfies Head }];
  if (oldest > head.oldest) {
    writes.push({ remove: { from: layout.update(head.oldest), to: layout.update(oldest) } });
    writes.push({ remove: { from: layout.details(head.oldest), to: layout.details(oldest) } });
  }
  if (checkpoints.length < head.checkpoints.length)
    writes.push({ remove: { from: layout.log(head.checkpoints[0] ?? 0), to: layout.checkpoint(base) } });
  return writes;
}

const summariesIn = ({ id, store, locks, cipher }: StackRecords, range: KeyRange): Promise<UpdateSummary[]> =>
  readSummaries(
    async () => runningIn(await locks.held(), id),
    async () => Promise.all((await store.scan(range)).map((record) => cipher.open<UpdateSummary>(record))),
  );

export const readHistory = async (records: StackRecords): Promise<UpdateSummary[]> =>
  (await summariesIn(records, under(records.layout.updates))).reverse();

export const readSummary = async (records: StackRecords, version: number): Promise<UpdateSummary | undefined> =>
  (await summariesIn(records, only(records.layout.update(version))))[0];

/** An update's records of events, from the one numbered `first`. */
export async function readEvents(records: StackRecords, version: number, first = 0): Promise<EngineEvent[][]> {
  const folder = records.layout.events(version);
  const parts = await records.store.scan({ from: partKey(folder, first), to: under(folder).to });
  return Promise.all(parts.map((part) => records.cipher.open<EngineEvent[]>(part)));
}

export async function readUpdate(records: StackRecords, version: number): Promise<UpdateDetails> {
  const [summary, events, [program]] = await Promise.all([
    readSummary(records, version),
    readEvents(records, version),
    records.store.scan(only(records.layout.program(version))),
  ]);
  const head = await readHead(records);
  requireKeptUpdate(version, head.oldest, head.version);
  if (!summary) throw damagedError(records.layout.update(version), "is missing");
  return {
    ...summary,
    program: program && unpackProgram(await records.cipher.open<StoredProgram>(program)),
    events: events.flat(),
  };
}
