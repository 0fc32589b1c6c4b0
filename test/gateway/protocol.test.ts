import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { fromBinary } from "@bufbuild/protobuf";
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { createConnectTransport } from "@connectrpc/connect-web";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../../src/entries/gateway.ts";
import { StackstepError } from "../../src/model/errors.ts";
import { InitFailedError } from "../../src/ports/provider.ts";
import { connect } from "../../src/rpc/connect.ts";
import { VERSIONS, versionProblem } from "../../src/rpc/gateway/methods.ts";
import { Gateway, OpenResponseSchema } from "../../src/rpc/gen/stackstep/gateway/v1/gateway_pb.ts";
import { callsIn, converse } from "./conversation.ts";
import { failureOf, fixture, stubGateway } from "./support.ts";

/** The bytes of the same conversation between the client and the gateway of release 0.1.0. */
const recorded = JSON.parse(readFileSync(fixture("protocol-v1.json"), "utf8"));

// Each side says what its released self said, given what the other's said, so either can stand in for it.
test("a client and a gateway say in version 1 exactly what the released ones did", async () => {
  const { exchanges, sick, refused } = await converse(connect, startGateway);
  const [said, expected] = [callsIn(exchanges), callsIn(recorded)];
  expect(new Set(expected.map(({ method }) => method)).size).toBe(14);
  expect(said).toEqual(expect.arrayContaining(expected));
  expect(expected).toEqual(expect.arrayContaining(said));

  const opening = ([{ response }]) => fromBinary(OpenResponseSchema, Buffer.from(response, "base64"));
  expect(opening(recorded)).toEqual({ ...opening(exchanges), session: expect.stringMatching(/^[\w-]{36}$/) });
  expect(sick).toBeInstanceOf(InitFailedError);
  expect(sick).toMatchObject({ code: "init-failed", reasons: ["no heartbeat"], object: { id: expect.any(String) } });
  expect(refused).toBeInstanceOf(StackstepError);
  expect(refused).toMatchObject({ name: "StackstepError", code: "provider-failed", message: "no room" });
});

test("the gateway picks the newest version in common, or tells a later client to upgrade it", async () => {
  const { url, token } = (await stubGateway()).gateway;
  const client = createClient(Gateway, createConnectTransport({ baseUrl: url }));
  const open = (offer) => client.open(offer, { headers: { authorization: `Bearer ${token}` } });
  expect((await open({})).version).toBe(1);
  expect((await open({ oldestVersion: 1, newestVersion: 99 })).version).toBe(VERSIONS.newest);
  expect(await failureOf(open({ oldestVersion: 98, newestVersion: 99 }))).toMatchObject({
    code: Code.InvalidArgument,
    rawMessage: expect.stringMatching(/^the gateway speaks .* version 98 is needed. Upgrade/),
  });
});

/** The error of a client's first call to a gateway that has these methods. */
async function failureAgainst(methods) {
  const server = createServer(connectNodeAdapter({ routes: (router) => router.service(Gateway, methods) }));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return failureOf(connect({ gateway: { url: `http://127.0.0.1:${server.address().port}` } }).schema("stub"));
}

test("a request that is turned down in an open session is a lost connection, and no matter of versions", async () => {
  const exchange = () => Promise.reject(new ConnectError("the body was cut short", Code.InvalidArgument));
  expect(await failureAgainst({ open: () => ({ session: "a" }), exchange })).toMatchObject({
    code: "provider-unreachable",
    message: expect.stringContaining("the body was cut short"),
  });
});

test.each([
  [
    "refuses its offer",
    ({ oldestVersion: oldest, newestVersion: newest }) => {
      throw new ConnectError(versionProblem({ oldest, newest }, { oldest: 98, newest: 99 }), Code.InvalidArgument);
    },
  ],
  ["picks a version that it did not offer", () => ({ session: "a", version: 98 })],
])("a client says to upgrade it when a later gateway %s", async (_, open) => {
  expect(await failureAgainst({ open })).toMatchObject({
    code: "unsupported",
    message: expect.stringMatching(/: this page or command speaks .* version 98 is needed. Upgrade/),
  });
});
