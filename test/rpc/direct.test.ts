import { createServer } from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { serveProvider } from "../../src/entries/gateway.ts";
import { StackstepError } from "../../src/model/errors.ts";
import { MAX_DEPTH, secret, UNKNOWN } from "../../src/model/values.ts";
import { InitFailedError } from "../../src/ports/provider.ts";
import { createSimulation } from "../../src/providers/simulation/simulation.ts";
import { memorySimulationStore } from "../../src/providers/simulation/store.ts";
import { connect } from "../../src/rpc/connect.ts";
import { checking, configuring, creation, failureOf, nested, RUN, unreliableProxy, urnOf } from "../gateway/support.ts";

const echo = {
  configure: async () => ({ acceptSecrets: true }),
  check: async ({ news }) => ({ inputs: news }),
  create: async ({ inputs }) => ({ id: "1", outputs: inputs }),
};

async function serve(source, options) {
  const server = await serveProvider(source, options);
  onTestFinished(server.close);
  return server;
}

const load = (endpoint, name = "stub") =>
  connect({ providers: { [name]: endpoint } }).host.load({ name }, RUN, () => {});

describe.each(["connect", "grpc-web"])("over %s", (protocol) => {
  const remote = async (methods) => load({ url: (await serve({ ...echo, ...methods })).url, protocol });

  test("each request and answer arrives as it was sent", async () => {
    const change = {
      urn: urnOf("a"),
      id: "7",
      oldInputs: { a: 1 },
      oldOutputs: { a: 2 },
      news: { a: 3 },
      ignoreChanges: ["b"],
    };
    const detailedDiff = { 'tags["a.b"]': { kind: "delete-replace", inputDiff: true } };
    const diff = {
      changes: "some",
      diffs: ["a"],
      replaces: ["b"],
      stables: ["c"],
      deleteBeforeReplace: true,
      detailedDiff,
    };
    const checked = { inputs: { a: 1 }, failures: [{ property: "a", reason: "too small" }] };
    const exchanges = {
      checkConfig: [checking({ a: 1 }), checked],
      diffConfig: [change, { ...diff, changes: "none", detailedDiff: {} }],
      configure: [
        configuring({ key: secret("k") }),
        { acceptSecrets: true, acceptResources: false, acceptOutputs: true, supportsPreview: true },
      ],
      check: [{ ...checking({ a: UNKNOWN }), randomSeed: "AAEC/w==" }, checked],
      diff: [change, diff],
      create: [
        { urn: urnOf("a"), inputs: { a: 1 }, timeout: 1.5, preview: true },
        { id: "7", outputs: { a: 2 } },
      ],
      read: [
        { urn: urnOf("a"), id: "7", inputs: { a: 1 }, outputs: { a: 2 }, timeout: 4 },
        { id: "8", inputs: { a: 3 }, outputs: { a: 4 } },
      ],
      update: [{ ...change, timeout: 9, preview: false }, { outputs: { a: 5 } }],
      delete: [{ urn: urnOf("a"), id: "7", oldInputs: { a: 1 }, oldOutputs: { a: 2 }, timeout: 3 }, undefined],
      invoke: [
        { token: "stub:index:find", args: { a: 1 }, preview: true },
        { outputs: { b: 2 }, failures: checked.failures },
      ],
    };
    const seen = {};
    const methods = Object.entries(exchanges).map(([name, [, answer]]) => [
      name,
      async (request) => {
        seen[name] = request;
        return answer;
      },
    ]);
    const provider = await remote(Object.fromEntries(methods));
    for (const [name, [request, answer]] of Object.entries(exchanges)) {
      expect(await provider[name](request), name).toEqual(answer);
      expect(seen[name], name).toMatchObject(request);
    }
  });

  test("awkward values survive", async () => {
    const provider = await remote();
    let deep = "end";
    for (let depth = 1; depth < MAX_DEPTH; depth++) deep = { deep };
    const news = {
      ...JSON.parse('{"__proto__":{"a":1},"$typeName":"x","fields":{}}'),
      deep,
      text: "\u0000☃",
      none: null,
    };
    expect(JSON.stringify((await provider.check(checking(news))).inputs)).toBe(JSON.stringify(news));
    const unknownNumber = "3eeb2bf0-c639-47a8-9e75-3b44932eb421";
    expect((await provider.check(checking({ list: [unknownNumber] }))).inputs).toEqual({ list: [UNKNOWN] });
  });

  test("failures keep their meaning", async () => {
    const object = { id: "7", outputs: { a: 1 }, inputs: { b: 2 } };
    const errors = {
      unhealthy: new InitFailedError(object, ["not ready"]),
      lost: new StackstepError("outcome-unknown", "no answer"),
      plain: new Error("the name is taken ☃"),
    };
    const provider = await remote({
      create: ({ inputs }) => Promise.reject(errors[inputs.error]),
      read: async () => undefined,
    });
    const create = (error) => failureOf(provider.create(creation("a", { error })));
    expect(await create("unhealthy")).toMatchObject({ code: "init-failed", object, reasons: ["not ready"] });
    expect(await create("lost")).toMatchObject({ code: "outcome-unknown" });
    expect(await create("plain")).toMatchObject({ code: "provider-failed", message: "the name is taken ☃" });
    expect(await failureOf(provider.checkConfig(checking({})))).toMatchObject({ code: "unimplemented" });
    expect(await provider.read({ urn: urnOf("a"), id: "7" })).toBeUndefined();
  });

  test("a partial failure arrives whole, however large and deep", async () => {
    const object = { id: "7", outputs: { deep: nested(MAX_DEPTH - 2), big: "☃".repeat(300_000) } };
    const provider = await remote({ create: () => Promise.reject(new InitFailedError(object, ["not ready"])) });
    expect((await failureOf(provider.create(creation("a")))).object).toEqual(object);
  });

  test("an answer or a partial failure that is too deep to decode leaves the outcome unknown", async () => {
    const object = { id: "7", outputs: nested(2 * MAX_DEPTH) };
    const provider = await remote({
      create: async () => object,
      update: () => Promise.reject(new InitFailedError(object, ["not ready"])),
    });
    expect((await failureOf(provider.create(creation("a")))).code).toBe("outcome-unknown");
    const change = { ...creation("a"), id: "7", ignoreChanges: [] };
    expect((await failureOf(provider.update(change))).code).toBe("outcome-unknown");
  });

  test("the simulation serves any package, and its schema", async () => {
    const { host, cloud } = await createSimulation({ store: memorySimulationStore() });
    const { url } = await serve(host);
    const provider = await load({ url, protocol });
    await provider.configure(configuring());
    const { id } = await provider.create(creation("a", { size: 2 }));
    expect(await cloud.list()).toMatchObject([{ id, type: "stub:index:Thing" }]);
    const remoteDemo = connect({
      providers: { demo: { url: `${url}/demo`, protocol }, other: { url: `${url}/other`, protocol } },
    });
    expect(JSON.parse(await remoteDemo.schema("demo")).name).toBe("demo");
    expect(await remoteDemo.schema("other")).toBeUndefined();
  });
});

