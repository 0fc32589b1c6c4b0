// Finds what a program's own modules read, without running them.
import { parse } from "acorn";
import { transform } from "sucrase";
import { cleanPath } from "../../../model/assets.ts";
import { parseJson } from "../../../model/json.ts";
import { entryNamedBy } from "../entry.ts";
import { Graph, type Reads } from "./graph.ts";
import { followModule } from "./module.ts";

const SCRIPT = /\.[cm]?[jt]s$/;
const ENDINGS = ["", ".ts", ".js", ".mts", ".mjs"];
/** A larger module is generated or bundled code. */
const MAX_LENGTH = 1_000_000;

/** Gives a file's text by its path from the project's folder, or `undefined` if there is no such file. */
export type ReadText = (path: string) => string | undefined;

function moduleAt(named: string, readText: ReadText) {
  const main = entryNamedBy(parseJson(readText(`${named}/package.json`) ?? ""));
  const stems = [named, ...(main ? [`${named}/${main}`] : []), `${named}/index`];
  for (const stem of stems.map(cleanPath)) {
    for (const path of [stem.replace(/\.([cm]?)js$/, ".$1ts"), ...ENDINGS.map((ending) => stem + ending)]) {
      const text = SCRIPT.test(path) ? readText(path) : undefined;
      if (text !== undefined) return { path, text };
    }
  }
  return undefined;
}

/** `main` is the program's file or folder. */
export function readsOf(main: string, readText: ReadText): Reads {
  const graph = new Graph();
  const [waiting, seen] = [new Set([cleanPath(main)]), new Set<string>()];
  for (const named of waiting) {
    const { path, text } = moduleAt(named || ".", readText) ?? {};
    if (!path || !text || seen.has(path) || text.length > MAX_LENGTH) continue;
    seen.add(path);
    try {
      const { code } = transform(text, { transforms: ["typescript"], disableESTransforms: true });
      const tree = parse(code, {
        ecmaVersion: "latest",
        allowAwaitOutsideFunction: true,
        allowReturnOutsideFunction: true,
        allowImportExportEverywhere: true,
      });
      for (const specifier of followModule(graph, tree))
        if (specifier.startsWith(".")) waiting.add(cleanPath(`${path}/../${specifier}`));
    } catch {
      // The run reports a syntax error, with its place.
    }
  }
  return graph.reads();
}
