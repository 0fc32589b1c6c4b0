// A state file and its journal. The journal exists from a run's first change until the state has been written, so
// the true state is always the file with the journal replayed over it.
import { copyFile, rm, stat } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import {
  type DeploymentDocument,
  type ReadDeployment,
  readDeployment,
  writeDeployment,
} from "../../../formats/deployment.ts";
import { passphraseProvider } from "../../../formats/deployment-secrets.ts";
import { StackstepError } from "../../../model/errors.ts";
import type { JournalEntry } from "../../../model/journal.ts";
import { EMPTY_SNAPSHOT } from "../../../model/resource.ts";
import { hasOpenSecrets, sealSecrets } from "../../../secrets/crypter.ts";
import type { PassphraseKey } from "../../../secrets/passphrase.ts";
import { replay } from "../../../state/reducer.ts";
import {
  digestOf,
  ifPresent,
  isGzip,
  readIfPresent,
  syncFolderOf,
  unpacked,
  writeAtomically,
} from "../../disk/files.ts";
import type { Keys } from "../keys.ts";
import { createLog, type LogWriter, readLog } from "./record-log.ts";

export interface StateFile {
  readonly path: string;
  readonly exists: boolean;
  /** With the journal replayed, if there is one. */
  readonly document: ReadDeployment;
  /** Of the file's bytes. */
  readonly digest: string;
  readonly gzip: boolean;
  /** A run is under way, or was killed. */
  readonly hasJournal: boolean;
}

export const NEW_STATE: ReadDeployment = { snapshot: EMPTY_SNAPSHOT, form: "export", warnings: [] };

const journalPath = (path: string) => `${path}.journal`;
/** Names the state that takes a journal's place, since a crash can come between writing one and removing the other. */
const successorPath = (path: string) => `${path}.journal.done`;

/** Seals open secrets under `key`, and names the key in the document. */
export async function sealed<T extends DeploymentDocument>(document: T, key: PassphraseKey | undefined): Promise<T> {
  if (!key || (document.secretsProvider && !hasOpenSecrets(document))) return document;
  const provider = { ...(document.secretsProvider?.type === "passphrase" && document.secretsProvider) };
  return {
    ...(await sealSecrets(document, key.crypter)),
    secretsProvider: { ...provider, ...passphraseProvider(key.salt) },
  };
}

async function readOnce(path: string, keys: Keys): Promise<StateFile | undefined> {
  const journal = await readLog<JournalEntry[]>(journalPath(path), "journal", keys);
  const content = await readIfPresent(path);
  // `mktemp` and `touch` make an empty file, which holds nothing that could be lost.
  const document = content?.length ? readDeployment(unpacked(content, path), path) : NEW_STATE;
  const digest = digestOf(content);
  const file = { path, exists: !!content?.length, digest, gzip: !!content && isGzip(content), hasJournal: !!journal };
  if (!journal) return { ...file, document };
  if (journal.header.base !== digest) {
    return (await readIfPresent(successorPath(path)))?.toString() === digest ? { ...file, document } : undefined;
  }
  const snapshot = replay(document.snapshot, journal.commits.flat());
  const simulated = journal.header.simulated === true;
  return { ...file, exists: true, document: await sealed({ ...document, snapshot, simulated }, journal.key) };
}

export async function readState(path: string, keys: Keys): Promise<StateFile> {
  // A reader takes no lock, so a writer may finish between the reading of the journal and that of the state.
  const state = (await readOnce(path, keys)) ?? (await readOnce(path, keys));
  if (state) return state;
  throw new StackstepError(
    "conflict",
    `${path} has changed since a run on it was interrupted. Put back the file that the run began with. ` +
      `Or remove ${journalPath(path)}, which forgets whatever that run made.`,
  );
}

export async function readExistingState(path: string, keys: Keys): Promise<StateFile> {
  const state = await readState(path, keys);
  if (state.exists) return state;
  throw state.digest === digestOf(undefined)
    ? new StackstepError("not-found", `${path} does not exist`)
    : new StackstepError("invalid-file", `${path} is empty`);
}

export const startJournal = (
  { path, digest }: StateFile,
  simulated: boolean,
  key: PassphraseKey | undefined,
): LogWriter<readonly JournalEntry[]> => createLog(journalPath(path), "journal", { base: digest, simulated }, key);

export async function dropJournal(path: string): Promise<void> {
  await rm(journalPath(path), { force: true });
  await syncFolderOf(path);
  await rm(successorPath(path), { force: true });
}

/** Secrets that are open in `document` are written as plaintext, as a file that came with such secrets needs. */
export const stateText = (document: ReadDeployment): string =>
  writeDeployment(document, { form: document.form, showSecrets: true, time: new Date().toISOString() });

/** Call it with the lock held. A file that another program has changed meanwhile is kept, and its new name returned. */
export async function writeState({ path, digest, gzip }: StateFile, text: string): Promise<string | undefined> {
  const content = gzip ? gzipSync(text) : text;
  const present = await readIfPresent(path);
  const displaced =
    present && digestOf(present) !== digest ? `${path}.${digestOf(present).slice(0, 8)}.bak` : undefined;
  if (displaced) await copyFile(path, displaced);
  if (await ifPresent(stat(journalPath(path)))) await writeAtomically(successorPath(path), digestOf(content));
  await writeAtomically(path, content);
  await dropJournal(path);
  return displaced;
}
