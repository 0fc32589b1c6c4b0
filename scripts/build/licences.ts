// Libraries that are bundled into the package keep their licence texts.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "rolldown";
import { dist } from "../project.ts";

const folders = new Set<string>();

export const noteLicences: Plugin = {
  name: "note-licences",
  renderChunk(_, { moduleIds }) {
    for (const id of moduleIds) {
      const folder = /^[^\0]*node_modules\/(@[^/]+\/)?[^/]+/.exec(id.replaceAll("\\", "/"))?.[0];
      if (folder) folders.add(folder);
    }
  },
};

export function writeLicences(): void {
  const sections = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `## ${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8").trim() : ""}\n`;
  });
  writeFileSync(
    join(dist, "licenses.md"),
    `# Libraries bundled in worker/, browser/ and the command line\n\n${sections.join("\n")}`,
  );
}
