// Which folder may import which, and which may use each library.
import { posix } from "node:path";
import { entries, manifest, packageNameOf } from "../project.ts";

/** From the bottom up. A layer imports only itself and those before it. */
const LAYERS = [
  ...["model", "graph", "ports", "state", "plan", "events", "secrets", "formats", "engine", "api"],
  ...[
    "providers",
    "program",
    "rpc",
    "backend",
    "store",
    "stack",
    "elements",
    "tools",
    "node",
    "worker",
    "sandbox",
    "entries",
    "cli",
  ],
];

const OWNERS: readonly [RegExp, readonly string[]][] = [
  [/^node:/, ["node", "cli"]],
  [/^@connectrpc\/connect-node/, ["node"]],
  [/^@connectrpc\/|^@bufbuild\//, ["rpc", "node"]],
  [/^idb$/, ["store"]],
  [/^comlink$/, ["worker", "playground"]],
];

/** The command line lies in src/node, but is a host of the package like any other. */
const layerOf = (path: string) => path.replace(/^src\/(node\/(?=cli\/))?/, "").split("/")[0] as string;

function libraryProblem(layer: string, specifier: string): string | undefined {
  const owners = OWNERS.find(([pattern]) => pattern.test(specifier))?.[1];
  if (owners && !owners.includes(layer)) return `only ${owners.join(" and ")} may`;
  const name = packageNameOf(specifier);
  if (layer === "playground") {
    const isPublic = name !== "stackstep" || entries.includes(specifier.split("/")[1] ?? "index");
    return isPublic ? undefined : "the package has no such entry point";
  }
  if (layer === "cli" && !specifier.startsWith("node:")) return "the command line may use no library but Node's";
  return specifier.startsWith("node:") || name in manifest.dependencies
    ? undefined
    : "it is not a dependency of the package";
}

/** Why `file`, a path from the root, may not import `specifier`; or `undefined` if it may. */
export function importProblem(file: string, specifier: string): string | undefined {
  const from = layerOf(file);
  // What runs inside the sandbox ships ready built, with libraries in place of Node's modules.
  if (!specifier.startsWith("."))
    return file.startsWith("sandbox/inside/") ? undefined : libraryProblem(from, specifier);
  const to = layerOf(posix.join(posix.dirname(file), specifier));
  if (from === "playground") return to === from ? undefined : "the playground may use only the public entry points";
  if (from === "cli" && !["cli", "node", "entries"].includes(to)) {
    return "the command line may use only the entry points and Node's adapters";
  }
  const unknown = [from, to].find((layer) => !LAYERS.includes(layer));
  if (unknown) return `${unknown} is not a layer of the package`;
  return LAYERS.indexOf(to) > LAYERS.indexOf(from) ? `${from} lies below ${to}` : undefined;
}
