// Gateways on a folder, mounted as a console would, where a header says who the user is.
import { createServer } from "node:http";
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
  onTestFinished(() => engine.close({ abrupt: true }));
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
