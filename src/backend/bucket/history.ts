// A stack's history, in Pulumi's files: a summary and a checkpoint for each update. Ours add a program and events.
import type { UpdateDetails, UpdateKind, UpdateSummary } from "../../api/stack.ts";
import { StackstepError } from "../../model/errors.ts";
import type { EngineEvent } from "../../model/events.ts";
import type { Properties } from "../../model/values.ts";
import type { ListedBlob } from "../../ports/blobs.ts";
import { requireKeptUpdate } from "../errors.ts";
import { unpackProgram } from "../history.ts";
import type { StoredState } from "../port.ts";
import { documentIn, stateIn, unlessKeyIsGone } from "./checkpoint.ts";
import { type End, openCommits, readRuns, type Start } from "./journal.ts";
import type { Sealed } from "./keys.ts";
import { runningOn } from "./lease.ts";
import type { Place } from "./place.ts";
import { bytesOf, jsonIn, putIf, readRecord, recordBytes, VERSION } from "./records.ts";

/** Pulumi's summary of an update. Times are in seconds. */
export interface UpdateInfo {
  readonly kind?: string;
  readonly startTime?: number;
  readonly endTime?: number;
  readonly message?: string;
  readonly result?: string;
  readonly environment?: Readonly<Record<string, string>> | null;
  readonly config?: Properties | null;
  readonly resourceChanges?: UpdateSummary["counts"];
  readonly stackstep?: { readonly version: number; readonly summary: UpdateSummary };
}

export interface Details {
  readonly program?: Start["program"];
  readonly events: Sealed<readonly EngineEvent[]>;
}

export interface HistoryFile extends ListedBlob {
  readonly stamp: string;
}

const TO_PULUMI: Partial<Record<UpdateKind, string>> = {
  update: "update",
  refresh: "refresh",
  destroy: "destroy",
  "import-resources": "resource-import",
  recover: "refresh",
};
const FROM_PULUMI = new Map<unknown, UpdateKind>([
  ["refresh", "refresh"],
  ["destroy", "destroy"],
  ["import", "import"],
  ["resource-import", "import-resources"],
  ["rename", "edit"],
]);

/** Oldest first. An update's number is its place here, counted from 1. */
export async function historyFiles({ recent, at }: Place): Promise<HistoryFile[]> {
  return (await recent.list(at.history)).blobs.flatMap((blob) => {
    const [, stamp] = /-(\d+)\.history\.json(\.gz)?$/.exec(blob.key) ?? [];
    return stamp ? { ...blob, stamp } : [];
  });
}

/** Nanoseconds, as Pulumi counts them, and after every update so far however wrong this machine's clock is. */
export function nextStamp(files: readonly HistoryFile[]): string {
  const [now, afterLast] = [BigInt(Date.now()) * 1_000_000n, BigInt(files.at(-1)?.stamp ?? 0) + 1n];
  return String(now > afterLast ? now : afterLast);
}

export const checkpointKeyOf = (file: Pick<HistoryFile, "key">) =>
  file.key.replace(/\.history(\.json(\.gz)?)$/, ".checkpoint$1");

export const readInfos = (place: Place, topic: string, files: readonly HistoryFile[]) =>
  place.read(topic, files, (bytes, { key }) => jsonIn<UpdateInfo>(bytes, key).catch((): UpdateInfo => ({})));

function summaryOf(info: UpdateInfo, version: number): UpdateSummary {
  if (info.stackstep?.version === VERSION) return { ...info.stackstep.summary, version };
  const timeOf = (seconds = 0) => new Date(seconds * 1000).toJSON() ?? "";
  return {
    version,
    kind: FROM_PULUMI.get(info.kind) ?? "update",
    status: info.result === "succeeded" ? "succeeded" : "failed",
    started: timeOf(info.startTime),
    ended: timeOf(info.endTime),
    message: info.message || undefined,
    counts: info.resourceChanges ?? {},
    author: info.environment?.["git.author"],
  };
}

