// Measures what a browser loads from the built package, minified and gzipped, and holds it to its budgets.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "rolldown";
import { conclude, dist, filesUnder } from "../project.ts";

const CLIENT_BUDGET = 8000;
const WORKER_BUDGET = 110_000;
const CATALOGUE_BUDGET = 3_000_000;
const LAZY =
  /node_modules\/yaml\/|src\/program\/yaml\/|src\/providers\/(simulation|catalogue)\/|src\/(backend|rpc)\/bucket\/|src\/engine\/on-demand\//;

const gzipped = (code: string) => gzipSync(code, { level: 9 }).length;
const script = (name: string) => readFileSync(join(dist, "worker", name), "utf8");
const sourcesOf = (name: string): string[] =>
  script(name).includes("sourceMappingURL") ? JSON.parse(script(`${name}.map`)).sources : [];
const total = (names: Iterable<string>) => [...names].reduce((sum, name) => sum + gzipped(script(name)), 0);

/** The scripts that load when these do. A dynamic import is a `require` inside a `then`. */
function withRequired(names: readonly string[]): Set<string> {
  const all = new Set(names);
  for (const name of all) {
    for (const [, , required] of script(name).matchAll(/(?<!=>(?:[\w$.]+\()?)\b[\w$]+\((["`])\.\/([\w.-]+\.js)\1\)/g)) {
      all.add(required as string);
    }
  }
  return all;
}

/** Everything that an entry point exports, with the libraries that it uses, but not what it loads on demand. */
async function bundled(entry: string): Promise<number> {
  const { output } = await build({ input: join(dist, entry), write: false, output: { minify: true, comments: false } });
  const chunks = output.filter((file) => file.type === "chunk");
  const eager = chunks.filter((chunk) => chunk.isEntry || output[0].imports.includes(chunk.fileName));
  return eager.reduce((sum, chunk) => sum + gzipped(chunk.code), 0);
}

const scripts = filesUnder("dist/worker", /\.js$/).map((path) => path.slice("dist/worker/".length));
const holding = (pattern: RegExp) => scripts.filter((name) => sourcesOf(name).some((source) => pattern.test(source)));
const core = withRequired([
  "main.js",
  ...holding(/src\/(engine|store|rpc)\/(?!bucket\/|on-demand\/|gen\/.*bucket_pb)/),
]);
const beyondCore = (pattern: RegExp) => [...withRequired(holding(pattern))].filter((name) => !core.has(name));
const yaml = beyondCore(/src\/program\/yaml\//);
const simulation = beyondCore(/src\/providers\/simulation\//);
const catalogue = holding(/src\/providers\/catalogue\/facts\/\w+-/);
const onDemand = new Set([...yaml, ...simulation, ...catalogue]);

const sizes: [what: string, bytes: number, budget?: number][] = [
  ["client", await bundled("index.js"), CLIENT_BUDGET],
  ["worker, with engine, store and RPC", total(core), WORKER_BUDGET],
  ["  of which loaded at start", total(withRequired(["main.js"]))],
  ["rarer operations, on demand", total(scripts.filter((name) => !core.has(name) && !onDemand.has(name)))],
  ["YAML, on demand", total(yaml)],
  ["simulation, on demand", total(simulation)],
  ["its catalogue, by service", total(catalogue), CATALOGUE_BUDGET],
  ["stackstep/program", await bundled("program.js")],
  ["stackstep/typescript", await bundled("typescript.js")],
  ["stackstep/elements", await bundled("elements.js")],
];

const kilobytes = (bytes: number) => `${(bytes / 1000).toFixed(1)} KB`;
for (const [what, bytes, budget] of sizes) {
  console.log(`${what.padEnd(36)}${kilobytes(bytes).padStart(9)}${budget ? ` of ${kilobytes(budget)}` : ""}`);
}

conclude([
  ...sizes.filter(([, bytes, budget]) => budget && bytes > budget).map(([what]) => `Over its budget: ${what}`),
  ...[...core]
    .flatMap(sourcesOf)
    .filter((source) => LAZY.test(source))
    .map((source) => `Loaded even when it is not used: ${source}`),
]);
