// Changing a state file's passphrase. The state's one atomic write decides. Until the files beside it have followed,
// a note under the new key holds the former passphrase, so the new one alone opens everything after a crash.
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { hasCode, messageOf } from "../../model/errors.ts";
import type { PassphraseKey } from "../../secrets/passphrase.ts";
import { ifPresent } from "../disk/files.ts";
import { cloudPath } from "./cloud-file.ts";
import { saltIn } from "./file.ts";
import { createLog, type LogKind, readLog } from "./record-log.ts";
import { type Unlock, unlockWith } from "./secrets.ts";
import type { Session } from "./session.ts";
import { recordsInFolder, sideFolder } from "./side-records.ts";

export const formerKeyPath = (statePath: string) => `${statePath}.former-key`;

/** A note counts only once the state is under its key. */
async function formerPassphrase({ file, keys, passphrase }: Omit<Session, "unlock">) {
  const unlock = unlockWith(keys, passphrase);
  const note = await readLog<{ passphrase: string }>(formerKeyPath(file.path), "record", unlock).catch(() => undefined);
  return note?.key && note.key.salt === (await saltIn(file)) ? note.commits[0]?.passphrase : undefined;
}

export const unlockFor =
  (session: Omit<Session, "unlock">): Unlock =>
  (salt, name) =>
    unlockWith(session.keys, session.passphrase)(salt, name).catch(async (error) => {
      const former = hasCode(error, "invalid-file") ? undefined : await formerPassphrase(session);
      return former === undefined ? Promise.reject(error) : session.keys.derive(former, salt, name);
    });

async function filesBeside(path: string): Promise<(readonly [string, LogKind])[]> {
  const names = (await ifPresent(readdir(sideFolder(path)))) ?? [];
  const records = names.filter((name) => /^(settings|history|update-\d+)$/.test(name));
  return [[cloudPath(path), "cloud"], ...records.map((name) => [join(sideFolder(path), name), "record"] as const)];
}

async function encryptAgain({ file, unlock }: Session, key: PassphraseKey): Promise<void> {
  for (const [path, kind] of await filesBeside(file.path)) {
    const log = await readLog(path, kind, unlock);
    if (!log || log.key?.salt === key.salt) continue;
    await createLog(path, kind, {}, key).append(kind === "cloud" ? log.commits.flat() : log.commits[0]);
  }
  await rm(formerKeyPath(file.path), { force: true });
}

/** Config is changed without the stack's lock. A command has no folder of its own, but a host may have left one. */
async function whileConfigIsStill(path: string, work: () => Promise<void>): Promise<void> {
  const folder = sideFolder(path);
  return (await ifPresent(readdir(folder))) ? recordsInFolder(folder).inTurn(work) : work();
}

/** Finishes a change that was cut short, if there is one. The caller holds the lock. */
export async function finishChangeOfKey(session: Session, key: PassphraseKey): Promise<void> {
  if ((await formerPassphrase(session)) !== undefined)
    await whileConfigIsStill(session.file.path, () => encryptAgain(session, key));
}

/** `save` writes the state under the new passphrase. */
export function changeKey(session: Session, passphrase: string, save: () => Promise<void>): Promise<void> {
  const { file, keys, unlock, warn } = session;
  return whileConfigIsStill(file.path, async () => {
    // What the present passphrase cannot open now, the new one could not open afterwards.
    const salt = await saltIn(file);
    if (salt) await unlock(salt, file.path);
    for (const [path, kind] of await filesBeside(file.path)) await readLog(path, kind, unlock);

    const key = await keys.derive(passphrase);
    await createLog(formerKeyPath(file.path), "record", {}, key).append({ passphrase: session.passphrase ?? "" });
    await save();
    session.passphrase = passphrase;
    await encryptAgain(session, key).catch((error) =>
      warn(`Some files beside ${file.path} are under the former passphrase until its next change: ${messageOf(error)}`),
    );
  });
}
