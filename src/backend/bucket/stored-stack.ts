// A stack in a bucket, behind the backend port.
import { saltOf } from "../../formats/deployment-secrets.ts";
import { replay } from "../../state/reducer.ts";
import { changedMeanwhile, labelOf, noKey } from "../errors.ts";
import type { Mode, StackInfo, StoredStack, StoredState } from "../port.ts";
import { newCallRecord } from "./calls.ts";
import { type Checkpoint, currentKey, requireCheckpoint, stateIn } from "./checkpoint.ts";
import { cloudRecords } from "./cloud.ts";
import { readHistory, readUpdate, stateAfter } from "./history.ts";
import { clearAway, JournalWriter, openCommits, readRuns } from "./journal.ts";
import { deliverOutcomes } from "./late-outcomes.ts";
import { Lease, runningOn } from "./lease.ts";
import { finishChangeOfKey } from "./new-key.ts";
import { forgetOrphans, readOrphans } from "./orphans.ts";
import { collect, tidyOutcomes } from "./outcomes.ts";
import type { Place } from "./place.ts";
import { changeSettings, changeTags, readSettings, readTags } from "./settings.ts";
import { takeOver } from "./take-over.ts";
import { beginUpdate, changesIn, type Holding, revisionOf } from "./update.ts";
import { watchUpdates } from "./watch.ts";

/** What the stacks of one engine's backend share. */
export interface Shared {
  /** Calls `work` again and again until it succeeds, or the engine closes. */
  keepTrying(work: () => Promise<void>): void;
  /** When each of this engine's own locks was taken. */
  readonly ownLocks: Set<string>;
}

export const modeOf = ({ document }: Checkpoint): Mode => (document.simulated ? "simulated" : "real");

/** The journal is read first, since a writer replaces the checkpoint before it clears the journal away. */
async function readCurrent(place: Place) {
  const runs = await readRuns(place);
  const checkpoint = await requireCheckpoint(place);
  const unsaved = runs.find(({ update }) => update?.start.base === checkpoint.digest)?.update;
  return { checkpoint, commits: unsaved?.commits ?? [], hasJournal: runs.some(({ update }) => update) };
}

async function stateOf(
  place: Place,
  { checkpoint, commits }: Awaited<ReturnType<typeof readCurrent>>,
): Promise<StoredState> {
  const [state, { entries }] = [await stateIn(place, checkpoint.document), await openCommits(place, commits)];
  const snapshot = entries.length > 0 ? replay(state.snapshot, entries) : state.snapshot;
  return { ...state, snapshot, revision: revisionOf(checkpoint.digest, changesIn(entries)) };
}

export async function describe(place: Place, hasKey: boolean): Promise<StackInfo> {
  const [current, tags, running, orphans] = await Promise.all([
    readCurrent(place),
    readTags(place),
    runningOn(place),
    readOrphans(place),
  ]);
  const { document, digest } = current.checkpoint;
  // The run that gives a stack its first key encrypts its journal before the checkpoint names that key.
  const readable = hasKey || (!document.secretsProvider && current.commits.every((commit) => "plain" in commit));
  const { snapshot, revision } = readable
    ? await stateOf(place, current)
    : { ...document, revision: revisionOf(digest) };
  return {
    ...place.ref,
    id: labelOf(place.ref),
    mode: modeOf(current.checkpoint),
    resources: snapshot.resources.length,
    pending: snapshot.pending.length,
    revision,
    tags,
    hasPassphrase: saltOf(document.secretsProvider) !== undefined,
    previewOnly: false,
    updated: (document.carried?.deployment?.manifest as { time?: string } | undefined)?.time,
    running,
    ...(orphans.length > 0 && { orphans: orphans.map(({ operation, urn, id }) => ({ operation, urn, id })) }),
    outdated: current.hasJournal && (!readable || current.commits.length === 0),
  };
}

export function storedStack(place: Place, mode: Mode, shared: Shared): StoredStack {
  const load = async () => stateOf(place, await readCurrent(place));
  let holding: Holding | undefined;

  async function release(held: Holding): Promise<void> {
    held.released = true;
    held.dropEarlyReads?.();
    const letGo = async () => {
      if (!held.unfinished) await clearAway(place, held.journal.keys);
      await held.lease.release(held.unfinished);
    };
    // The outcomes go first, so that the next holder finds them.
    const finish = () => deliverOutcomes(place).finally(letGo);
    await finish().catch(() => {
      held.lease.stopRenewing();
      shared.keepTrying(finish);
    });
  }

  return {
    id: labelOf(place.ref),
    mode,
    confirm: async () => void (await currentKey(place)),
    info: () => describe(place, true),
    ownKey: async () => (await currentKey(place)) ?? Promise.reject(noKey()),

    load: async (version) => (version === undefined ? undefined : await stateAfter(place, version)) ?? load(),
    async lock(kind, options) {
      const { at } = place;
      const lease = new Lease(place, kind);
      const deadLocks = await lease.acquire(options, Promise.all([place.checkStore(), currentKey(place)]));
      const held: Holding = { lease, journal: new JournalWriter(place, lease), unfinished: false, released: false };
      shared.ownLocks.add(lease.running.since);
      try {
        await deliverOutcomes(place);
        await takeOver(place, lease, deadLocks);
        held.dropEarlyReads = place.readAhead([at.settings, at.orphans], [at.checkpoint, at.runs, at.history]);
        await Promise.all([tidyOutcomes(place, options.signal), finishChangeOfKey(place)]);
      } catch (error) {
        await release(held);
        throw error;
      }
      holding = held;
      return { running: lease.running, release: () => release(held) };
    },
    begin: async (start) =>
      holding && !holding.unfinished ? beginUpdate(place, holding, start) : Promise.reject(changedMeanwhile()),
    collect: (operation, signal) => collect(place, operation, signal),
    newCallRecord: async () =>
      holding && !holding.released ? newCallRecord(place, holding.lease.run) : Promise.reject(changedMeanwhile()),
    orphans: { list: () => readOrphans(place), forget: (operations) => forgetOrphans(place, operations) },

    settings: () => readSettings(place),
    changeSettings: (change) => changeSettings(place, change),
    changeTags: (change) => changeTags(place, change),

    history: () => readHistory(place),
    update: (version) => readUpdate(place, version),
    watch: (onEvent, signal) => watchUpdates(place, onEvent, signal, (started) => shared.ownLocks.has(started)),

    cloud: () => cloudRecords(place),
  };
}
