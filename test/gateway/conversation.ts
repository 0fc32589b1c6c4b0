// A conversation that uses every call of the gateway's protocol, and a proxy that writes down what is said in it.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { onTestFinished } from "vitest";
import {
  ExchangeRequestSchema,
  ExchangeResponseSchema,
  OpenResponseSchema,
} from "../../src/rpc/gen/stackstep/gateway/v1/gateway_pb.ts";
import {
  checking,
  configuring,
  creation,
  failureOf,
  filesProvider,
  fixture,
  RUN,
  stubWorld,
  urnOf,
} from "./support.ts";

/** Forwards to a gateway. Opening names no version either way, as between the two sides of version 1. */
export async function recordingProxy(url) {
  const exchanges = [];
  const server = createServer(async (request, response) => {
    const opens = request.url.endsWith("/Open");
    const body = await buffer(request);
    const headers = { authorization: request.headers.authorization, "content-type": "application/proto" };
    const answer = await fetch(url + request.url, { method: "POST", headers, body: opens ? "" : body }).catch(() => {});
    if (!answer?.ok) return response.destroy();
    let bytes = Buffer.from(await answer.arrayBuffer());
    if (opens) bytes = toBinary(OpenResponseSchema, { ...fromBinary(OpenResponseSchema, bytes), version: 0 });
    const [sent, received] = [body, Buffer.from(bytes)].map((message) => message.toString("base64"));
    exchanges.push({ opens, request: sent, response: received });
    response.writeHead(200, { "content-type": "application/proto" }).end(bytes);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, exchanges };
}

/** Each call with its answer, from the bytes that crossed. Batches and frame IDs depend on timing, and are left out. */
export function callsIn(exchanges) {
  const framesOf = (schema, side) =>
    exchanges.flatMap((one) => (one.opens ? [] : fromBinary(schema, Buffer.from(one[side], "base64")).frames));
  const [client, gateway] = [framesOf(ExchangeRequestSchema, "request"), framesOf(ExchangeResponseSchema, "response")];
  // The stub plugin's IDs hold its process ID.
  const parse = (json) => json && JSON.parse(json.replace(/-\d+-(\d+)"/g, '-pid-$1"'));
  const calls = (from, ours, theirs) =>
    ours
      .filter(({ method }) => method)
      .flatMap(({ id, method, json }) => {
        const call = { from, method, args: parse(json) };
        if (!id) return call;
        const answer = theirs.find((frame) => frame.id === id && !frame.method);
        // How far a program gets before it is stopped depends on timing too.
        if (!answer) return [];
        const result = parse(answer.json);
        // A failure's wording is no part of the protocol.
        return answer.failed
          ? { ...call, failure: { ...result, message: typeof result.message } }
          : { ...call, result };
      });
  return [...calls("client", client, gateway), ...calls("gateway", gateway, client)];
}

const registered = async ({ type, name, inputs, id = `${name}-id` }) => ({
  urn: urnOf(name, type),
  id,
  outputs: inputs ?? {},
  settled: true,
});

const monitor = {
  supportsFeature: async () => true,
  registerResource: registered,
  readResource: registered,
  registerResourceOutputs: async () => {},
  invoke: async ({ args }) => ({ outputs: { urn: args.urn, id: "", state: { folder: "site" } } }),
  log: () => {},
};

async function callProvider({ host }) {
  const provider = await host.load({ name: "stub", version: "1.2.3" }, RUN, () => {});
  const olds = { urn: urnOf("a"), id: "a-1", oldInputs: { n: 1 }, oldOutputs: { n: 1 } };
  const change = { ...olds, news: { n: 2 }, ignoreChanges: ["tags"] };
  await failureOf(provider.checkConfig(checking({})));
  await failureOf(provider.diffConfig(change));
  await failureOf(provider.configure(configuring({ needsRegion: true })));
  await provider.configure(configuring({ region: "east" }));
  await provider.check(checking({ onCheck: { warn: "careful" } }));
  await provider.diff(change);
  await provider.create(creation("a", { n: 1 }));
  const sick = await failureOf(provider.create(creation("sick", { unhealthy: "no heartbeat" })));
  const refused = await failureOf(provider.create(creation("refused", { onCreate: { fail: "no room" } })));
  await provider.read({ urn: urnOf("a"), id: "a-1", outputs: { n: 1 } });
  await provider.update({ ...change, timeout: 5, preview: false, operationId: "update a" });
  await provider.delete({ ...olds, timeout: 0, operationId: "delete a" });
  await provider.invoke({ token: "stub:index:echo", args: { n: 3 }, preview: false });
  await provider.getSchema();
  for (const name of ["a", "sick", "refused", "unheard of"]) await host.collect(`create ${name}`);
  host.acknowledge("create a");
  await provider.cancel();
  await provider.close();
  return { sick, refused };
}

async function callComponent({ host }) {
  const provider = await host.load({ name: "files" }, RUN, () => {});
  await provider.configure({ urn: urnOf("default", "pulumi:providers:files"), id: "1", args: {} });
  const inputs = { folder: "site", title: "Shop", pages: {} };
  await provider.construct({ type: "files:index:Site", name: "site", inputs, protect: true }, monitor);
  await failureOf(provider.call({ token: "files:index:Site/absent", args: {}, argDependencies: {} }, monitor));
}

async function callPolicies(remote) {
  const [pack] = await remote.policies(RUN);
  const resource = {
    urn: urnOf("note", "files:index:File"),
    type: "files:index:File",
    name: "note",
    properties: { content: "my password" },
    options: { protect: false, ignoreChanges: [], additionalSecretOutputs: [], aliases: [], customTimeouts: {} },
    dependencies: [],
    propertyDependencies: {},
  };
  await pack.remediate(resource);
  await pack.analyze(resource);
  await pack.analyzeStack([resource]);
}

async function runPrograms(remote) {
  await remote.program(monitor, RUN, new AbortController().signal);
  const stop = new AbortController();
  const hang = () => new Promise(() => stop.abort());
  const stopping = { ...monitor, supportsFeature: hang, registerResource: hang };
  await failureOf(remote.program(stopping, RUN, stop.signal));
}

/** Takes a release's client and a release's gateway. Gives the bytes that crossed, and two errors as the client saw them. */
export async function converse(connect, startGateway) {
  const { env, folder } = stubWorld();
  const gateway = await startGateway({
    env: { ...env, FILES_ROOT: folder },
    plugins: { stub: fixture("stub-plugin.cjs"), files: `${filesProvider}/index.js` },
    program: fixture("options-program"),
    policyPacks: [fixture("policy-pack")],
    limits: { startSeconds: 60 },
  });
  onTestFinished(gateway.close);
  const { url, exchanges } = await recordingProxy(gateway.url);
  const remote = connect({ gateway: { url, token: gateway.token } });
  const errors = await callProvider(remote);
  await callComponent(remote);
  await callPolicies(remote);
  await runPrograms(remote);
  await remote.schema("stub");
  await remote.close();
  return { exchanges, ...errors };
}
