// Puts all that lies beside a checkpoint under the stack's new key, so that the former passphrase opens none of it.
import { openConfigValue, sealConfigValue } from "../../formats/config-secrets.ts";
import { hasCode } from "../../model/errors.ts";
import { isObject, type Value } from "../../model/values.ts";
import { bytesFor, checkpointBytes, documentIn, stateIn } from "./checkpoint.ts";
import { checkpointKeyOf, historyFiles, type UpdateInfo } from "./history.ts";
import { type Sealed, type StackKey, seal } from "./keys.ts";
import type { Place } from "./place.ts";
import { changeRecord, inParallel, jsonIn, keysUnder, removeAll } from "./records.ts";

const isSealed = (field: unknown): field is Sealed<unknown> =>
  isObject(field) && ("ciphertext" in field || "plain" in field);

/** What Pulumi left under a key that is gone stays as it is. */
const unlessUnreadable = (error: unknown) =>
  hasCode(error, "wrong-passphrase") || hasCode(error, "invalid-file") ? undefined : Promise.reject(error);

export async function encryptAgain(place: Place, key: StackKey): Promise<void> {
  const { blobs, at, keys, ref } = place;
  const folders = await Promise.all(
    [at.updates, at.cloud, at.lateOutcomes, at.calls].map((folder) => keysUnder(blobs, folder)),
  );
  await inParallel([at.settings, ...folders.flat()], (name) =>
    changeRecord<object>(blobs, name, async (record) => {
      const fields = Object.entries(record ?? {}).map(async ([field, value]) => [
        field,
        isSealed(value) ? await seal(await keys.open(value), key) : value,
      ]);
      return record && Object.fromEntries(await Promise.all(fields));
    }).catch(unlessUnreadable),
  );

  // One at a time, since each checkpoint is as large as the stack.
  for (const file of await historyFiles(place)) {
    const plain = checkpointKeyOf(file).replace(/\.gz$/, "");
    const [name] = await keysUnder(blobs, plain);
    const [checkpoint, summary] = await Promise.all([
      name === undefined ? undefined : blobs.get(name),
      blobs.get(file.key),
    ]);
    if (name === undefined || !checkpoint || !summary) continue;
    const encrypt = async () => {
      const document = await documentIn(checkpoint.bytes, name);
      if (!document.secretsProvider) return;
      const info = await jsonIn<UpdateInfo>(summary.bytes, file.key);
      const former = await keys.any(document.secretsProvider);
      const config = await openConfigValue(info.config as Value, former).catch(unlessUnreadable);
      if (config)
        await blobs.put(
          file.key,
          await bytesFor(file.key, JSON.stringify({ ...info, config: await sealConfigValue(config, key.crypter) })),
        );
      await blobs.put(
        name,
        await checkpointBytes(
          await stateIn(place, document),
          { ...ref, key: name, simulated: document.simulated },
          key,
        ),
      );
    };
    await encrypt().catch(unlessUnreadable);
  }
  await removeAll(blobs, await keysUnder(blobs, at.formerKeys));
}
