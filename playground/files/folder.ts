// The virtual folder that a program's paths refer to.

import { fromUint8Array } from "js-base64";
import { StackstepError } from "stackstep";
import type { Draft } from "../scene/draft.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { listed } from "../ui/list.ts";
import { plural } from "../ui/values.ts";

export const MAX_FOLDER_BYTES = 8 * 2 ** 20;

export const sizeOf = (base64: string): number => (base64.replace(/=+$/, "").length * 3) >> 2;

/** `./www/../www/index.html` is `www/index.html`. */
export function cleanPath(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[\\/]/)) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

type Added = readonly (readonly [path: string, content: Blob])[];

function checkTotal(sizes: readonly (readonly [path: string, size: number])[]): void {
  if (sizes.reduce((sum, [, size]) => sum + size, 0) <= MAX_FOLDER_BYTES) return;
  const parts = new Map<string, number>();
  for (const [path, size] of sizes) {
    const top = path.replace(/\/.*/s, "/");
    parts.set(top, (parts.get(top) ?? 0) + size);
  }
  const [name, size] = [...parts].reduce((largest, part) => (part[1] > largest[1] ? part : largest));
  const largest = `The largest part is ${name}, with ${(size / 2 ** 20).toFixed(1)} MB.`;
  throw new StackstepError(
    "limit-exceeded",
    `A program's files may total ${MAX_FOLDER_BYTES / 2 ** 20} MB. ${largest}`,
  );
}

/** The added files in base64, if they fit beside `present`. */
export async function encodeFiles(added: Added, present: Draft["files"] = {}): Promise<Record<string, string>> {
  const contents = new Map(added.map(([path, content]) => [cleanPath(path), content]));
  for (const path of contents.keys()) {
    if (path === "" || path.split("/")[0] === "..") {
      throw new StackstepError("invalid-argument", `"${path}" is not a path inside the program's folder.`);
    }
  }
  const kept = Object.entries(present).filter(([path]) => !contents.has(path));
  checkTotal([
    ...kept.map(([path, base64]) => [path, sizeOf(base64)] as const),
    ...Array.from(contents, ([path, { size }]) => [path, size] as const),
  ]);
  const encoded: [string, string][] = [];
  for (const [path, content] of contents)
    encoded.push([path, fromUint8Array(new Uint8Array(await content.arrayBuffer()))]);
  return Object.fromEntries(encoded);
}

export async function putFiles(session: Session, added: Added) {
  const encoded = await encodeFiles(added, session.draft.files);
  session.edit({ files: { ...session.draft.files, ...encoded } });
}

/** Asks before it replaces a file with another. Resolves to whether they were added. */
export async function addFiles(session: Session, added: Added): Promise<boolean> {
  const { files = {} } = session.draft;
  const encoded = await encodeFiles(added, files);
  const replaced = Object.keys(encoded).filter((path) => Object.hasOwn(files, path) && files[path] !== encoded[path]);
  const title = `Replace ${replaced.length === 1 ? replaced[0] : plural(replaced.length, "file")}?`;
  const question = { title, body: listed("The program has these already", replaced), confirm: "Replace", danger: true };
  if (replaced.length > 0 && !(await ask(question))) return false;
  session.edit({ files: { ...session.draft.files, ...encoded } });
  return true;
}

export function removeFile(session: Session, path: string): void {
  const files = Object.entries(session.draft.files ?? {}).filter(([other]) => other !== path);
  session.edit({ files: Object.fromEntries(files) });
}
