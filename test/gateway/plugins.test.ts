import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hashOf } from "../../src/model/assets.ts";
import { ARCHIVE, ASSET, SIGNATURE, secret, UNKNOWN } from "../../src/model/values.ts";
import { dialGrpc } from "../../src/node/plugins/grpc-client.ts";
import { pluginHost } from "../../src/node/plugins/host.ts";
import { Health } from "../../src/rpc/gen/grpc/health/v1/health_pb.ts";
import {
  checking,
  configuring,
  creation,
  failureOf,
  filesProvider,
  fixture,
  isAlive,
  PATIENT,
  RUN,
  stubWorld,
  tempFolder,
} from "./support.ts";

function hostWith(options, env) {
  const world = stubWorld(env);
  const host = pluginHost({ paths: { stub: fixture("stub-plugin.cjs") }, env: world.env, ...options });
  onTestFinished(() => {
    world.openGate();
    return host.close();
  });
  const logs = [];
  const load = (spec) => host.load({ name: "stub", ...spec }, RUN, (diagnostic) => logs.push(diagnostic));
  return { ...world, host, logs, load };
}

function scripted(source, limits) {
  const file = join(tempFolder(), "plugin.js");
  writeFileSync(file, source);
  return hostWith({ paths: { stub: file }, limits });
}

test("an old plugin, behind a shell script on PATH, works without a handshake", async () => {
  const bin = join(tempFolder(), "bin");
  mkdirSync(bin);
  const script = `#!/bin/sh\n"${process.execPath}" "${fixture("stub-plugin.cjs")}" "$@"\n`;
  writeFileSync(join(bin, "pulumi-resource-stub"), script, { mode: 0o755 });
  const env = { PATH: bin + delimiter + process.env.PATH, CLOUD_KEY: "k", STACKSTEP_GATEWAY_TOKEN: "t" };
  const { load, calls, logs } = hostWith({ paths: {}, allow: ["stub"] }, env);

  const provider = await load({ version: "2.0.0" });
  expect(provider.handshake).toBeUndefined();
  expect(logs).toEqual([
    { severity: "warning", message: "The plugin stub is version 1.2.3, and the stack asks for 2.0.0" },
  ]);
  const capabilities = await provider.configure(configuring({ version: "2.0.0", key: secret("s"), tags: { a: 1 } }));
  expect(capabilities).toMatchObject({ acceptSecrets: true, supportsPreview: false });
  const [{ pid, variables, key, token, engineAddress }] = calls("configure");
  expect(variables).toEqual({ "stub:config:key": "s", "stub:config:tags": '{"a":1}' });
  expect([key, token]).toEqual(["k", undefined]);

  const engine = dialGrpc(Number(engineAddress.split(":")[1]));
  expect(await engine.call(Health.method.check, {}).answer).toMatchObject({ status: 1 });
  engine.close();

  await provider.cancel();
  expect(calls("cancel")).toHaveLength(1);
  await provider.close();
  await expect.poll(() => isAlive(pid), PATIENT).toBe(false);
});

test("a new plugin shakes hands, takes parameters, and reports details", async () => {
  const { load, calls } = hostWith({}, { STUB_MODERN: "1" });
  const provider = await load({ parameterization: { name: "sub", version: "1.0.0", value: btoa("params") } });
  expect(provider.handshake).toEqual({
    acceptSecrets: true,
    acceptResources: true,
    acceptOutputs: false,
    supportsPreview: true,
  });
  expect(calls("parameterize")).toMatchObject([{ value: "params" }]);
  expect(JSON.parse(await provider.getSchema()).name).toBe("sub");

  expect(await failureOf(provider.configure(configuring({ needsRegion: true })))).toMatchObject({
    code: "missing-config",
    message: expect.stringContaining("stub:region (where to build)"),
  });
  const state = { unhealthy: "no heartbeat", big: "x".repeat(30_000) };
  expect(await failureOf(provider.create(creation("a", state)))).toMatchObject({
    code: "init-failed",
    reasons: ["no heartbeat"],
    object: { id: calls("create")[0].id, outputs: state },
  });
  const refusal = await failureOf(provider.create(creation("b", { onCreate: { fail: "no room" } }, { timeout: 90 })));
  expect(refusal).toMatchObject({ code: "provider-failed", message: "no room" });
  expect(calls("create")[1].timeout).toBe(90);
});

