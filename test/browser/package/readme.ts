import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../support/index.ts";

export function readmeSample(): string {
  const readme = readFileSync(join(repository, "README.md"), "utf8");
  const sample = /^## Embed it$.*?^```ts\r?\n(.*?)^```/ms.exec(readme)?.[1];
  if (!sample) throw new Error('The README has no ts block under "## Embed it"');
  return sample;
}

export const pageWith = (script: string) =>
  `<!doctype html><html lang="en"><title>Host</title><body><script type="module" src="${script}"></script></body></html>`;

/** Makes a folder of the project into a page that runs the README's sample. */
export function writeSamplePage(folder: string): string {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "index.html"), pageWith("./main.ts"));
  writeFileSync(join(folder, "main.ts"), readmeSample());
  return folder;
}
