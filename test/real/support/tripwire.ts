// A proxy between a tab and its gateway, which cuts the tab off at one point of its run.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { fromBinary } from "@bufbuild/protobuf";
import { onTestFinished } from "vitest";
import { ownerOf } from "../../../src/backend/bucket/layout.ts";
import { BatchRequestSchema } from "../../../src/rpc/gen/stackstep/gateway/v1/bucket_pb.ts";
import { ExchangeRequestSchema } from "../../../src/rpc/gen/stackstep/gateway/v1/gateway_pb.ts";
import { gate } from "../../stack/support.ts";

function writeIn({ kind: { case: method, value } }) {
  if (method !== "put" && method !== "remove") return [];
  const key = value.key ?? value;
  const { part } = ownerOf(key) ?? {};
  // Renewals come by the clock, and one between two points leaves what a death at either leaves.
  if (part === "locks" && value.ifMatch !== undefined) return [];
  return `${method} ${part === "own" ? key.split("/")[4] : (part ?? key)}`;
}

function callIn({ method, json }) {
  if (method !== "provider") return [];
  const [, name, request] = JSON.parse(json);
  return `${name} ${request?.urn?.split("::").at(-1) ?? ""}`.trim();
}

/** The writes or the provider calls that a request carries, in words. */
function actsIn(path, body) {
  if (path.endsWith("/Batch")) return fromBinary(BatchRequestSchema, body).calls.flatMap(writeIn);
  return path.endsWith("/Exchange") ? fromBinary(ExchangeRequestSchema, body).frames.flatMap(callIn) : [];
}

/**
 * Each write and each provider call has two points, named like "before put runs #2": before the gateway has it, and once
 * the gateway has it. From `point` on, nothing passes either way until `reconnect`. `passed` lists the points so far.
 */
export async function tripwire(gateway, point?) {
  const [tripped, reconnected] = [gate(), gate()];
  const wire = { passed: [], isTripped: false, tripped: tripped.opened, reconnect: reconnected.open };
  const unlessCut = () => (wire.isTripped ? reconnected.opened : undefined);

  function pass(when, acts) {
    if (wire.isTripped) return;
    for (const act of new Set(acts)) {
      const name = `${when} ${act} #`;
      wire.passed.push(name + (wire.passed.filter((each) => each.startsWith(name)).length + 1));
    }
    wire.isTripped = wire.passed.includes(point);
    if (wire.isTripped) tripped.open();
  }

  async function relay(request, response) {
    const body = await buffer(request);
    const acts = request.method === "POST" ? actsIn(request.url, body) : [];
    pass("before", acts);
    await unlessCut();
    // A provider's answer may come back with any open request, so the cut is made as the call goes out.
    const isCall = request.url.endsWith("/Exchange");
    if (isCall) pass("after", acts);
    const { host: _, connection: __, ...headers } = request.headers;
    const answer = await fetch(gateway.url + request.url, { method: request.method, headers, body });
    const content = Buffer.from(await answer.arrayBuffer());
    if (!isCall) pass("after", acts);
    await unlessCut();
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(content);
  }

  const server = createServer((request, response) => relay(request, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(wire, { gateway: { ...gateway, url: `http://127.0.0.1:${server.address().port}` } });
}