test("logs and output become diagnostics, up to a limit", async () => {
  const { load, logs } = hostWith();
  const provider = await load();
  await provider.check(
    checking({ onCheck: { stdout: "hello", stderr: "\u001b[31mred\u001b[0m\r", warn: "<{%fg 1%}>careful" } }),
  );
  await expect.poll(() => logs.length, PATIENT).toBe(3);
  expect(logs).toEqual(
    expect.arrayContaining([
      { severity: "info", message: "hello" },
      { severity: "info#err", message: "red" },
      { severity: "warning", message: "careful" },
    ]),
  );
  await provider.check(checking({ onCheck: { flood: 5000 } }));
  await expect.poll(() => logs.at(-1).message, PATIENT).toContain("no more are shown");
  await provider.close();
  expect(logs).toHaveLength(2002);
});

describe("a plugin that does not start fails with its name and last words", () => {
  const STAY = "setInterval(() => {}, 1000)";
  test.each([
    ["exits", "console.error('no licence'); process.exitCode = 2", "exited with status 2 before it printed its port"],
    [
      "prints noise",
      `console.error('no licence'); console.log('Welcome!'); ${STAY}`,
      'printed "Welcome!" where its port was expected',
    ],
  ])("it %s", async (_, source, cause) => {
    const error = await failureOf(scripted(source).load());
    expect(error.code).toBe("provider-failed");
    expect(error.message).toBe(`The plugin stub ${cause}. Its last lines on stderr:\nno licence`);
  });

  test("it hangs, and ignores SIGTERM", async () => {
    const error = await failureOf(scripted(`process.on("SIGTERM", () => {}); ${STAY}`, { startSeconds: 1 }).load());
    expect(error.message).toBe("The plugin stub did not print its port within 1 s.");
  });

  test("it serves something else on its port", async () => {
    const source = `const s = require("node:http").createServer().listen(0, "127.0.0.1", () => console.log(String(s.address().port)))`;
    expect((await failureOf(scripted(source).load())).message).toMatch(
      /^The plugin stub lost its connection \(it does not speak HTTP\/2\) during Handshake/,
    );
  });

  test("it cannot be run", async () => {
    const file = join(tempFolder(), "plugin");
    writeFileSync(file, "#!/no/such/interpreter\n", { mode: 0o755 });
    expect((await failureOf(hostWith({ paths: { stub: file } }).load())).message).toMatch(
      /^The plugin stub could not be started/,
    );
  });
});

test("a crash leaves the running change unknown, and later calls plainly failed", async () => {
  const provider = await hostWith().load();
  const lost = await failureOf(provider.create(creation("a", { onCreate: { stderr: "panic: oops", crash: true } })));
  expect(lost.code).toBe("outcome-unknown");
  expect(lost.message).toBe(
    "The plugin stub exited with status 3 during Create. Its last lines on stderr:\npanic: oops",
  );
  expect(await failureOf(provider.create(creation("b")))).toMatchObject({ code: "provider-failed" });
});

test("a hang fails a read, and leaves a change unknown", async () => {
  const provider = await hostWith({ limits: { callSeconds: 0.3, changeSeconds: 0.5 } }).load();
  const hang = { hang: true };
  const errors = await Promise.all([
    failureOf(provider.check(checking({ onCheck: hang }))),
    failureOf(provider.create(creation("a", { onCreate: hang }))),
    failureOf(provider.create(creation("b", { onCreate: hang }, { timeout: 0.1 }))),
  ]);
  expect(errors.map(({ code, message }) => [code, message])).toEqual([
    ["provider-failed", "The plugin stub did not answer Check within 0.3 s."],
    ["outcome-unknown", "The plugin stub did not answer Create within 0.5 s."],
    ["outcome-unknown", "The plugin stub did not answer Create within 0.4 s."],
  ]);
});

test("with no limit from the operator, a call has no deadline, whatever its resource's timeout", async () => {
  const { load, slow, openGate, calls } = hostWith();
  const provider = await load();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const answers = [
    provider.check(checking({ onCheck: slow.onCreate })),
    provider.create(creation("a", slow)),
    provider.create(creation("b", slow, { timeout: 1 })),
  ];
  await vi.advanceTimersByTimeAsync(7 * 24 * 3600_000);
  vi.useRealTimers();
  openGate();
  await Promise.all(answers);
  expect(calls("created")).toHaveLength(2);
});

