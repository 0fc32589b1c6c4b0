// One update of a stack in a bucket: entries go to the run's journal, and the checkpoint is written once, at the end.
import { sealConfigValue } from "../../formats/config-secrets.ts";
import { hasCode, messageOf, StackstepError } from "../../model/errors.ts";
import type { EngineEvent } from "../../model/events.ts";
import type { JournalEntry } from "../../model/journal.ts";
import { nextTask } from "../../model/next-task.ts";
import { deepEqual, type Properties } from "../../model/values.ts";
import { hasOpenSecrets } from "../../secrets/crypter.ts";
import { moveSnapshot } from "../../state/edits.ts";
import { changedMeanwhile, KeptForLater, labelOf, noKey } from "../errors.ts";
import { packProgram } from "../history.ts";
import type { Update, UpdateEnd, UpdateStart } from "../port.ts";
import { leavesAsItWas, withNullForSecrets } from "../pulumi-state.ts";
import { checkpointBytes, requireCheckpoint, stateIn } from "./checkpoint.ts";
import { enterInHistory, historyFiles, nextStamp } from "./history.ts";
import type { JournalWriter, Segment, Start } from "./journal.ts";
import { seal } from "./keys.ts";
import { keepOutcomes } from "./late-outcomes.ts";
import type { Lease } from "./lease.ts";
import { encryptAgain } from "./new-key.ts";
import type { Place } from "./place.ts";
import { digestOf, putIf } from "./records.ts";
import { freePlace, moveFiles } from "./rename.ts";
import { readSettings } from "./settings.ts";

/** What a lock's holder has, for as long as it holds it. */
export interface Holding {
  readonly lease: Lease;
  readonly journal: JournalWriter;
  /** The journal has an update that is not in the checkpoint and in history yet. */
  unfinished: boolean;
  released: boolean;
  dropEarlyReads?: () => void;
}

export const changesIn = (entries: readonly JournalEntry[]): number =>
  entries.filter(({ kind }) => kind !== "rebase").length;

export const revisionOf = (digest: string, changes = 0): string => `${digest}.${changes}`;

function refuseUnshareable({ ref }: Place, { state }: UpdateEnd): void {
  const name = labelOf(ref);
  if (state.previewOnly)
    throw new StackstepError("wrong-mode", `Real providers made this state, and ${name} is a shared simulated stack`);
  if (state.sealed)
    throw new StackstepError("passphrase-required", `${name} is shared, so it takes no state with unopened secrets`);
}

