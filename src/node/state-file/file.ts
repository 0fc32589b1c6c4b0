// A state file and its journal. The journal exists from a run's first change until the state has been written, so
// the true state is always the file with the journal replayed over it.
import { copyFile, rm, stat } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { type ReadDeployment, toPulumiDeployment, writeDeployment } from "../../formats/deployment.ts";
import { saltOf } from "../../formats/deployment-secrets.ts";
import { isGzip, unpacked } from "../../formats/gzip.ts";
import { checkSize } from "../../formats/limits.ts";
import { readDeployment } from "../../formats/read-deployment.ts";
import { decodeText } from "../../formats/text.ts";
import { StackstepError } from "../../model/errors.ts";
import type { JournalEntry } from "../../model/journal.ts";
import { parseJson } from "../../model/json.ts";
import { EMPTY_SNAPSHOT } from "../../model/resource.ts";
import type { PassphraseKey } from "../../secrets/passphrase.ts";
import { replay } from "../../state/reducer.ts";
import { digestOf, ifPresent, readIfPresent, syncFolderOf, writeAtomically } from "../disk/files.ts";
import { createLog, type LogWriter, readLog } from "./record-log.ts";
import { sealed, type Unlock } from "./secrets.ts";

export interface FileContent {
  readonly exists: boolean;
  /** With the journal replayed, if there is one. Its secrets are as they are stored. */
  readonly document: ReadDeployment;
  /** Of the file's bytes. */
  readonly digest: string;
  readonly gzip: boolean;
  /** Present if a run is under way, or was killed. */
  readonly journal?: readonly JournalEntry[] | undefined;
}

export interface StateFile {
  readonly path: string;
  /** The file alone, without its journal. */
  readBase(): Promise<FileContent>;
  read(unlock: Unlock): Promise<FileContent>;
  /** `run` is what a rescue copy names the journal by. */
  startJournal(
    base: FileContent,
    header: { readonly simulated: boolean; readonly run: string },
    key: PassphraseKey | undefined,
  ): LogWriter<readonly JournalEntry[]>;
  /** Puts `document` in the place of the file and its journal, or with none only drops the journal. */
  save(base: FileContent, document: ReadDeployment | undefined): Promise<void>;
}

const NO_CONTENT: FileContent = {
  exists: false,
  document: { snapshot: EMPTY_SNAPSHOT, form: "export", warnings: [] },
  digest: digestOf(undefined),
  gzip: false,
};

export const journalPath = (path: string) => `${path}.journal`;

export const saltIn = async (file: StateFile) => saltOf((await file.readBase()).document.secretsProvider);

export const revisionOf = (digest: string, entries = 0): string => `${digest.slice(0, 16)}.${entries}`;

/** Secrets that are open in `document` are written as plaintext, as a file that came with such secrets needs. */
const stateText = (document: ReadDeployment): string =>
  writeDeployment(document, { form: document.form, showSecrets: true, time: new Date().toISOString() });

/** A full disk takes no note that a journal is done with, so the copy itself names the run whose journal it includes. */
export function rescueText(document: ReadDeployment, run: string): string {
  const json = toPulumiDeployment(document, { form: document.form, showSecrets: true, time: new Date().toISOString() });
  return `${JSON.stringify({ ...json, stackstep: { version: 1, ...(json.stackstep as object), rescues: run } })}\n`;
}

export function fileOnDisk(path: string, warn: (message: string) => void): StateFile {
  const journalFile = journalPath(path);
  // Names the state that takes a journal's place, since a crash can come between writing one and removing the other.
  const successorFile = `${journalFile}.done`;
  let parsed = NO_CONTENT;

  async function readBase(): Promise<FileContent> {
    const bytes = await readIfPresent(path);
    const digest = digestOf(bytes);
    if (digest === parsed.digest) return parsed;
    // `mktemp` and `touch` make an empty file, which holds nothing that could be lost.
    if (!bytes?.length) return { ...NO_CONTENT, digest };
    parsed = { exists: true, document: readDeployment(await unpacked(bytes, path), path), digest, gzip: isGzip(bytes) };
    return parsed;
  }

  async function replacesJournal({ digest }: FileContent, run: unknown): Promise<boolean> {
    if ((await readIfPresent(successorFile))?.toString() === digest) return true;
    const bytes = await readIfPresent(path);
    if (!bytes || digestOf(bytes) !== digest || typeof run !== "string") return false;
    const json = parseJson(decodeText(await unpacked(bytes, path), path)) as { stackstep?: { rescues?: string } };
    return json?.stackstep?.rescues === run;
  }

  async function readOnce(unlock: Unlock): Promise<FileContent | undefined> {
    const log = await readLog<JournalEntry[]>(journalFile, "journal", unlock);
    const base = await readBase();
    if (!log) return base;
    if (log.header.base !== base.digest)
      return (await replacesJournal(base, log.header.run)) ? { ...base, journal: [] } : undefined;
    const journal = log.commits.flat();
    const replayed = { snapshot: replay(base.document.snapshot, journal), simulated: log.header.simulated === true };
    return { ...base, exists: true, journal, document: await sealed({ ...base.document, ...replayed }, log.key) };
  }

  async function write({ digest, gzip }: FileContent, text: string): Promise<void> {
    checkSize(Buffer.byteLength(text), "The new state");
    const bytes = gzip ? gzipSync(text) : text;
    const present = await readIfPresent(path);
    if (present && digestOf(present) !== digest) {
      const backup = `${path}.${digestOf(present).slice(0, 8)}.bak`;
      await copyFile(path, backup);
      warn(`Another program changed ${path} meanwhile. Its version is kept as ${backup}.`);
    }
    if (await ifPresent(stat(journalFile))) await writeAtomically(successorFile, digestOf(bytes));
    await writeAtomically(path, bytes);
  }

  return {
    path,
    readBase,
    async read(unlock) {
      // A reader takes no lock, so a writer may finish between the reading of the journal and that of the state.
      const content = (await readOnce(unlock)) ?? (await readOnce(unlock));
      if (content) return content;
      throw new StackstepError(
        "conflict",
        `${path} has changed since a run on it was interrupted. Put back the file that the run began with. ` +
          `Or remove ${journalFile}, which forgets whatever that run made.`,
      );
    },
    startJournal: ({ digest }, header, key) => createLog(journalFile, "journal", { base: digest, ...header }, key),
    async save(base, document) {
      if (document) await write(base, stateText(document));
      await rm(journalFile, { force: true });
      await syncFolderOf(path);
      await rm(successorFile, { force: true });
    },
  };
}

/** Reads `source` once, if there is one, and keeps every change in memory. */
export function fileInMemory(source: StateFile | undefined): StateFile {
  let content: FileContent | undefined;
  return {
    path: source?.path ?? "",
    readBase: async () => content ?? source?.readBase() ?? NO_CONTENT,
    async read(unlock) {
      content ??= (await source?.read(unlock)) ?? NO_CONTENT;
      return content;
    },
    startJournal: () => ({ append: async () => {}, isIntact: async () => true }),
    async save(base, document = base.document) {
      content = { exists: true, document, digest: digestOf(`after ${base.digest}`), gzip: false };
    },
  };
}
