// The files and folders that a program names, and where a dropped folder belongs among them.
import type { Requirements } from "stackstep/yaml";
import { isTypeScript, scriptsOf } from "../scene/program-text.ts";
import type { Session } from "../session/session.ts";
import { cleanPath } from "./folder.ts";

export interface NamedFile {
  readonly path: string;
  readonly folder: boolean;
}

const MISSING = /^The (file|folder) `(.+)` is missing/s;

/** A path that is computed, from config for one, is known only when a preview has looked for it. */
export function namedFiles({ planner }: Session, { files: written }: Requirements): NamedFile[] {
  const missed = (planner.result?.diagnostics ?? []).flatMap(({ code, message }) => {
    const [, kind, path] = (code === "not-found" && MISSING.exec(message)) || [];
    return path ? { path, folder: kind === "folder" } : [];
  });
  return [...written, ...missed].map(({ path, folder }) => ({ path: cleanPath(path), folder }));
}

/** One folder is the program's own, and its name is left out of the paths, unless the program knows it by that name. */
export async function placed(session: Session, added: readonly (readonly [path: string, content: Blob])[]) {
  const [top, ...others] = new Set(added.map(([path]) => path.slice(0, path.indexOf("/") + 1)));
  if (!top || others.length > 0) return added;
  const { draft } = session;
  const quoted = isTypeScript(draft)
    ? scriptsOf(draft).flatMap((text) => text.match(/(?<=["'`])[^"'`\n]*(?=["'`])/g) ?? [])
    : [];
  const named = namedFiles(session, (await import("stackstep/yaml")).requirementsOf(draft.yaml));
  const known = [...named.map(({ path }) => path), ...Object.keys(draft.files ?? {}), ...quoted];
  if (known.some((path) => `${cleanPath(path)}/`.startsWith(top))) return added;
  return added.map(([path, content]) => [path.slice(top.length), content] as const);
}
