// With --profile: where the time of each measured run went, by process and then by function.
import { readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { cached } from "../../src/model/cached.ts";

const SHOWN = Number(process.env.PROFILE_LINES ?? 15);
const add = (sums, key, ms) => sums.set(key, (sums.get(key) ?? 0) + ms);
const largest = (sums) => [...sums].sort(([, a], [, b]) => b - a).slice(0, SHOWN);

const maps = new Map();
const textAt = async (url) =>
  url.startsWith("file:") ? readFileSync(new URL(url), "utf8") : (await fetch(url)).text();
const mapOf = (url) =>
  cached(maps, url, () =>
    textAt(`${url}.map`)
      .then((text) => new SourceMap(JSON.parse(text)))
      .catch(() => undefined),
  );

/** The source file or the package, or else the browser's own function. */
async function placeOf({ url, lineNumber, columnNumber, functionName }) {
  const map = /^(file|http):/.test(url) ? await mapOf(url) : undefined;
  const { originalSource = url, originalLine = lineNumber } = map?.findEntry(lineNumber, columnNumber) ?? {};
  const file = originalSource
    .replace(/.*node_modules\/((@[^/]+\/)?[^/]+).*/, "$1")
    .split("/")
    .slice(-2)
    .join("/");
  const isOurs =
    /(^|\/)(src|worker|sandbox|playground)\//.test(originalSource) && !/node_modules|test\//.test(originalSource);
  return { file: file || functionName, line: originalLine + 1, isOurs };
}

export function createProfiler() {
  /** Like a browser's inspectors, each has `threads()`, with a name and a `send` for each, and `cpu()`, by process. */
  const servers = new Set();
  const works = new Map();

  async function cpuNow(sources) {
    const { user, system } = process.cpuUsage();
    const others = await Promise.all(sources.map((source) => source.cpu()));
    return [["benchmark, with the test provider", (user + system) / 1000], ...others.flat()];
  }

  async function enter({ threads }, name, { nodes, samples, timeDeltas }) {
    const thread = cached(threads, name, () => ({ files: new Map(), functions: new Map(), ours: 0 }));
    const { files, functions } = thread;
    const own = new Map();
    for (const [i, id] of samples.entries()) add(own, id, timeDeltas[i] / 1000);
    for (const { id, callFrame } of nodes) {
      if (!own.has(id) || callFrame.functionName === "(idle)") continue;
      const { file, line, isOurs } = await placeOf(callFrame);
      if (isOurs) thread.ours += own.get(id);
      add(files, file, own.get(id));
      if (callFrame.url) add(functions, `${callFrame.functionName || file}:${line}`, own.get(id));
    }
  }

  return {
    servers,

    async during(label, browser, work) {
      const sources = [browser, ...servers];
      const sums = cached(works, label, () => ({ runs: 0, cpu: new Map(), threads: new Map() }));
      const threads = (await Promise.all(sources.map((source) => source.threads()))).flat();
      for (const { send } of threads) await send("Profiler.enable").then(() => send("Profiler.start"));
      for (const [name, ms] of await cpuNow(sources)) add(sums.cpu, name, -ms);
      const result = await work();
      for (const [name, ms] of await cpuNow(sources)) add(sums.cpu, name, ms);
      for (const { name, send } of threads) {
        const { profile } = await send("Profiler.stop");
        if (profile) await enter(sums, name, profile);
      }
      sums.runs++;
      return result;
    },

    print() {
      for (const [label, { runs, cpu, threads }] of works) {
        const list = (sums) => largest(sums).map(([name, ms]) => `${name} ${(ms / runs).toFixed(1)}`);
        console.error(`\n${label}, in ms a run\n  CPU: ${list(cpu).join(", ")}`);
        for (const [name, { files, functions, ours }] of threads) {
          const busy = [...files.values()].reduce((sum, ms) => sum + ms, 0) / runs;
          console.error(
            `  ${name} ${busy.toFixed(1)}, of which our source ${(ours / runs).toFixed(1)}\n    by file: ${list(files).join(", ")}`,
          );
          console.error(`    by function: ${list(functions).join(", ")}`);
        }
      }
    },
  };
}

/** What a run without --profile has in its place. */
export const NO_PROFILER = { servers: new Set(), during: (_label, _browser, work) => work(), print() {} };
