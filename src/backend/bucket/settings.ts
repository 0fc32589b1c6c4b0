// A stack's config and tags, which the whole team shares.
import { openConfigValue } from "../../formats/config-secrets.ts";
import { StackstepError } from "../../model/errors.ts";
import { deepEqual, type Properties } from "../../model/values.ts";
import type { Settings, StackInfo } from "../port.ts";
import { currentKey, keyIsGone, unlessKeyIsGone } from "./checkpoint.ts";
import { historyFiles, readInfos } from "./history.ts";
import { lacksKey, type Sealed, seal } from "./keys.ts";
import type { Place } from "./place.ts";
import { changeRecord, readRecord } from "./records.ts";

type Tags = StackInfo["tags"];

interface SettingsRecord {
  readonly settings?: Sealed<Settings>;
}

/** Pulumi keeps config beside the program. Until someone sets some here, it is that of the stack's last update. */
async function lastConfig(place: Place): Promise<Properties> {
  const [info] = await readInfos(place, "config", (await historyFiles(place)).slice(-1));
  const entries = Object.entries(info?.config ?? {});
  const key = entries.length > 0 ? await currentKey(place) : undefined;
  // `pulumi stack change-secrets-provider` leaves history's secrets under a key that is gone.
  const opened = entries.map(async ([name, value]) => [
    name,
    key ? await openConfigValue(value, key.crypter).catch(() => undefined) : value,
  ]);
  return Object.fromEntries((await Promise.all(opened)).filter(([, value]) => value !== undefined));
}

async function settingsIn(place: Place, record: SettingsRecord | undefined): Promise<Settings> {
  if (!record?.settings) return { config: await lastConfig(place) };
  const settings = await unlessKeyIsGone(place, place.keys.open(record.settings));
  if (settings) return settings;
  throw keyIsGone("The stack's config", `Remove ${place.at.settings} from the bucket, and set the config again`);
}

export const readSettings = async (place: Place): Promise<Settings> =>
  settingsIn(place, await readRecord<SettingsRecord>(place.recent, place.at.settings));

/** Until its first run, only its config shows that a stack has been given a passphrase. */
export async function requireConfigKey(place: Place): Promise<void> {
  await readSettings(place).catch((error) => {
    if (!lacksKey(error)) throw error;
    const remedy = `If Pulumi has made the stack again, remove the former one's config: ${place.at.settings}`;
    throw new StackstepError(error.code, `${error.message}. ${remedy}`);
  });
}

/** A connection holds one user's token, so it is left out. */
export const changeSettings = (place: Place, change: (settings: Settings) => Settings): Promise<void> =>
  changeRecord<SettingsRecord>(place.blobs, place.at.settings, async (record) => {
    const key = await currentKey(place);
    const old = await settingsIn(place, record);
    const { connection: _, ...next } = change(old);
    if (deepEqual(next, old)) return undefined;
    await place.checkStore();
    return { settings: await seal(next, key) };
  });

export const readTags = async ({ blobs, at }: Place): Promise<Tags> =>
  (await readRecord<{ tags?: Tags }>(blobs, at.tags))?.tags ?? {};

export const changeTags = (place: Place, change: (tags: Tags) => Tags): Promise<void> =>
  changeRecord<{ tags?: Tags }>(place.blobs, place.at.tags, async (old) => {
    await Promise.all([currentKey(place), place.checkStore()]);
    return { tags: change(old?.tags ?? {}) };
  });
