// Runs TypeScript's language service off the page. It reads a project's code, and never runs it.

import { expose, proxy } from "comlink";
import { unzipped } from "./library.ts";
import { EDITOR_INDEX, type EditorIndex } from "./served.ts";
import { createService } from "./service.ts";

async function start(folder: string) {
  async function get(path: string, init?: RequestInit): Promise<Response> {
    const response = await fetch(new URL(path, folder), init);
    if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
    return response;
  }
  const index: EditorIndex = await (await get(EDITOR_INDEX, { cache: "no-cache" })).json();
  // It is served ready built: bundling 9 MB would slow every start and build of the playground.
  const script = new Blob([await (await unzipped(get(index.compiler))).text(), "\nexport default ts;"], {
    type: "text/javascript",
  });
  const { default: ts } = await import(/* @vite-ignore */ URL.createObjectURL(script));
  return proxy(createService(ts, index, get));
}

export type Start = typeof start;
expose(start);
