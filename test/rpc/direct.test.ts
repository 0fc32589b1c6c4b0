import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { serveProvider } from "../../src/entries/gateway.ts";
import { StackstepError } from "../../src/model/errors.ts";
import { MAX_DEPTH, secret, UNKNOWN } from "../../src/model/values.ts";
import { InitFailedError } from "../../src/ports/provider.ts";
import { createSimulation } from "../../src/providers/simulation/simulation.ts";
import { memorySimulationStore } from "../../src/providers/simulation/store.ts";
import { connect } from "../../src/rpc/connect.ts";
import { checking, configuring, creation, failureOf, RUN, unreliableProxy, urnOf } from "../gateway/support.ts";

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
        { urn: urnOf("a"), id: "7", inputs: { a: 1 }, outputs: { a: 2 } },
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

test("two instances at one URL each act under their own settings", async () => {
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
  const { host } = connect({ providers: { stub: { url } } });
  const instances = {};
  for (const name of ["east", "west"]) {
    instances[name] = await host.load({ name: "stub" }, RUN, () => {});
    await instances[name].configure(configuring({ region: name }));
  }
  const order = ["east", "east", "west", "east", "west", "west"];
  const made = await Promise.all(order.map((name) => instances[name].create(creation("a"))));
  expect(made.map(({ id }) => id)).toEqual(order);
});
