// The outcomes that reached the bucket apart from a journal: late from a browser, or in a gateway's record of calls.
import type { Collected } from "../../ports/provider.ts";
import { collectCall, recordOf } from "./calls.ts";
import { requireCheckpoint, unlessKeyIsGone } from "./checkpoint.ts";
import { collectLate } from "./late-outcomes.ts";
import { completeOrphans, readOrphans } from "./orphans.ts";
import type { Place } from "./place.ts";
import { keysUnder, removeAll } from "./records.ts";

export const collect = async (place: Place, operation: string, signal?: AbortSignal): Promise<Collected | undefined> =>
  (await unlessKeyIsGone(place, collectLate(place, operation))) ??
  unlessKeyIsGone(place, collectCall(place, operation, signal));

/** For the lock's holder, once no journal is left. An outcome is needed only while its operation is undecided. */
export async function tidyOutcomes(place: Place, signal: AbortSignal | undefined): Promise<void> {
  const { blobs, at } = place;
  const keys = (await Promise.all([keysUnder(blobs, at.lateOutcomes), keysUnder(blobs, at.calls)])).flat();
  if (keys.length === 0) return;
  await completeOrphans(place, (operation) => collect(place, operation, signal));
  const [{ document }, orphans] = await Promise.all([requireCheckpoint(place), readOrphans(place)]);
  const undecided = [...document.snapshot.pending.map(({ id }) => id), ...orphans.map(({ operation }) => operation)];
  const needed = new Set(undecided.flatMap((id) => [at.lateOutcomes + id, at.calls + recordOf(id)]));
  await removeAll(
    blobs,
    keys.filter((key) => !needed.has(key)),
  );
}
