// The files that a program names: their contents, and the assets and archives made of them.
import { contentHash, digest, hashOf, type OpenMember, withAssetHashes } from "../../model/assets.ts";
import { compareNames } from "../../model/bytes.ts";
import { cached } from "../../model/cached.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { ArchiveEntry } from "../../model/tar.ts";
import { ARCHIVE, ASSET, isAsset, type Properties, SIGNATURE } from "../../model/values.ts";
import { literalText } from "./expressions.ts";
import { type Folder, joinPath } from "./folder.ts";
import { MAX_ARCHIVE_BYTES } from "./limits.ts";
import type { Problems, Span } from "./problems.ts";
import { walkBody } from "./scope.ts";
import type { Body } from "./template.ts";
import { fromUtf8, utf8 } from "./text-forms.ts";

type Contents = Uint8Array | readonly ArchiveEntry[];

/** A file's header and padding in a tar, at most. */
const TAR_OVERHEAD = 1024;

/** Where the program names a file. */
export interface Mention {
  readonly path: string;
  /** It is an archive: a folder, unless its name is a packed file's. */
  readonly archive: boolean;
  readonly at: Span;
  readonly problems: Pick<Problems, "error" | "warn">;
  /** The path is a secret, so no message may quote it. */
  readonly secret?: boolean | undefined;
}

/** The files and folders that a program names outright. */
export function mentionsIn(body: Body): Mention[] {
  const mentions: Mention[] = [];
  walkBody(body, (at) => {
    if (at.kind !== "call" || !/^fn::(file|readFile)/.test(at.name)) return;
    const path = literalText(at.args[0]);
    const archive = at.name === "fn::fileArchive";
    if (path !== undefined) mentions.push({ path, archive, at: at.args[0], problems: body.problems });
  });
  return mentions;
}

export const isPacked = (path: string): boolean => /\.(tar|tgz|tar\.gz|zip|jar)$/.test(path);

/** Pulumi walks a folder name by name, so a folder's files come before a sibling whose name continues its own. */
const walkOrder = (a: string, b: string) => compareNames(a.replaceAll("/", "\0"), b.replaceAll("/", "\0"));

export type Files = ReturnType<typeof filesIn>;

export function filesIn(folder: Folder, main: string, simulated: boolean) {
  const loaded = new Map<string, Promise<Contents | undefined>>();
  // A file that is named many times is hashed once.
  const hashes = new WeakMap<Contents, Promise<string | undefined>>();
  const digests = new WeakMap<Uint8Array, Promise<Uint8Array>>();
  const inlines = new WeakMap<Contents, Promise<Properties | undefined>>();
  let lastArchive: Promise<unknown> = Promise.resolve();

  /** `undefined` after reporting an error. */
  async function read({ path, archive, at, problems, secret }: Mention): Promise<Contents | undefined> {
    const what = `The ${archive && !isPacked(path) ? "folder" : "file"}${secret ? "" : ` \`${path}\``}`;
    try {
      const contents = await load(path, archive);
      if (contents) return contents;
    } catch (error) {
      const code = error instanceof StackstepError ? error.code : "invalid-file";
      problems.error(at, `${what} cannot be read${secret ? "" : `: ${messageOf(error)}`}`, code);
      return undefined;
    }
    if (simulated) problems.warn(at, `${what} is missing, so a placeholder stands in for it`, "not-found");
    else problems.error(at, `${what} is missing`, "not-found");
    return simulated ? placeholder(path) : undefined;
  }

  /** A file asset or archive, with its hash. `undefined` after reporting an error. */
  async function member(mention: Mention): Promise<Properties | undefined> {
    const { path, archive, at, problems } = mention;
    const contents = await read(mention);
    if (!contents) return undefined;
    const member = { [SIGNATURE]: archive ? ARCHIVE : ASSET, path };
    const hash = (await cached(hashes, contents, () => hashOf(member, async () => contents))) as string;
    if (simulated || !folder.virtual) return { ...member, hash };
    const inlined = archive && isPacked(path) ? undefined : await cached(inlines, contents, () => inline(contents));
    if (!inlined) {
      const message = "A real provider cannot read a virtual file, and only UTF-8 text can be sent in its place";
      problems.error(at, message, "unsupported");
    }
    return inlined && { ...inlined, hash };
  }

  /** An archive of members that `member` or the program made, or `undefined` if it is too large. */
  function archive(assets: Properties): Promise<Properties | undefined> {
    // An archive is packed in memory to be hashed, so they take turns.
    const made = lastArchive.then(() => hashArchive({ [SIGNATURE]: ARCHIVE, assets }));
    lastArchive = made.catch(() => {});
    return made;
  }

  /** One with a remote member has no hash. */
  async function hashArchive(archive: Properties): Promise<Properties | undefined> {
    let size = 0;
    const open: OpenMember = async (member) => {
      if (typeof member.path !== "string") return undefined;
      let contents = (await load(member.path, !isAsset(member)).catch(() => undefined)) ?? placeholder(member.path);
      if (!isAsset(member) && contents instanceof Uint8Array && isPacked(member.path)) {
        const { filesInPacked } = await import("../../formats/packed.ts");
        contents = await filesInPacked(member.path, contents, MAX_ARCHIVE_BYTES);
      }
      for (const { bytes } of contents instanceof Uint8Array ? [{ bytes: contents }] : contents)
        size += TAR_OVERHEAD + bytes.length;
      return size > MAX_ARCHIVE_BYTES ? undefined : contents;
    };
    const hash = await hashOf(archive, open);
    if (size > MAX_ARCHIVE_BYTES) return undefined;
    return hash ? { ...archive, hash } : archive;
  }

  function load(path: string, archive: boolean): Promise<Contents | undefined> {
    const isFolder = archive && !isPacked(path);
    const full = joinPath(main, path);
    const open = () => (isFolder ? loadFolder(full) : folder.readFile(full));
    return cached(loaded, `${isFolder} ${full}`, open);
  }

  async function loadFolder(path: string): Promise<Contents | undefined> {
    const names = await folder.listFolder?.(path);
    if (!names) return undefined;
    const entries: ArchiveEntry[] = [];
    for (const name of names.filter((name) => !name.split("/").includes(".pulumi")).sort(walkOrder)) {
      const bytes = await folder.readFile(joinPath(path, name));
      if (bytes) entries.push({ name, bytes });
    }
    return entries;
  }

  const sha256 = (bytes: Uint8Array) => cached(digests, bytes, () => digest("SHA-256", bytes));

  return { read, member, archive, sha256 };
}

const placeholder = (path: string): Uint8Array => utf8(`placeholder for ${path}`);

async function inline(contents: Contents): Promise<Properties | undefined> {
  if (contents instanceof Uint8Array) {
    const text = fromUtf8(contents);
    return text === undefined ? undefined : { [SIGNATURE]: ASSET, text, hash: await contentHash(contents) };
  }
  const assets = await Promise.all(contents.map(async ({ name, bytes }) => [name, await inline(bytes)] as const));
  if (assets.some(([, asset]) => !asset)) return undefined;
  return withAssetHashes({ [SIGNATURE]: ARCHIVE, assets: Object.fromEntries(assets) as Properties });
}
