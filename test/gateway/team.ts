// Gateways on a folder, mounted as a console would, where a header says who the user is.
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { createEngine } from "../../src/entries/engine.ts";
import { createGateway } from "../../src/entries/gateway.ts";
import { fixture, stubWorld, tempFolder } from "./support.ts";

export const DEV = { project: "shop", stack: "dev" };

/** A YAML program of the stub plugin's resources, from their properties by name. */
export const things = (resources, options = {}) =>
  JSON.stringify({
    name: "shop",
    runtime: "yaml",
    resources: Object.fromEntries(
      Object.entries(resources).map(([name, properties]) => [name, { type: "stub:index:Thing", properties, options }]),
    ),
  });

export async function listen(server) {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export async function engineOn(backend) {
  const engine = await createEngine({ backend });
  // One behind a frozen proxy gives up its lock only once that has closed.
  onTestFinished(() => void engine.close({ abrupt: true }));
  return engine;
}

export async function teamGateway({ folder = tempFolder(), ...options } = {}) {
  const world = stubWorld();
  const gateway = createGateway({
    backend: `file://${folder}`,
    env: world.env,
    plugins: { stub: fixture("stub-plugin.cjs") },
    authenticate: ({ headers }) => headers["x-user"],
    ...options,
    limits: { startSeconds: 60, ...options.limits },
  });
  const requests = [];
  const url = await listen(
    createServer((request, response) => requests.push(request.url) && gateway.handle(request, response)),
  );
  onTestFinished(() => {
    world.openGate();
    return gateway.close();
  });
  return { ...world, folder, gateway, requests, as: (user) => ({ url, headers: { "x-user": user } }) };
}

/** Forwards to a gateway. From the first request whose body has the text `freezeAt`, all are held until `wake`. */
export async function freezingProxy({ url, headers }, freezeAt) {
  let wake = (_) => {};
  const woken = new Promise((resolve) => (wake = resolve));
  const exchanges = [];
  let frozen = false;
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    frozen ||= freezeAt !== undefined && body.includes(freezeAt);
    if (frozen) await woken;
    const sent = { method: "POST", headers: { ...headers, "content-type": "application/proto" }, body };
    const answer = await fetch(url + request.url, sent).catch(() => {});
    const bytes = await answer?.arrayBuffer().then(Buffer.from, () => {});
    if (!bytes) return response.destroy();
    exchanges.push({ path: request.url, request: body, response: bytes });
    response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") }).end(bytes);
  });
  return {
    endpoint: { url: await listen(server) },
    exchanges,
    isFrozen: () => frozen,
    freeze: () => (frozen = true),
    wake,
  };
}

/** The text of every file in a folder. */
export const textsIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ path, parentPath = path, name }) => readFileSync(join(parentPath, name), "utf8"));

export const thingsIn = async (stack) =>
  (await stack.snapshot()).resources.filter(({ type }) => type === "stub:index:Thing");