export async function beginUpdate(place: Place, holding: Holding, { summary, program }: UpdateStart): Promise<Update> {
  const { blobs, keys, bucket } = place;
  const { lease, journal } = holding;
  const [base, files, { config }] = await Promise.all([
    requireCheckpoint(place),
    historyFiles(place),
    readSettings(place),
  ]);
  const { document } = base;
  const key = await keys.current(document.secretsProvider);
  const before = { ...(await stateIn(place, document)), revision: revisionOf(base.digest) };
  if (!key && hasOpenSecrets(before)) throw noKey();

  const configUnder = async (sealer: typeof key) =>
    sealer ? ((await sealConfigValue(config, sealer.crypter)) as Properties) : config;
  const start: Start = {
    base: base.digest,
    stamp: nextStamp(files),
    summary: { ...summary, version: files.length + 1, author: bucket.user },
    config: await configUnder(key),
    // A program's text may hold a secret.
    program: key && program && (await seal(packProgram(program), key)),
  };
  const events: EngineEvent[] = [];
  /** The URN that each create is making, by its operation. */
  const creating = new Map<string, string>();
  let begun = false;
  let refusedSecret = false;
  let isRun = false;
  let changes = 0;

  async function append(
    entries: readonly JournalEntry[],
    more: readonly EngineEvent[],
    end?: Segment["end"],
  ): Promise<void> {
    if (holding.released) throw changedMeanwhile();
    if (!key && !refusedSecret && hasOpenSecrets(entries)) {
      refusedSecret = true;
      throw noKey();
    }
    const commit = await seal(storable({ entries, events: more }), key);
    holding.unfinished = true;
    await journal.append({ start: begun ? undefined : start, commit, end });
    begun = true;
    events.push(...more);
  }

  const storable = <T>(data: T): T => (key ? data : withNullForSecrets(data));

  async function save(end: UpdateEnd): Promise<void> {
    const { status, counts, entries, rename, passphrase } = end;
    refuseUnshareable(place, end);
    // A rename copies the config, which a teammate may have set since.
    holding.dropEarlyReads?.();
    if (rename || passphrase !== undefined) await bucket.requireAdministrator?.(place.ref);
    if (rename) await bucket.requireAdministrator?.(rename.to);
    if (!key && !entries && hasOpenSecrets(end.state) && passphrase === undefined) throw noKey();
    const next = passphrase === undefined ? key : await keys.fresh(passphrase);
    const to = rename ? await freePlace(place, rename.to) : place;
    rename?.settings(await readSettings(place));
    // What a provider has made must not be lost for want of a key.
    const snapshot = moveSnapshot(next ? end.state.snapshot : storable(end.state.snapshot), to.ref);
    const target = { ...to.ref, key: base.key, simulated: document.simulated };
    const bytes = await checkpointBytes({ ...end.state, snapshot }, target, next);
    const unchanged =
      leavesAsItWas(end, before) && deepEqual(next?.provider, document.secretsProvider) && !hasOpenSecrets(document);
    const ending = {
      status,
      counts,
      ended: new Date().toISOString(),
      digest: unchanged ? base.digest : await digestOf(bytes),
      config: next === key ? undefined : await configUnder(next),
    };

    await append(storable(entries ?? []), end.events, ending);
    // Pulumi's writes have no condition, so one who has removed our lock could overwrite whatever we saved.
    const confirmed = lease.confirm(true);
    // Made while the bucket answers.
    const sealedEvents = nextTask().then(() => seal(events, next));
    sealedEvents.catch(() => {});
    await confirmed;
    if (passphrase !== undefined && next) await keys.handOver(next);
    if (rename) await moveFiles(place, to, lease, { checkpoint: base, bytes, key }, rename.settings);
    else if (!unchanged && !(await putIf(blobs, base.key, bytes, { ifMatch: base.etag }))) throw changedMeanwhile();
    if (passphrase !== undefined) keys.switchTo(passphrase);

    // The state is saved. If history cannot be, the journal stays, and the next run enters it.
    const content = { checkpoint: bytes, gzip: base.key.endsWith(".gz") };
    holding.unfinished = await sealedEvents
      .then((events) => enterInHistory(to, start, ending, { ...content, events }))
      .then(
        () => false,
        () => !rename,
      );
    if (passphrase !== undefined && next) await encryptAgain(place, next);
  }

  return {
    before,
    async write(entries, more) {
      isRun = true;
      for (const entry of entries)
        if (entry.kind === "intent" && entry.operation.type === "creating")
          creating.set(entry.operation.id, entry.operation.resource.urn);
      await append(entries, more).catch(async (error) => {
        if (!hasCode(error, "passphrase-required"))
          await keepOutcomes(place, lease.run, entries, creating, key).catch(() => {});
        throw error;
      });
      // This is the last step before the provider is called.
      await lease.confirm();
      changes += changesIn(entries);
      return revisionOf(base.digest, changes);
    },
    async finish(end) {
      if (holding.released) throw changedMeanwhile();
      await save(end).catch(async (error) => {
        if (!end.entries || !isRun) throw error;
        await keepOutcomes(place, lease.run, storable(end.entries), creating, key).catch(() => Promise.reject(error));
        const code = error instanceof StackstepError ? error.code : "storage-failed";
        throw new KeptForLater(code, `${messageOf(error)}. What this run did is kept, and the next run takes it up`, {
          cause: error,
        });
      });
    },
  };
}
