// Reads a backend's URL as Pulumi does. No error repeats the URL, which may hold a credential.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { StackstepError } from "../../model/errors.ts";
import { isKey } from "./keys.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

const BACKEND_URL = "The backend's URL";

export const wrongUrl = (fault: string, subject = BACKEND_URL) =>
  new StackstepError("invalid-argument", `${subject} ${fault}`);

/** A URL's query. An empty value counts as none. */
export class Parameters {
  readonly #query: URLSearchParams;
  readonly #subject: string;

  constructor(query: URLSearchParams, known: readonly string[], subject = BACKEND_URL) {
    this.#query = query;
    this.#subject = subject;
    const unknown = [...query.keys()].find((name) => !known.includes(name));
    if (unknown === undefined) return;
    const named = /^[A-Za-z_-]{1,30}$/.test(unknown) ? `the parameter "${unknown}"` : "a parameter";
    throw this.wrong(`has ${named}, which is not one of ${known.join(", ")}`);
  }

  text(name: string): string | undefined {
    return this.#query.get(name) || undefined;
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const given = this.text(name)?.toLowerCase();
    const choice = choices.find((each) => each.toLowerCase() === given);
    if (choice || !given) return choice;
    throw this.wrong(`gives ${name} a value that is not one of ${choices.join(", ").toLowerCase()}`);
  }

  /** Whether any of these is true, or `undefined` if none is given. */
  flag(...names: string[]): boolean | undefined {
    const given = names.flatMap((name) => this.choice(name, ["true", "false", "t", "f", "1", "0"]) ?? []);
    return given.length === 0 ? undefined : given.some((value) => /^[t1]/.test(value));
  }

  wrong(fault: string): StackstepError {
    return wrongUrl(fault, this.#subject);
  }
}

const FOLDER_PARAMETERS = ["create_dir", "no_tmp_dir", "metadata", "dir_file_mode", "base_url", "secret_key_path"];

function partsOf(url: string): { path: string; query: URLSearchParams } {
  const [, path = "", query] = /:\/\/([^?]*)(.*)/s.exec(url) ?? [];
  return { path: percentDecoded(path), query: new URLSearchParams(query) };
}

/** All that follows `file://` is a path, which may be relative or begin with `~`. */
export function folderIn(url: string, env: Environment): { path: string; create: boolean } {
  const { path, query } = partsOf(url);
  const create = new Parameters(query, FOLDER_PARAMETERS).text("create_dir") !== undefined;
  if (/^~[^/\\]/.test(path)) throw wrongUrl("may begin with ~ only for your own home folder, as in file://~/state");
  return { path: path.startsWith("~") ? join(env.HOME || homedir(), path.slice(1)) : resolve(path), create };
}

/** `prefix` is empty, or ends in a slash. */
export function bucketIn(url: string): { bucket: string; prefix: string; query: URLSearchParams } {
  const { path, query } = partsOf(url);
  const [, bucket, folder] = /^([\w.-]{1,255})(?:\/+(.*?)\/?)?$/s.exec(path) ?? [];
  if (!bucket || !isKey(bucket))
    throw wrongUrl("must name a bucket, as in s3://bucket/prefix. Credentials go in AWS's variables or files");
  if (folder && !isKey(folder)) throw wrongUrl("has a prefix with a part that is empty, `.` or `..`");
  return { bucket, prefix: folder ? `${folder}/` : "", query };
}
