// Libraries that are bundled into the package keep their licence texts.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "rolldown";
import { cached } from "../../src/model/cached.ts";
import { dist } from "../project.ts";

/** By a library's folder: its modules that were bundled. */
const libraries = new Map<string, Set<string>>();

export const noteLicences: Plugin = {
  name: "note-licences",
  renderChunk(_, { moduleIds }) {
    for (const id of moduleIds) {
      const folder = /^[^\0]*node_modules\/(@[^/]+\/)?[^/]+/.exec(id.replaceAll("\\", "/"))?.[0];
      if (folder) cached(libraries, folder, () => new Set<string>()).add(id);
    }
  },
};

/** A library with no licence file has its notices at the head of its modules, from where bundling strips them. */
function textOf(folder: string, license: string, modules: Iterable<string>): string {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (file) return readFileSync(join(folder, file), "utf8").trim();
  const heads = [...modules].sort().map((path) => /^\/\/ Copyright.*(\n\/\/.*)*/.exec(readFileSync(path, "utf8"))?.[0]);
  // A comment on the code may run on from a notice. It stays, as nothing tells it from further terms.
  const notices = [...new Set(heads.flatMap((head) => head?.replace(/^\/\/ */gm, "") ?? []))];
  if (license.includes("Apache-2.0")) notices.push("The Apache License 2.0 is in Stackstep's LICENSE file.");
  return notices.join("\n\n");
}

export function writeLicences(): void {
  const sections = [...libraries.keys()].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    return `## ${name} ${version} (${license})\n\n${textOf(folder, license, libraries.get(folder) ?? [])}\n`;
  });
  writeFileSync(
    join(dist, "licenses.md"),
    `# Libraries bundled in worker/, browser/ and the command line\n\n${sections.join("\n")}`,
  );
}
