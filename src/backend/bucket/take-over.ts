// What the holder of a stack's lock does about runs that died: it fences each, and folds its journal into the checkpoint.
// It may die at any point too, and the next holder then does the same.
import { replay } from "../../state/reducer.ts";
import {
  type Checkpoint,
  checkpointBytes,
  keyIsGone,
  requireCheckpoint,
  stateIn,
  unlessKeyIsGone,
} from "./checkpoint.ts";
import { enterInHistory, historyFiles } from "./history.ts";
import { clearAway, type End, fence, openCommits, type Run, readRuns } from "./journal.ts";
import { seal } from "./keys.ts";
import { type Lease, runOfLock } from "./lease.ts";
import { recordOrphans } from "./orphans.ts";
import type { Place } from "./place.ts";
import { digestOf, putIf, removeAll } from "./records.ts";

/** Resolves to whether it is done. If not, the run's writer has woken and written something, so it must be read again. */
async function fold(place: Place, run: Run, checkpoint: Checkpoint): Promise<boolean> {
  const { update } = run;
  if (!update || (await historyFiles(place)).some(({ stamp }) => stamp === update.start.stamp))
    return fence(place, run);
  const { start, ends } = update;
  const { document } = checkpoint;
  const commit = await unlessKeyIsGone(place, openCommits(place, update.commits));
  if (!commit) {
    const remedy = `Look for what it made, and then remove ${place.at.runs}${run.id}/ from the bucket`;
    throw keyIsGone(`The journal of ${start.summary.author}'s interrupted ${start.summary.kind}`, remedy);
  }
  const [{ entries, events }, state] = [commit, await stateIn(place, document)];
  const key = await place.keys.current(document.secretsProvider);

  const saved = ends.find(({ digest }) => digest === checkpoint.digest);
  const fits = !saved && checkpoint.digest === start.base;
  const target = { ...place.ref, key: checkpoint.key, simulated: document.simulated };
  const bytes = await checkpointBytes(
    fits ? { ...state, snapshot: replay(state.snapshot, entries) } : state,
    target,
    key,
  );
  const end: End = saved ?? { status: "interrupted", counts: {}, digest: await digestOf(bytes) };

  if (!(await fence(place, run, fits ? end : undefined))) return false;
  if (fits && !(await putIf(place.blobs, checkpoint.key, bytes, { ifMatch: checkpoint.etag }))) return false;
  if (!fits && !saved) await recordOrphans(place, entries, state.snapshot);
  const content = { events: await seal(events, key), checkpoint: bytes, gzip: checkpoint.key.endsWith(".gz") };
  await enterInHistory(place, start, end, content);
  return true;
}

/** A run with no lock, as after `pulumi cancel`, is as dead as one whose lock has expired. With `discard`, none is folded. */
export async function takeOver(
  place: Place,
  lease: Lease,
  deadLocks: readonly string[],
  discard = false,
): Promise<void> {
  // One who was frozen here and lost the lock would take its successor's run for a dead one.
  const readAsHolder = () => readRuns(place).finally(() => lease.confirm());
  let runs = await readAsHolder();
  const unfinished = runs.filter(({ keys }) => keys.length > 0).map(({ id }) => id);
  for (const id of new Set([...deadLocks.map(runOfLock), ...unfinished])) {
    for (;;) {
      const run = runs.find((each) => each.id === id) ?? { id, next: 0, keys: [], update: undefined };
      if (await (discard ? fence(place, run) : fold(place, run, await requireCheckpoint(place)))) {
        await clearAway(place, run.keys);
        break;
      }
      runs = await readAsHolder();
    }
  }
  await removeAll(place.blobs, deadLocks);
}
