// The assets of an SDK's program, where no real provider may be given their paths: in a sandbox, or under simulation.
import { withAssetHashes } from "../../model/assets.ts";
import { StackstepError } from "../../model/errors.ts";
import type { Diagnostic } from "../../model/source.ts";
import {
  contains,
  isArchive,
  isArray,
  isAsset,
  isObject,
  type Properties,
  SIGNATURE,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import { filesIn, type Mention } from "../yaml/files.ts";

/** A sandbox's answers may be the program's own, so they are not trusted to be of these types. */
interface Disk {
  readFile(path: string): Awaitable<Uint8Array | undefined>;
  listFolder(path: string): Awaitable<readonly string[] | undefined>;
}

type Awaitable<T> = T | Promise<T>;

const isMember = (value: Value) => isAsset(value) || isArchive(value);

function pathOf({ path, uri }: Properties): string | undefined {
  if (path) return String(path);
  if (!uri || uri === UNKNOWN || /^https?:\/\//i.test(String(uri))) return undefined;
  if (/^file:\/\/\//i.test(String(uri))) return decodeURIComponent(new URL(String(uri)).pathname);
  throw new StackstepError("invalid-argument", "An asset's URI must start with https://, http:// or file:///");
}

/** Gives each asset and archive its hash and, on a real stack, its contents in place of its path. */
export function assetsOf(disk: Disk, simulated: boolean, log: (diagnostic: Diagnostic) => void) {
  const folder = {
    virtual: true,
    async readFile(path: string) {
      const bytes = await disk.readFile(path);
      return bytes instanceof Uint8Array ? bytes : undefined;
    },
    listFolder: async (path: string) => (await disk.listFolder(path))?.map(String),
  };
  const files = filesIn(folder, ".", simulated);
  const warned = new Set<string>();

  const mention = (path: string, archive: boolean): Mention => ({
    path,
    archive,
    at: { start: 0, end: 0 },
    problems: {
      error(_, message, code = "invalid-file") {
        throw new StackstepError(code, message.includes(path) ? message : `${message}: \`${path}\``);
      },
      warn(_, message, code) {
        if (!warned.has(message)) log({ severity: "warning", message, code });
        warned.add(message);
      },
    },
  });

  async function settle(value: Value): Promise<Value> {
    if (!contains(value, isMember)) return value;
    if (isArray(value)) return Promise.all(value.map(settle));
    const entries = Object.entries(value as Properties).map(async ([key, child]) => [key, await settle(child)]);
    const settled: Properties = Object.fromEntries(await Promise.all(entries));
    if (!isMember(value)) return settled;
    // Only the fields of one form are passed on, so that no path or hash of the program's slips through beside them.
    const path = pathOf(settled);
    const { uri, assets, text } = settled;
    if (path === UNKNOWN || uri === UNKNOWN) return UNKNOWN;
    if (path) return (await files.member(mention(path, isArchive(value)))) as Properties;
    const kind = { [SIGNATURE]: settled[SIGNATURE] as Value };
    if (uri) return { ...kind, uri };
    if (isAsset(value)) return withAssetHashes({ ...kind, text: text ?? "" });
    const archive = await files.archive(isObject(assets) ? assets : {});
    if (!archive) throw new StackstepError("limit-exceeded", "An archive is larger than the limit of 1 GB");
    return archive;
  }

  return settle as (values: Properties) => Promise<Properties>;
}