test("a plugin that drops its connection is ended before its calls are given up", async () => {
  const { load, logs } = scripted(`
    let creates = 0;
    const server = require("node:http2").createServer().on("stream", (stream, headers) => {
      stream.on("error", () => {});
      if (!headers[":path"].endsWith("Create")) stream.respond({ "grpc-status": "12" }, { endStream: true });
      else if (++creates === 3) connection.destroy();
    });
    let connection;
    server.on("connection", (socket) => (connection = socket));
    server.listen(0, "127.0.0.1", () => console.log(server.address().port + "\\n" + process.pid));`);
  const provider = await load();
  const errors = await Promise.all(["a", "b", "c"].map((name) => failureOf(provider.create(creation(name)))));
  for (const error of errors)
    expect(error).toMatchObject({ code: "outcome-unknown", message: expect.stringContaining("lost its connection") });
  expect(isAlive(Number(logs[0].message))).toBe(false);
});

test("a remote asset is hashed once, before the plugin sees it", async () => {
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push(url);
    const allowed = url !== "/private" || headers.authorization === `Basic ${btoa("me:p@ss")}`;
    response.writeHead(url === "/gone" || !allowed ? 404 : 200).end("hello");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const at = (path, user = "") => `http://${user}127.0.0.1:${server.address().port}/${path}`;
  const asset = (more) => ({ [SIGNATURE]: ASSET, ...more });
  const archive = (more) => ({ [SIGNATURE]: ARCHIVE, ...more });
  const hash = await hashOf(asset({ text: "hello" }));

  const provider = await hostWith().load();
  const news = {
    list: [asset({ uri: at("a") }), secret(asset({ uri: at("a") })), archive({ uri: at("a.zip") })],
    bundle: archive({ assets: { a: asset({ uri: at("private", "me:p%40ss@") }) } }),
    later: asset({ uri: UNKNOWN }),
  };
  const { inputs } = await provider.check(checking(news));
  expect(inputs.list).toMatchObject([{ hash }, { value: { hash } }, { hash }]);
  expect(inputs.bundle.hash).toBe(await hashOf(archive({ assets: { a: asset({ text: "hello" }) } })));
  expect(inputs.later).toEqual(news.later);
  expect(asked.filter((url) => url === "/a")).toHaveLength(1);
  expect((await failureOf(provider.check(checking({ a: asset({ uri: at("gone") }) })))).message).toBe(
    `Cannot download the asset ${at("gone")}: the server answered 404`,
  );
});

test("closing waits for a changing call, and then asks the plugin to cancel", async () => {
  const { load, host, calls, slow, openGate } = hostWith();
  const creating = (await load()).create(creation("a", slow));
  await expect.poll(() => calls("create").length, PATIENT).toBe(1);
  const closing = host.close();
  await new Promise((resolve) => setTimeout(resolve, 200));
  expect(calls("cancel")).toEqual([]);
  openGate();
  await closing;
  await expect.poll(() => calls("cancel").length, PATIENT).toBe(1);
  expect((await creating).id).toBe(calls("created")[0].id);
  expect(isAlive(calls("created")[0].pid)).toBe(false);
});

test.each([
  ["JavaScript", filesProvider, "files"],
  ["TypeScript", fixture("typescript-plugin"), "typed"],
])("a %s plugin starts from its folder, whatever tsconfig.json is in the working folder", async (_, folder, name) => {
  const cwd = tempFolder();
  writeFileSync(join(cwd, "tsconfig.json"), '{ "compilerOptions": { "target": "ES2099" } }');
  const { host } = hostWith({ cwd, paths: { [name]: folder }, limits: { startSeconds: 60 } });
  expect(JSON.parse(await host.schema(name)).name).toBe(name);
});

test("the number of processes is limited", async () => {
  const { load } = hostWith({ limits: { processes: 1 } });
  const first = await load();
  expect(await failureOf(load())).toMatchObject({ code: "limit-exceeded" });
  await first.close();
  expect(await load()).toHaveProperty("create");
});

test.each([
  ["all", "second"],
  [["stub"], "first"],
])("a provider's variables are mapped only for a user who may run any plugin: %j", async (allow, key) => {
  const { load, calls } = hostWith({ allow }, { CLOUD_KEY: "first", SECOND_KEY: "second" });
  const provider = await load({ envVarMappings: { SECOND_KEY: "CLOUD_KEY", UNSET_KEY: "CLOUD_KEY" } });
  await provider.configure(configuring({}));
  expect(calls("configure")).toMatchObject([{ key }]);
});
