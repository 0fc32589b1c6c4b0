// Node's `process` and `console`, for a program that is alone on a small Linux machine.

import { EventEmitter } from "node:events";
import { format, inspect } from "node-inspect-extracted";
import { PROJECT, SandboxError } from "../problems.ts";

type Stream = "stdout" | "stderr";

/** One more than the page shows, so that it says that there were more. */
const MAX_LINES = 2001;

let print: (line: string, stream: Stream) => void = () => {};
let lines = 0;
export function printTo(printer: typeof print): void {
  print = printer;
}

function outputStream(stream: Stream) {
  let unfinished = "";
  const write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    const parts = (unfinished + (typeof chunk === "string" ? chunk : new TextDecoder().decode(chunk))).split("\n");
    unfinished = parts.pop() ?? "";
    for (const line of parts) if (line.trim() && ++lines <= MAX_LINES) print(line, stream);
    rest.find((last) => typeof last === "function")?.();
    return true;
  };
  return Object.assign(new EventEmitter(), { write, isTTY: false });
}

const nanoseconds = () => BigInt(Math.round(performance.now() * 1e6));
function hrtime([seconds, nanos] = [0, 0]): [number, number] {
  const since = Number(nanoseconds()) - seconds * 1e9 - nanos;
  return [Math.floor(since / 1e9), since % 1e9];
}

/** As in Node, whatever is assigned becomes a text. */
const env = new Proxy<Record<string, string>>(
  { HOME: "/home/user", USER: "user", PATH: "" },
  { set: (variables, name, value) => Reflect.set(variables, name, String(value)) },
);

let folder = PROJECT;
let exited: SandboxError | undefined;

/** In Node no `catch` undoes an exit. */
export function throwIfExited(): void {
  if (exited) throw exited;
}

export const process = Object.assign(new EventEmitter(), {
  env,
  argv: ["node", "pulumi"],
  execArgv: [],
  execPath: "/usr/bin/node",
  pid: 1,
  platform: "linux",
  arch: "x64",
  version: "v20.19.0",
  versions: { node: "20.19.0" },
  release: { name: "node" },
  features: {},
  umask: () => 0o22,
  memoryUsage: () => ({ rss: 0, heapTotal: 0, heapUsed: 0, external: 0, arrayBuffers: 0 }),
  stdin: Object.assign(new EventEmitter(), { isTTY: false }),
  exitCode: undefined as number | undefined,
  stdout: outputStream("stdout"),
  stderr: outputStream("stderr"),
  cwd: () => folder,
  chdir(to: string) {
    folder = decodeURIComponent(new URL(`${encodeURI(to)}/`, `file://${folder}/`).pathname).replace(/(?<=.)\/+$/, "");
  },
  nextTick: (callback: (...args: unknown[]) => void, ...args: unknown[]) => queueMicrotask(() => callback(...args)),
  hrtime: Object.assign(hrtime, { bigint: nanoseconds }),
  uptime: () => performance.now() / 1000,
  emitWarning: (warning: unknown) => console.warn(String(warning)),
  exit(code = 0): never {
    // A run that took this for success would delete whatever the program had not yet declared.
    const message = `The program called process.exit(${code}). Return from it to succeed, or throw an error to fail`;
    exited = new SandboxError("program-failed", message);
    reportError(exited);
    throw exited;
  },
});

const printer =
  (stream: Stream) =>
  (...args: unknown[]) =>
    void process[stream].write(`${format(...args)}\n`);
const [log, error] = [printer("stdout"), printer("stderr")];
const dir = (value: unknown, options?: object) => log(inspect(value, options));
Object.assign(console, { log, info: log, debug: log, table: log, dir, error, warn: error, trace: error });
