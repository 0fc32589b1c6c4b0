// A TypeScript program's npm packages: a dropped tarball, and the package.json that a download needs.
import { EDITOR_INDEX, type EditorIndex } from "../editor/typescript/served.ts";
import { codeOf, type Draft, filesOf } from "../scene/draft.ts";
import { TARBALLS } from "../session/scripts.ts";
import type { Session } from "../session/session.ts";
import { sandboxUrl } from "../site.ts";
import { MAX_FOLDER_BYTES, putFiles } from "./folder.ts";

const PACKAGE = /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/;
/** Those that programs import without `node:`. */
const NODE_MODULES =
  /^(assert|async_hooks|buffer|child_process|cluster|console|constants|crypto|dgram|dns|events|fs|http[s2]?|inspector|module|net|os|path|perf_hooks|process|querystring|readline|stream|string_decoder|timers|tls|tty|url|util|v8|vm|worker_threads|zlib)$/;

/** `undefined` if it is some other archive. */
async function packageNameIn(tarball: Blob): Promise<string | undefined> {
  const { unpackTar } = await import("modern-tar");
  try {
    const tar = tarball.stream().pipeThrough(new DecompressionStream("gzip"));
    const [manifest] = await unpackTar(tar, { filter: ({ name }) => /^[^/.]+\/package\.json$/.test(name) });
    return String(JSON.parse(new TextDecoder().decode(manifest?.data)).name ?? "") || undefined;
  } catch {
    return undefined;
  }
}

/** Adds what `npm pack` made, in place of another version of it. Resolves to its name if it is a package. */
export async function addTarball(session: Session, tarball: File): Promise<string | undefined> {
  const name = tarball.size <= MAX_FOLDER_BYTES ? await packageNameIn(tarball) : undefined;
  if (name) await putFiles(session, [[`${TARBALLS}${name.replace(/^@/, "").replaceAll(/[\\/]/g, "-")}.tgz`, tarball]]);
  return name;
}

/** A package.json that installs what the program ran with here. */
export async function manifestFor(project: string, draft: Draft): Promise<string> {
  const { packages }: EditorIndex = await (await fetch(new URL(EDITOR_INDEX, sandboxUrl()))).json();
  const ranges = new Map<string, string>();
  // npm would install whatever has the name, so here a quick look at the text will not do.
  const service = await (await import("../editor/typescript/client.ts")).languageService();
  const imported = (await service.imports(codeOf(draft))).flatMap((path) => PACKAGE.exec(path)?.[0] ?? []);
  for (const name of ["@pulumi/pulumi", ...imported].filter((name) => !NODE_MODULES.test(name)))
    ranges.set(name, packages[name]?.version ? `^${packages[name].version}` : "latest");
  for (const [path, bytes] of Object.entries(filesOf(draft))) {
    const name = path.startsWith(TARBALLS) && (await packageNameIn(new Blob([bytes as Uint8Array<ArrayBuffer>])));
    if (name) ranges.set(name, `file:${path}`);
  }
  const devDependencies = { "@types/node": "^20.0.0", typescript: "^5.0.0" };
  return `${JSON.stringify({ name: project.toLowerCase(), dependencies: Object.fromEntries(ranges), devDependencies }, null, 2)}\n`;
}