/** Each write is made once, whether by the update's own writer or by whoever finds its journal. */
export async function enterInHistory(
  place: Place,
  { stamp, summary: begun, config: configAtStart, program }: Start,
  { status, counts, ended = new Date().toISOString(), config = configAtStart }: Omit<End, "digest">,
  content: { readonly events: Details["events"]; readonly checkpoint: Uint8Array; readonly gzip: boolean },
): Promise<void> {
  const { blobs, at, ref } = place;
  const name = `${at.history}${ref.stack}-${stamp}`;
  const summary: UpdateSummary = { ...begun, status, counts, ended };
  const seconds = (time: string) => Math.floor(Date.parse(time) / 1000);
  const info: UpdateInfo = {
    kind: TO_PULUMI[summary.kind] ?? "import",
    startTime: seconds(summary.started),
    endTime: seconds(ended),
    message: summary.message ?? "",
    result: status === "succeeded" ? "succeeded" : "failed",
    environment: { "exec.agent": "stackstep", "git.author": summary.author ?? "" },
    config,
    resourceChanges: counts,
    stackstep: { version: VERSION, summary },
  };
  const put = (to: string, bytes: Uint8Array) => putIf(blobs, to, bytes, { ifAbsent: true });
  await Promise.all([
    put(`${name}.checkpoint.json${content.gzip ? ".gz" : ""}`, content.checkpoint),
    put(at.updates + stamp, recordBytes({ program, events: content.events } satisfies Details)),
  ]);
  await put(`${name}.history.json`, bytesOf(info));
}

/** The updates that have ended, and after them those that have only a journal. */
async function everyUpdate(place: Place) {
  const before = await runningOn(place);
  const runs = await readRuns(place);
  const [files, after] = await Promise.all([historyFiles(place), runningOn(place)]);
  const entered = new Set(files.map(({ stamp }) => stamp));
  const unended = runs
    .flatMap(({ update }) => (update && !entered.has(update.start.stamp) ? update : []))
    .map((update, i) => {
      const isLive = [before?.since, after?.since].includes(update.start.summary.started);
      const status = isLive ? "running" : "interrupted";
      return {
        ...update,
        summary: { ...update.start.summary, version: files.length + i + 1, status, counts: {} } as UpdateSummary,
      };
    });
  const newest = files.length + unended.length;
  // The files are the team's and Pulumi's too, so the limit only says how many are shown.
  return { files, unended, newest, oldest: Math.max(1, newest - place.context.historyLimit + 1) };
}

export async function readHistory(place: Place): Promise<UpdateSummary[]> {
  const { files, unended, oldest } = await everyUpdate(place);
  const infos = await readInfos(place, "history", files.slice(oldest - 1));
  return [
    ...infos.flatMap((info, i) => (info ? summaryOf(info, oldest + i) : [])),
    ...unended.map(({ summary }) => summary),
  ].reverse();
}

export async function readUpdate(place: Place, version: number): Promise<UpdateDetails> {
  const { files, unended, oldest, newest } = await everyUpdate(place);
  requireKeptUpdate(version, oldest, newest);
  const open = async <T>(sealed: Sealed<T> | undefined) => sealed && unlessKeyIsGone(place, place.keys.open(sealed));
  const programIn = (sealed: Details["program"]) => open(sealed).then((stored) => stored && unpackProgram(stored));
  const update = unended[version - files.length - 1];
  if (update) {
    const { events = [] } = (await unlessKeyIsGone(place, openCommits(place, update.commits))) ?? {};
    return { ...update.summary, program: await programIn(update.start.program), events };
  }
  const file = files[version - 1] as HistoryFile;
  const [info = {}] = await readInfos(place, "update", [file]);
  const details = await readRecord<Details>(place.blobs, place.at.updates + file.stamp);
  const events = (await open(details?.events)) ?? [];
  return { ...summaryOf(info, version), program: await programIn(details?.program), events };
}

/** `undefined` for an update that has not ended. */
export async function stateAfter(place: Place, version: number): Promise<StoredState | undefined> {
  const { files, oldest, newest } = await everyUpdate(place);
  requireKeptUpdate(version, oldest, newest);
  const file = files[version - 1];
  if (!file) return undefined;
  const key = checkpointKeyOf(file).replace(/\.gz$/, "");
  const blob = (await place.blobs.get(key)) ?? (await place.blobs.get(`${key}.gz`));
  if (!blob) throw new StackstepError("not-found", `History has no state after update ${version}: ${key} is missing`);
  return { ...(await stateIn(place, await documentIn(blob.bytes, key))), revision: `update.${version}` };
}
