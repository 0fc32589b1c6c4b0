// A run's journal: numbered segments, each written only if its number is free. Whoever takes over a dead run puts a
// fence at the next number and leaves it there for good, so a holder that was only frozen can add nothing.
import type { UpdateSummary } from "../../api/stack.ts";
import type { EngineEvent } from "../../model/events.ts";
import type { JournalEntry } from "../../model/journal.ts";
import type { Properties } from "../../model/values.ts";
import type { StoredProgram } from "../history.ts";
import type { Sealed } from "./keys.ts";
import { numbered } from "./layout.ts";
import type { Lease } from "./lease.ts";
import type { Place } from "./place.ts";
import { putIf, readRecord, recordBytes, recordIn, removeAll } from "./records.ts";

export interface Start {
  /** The digest of the checkpoint that the update began with. */
  readonly base: string;
  /** The time in the names of its files in history. */
  readonly stamp: string;
  readonly summary: Omit<UpdateSummary, "status" | "counts">;
  /** In Pulumi's form, with its secrets encrypted. */
  readonly config: Properties;
  readonly program?: Sealed<StoredProgram> | undefined;
}

export interface Commit {
  readonly entries: readonly JournalEntry[];
  readonly events: readonly EngineEvent[];
}

/** Written before the checkpoint, so that anyone can tell later whether that was written too. */
export interface End extends Pick<UpdateSummary, "status" | "counts" | "ended"> {
  readonly digest: string;
  /** In place of the start's, if the checkpoint is under another key. */
  readonly config?: Properties | undefined;
}

export interface Segment {
  readonly start?: Start | undefined;
  readonly commit?: Sealed<Commit> | undefined;
  readonly end?: End | undefined;
  readonly fence?: true | undefined;
}

export interface Run {
  readonly id: string;
  /** The number that its next segment would have. */
  readonly next: number;
  /** Of all segments but the fences, in order. */
  readonly keys: readonly string[];
  /** Its last update. Any before that ended. Absent once the clearing away of its segments has begun. */
  readonly update:
    | { readonly start: Start; readonly commits: readonly Sealed<Commit>[]; readonly ends: readonly End[] }
    | undefined;
}

const folderOf = ({ at }: Place, run: string) => `${at.runs}${run}/`;

export async function readRuns(place: Place): Promise<Run[]> {
  const { blobs: listed } = await place.recent.list(place.at.runs);
  const segments = await place.read("runs", listed, (bytes, { key }) => recordIn<Segment>(bytes, key));
  const runs = new Map<string, (Segment & { readonly key: string; readonly number: number })[]>();
  for (const [i, { key }] of listed.entries()) {
    const [id = "", number] = key.slice(place.at.runs.length).split("/");
    if (!runs.has(id)) runs.set(id, []);
    if (segments[i]) runs.get(id)?.push({ ...segments[i], key, number: Number(number) });
  }
  return Array.from(runs, ([id, all]) => {
    // A listing in several pages may lack a segment that was written meanwhile, and have a later one.
    const whole = all.filter(({ number }, i) => number === i);
    const last = whole.slice(
      Math.max(
        0,
        whole.findLastIndex(({ start }) => start),
      ),
    );
    const start = last[0]?.start;
    return {
      id,
      next: (all.at(-1)?.number ?? -1) + 1,
      keys: all.filter(({ fence }) => !fence).map(({ key }) => key),
      update: start && {
        start,
        commits: last.flatMap(({ commit }) => commit ?? []),
        ends: last.flatMap(({ end }) => end ?? []),
      },
    };
  });
}

const opened = new WeakMap<object, Commit>();

export async function openCommits({ keys }: Place, sealed: readonly Sealed<Commit>[]): Promise<Commit> {
  const commits: Commit[] = [];
  for (const each of sealed) {
    const commit = opened.get(each) ?? (await keys.open(each));
    opened.set(each, commit);
    commits.push(commit);
  }
  return { entries: commits.flatMap(({ entries }) => entries), events: commits.flatMap(({ events }) => events) };
}

/** Resolves to whether the number was free. */
export const fence = async (place: Place, run: Pick<Run, "id" | "next">, end?: End): Promise<boolean> =>
  !!(await putIf(place.blobs, numbered(folderOf(place, run.id), run.next), recordBytes({ fence: true, end }), {
    ifAbsent: true,
  }));

/** The first goes first, so that no reader takes what is left for the whole. */
export async function clearAway({ blobs }: Place, [first, ...rest]: readonly string[]): Promise<void> {
  if (first) await blobs.remove(first);
  await removeAll(blobs, rest);
}

export class JournalWriter {
  readonly keys: string[] = [];
  readonly #place: Place;
  readonly #lease: Lease;

  constructor(place: Place, lease: Lease) {
    this.#place = place;
    this.#lease = lease;
  }

  async append(segment: Segment): Promise<void> {
    const { blobs } = this.#place;
    const bytes = recordBytes(segment);
    for (;;) {
      const key = numbered(folderOf(this.#place, this.#lease.run), this.keys.length);
      const written = await putIf(blobs, key, bytes, { ifAbsent: true });
      // What has the number is a fence, or a segment of ours that was taken for lost and arrived after all.
      if (!written && (await readRecord<Segment>(blobs, key).then((found) => !found || found.fence)))
        throw this.#lease.lostError();
      this.keys.push(key);
      if (written) return;
    }
  }
}
