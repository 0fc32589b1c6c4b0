// A state file's history: a list of summaries, and for each update that ended its program, events and state.
import type { UpdateSummary } from "../../api/stack.ts";
import { requireKeptUpdate } from "../../backend/errors.ts";
import { packProgram, readSummaries, type StoredProgram, unpackProgram } from "../../backend/history.ts";
import type { StoredState, Update, UpdateStart } from "../../backend/port.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { EngineEvent } from "../../model/events.ts";
import type { PassphraseKey } from "../../secrets/passphrase.ts";
import { runningOn } from "./lock.ts";
import type { Session } from "./session.ts";

interface Details {
  readonly program?: StoredProgram | undefined;
  readonly events: readonly EngineEvent[];
  readonly state: StoredState;
}

const detailsName = (version: number) => `update-${version}`;

/** Newest first. */
export const readHistory = ({ file, side, unlock }: Session): Promise<UpdateSummary[]> =>
  readSummaries(
    () => runningOn(file.path),
    async () => (await side.get<UpdateSummary[]>("history", unlock)) ?? [],
  );

export async function readUpdate(session: Session, version: number) {
  const history = await readHistory(session);
  const newest = history[0]?.version ?? 0;
  requireKeptUpdate(version, newest - history.length + 1, newest);
  const details = await session.side.get<Details>(detailsName(version), session.unlock);
  const program = details?.program && unpackProgram(details.program);
  const update = { ...(history[newest - version] as UpdateSummary), program, events: details?.events ?? [] };
  return { update, state: details?.state };
}

export async function stateAfter(session: Session, version: number): Promise<StoredState> {
  const { state } = await readUpdate(session, version);
  if (state) return state;
  throw new StackstepError("not-found", `The update ${version} did not end, so history has no state after it`);
}

/** Enters an update in history as it begins and as it ends. */
export async function withHistory(
  session: Session,
  update: Update,
  start: UpdateStart,
  firstKey: PassphraseKey | undefined,
  savedState: () => Promise<StoredState>,
): Promise<Update> {
  const { side, historyLimit, warn } = session;
  const earlier = await readHistory(session);
  const version = (earlier[0]?.version ?? 0) + 1;
  const events: EngineEvent[] = [];
  let key = firstKey;
  let entered: Promise<void> | undefined;

  async function enter(more: Pick<UpdateSummary, "status" | "counts" | "ended">): Promise<void> {
    await side.set("history", [{ ...start.summary, version, ...more }, ...earlier].slice(0, historyLimit), key);
    for (const old of earlier.slice(historyLimit - 1)) await side.remove(detailsName(old.version));
  }
  // The state is what matters, so a run goes on without its history.
  const failed = (error: unknown) => warn(`The update could not be entered in history: ${messageOf(error)}`);

  return {
    before: update.before,
    async write(entries, more) {
      entered ??= enter({ status: "running", counts: {} }).catch(failed);
      await entered;
      const revision = await update.write(entries, more);
      events.push(...more);
      return revision;
    },
    async finish(end) {
      await update.finish(end);
      try {
        if (end.passphrase !== undefined) key = await session.keys.derive(end.passphrase);
        // A program's text may hold a secret.
        const program = key && start.program && packProgram(start.program);
        const details: Details = { program, events: events.concat(end.events), state: await savedState() };
        await side.set(detailsName(version), details, key);
        await enter({ status: end.status, counts: end.counts, ended: new Date().toISOString() });
      } catch (error) {
        failed(error);
      }
    },
  };
}