test("an unreachable provider's error has its name, its URL and the cause", async () => {
  const server = await serveProvider(echo);
  await server.close();
  const error = await failureOf(load({ url: server.url }));
  expect(error).toMatchObject({ code: "provider-unreachable" });
  expect(error.message).toBe(`Cannot reach the provider stub at ${server.url}: nothing is listening there`);
});

test("a URL that is not a provider's is told apart from a missing method", async () => {
  const provider = await load({ url: `${(await serve(echo)).url}/some/where` });
  expect((await failureOf(provider.configure(configuring()))).message).toMatch(/Cannot reach .* check the URL's path/);
});

test("a URL with a secret in it is refused without being shown", async () => {
  for (const url of ["http://user:hunter2@127.0.0.1/", "http://127.0.0.1/?key=hunter2", "hunter2"]) {
    const error = await failureOf(load({ url }));
    expect(error.code).toBe("invalid-argument");
    expect(error.message).not.toContain("hunter2");
  }
});

test("a package with no URL and no gateway says what it needs", async () => {
  const error = await failureOf(connect({ providers: {} }).host.load({ name: "constructor" }, RUN, () => {}));
  expect(error).toMatchObject({ code: "provider-missing", message: expect.stringContaining("constructor") });
});

test("a provider at a URL is warned that its variables are not mapped", async () => {
  const logs = [];
  const { host } = connect({ providers: { stub: { url: (await serve(echo)).url } } });
  await host.load({ name: "stub", envVarMappings: { A: "B" } }, RUN, ({ message }) => logs.push(message));
  expect(logs).toEqual([expect.stringContaining("envVarMappings has no effect on stub")]);
});

test("headers are asked for on every call", async () => {
  const { url } = await serve(echo, { token: "right+/=" });
  let token = "right+/=";
  const provider = await load({ url, headers: async () => ({ authorization: `Bearer ${token}` }) });
  await provider.check(checking({}));
  token = "stale";
  expect(await failureOf(provider.create(creation("a")))).toMatchObject({ code: "unauthorized" });
});

test("a read is tried again, and a changing call is not", async () => {
  const calls = { check: 0, create: 0 };
  const flaky = (name) => async (request) => {
    if (++calls[name] < 3) {
      proxy.cut();
      proxy.mend();
    }
    return echo[name](request);
  };
  const proxy = await unreliableProxy((await serve({ ...echo, check: flaky("check"), create: flaky("create") })).url);
  const provider = await load({ url: proxy.url });
  expect((await provider.check(checking({ a: 1 }))).inputs).toEqual({ a: 1 });
  expect(await failureOf(provider.create(creation("a")))).toMatchObject({ code: "outcome-unknown" });
  expect(calls).toEqual({ check: 3, create: 1 });
});

test("a proxy's time-out leaves a changing call's outcome unknown", async () => {
  const server = createServer((request, response) =>
    response.writeHead(request.url.endsWith("Create") ? 504 : 404).end("<html>"),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  for (const protocol of ["connect", "grpc-web"]) {
    const provider = await load({ url: `http://127.0.0.1:${server.address().port}`, protocol });
    expect(await failureOf(provider.create(creation("a")))).toMatchObject({
      code: "outcome-unknown",
      message: expect.stringContaining("504"),
    });
  }
});

const envelope = (flags, text) => Buffer.concat([Buffer.from([flags, 0, 0, 0, text.length]), Buffer.from(text)]);
const OK = envelope(128, "grpc-status: 0");
const WEB = "application/grpc-web+proto";
const garbled = { code: "unknown", details: [{ type: "pulumirpc.ErrorResourceInitFailed", value: "CmMB" }] };

test.each([
  ["a damaged message", "connect", 200, "application/proto", "\n\x63x"],
  ["a damaged detail", "connect", 500, "application/json", JSON.stringify(garbled)],
  ["a proxy's JSON", "connect", 500, "application/json", '{"message":"Internal server error"}'],
  ["JSON that is cut short", "connect", 500, "application/json", '{"code":"unkn'],
  ["a damaged message", "grpc-web", 200, WEB, Buffer.concat([envelope(0, "\n\x63x"), OK])],
  ["no message", "grpc-web", 200, WEB, OK],
  ["two messages", "grpc-web", 200, WEB, Buffer.concat([envelope(0, ""), envelope(0, ""), OK])],
  ["no trailer", "grpc-web", 200, WEB, envelope(0, "")],
  ["a damaged status", "grpc-web", 200, WEB, envelope(128, "grpc-status: 2\r\ngrpc-status-details-bin: CmMB")],
  ["a status that is no number", "grpc-web", 200, WEB, envelope(128, "grpc-status: what")],
])("%s over %s leaves a change's outcome unknown", async (_, protocol, status, type, body) => {
  const server = createServer((request, response) =>
    request.url.endsWith("Create")
      ? response.writeHead(status, { "content-type": type }).end(body)
      : response.writeHead(404).end(),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const provider = await load({ url: `http://127.0.0.1:${server.address().port}`, protocol });
  expect((await failureOf(provider.create(creation("a")))).code).toBe("outcome-unknown");
});

test("Node's own limit on the wait for an answer is lifted", async () => {
  const provider = await load({ url: (await serve(echo)).url });
  const dispatch = vi.spyOn(globalThis[Symbol.for("undici.globalDispatcher.1")], "dispatch");
  onTestFinished(() => dispatch.mockRestore());
  await provider.create(creation("a"));
  expect(dispatch.mock.calls[0][0]).toMatchObject({ headersTimeout: 0, bodyTimeout: 0 });
});

test("a read waits for the change that a lost client left running", async () => {
  let finish = null;
  let exists = true;
  const { url } = await serve({
    ...echo,
    async delete() {
      await new Promise((resolve) => (finish = resolve));
      exists = false;
    },
    read: async ({ id }) => (exists ? { id, outputs: {} } : undefined),
  });
  const proxy = await unreliableProxy(url);
  const lost = failureOf((await load({ url: proxy.url })).delete({ urn: urnOf("a"), id: "7" }));
  await expect.poll(() => finish).not.toBeNull();
  proxy.cut();
  expect((await lost).code).toBe("outcome-unknown");
  const next = await load({ url });
  const reading = next.read({ urn: urnOf("a"), id: "7" });
  expect(await next.read({ urn: urnOf("b"), id: "8" })).toMatchObject({ id: "8" });
  finish();
  expect(await reading).toBeUndefined();
});

// Behind a proxy, one server has two URLs, so the clients cannot know of each other. Nor can two processes.
test.each(["one URL", "two URLs"])("runs that share a server at %s each act under their own settings", async (urls) => {
  let region = "";
  const { url } = await serve({
    ...echo,
    async configure({ args }) {
      region = args.region;
      return {};
    },
    async create() {
      await new Promise((resolve) => setTimeout(resolve, 5));
      return { id: region, outputs: {} };
    },
  });
  const other = urls === "one URL" ? `${url}/` : (await unreliableProxy(url)).url;
  const instances = {};
  for (const name of ["east", "west"]) {
    instances[name] = await load({ url: name === "east" ? url : other });
    await instances[name].configure(configuring({ region: name }));
  }
  const order = ["east", "east", "west", "east", "west", "west"];
  const made = await Promise.all(order.map((name) => instances[name].create(creation("a"))));
  expect(made.map(({ id }) => id)).toEqual(order);
});

test("a server that was started again refuses a run whose settings it has lost", async () => {
  const first = await serveProvider(echo);
  const provider = await load({ url: first.url });
  await provider.configure(configuring({ region: "east" }));
  await first.close();
  await serve(echo, { port: Number(new URL(first.url).port) });
  expect((await failureOf(provider.check(checking({})))).message).toContain("has been started again");
});

test("a run that is cancelled does not tell a server, which other runs share, to end its calls", async () => {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url.split("/").pop());
    response.writeHead(404).end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  await (await load({ url: `http://127.0.0.1:${server.address().port}` })).cancel();
  expect(asked).toEqual(["Handshake"]);
});
