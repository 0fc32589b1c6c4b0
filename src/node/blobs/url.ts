// Reads a backend's URL as Pulumi does. No error repeats the URL, which may hold a credential.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { StackstepError } from "../../model/errors.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const wrongUrl = (fault: string) => new StackstepError("invalid-argument", `The backend's URL ${fault}`);

const FOLDER_PARAMETERS = ["create_dir", "no_tmp_dir", "metadata", "dir_file_mode", "base_url", "secret_key_path"];

export function checkParameters(query: URLSearchParams, known: readonly string[]): void {
  const unknown = [...query.keys()].find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const named = /^\w{1,30}$/.test(unknown) ? `the parameter "${unknown}"` : "a parameter";
  throw wrongUrl(`has ${named}, which is not one of ${known.join(", ")}`);
}

/** All that follows `file://` is a path, which may be relative or begin with `~`. */
export function folderIn(url: string, env: Environment): { path: string; create: boolean } {
  const [written = "", parameters] = url.slice("file://".length).split("?");
  const query = new URLSearchParams(parameters);
  checkParameters(query, FOLDER_PARAMETERS);
  const path = percentDecoded(written);
  if (/^~[^/\\]/.test(path)) throw wrongUrl("may begin with ~ only for your own home folder, as in file://~/state");
  const absolute = path.startsWith("~") ? join(env.HOME || homedir(), path.slice(1)) : resolve(path);
  return { path: absolute, create: !!query.get("create_dir") };
}
