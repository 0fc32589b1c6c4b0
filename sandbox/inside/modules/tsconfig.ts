// What in a tsconfig.json changes what a program does: the meaning of a class's fields, and other names for its modules.
import { type AnyNode, parseExpressionAt } from "acorn";
import path from "path-browserify";
import { isFile, readText } from "../disk.ts";
import { aliases, resolve } from "./resolve.ts";

/** If so, a field with no value sets `undefined` over the output that a resource's `super` call put there. */
export let definesFields = false;

/** The file may have comments and trailing commas. */
function dataOf(node: AnyNode | null): unknown {
  if (node?.type === "Literal") return node.value;
  if (node?.type === "ArrayExpression") return node.elements.map(dataOf);
  if (node?.type !== "ObjectExpression") return undefined;
  return Object.fromEntries(
    node.properties.flatMap((each) => (each.type === "Property" ? [[dataOf(each.key), dataOf(each.value)]] : [])),
  );
}

function optionsIn(file: string | undefined, seen: Set<string>): Record<string, unknown> {
  if (!file || !isFile(file) || seen.has(file)) return {};
  seen.add(file);
  try {
    const config = Object(dataOf(parseExpressionAt(readText(file), 0, { ecmaVersion: "latest" })));
    const bases = [config.extends ?? []].flat().map((name) => optionsIn(resolve(name, path.dirname(file)), seen));
    const { baseUrl, paths } = Object(config.compilerOptions);
    // Each is relative to the file that sets it.
    const folders = [
      baseUrl && { baseUrl: path.resolve(path.dirname(file), baseUrl) },
      paths && { pathsFolder: path.dirname(file) },
    ];
    return Object.assign({}, ...bases, config.compilerOptions, ...folders);
  } catch {
    // Few options are read, so a faulty file need not stop a run.
    return {};
  }
}

export function readTsconfig(file: string): void {
  const { target, useDefineForClassFields, paths, pathsFolder, baseUrl } = optionsIn(file, new Set());
  const absolute = (target: unknown) => path.resolve(String(baseUrl || pathsFolder), String(target));
  for (const [pattern, targets] of Object.entries(Object(paths))) aliases.set(pattern, [targets].flat().map(absolute));
  const year = Number(String(target).toLowerCase().replace("esnext", "Infinity").replace("es", ""));
  definesFields = Boolean(useDefineForClassFields ?? year >= 2022);
}
