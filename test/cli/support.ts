import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { nameOf } from "../../src/model/urn.ts";
import { deepEqual, secret } from "../../src/model/values.ts";
import { runCli } from "../../src/node/cli/cli.ts";
import { serveProvider } from "../../src/node/gateway/serve-provider.ts";

export async function cli(args: string[], env = {}) {
  const result = { status: -1, out: "", err: "" };
  result.status = await runCli(args, {
    out: (text) => (result.out += text),
    err: (text) => (result.err += text),
    env,
    color: false,
    interruptible: (work) => work(new AbortController().signal),
  });
  return result;
}

/** The command line in a process of its own, to be sent signals. */
export function spawnCli(args: string[], env = {}) {
  const main = fileURLToPath(new URL("../../src/node/cli/main.ts", import.meta.url));
  const child = spawn(process.execPath, ["--import", "tsx", main, ...args], { env });
  const output = { text: "" };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output.text += data));
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, output, ended: once(child, "close").then(([status]) => status) };
}

export function project(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "stackstep-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name: string) => join(folder, name);
  const write = (name: string, content: string | Uint8Array) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const read = (name: string) => readFileSync(path(name), "utf8");
  const names = () => readdirSync(folder).sort();
  const state = path("s.json");
  return {
    folder,
    state,
    path,
    write,
    read,
    names,
    /** The arguments that name the program and its state. */
    args: [folder, "--state", state],
    stateFiles: () => names().filter((name) => name.startsWith("s.json")),
    deployment: () => JSON.parse(read("s.json")).deployment,
  };
}

export const eventsOf = (out: string) =>
  out
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
export const countsOf = (out: string) => eventsOf(out).find((event) => event.summaryEvent).summaryEvent.resourceChanges;

/** A provider over Connect for the package `box`. A box named `keyed` gets a secret output. */
export async function boxes() {
  const objects = new Map();
  const holds = new Map();
  const provider = {
    configure: async () => ({ acceptSecrets: true }),
    check: async ({ news }) => ({ inputs: news }),
    diff: async ({ oldInputs, news }) => ({ changes: deepEqual(oldInputs, news) ? "none" : "some" }),
    async create({ urn, inputs }) {
      const name = nameOf(urn);
      const id = `${name}-${objects.size + 1}`;
      objects.set(id, { ...inputs, ...(name === "keyed" && { key: secret("made-by-the-provider") }) });
      await holds.get(name)?.();
      return { id, outputs: objects.get(id) };
    },
    read: async ({ id, inputs = objects.get(id) }) =>
      objects.has(id) ? { id, inputs, outputs: objects.get(id) } : undefined,
    async update({ id, news }) {
      objects.set(id, { ...objects.get(id), ...news });
      return { outputs: objects.get(id) };
    },
    delete: async ({ id }) => void objects.delete(id),
  };
  const server = await serveProvider(provider);
  onTestFinished(() => server.close());
  return {
    objects,
    close: () => server.close(),
    flags: ["--provider", `box=${server.url}`],
    /** Resolves once that resource's object is made, to a function that lets its Create answer. */
    hold(name: string) {
      const held = new Promise<() => void>((reached) => {
        holds.set(name, () => new Promise((release) => reached(release)));
      });
      onTestFinished(() => void held.then((release) => release()));
      return held;
    },
  };
}

/** A program of boxes, each of which needs the one before it. */
export const chain = (names: string[], properties = {}) =>
  JSON.stringify({
    name: "shop",
    runtime: "yaml",
    resources: Object.fromEntries(
      names.map((name, i) => [
        name,
        { type: "box:index:Box", properties, options: { dependsOn: i ? [`\${${names[i - 1]}}`] : [] } },
      ]),
    ),
  });
