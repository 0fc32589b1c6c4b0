// The sandbox's own code: the page of its frame, and the script of the worker inside that.
import { createHash } from "node:crypto";
import { createRequire, isBuiltin } from "node:module";
import { build, type Plugin } from "rolldown";
import { root } from "../../project.ts";
import { noteLicences } from "../licences.ts";
import { TARGET } from "../worker.ts";

const LIBRARIES: Record<string, string> = {
  path: "path-browserify",
  stream: "readable-stream/lib/ours/browser.js",
  events: "events/events.js",
  string_decoder: "string_decoder/lib/string_decoder.js",
};

/** Each of Node's modules is the library that stands for it. */
const nodeModules: Plugin = {
  name: "node-modules",
  resolveId(source) {
    const name = source.replace(/^node:|\/$/g, "");
    if (name === "process") return "\0process";
    return isBuiltin(name) ? createRequire(import.meta.url).resolve(LIBRARIES[name] ?? `unenv/node/${name}`) : null;
  },
  load: (id) => (id === "\0process" ? "module.exports = globalThis.process" : null),
};

async function bundle(input: string): Promise<string> {
  const { output } = await build({
    cwd: root,
    input,
    platform: "browser",
    plugins: [nodeModules, noteLicences],
    transform: { target: TARGET },
    write: false,
    onLog(level, log, handle) {
      if (log.code !== "EVAL") handle(log.code === "UNRESOLVED_IMPORT" ? "error" : level, log);
    },
    // A program may print a Buffer, or test its class's name.
    output: { format: "iife", minify: true, keepNames: true, comments: false, strictExecutionOrder: true },
  });
  return output[0].code.trim();
}

export const buildInside = () => bundle("sandbox/inside/main.ts");

/** The worker inherits this policy, which names no address at all. So nothing in the sandbox can make a request. */
export async function buildFrame(): Promise<string> {
  const script = await bundle("sandbox/frame/main.ts");
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; script-src 'sha256-${hash}' 'unsafe-eval'; worker-src blob:`;
  return `<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>Stackstep's sandbox</title>
<script>${script}</script>
`;
}
