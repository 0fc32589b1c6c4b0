// Reads a dropped folder, or a zip, as files whose names are their paths.
import { StackstepError } from "stackstep";
import { messageOf } from "../ui/notices.ts";
import { cleanPath } from "./folder.ts";

const MAX_FILES = 5000;
const MAX_ZIP_BYTES = 256 * 2 ** 20;
/** More than a program's files may total, since a state can be among them. */
const MAX_UNZIPPED_BYTES = 64 * 2 ** 20;
/** What tools leave in a project's folder. On a disk that is not its own, macOS puts `._index.ts` beside `index.ts`. */
const CLUTTER = /(^|\/)(node_modules|\.git|\.pulumi|\.yarn|\.idea|__MACOSX|\.DS_Store|\._[^/]+|Thumbs\.db)(\/|$)/;

export const isClutter = (path: string): boolean => CLUTTER.test(path);

export const named = (path: string, content: BlobPart): File => new File([content], path);

const tooMany = () =>
  new StackstepError(
    "limit-exceeded",
    `A project may have ${MAX_FILES.toLocaleString("en")} files, beside its node_modules.`,
  );

async function collect(entry: FileSystemEntry, files: File[]): Promise<void> {
  const path = cleanPath(entry.fullPath);
  if (isClutter(path)) return;
  if (files.length >= MAX_FILES) throw tooMany();
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return void files.push(named(path, file));
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await next(); batch.length > 0; batch = await next()) {
    for (const inner of batch) await collect(inner, files);
  }
}

/** Call it during the event, after which the browser empties the transfer. */
export async function droppedFiles({ items, files: dropped }: DataTransfer): Promise<File[]> {
  const entries = [...items].filter(({ kind }) => kind === "file").map((item) => item.webkitGetAsEntry());
  const files = [...dropped].filter((_, index) => !entries[index]?.isDirectory);
  for (const entry of entries) if (entry?.isDirectory) await collect(entry, files);
  return files;
}

export async function unzip(zip: File): Promise<File[]> {
  const tooLarge = (limit: number) => new StackstepError("limit-exceeded", `It holds more than ${limit / 2 ** 20} MB.`);
  try {
    if (zip.size > MAX_ZIP_BYTES) throw tooLarge(MAX_ZIP_BYTES);
    const { unzipSync } = await import("fflate");
    let [count, size] = [0, 0];
    const unzipped = unzipSync(new Uint8Array(await zip.arrayBuffer()), {
      filter({ name, originalSize }) {
        if (/[\\/]$/.test(name) || isClutter(cleanPath(name))) return false;
        size += originalSize;
        if (++count > MAX_FILES) throw tooMany();
        if (size > MAX_UNZIPPED_BYTES) throw tooLarge(MAX_UNZIPPED_BYTES);
        return true;
      },
    });
    return Object.entries(unzipped).map(([path, bytes]) => named(cleanPath(path), bytes as Uint8Array<ArrayBuffer>));
  } catch (cause) {
    const why = cause instanceof StackstepError ? cause.message : `It is not a whole zip file (${messageOf(cause)}).`;
    throw new Error(`Could not open ${zip.name}. ${why}`, { cause });
  }
}
