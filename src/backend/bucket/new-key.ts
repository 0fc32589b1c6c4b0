// Puts all that lies beside a checkpoint under the stack's new key, so that the former passphrase opens none of it.
import { openConfigValue, sealConfigValue } from "../../formats/config-secrets.ts";
import { deepEqual, isObject, type Value } from "../../model/values.ts";
import { bytesFor, checkpointBytes, documentIn, requireCheckpoint, stateIn } from "./checkpoint.ts";
import { checkpointKeyOf, type HistoryFile, historyFiles, type UpdateInfo } from "./history.ts";
import { lacksKey, type Sealed, type StackKey, seal } from "./keys.ts";
import type { Place } from "./place.ts";
import { changeRecord, inParallel, isUnreadable, jsonIn, keysUnder, removeAll } from "./records.ts";

const isSealed = (field: unknown): field is Sealed<unknown> =>
  isObject(field) && ("ciphertext" in field || "plain" in field);

/** What is damaged, or under a key that is gone, stays as it is. */
const unlessUnreadable = <T>(reading: Promise<T>) =>
  reading.catch((error) => (lacksKey(error) || isUnreadable(error) ? undefined : Promise.reject(error)));

async function recordUnder({ keys }: Place, record: object, key: StackKey): Promise<object> {
  const fields = Object.entries(record).map(async ([field, value]) => [
    field,
    isSealed(value) ? await seal(await keys.open(value), key) : value,
  ]);
  return Object.fromEntries(await Promise.all(fields));
}

async function encryptUpdate(place: Place, file: HistoryFile, key: StackKey): Promise<void> {
  const { blobs, keys, ref } = place;
  const [name] = await keysUnder(blobs, checkpointKeyOf(file).replace(/\.gz$/, ""));
  const [checkpoint, summary] = await Promise.all([name && blobs.get(name), blobs.get(file.key)]);
  if (!name || !checkpoint || !summary) return;
  const document = await unlessUnreadable(documentIn(checkpoint.bytes, name));
  const provider = document?.secretsProvider;
  const former = provider && !deepEqual(provider, key.provider) && (await unlessUnreadable(keys.any(provider)));
  if (!former) return;

  // The checkpoint goes last, since only it says which key the config is under.
  const info = await unlessUnreadable(jsonIn<UpdateInfo>(summary.bytes, file.key));
  const config = info && (await unlessUnreadable(openConfigValue(info.config as Value, former)));
  if (config) {
    const text = JSON.stringify({ ...info, config: await sealConfigValue(config, key.crypter) });
    await blobs.put(file.key, await bytesFor(file.key, text), { ifMatch: summary.etag });
  }
  const state = await unlessUnreadable(stateIn(place, document));
  const target = { ...ref, key: name, simulated: document.simulated };
  if (state) await blobs.put(name, await checkpointBytes(state, target, key), { ifMatch: checkpoint.etag });
}

export async function encryptAgain(place: Place, key: StackKey): Promise<void> {
  const { blobs, at } = place;
  const [formerKeys = [], ...folders] = await Promise.all(
    [at.formerKeys, at.updates, at.cloud, at.lateOutcomes, at.calls].map((folder) => keysUnder(blobs, folder)),
  );
  await inParallel([at.settings, ...folders.flat()], (name) =>
    changeRecord<object>(blobs, name, (record) => {
      // Config is set without the lock. Even empty settings stop one who is about to set the first under the former key.
      if (!record) return name === at.settings ? {} : undefined;
      return unlessUnreadable(recordUnder(place, record, key));
    }).catch((error) => (isUnreadable(error) ? undefined : Promise.reject(error))),
  );
  // One at a time, since each checkpoint is as large as the stack.
  for (const file of await historyFiles(place)) await encryptUpdate(place, file, key);
  await removeAll(blobs, formerKeys);
}

/** Finishes a change of passphrase that was cut short, if there is one and this user may. The caller holds the lock. */
export async function finishChangeOfKey(place: Place): Promise<void> {
  const { blobs, at, bucket, ref } = place;
  if ((await keysUnder(blobs, at.formerKeys)).length === 0) return;
  try {
    await bucket.requireAdministrator?.(ref);
  } catch {
    return;
  }
  const provider = (await requireCheckpoint(place)).document.secretsProvider;
  const key = provider && (await place.keys.current(provider));
  if (key) await encryptAgain(place, key);
}
