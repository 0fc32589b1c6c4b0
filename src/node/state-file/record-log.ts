// A file that only grows: a header in JSON, then one line for each commit. A line is JSON, encrypted if there is a key.
//
// The header is `{"stackstep":<kind>,"version":1,"salt":…}`. With a `salt`, each later line is encrypted whole by
// Pulumi's passphrase scheme. With none, the stack has no passphrase and the file holds no secret. The kinds are:
//
// - "journal": a line is a list of journal entries. The header also has `base`, the SHA-256 of the only state that it
//   may be replayed over, `simulated`, and `run`, which a rescue copy of the state names in `stackstep.rescues`.
// - "cloud": a line is a list of the simulated cloud's `[key, record]` pairs.
// - "record": one line, with one value.
import { constants, open, readFile, stat } from "node:fs/promises";
import { StackstepError } from "../../model/errors.ts";
import { isObject, type Properties } from "../../model/values.ts";
import type { Crypter } from "../../secrets/crypter.ts";
import type { PassphraseKey } from "../../secrets/passphrase.ts";
import { ifPresent, writeAtomically } from "../disk/files.ts";
import type { Unlock } from "./secrets.ts";

const VERSION = 1;
export type LogKind = "journal" | "cloud" | "record";

function linesOf(content: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  // What follows the last line break is a commit that never finished, and that nobody was told of.
  for (let start = 0, end = content.indexOf(10); end >= 0; start = end + 1, end = content.indexOf(10, start)) {
    lines.push(content.subarray(start, end));
  }
  return lines;
}

export async function readLog<T>(path: string, kind: LogKind, unlock: Unlock) {
  const content = await ifPresent(readFile(path));
  if (!content) return undefined;
  const [first, ...lines] = linesOf(content);
  const parse = async (line: Buffer | undefined, crypter?: Crypter) => {
    const text = line?.toString().trim() ?? "";
    return JSON.parse(crypter ? await crypter.decrypt(text) : text);
  };
  const header: unknown = await parse(first).catch(() => undefined);
  if (!isObject(header) || header.stackstep !== kind) {
    throw new StackstepError("invalid-file", `${path}:1: this is not a ${kind} file of Stackstep`);
  }
  if (header.version !== VERSION) throw new StackstepError("newer-format", `A newer Stackstep wrote ${path}`);
  const key = typeof header.salt === "string" ? await unlock(header.salt, path) : undefined;
  const parsed: unknown[] = [];
  // One at a time, so that a large log is never in memory as text all at once.
  for (const line of lines) parsed.push(await parse(line, key?.crypter).catch(() => undefined));
  // A loss of power can leave zeros in the commit that was being written.
  if (parsed.at(-1) === undefined && lines.at(-1)?.includes(0)) parsed.pop();
  const damaged = parsed.indexOf(undefined);
  if (damaged >= 0) throw new StackstepError("invalid-file", `${path}:${damaged + 2}: this line is damaged`);
  return { header, key, commits: parsed as readonly T[] };
}

export interface LogWriter<T> {
  /** Resolves when the record is durable. Calls must not overlap. */
  append(record: T): Promise<void>;
  /** Whether the file is there as this writer left it. */
  isIntact(): Promise<boolean>;
}

/** Nothing is written until the first commit, which puts a new file in the place of any old one. */
export function createLog<T>(
  path: string,
  kind: LogKind,
  fields: Properties,
  key: PassphraseKey | undefined,
): LogWriter<T> {
  let left: { readonly ino: number; readonly size: number } | undefined;
  let last: Promise<void> = Promise.resolve();
  const isAsLeft = (now: typeof left) => !!left && now?.ino === left.ino && now.size === left.size;

  async function commit(record: T): Promise<void> {
    const json = JSON.stringify(record);
    const line = `${key ? await key.crypter.encrypt(json) : json}\n`;
    if (!left) {
      await writeAtomically(
        path,
        `${JSON.stringify({ stackstep: kind, version: VERSION, salt: key?.salt, ...fields })}\n${line}`,
      );
      left = await stat(path);
      return;
    }
    const file = await open(path, constants.O_WRONLY | constants.O_APPEND);
    try {
      if (!isAsLeft(await file.stat())) throw new StackstepError("conflict", `Another writer has taken over ${path}`);
      await file.appendFile(line);
      await file.datasync();
      left = { ino: left.ino, size: left.size + Buffer.byteLength(line) };
    } finally {
      await file.close();
    }
  }

  return {
    append(record) {
      // A failed commit may have left part of a line, so every later one fails too.
      last = last.then(() => commit(record));
      return last;
    },
    isIntact: async () => isAsLeft(await ifPresent(stat(path))),
  };
}
