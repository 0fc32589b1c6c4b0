// Moving a stack's files to a new name, and removing them. Until its checkpoint is there, no stack has the new name.
import type { StackRef } from "../../api/stack.ts";
import { alreadyExists } from "../errors.ts";
import type { Settings } from "../port.ts";
import { type Checkpoint, findCheckpoint } from "./checkpoint.ts";
import { type StackKey, seal } from "./keys.ts";
import type { Lease } from "./lease.ts";
import { type Place, placeOf } from "./place.ts";
import { inParallel, keysUnder, putIf, recordBytes, removeAll } from "./records.ts";
import { readSettings } from "./settings.ts";

/** All but the checkpoint, and the journals: their fences must outlive the stack. */
async function sideFiles({ blobs, at }: Place): Promise<string[]> {
  const under = (prefix: string) => keysUnder(blobs, prefix);
  const [tags, history, own] = await Promise.all([under(at.tags), under(at.history), under(at.own)]);
  const kept = own.filter((key) => !key.startsWith(at.runs) && key !== at.probe);
  return [...tags.filter((key) => key === at.tags), ...history, ...kept];
}

/** Removes what an earlier stack has left, as after `pulumi stack rm`. Resolves to whether the name is free. */
export async function clearName(place: Place): Promise<boolean> {
  // They are listed first, so that none belongs to a stack that someone makes meanwhile.
  const left = await sideFiles(place);
  if (await findCheckpoint(place)) return false;
  await removeAll(place.blobs, left);
  return true;
}

/** The checkpoint goes last, so that a removal that was cut short can be made again. */
export async function removeFiles(place: Place): Promise<void> {
  const { blobs, at } = place;
  await removeAll(blobs, [...(await sideFiles(place)), at.probe]);
  await removeAll(
    blobs,
    ["", ".gz", ".zst"].map((ending) => at.checkpoint + ending),
  );
}

export async function freePlace({ bucket, context, keys }: Place, to: StackRef): Promise<Place> {
  const place = placeOf(bucket, context, to, { passphrase: keys.passphrase });
  if (await findCheckpoint(place)) throw alreadyExists(to);
  return place;
}

export async function moveFiles(
  from: Place,
  to: Place,
  lease: Lease,
  content: { readonly checkpoint: Checkpoint; readonly bytes: Uint8Array; readonly key: StackKey | undefined },
  changed: (settings: Settings) => Settings,
): Promise<void> {
  const { blobs } = from;
  const prefixes = [
    [`${from.at.history}${from.ref.stack}-`, `${to.at.history}${to.ref.stack}-`],
    ...(["history", "own", "tags", "checkpoint"] as const).map((part) => [from.at[part], to.at[part]] as const),
  ] as const;
  function moved(key: string): string {
    const [old = "", next = ""] = prefixes.find(([prefix]) => key.startsWith(prefix)) ?? [];
    return next + key.slice(old.length);
  }
  if (!(await clearName(to))) throw alreadyExists(to.ref);
  await inParallel(await sideFiles(from), async (key) => {
    const blob = key === from.at.settings ? undefined : await blobs.get(key);
    if (blob) await blobs.put(moved(key), blob.bytes, { ifAbsent: true });
  });
  // Config is set without the lock, so it is read as late as can be.
  const settings = recordBytes({ settings: await seal(changed(await readSettings(from)), content.key) });
  await lease.confirm();
  await blobs.put(to.at.settings, settings, { ifAbsent: true });
  if (!(await putIf(blobs, moved(content.checkpoint.key), content.bytes, { ifAbsent: true })))
    throw alreadyExists(to.ref);
  await lease.confirm();
  // Two stacks must not hold the same objects for longer than need be.
  await blobs.remove(content.checkpoint.key);
  await removeFiles(from);
}
