import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, connect as dial } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { startGateway } from "../../src/entries/gateway.ts";

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
export const filesProvider = fileURLToPath(new URL("../../examples/files-provider", import.meta.url));

export const RUN = { organization: "org", project: "shop", stack: "dev", config: {}, preview: false, parallel: 32 };
export const PATIENT = { timeout: 60_000 };
export const urnOf = (name, type = "stub:index:Thing") => `urn:pulumi:dev::shop::${type}::${name}`;

export const creation = (name, inputs = {}, more = {}) => ({
  urn: urnOf(name),
  inputs,
  timeout: 0,
  preview: false,
  operationId: `create ${name}`,
  ...more,
});
export const checking = (news) => ({ urn: urnOf("a"), olds: {}, news, randomSeed: "" });
export const configuring = (args = {}) => ({ urn: urnOf("default", "pulumi:providers:stub"), id: "1", args });

/** The error that a promise rejects with. */
export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error("it succeeded")),
    (error) => error,
  );

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "stackstep-gateway-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The stub plugin's environment, its record of calls, and a gate that its slow calls wait at. */
export function stubWorld(env = {}) {
  const folder = tempFolder();
  const log = join(folder, "calls.jsonl");
  const gate = join(folder, "gate");
  const entries = () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : []);
  return {
    folder,
    env: { ...process.env, STUB_LOG: log, ...env },
    calls: (kind) =>
      entries()
        .map((line) => JSON.parse(line))
        .filter(({ call }) => call === kind),
    slow: { onCreate: { until: gate } },
    openGate: () => writeFileSync(gate, ""),
  };
}

export async function stubGateway(options = {}, env = {}) {
  const world = stubWorld(env);
  const gateway = await startGateway({
    env: world.env,
    ...options,
    plugins: { stub: fixture("stub-plugin.cjs"), ...options.plugins },
    limits: { startSeconds: 60, ...options.limits },
  });
  onTestFinished(() => {
    world.openGate();
    return gateway.close();
  });
  return { ...world, gateway, endpoint: { url: gateway.url, token: gateway.token } };
}

/** A TCP proxy to a server on loopback, which can cut its connections, and drops those that are idle for too long. */
export async function unreliableProxy(url, idleMs = 0) {
  const sockets = new Set();
  let down = false;
  let requests = 0;
  const server = createServer((near) => {
    if (down) return near.destroy();
    const far = dial(Number(new URL(url).port), "127.0.0.1");
    near.on("data", (data) => (requests += String(data).startsWith("POST ") ? 1 : 0));
    near.setTimeout(idleMs, () => near.destroy());
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on("error", () => {}).on("close", () => sockets.delete(from) && to.destroy());
      from.setNoDelay().pipe(to);
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const cut = () => {
    down = true;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cut();
    server.close();
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    cut,
    mend: () => (down = false),
    requests: () => requests,
  };
}

/** Runs `stackstep <args>` as a user does, until it has printed a line that matches `ready`. */
export async function startCommand(args, env = {}, ready = /Open .*: (\S+)\n/) {
  const main = fileURLToPath(new URL("../../src/node/cli/main.ts", import.meta.url));
  const child = spawn(process.execPath, ["--import", "tsx", main, ...args], { env: { ...process.env, ...env } });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  const exited = new Promise((resolve) => child.once("close", resolve));
  onTestFinished(() => void child.kill());
  await expect.poll(() => ready.test(output) || child.exitCode !== null, PATIENT).toBe(true);
  return { child, exited, output: () => output, link: ready.exec(output)?.[1] };
}

/** Trades a link's code for the token, as the playground does. */
export async function redeem(link) {
  const url = new URL(link).origin;
  const response = await fetch(`${url}/link`, {
    method: "POST",
    body: JSON.stringify({ code: link.split("code=")[1] }),
  });
  return { url, token: (await response.json()).token };
}

export const nested = (depth) => Array.from({ length: depth }).reduce((inner) => ({ inner }), "end");
