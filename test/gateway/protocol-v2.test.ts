import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { fromBinary, toJson } from "@bufbuild/protobuf";
import { expect, onTestFinished, test } from "vitest";
import { layoutOf } from "../../src/backend/bucket/layout.ts";
import { gatewayOn } from "../../src/node/gateway/gateway.ts";
import { gatewayBucket } from "../../src/rpc/bucket/client.ts";
import { connect } from "../../src/rpc/connect.ts";
import { Bucket } from "../../src/rpc/gen/stackstep/gateway/v1/bucket_pb.ts";
import { memoryBlobs } from "../backend/memory-blobs.ts";
import { callsIn } from "./conversation.ts";
import { creation, failureOf, fixture, RUN } from "./support.ts";
import { DEV, freezingProxy, listen } from "./team.ts";

/** Uses each call of the Bucket service, and each of version 2 that needs no running program. Gives the bytes that crossed. */
async function converse() {
  const served = { blobs: memoryBlobs().connect(), user: "", host: "portal", leaseSeconds: 7 };
  const options = { backend: "file:///", plugins: { stub: fixture("stub-plugin.cjs") }, authenticate: () => "ann" };
  const gateway = gatewayOn({ ...options, limits: { startSeconds: 60 } }, async () => served);
  onTestFinished(gateway.close);
  const { endpoint, exchanges } = await freezingProxy({ url: await listen(createServer(gateway.handle)) });

  const { blobs, unwrapKey, requireAdministrator } = await gatewayBucket(endpoint, () => false);
  const at = layoutOf(DEV);
  await blobs.put(`${at.locks}a.json`, Buffer.from('{"username":"ann"}'));
  await blobs.put(`${at.calls}a_b`, Buffer.from('{"version":1}'), { ifAbsent: true });
  await blobs.put(`${at.calls}a_b`, Buffer.from("{}"), { ifMatch: "stale" });
  await Promise.all([blobs.get(`${at.calls}a_b`), blobs.get(at.tags), blobs.list(at.own), blobs.remove(at.probe)]);
  await failureOf(unwrapKey({ url: "awskms://alias/shop", encryptedKey: Buffer.from("key") }, DEV));
  await requireAdministrator(DEV);

  const remote = connect({ gateway: endpoint }, async () => ({ ...DEV, name: "a_b" }));
  const provider = await remote.host.load({ name: "stub" }, RUN, () => {});
  const operationId = await provider.nameOperation("c", { inputs: {}, additionalSecretOutputs: ["token"] });
  await provider.create(creation("a", {}, { operationId }));
  await failureOf(remote.program({}, RUN, new AbortController().signal, "absent"));
  await failureOf(remote.programConfig(RUN, "absent"));
  remote.dropQueued();
  await remote.close();
  return exchanges.map(({ path, request, response }) => ({
    path,
    request: request.toString("base64"),
    response: response.toString("base64"),
  }));
}

/** Times, and a failure's wording, are no part of the protocol. */
function meaningOf(exchanges) {
  const masked = (key, value) => (["now", "modified", "message"].includes(key) ? typeof value : value);
  const read = (schema, text) =>
    JSON.parse(JSON.stringify(toJson(schema, fromBinary(schema, Buffer.from(text, "base64")))), masked);
  const bucket = exchanges.flatMap(({ path, request, response }) => {
    const method = Bucket.methods.find(({ name }) => path === `/${Bucket.typeName}/${name}`);
    return method ? { request: read(method.input, request), response: read(method.output, response) } : [];
  });
  return { bucket, calls: callsIn(exchanges.filter(({ path }) => path.endsWith("/Exchange"))) };
}

test("both sides keep to the recorded conversation of version 2 and the Bucket service", async () => {
  const recorded = meaningOf(JSON.parse(readFileSync(fixture("protocol-v2.json"), "utf8")));
  expect(recorded.bucket).toHaveLength(7);
  expect(recorded.calls.map(({ method }) => method)).toEqual([
    "load",
    "keepCalls",
    "withhold",
    "provider",
    "runNamedProgram",
    "programConfig",
    "dropQueued",
    "end",
  ]);
  expect(meaningOf(await converse())).toEqual(recorded);
});
