// Pulumi's own SDK at work behind the gateway: the files provider, a dynamic provider, programs and a policy pack.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serveProvider } from "../../../src/entries/gateway.ts";
import { filesProvider, fixture, redeem, tempFolder } from "../../gateway/support.ts";
import { startCommand } from "../support/servers.ts";
import { messagesOf, opsOf, setUpPages, yamlOf } from "./driver.ts";

const { open, origin } = setUpPages();
const sha256 = (text) => createHash("sha256").update(text).digest("hex");

async function gatewayWith(...flags) {
  const root = tempFolder();
  const args = [
    "gateway",
    "--port",
    "0",
    "--origin",
    origin(),
    "--plugin",
    `files=${filesProvider}/index.js`,
    ...flags,
  ];
  const env = { FILES_ROOT: root, PULUMI_NODEJS_TRANSPILE_ONLY: "true" };
  const { url: link } = await startCommand(args, env, /http:\S+code=\S+/);
  return {
    root,
    tab: await open({ gateway: await redeem(link) }),
    read: (name) => readFileSync(join(root, name), "utf8"),
  };
}

test("the example's whole life, with drift and a component", async () => {
  const { tab, root, read } = await gatewayWith();
  const program = readFileSync(join(filesProvider, "Pulumi.yaml"), "utf8");
  const names = ["greeting", "checksum", "site", "site-about", "site-size", "site-index"];
  const all = (op) => Object.fromEntries(names.map((name) => [name, op]));

  expect(opsOf(await tab.run("preview", { program }))).toEqual(all("create"));
  expect(readdirSync(root)).toEqual([]);
  const { outputs } = await tab.run("up", { program });
  expect(outputs).toEqual({ greeting: join(root, "hello.txt"), index: join(root, "site/index.html"), hasNotes: false });
  expect(read("hello.sha256")).toBe(sha256("Hello from a browser tab."));
  expect(read("site/size.html")).toContain("The greeting has 25 bytes.");
  expect(opsOf(await tab.run("preview", { program }))).toEqual(all("same"));

  writeFileSync(join(root, "hello.txt"), "Edited by hand.");
  rmSync(join(root, "site/about.html"));
  expect(opsOf(await tab.run("refresh"))).toMatchObject({
    greeting: "update",
    "site-about": "delete",
    checksum: "same",
  });

  const moved = program.replace("path: hello.sha256", "path: sums/hello");
  const mended = { ...all("same"), greeting: "update", checksum: "replace", "site-about": "create" };
  expect(opsOf(await tab.run("up", { program: moved }))).toEqual(mended);
  expect(read("hello.txt")).toBe("Hello from a browser tab.");
  expect([existsSync(join(root, "hello.sha256")), existsSync(join(root, "sums/hello"))]).toEqual([false, true]);

  const escaping = yamlOf({ bad: { type: "files:index:File", properties: { path: "../outside" } } });
  expect(messagesOf(await tab.attempt("up", { program: escaping }))).toContain("must be a plain relative path");

  const unplain = program.replace("Look at the title.", "${greeting.sha256}");
  expect(messagesOf(await tab.attempt("up", { program: unplain }))).toContain("pages: must be plain text");

  await tab.run("destroy");
  expect(readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())).toEqual([]);
  expect((await tab.call("snapshot")).resources).toEqual([]);
});

test("an unmodified Node program constructs a component and calls its method", async () => {
  const { tab, root, read } = await gatewayWith("--program", fixture("node-program"));
  const program = { gateway: true };
  writeFileSync(join(root, "notes.txt"), "by hand");
  await tab.call("setConfig", "password", "hunter2", { secret: true });

  expect(opsOf(await tab.run("preview", { program }))).toMatchObject({ pointer: "create", "site-size": "create" });
  const result = await tab.run("up", { program });
  expect(messagesOf(result)).toContain("running in shop/dev");
  expect([read("hello.txt"), read("pointer.txt")]).toEqual(["hello", "site/size.html"]);
  expect(read("site/size.html")).toContain("5 bytes");
  expect(result.outputs.notes).toBe("by hand");
  const bundle = (await tab.call("snapshot")).resources.find(({ type }) => type === "shop:index:Bundle");
  expect(bundle.outputs.page).toMatchObject({ path: "page.txt", hash: sha256("a page\n") });
  expect(JSON.stringify(result)).not.toContain("hunter2");
  expect((await tab.call("outputs", { showSecrets: true })).password).toMatchObject({ value: "hunter2" });

  await tab.call("setConfig", "broken", true);
  const broken = await tab.attempt("up", { program });
  expect(broken.status).toBe("failed");
  expect(messagesOf(broken)).toContain("the program is broken");
  expect(read("hello.txt")).toBe("hello");
});

test("the SDK's own dynamic-provider plugin serves a TypeScript program", async () => {
  const { tab, root, read } = await gatewayWith("--program", fixture("dynamic-program"), "--allow", "pulumi-nodejs");
  const program = { gateway: true };
  await tab.call("setConfig", "file", join(root, "note"));
  await tab.call("setConfig", "text", "first");
  expect((await tab.run("up", { program })).outputs).toEqual({ length: 5 });
  await tab.call("setConfig", "text", "the second");
  expect((await tab.run("up", { program })).counts).toMatchObject({ update: 1 });
  expect(read("note")).toBe("the second");
  await tab.run("destroy");
  expect(readdirSync(root)).toEqual([]);
});

test("an unmodified policy pack refuses, remediates and advises", async () => {
  const { tab, root, read } = await gatewayWith("--policy-pack", fixture("policy-pack"));
  const holding = (content) => yamlOf({ note: { type: "files:index:File", properties: { path: "note", content } } });
  const refused = await tab.attempt("up", { program: holding("my password") });
  expect(refused.code).toBe("policy-violation");
  expect(messagesOf(refused)).toContain('It holds "password".');
  expect(readdirSync(root)).toEqual([]);

  expect(messagesOf(await tab.run("up", { program: holding("fine") }))).toContain("dev has 1 files.");
  expect(read("note")).toBe("fine\n");
});

test("a preview in another tab does not move a create to its own region, at a URL that they share", async () => {
  let region = "";
  let release = null;
  const madeIn = [];
  const provider = {
    async configure({ args }) {
      region = args.region;
      return {};
    },
    check: async ({ news }) => ({ inputs: news }),
    async create() {
      if (!release) await new Promise((resolve) => (release = resolve));
      return { id: `box-${madeIn.push(region)}`, outputs: {} };
    },
  };
  const server = await serveProvider(provider, { origins: [origin()] });
  onTestFinished(server.close);
  // Without this header it is like anyone's server, so the tabs must take turns by themselves.
  const plain = createServer((asked, answer) => {
    const onward = request(server.url + asked.url, { method: asked.method, headers: asked.headers }, (given) => {
      const { "stackstep-settings": _, ...headers } = given.headers;
      given.pipe(answer.writeHead(given.statusCode, headers));
    });
    asked.pipe(onward.on("error", () => answer.destroy()));
  });
  await new Promise((resolve) => plain.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void plain.close().closeAllConnections());

  const connection = { providers: { box: { url: `http://127.0.0.1:${plain.address().port}` } } };
  const first = await open(connection);
  const second = await open(connection, first);
  await second.page.evaluate(async (connection) => {
    globalThis.stack = await (await stackstep.openEngine()).selectStack({ project: "shop", stack: "us", connection });
  }, connection);
  await first.call("setConfig", "box:region", "eu");
  await second.call("setConfig", "box:region", "us");
  const program = yamlOf({
    a: { type: "box:index:Box" },
    b: { type: "box:index:Box", options: { dependsOn: ["${a}"] } },
  });

  const deploying = first.run("up", { program });
  await expect.poll(() => release).not.toBeNull();
  const previewing = second.run("preview", { program });
  const waiting = () =>
    second.page.evaluate(async () => (await navigator.locks.query()).pending.map(({ name }) => name).join());
  await expect.poll(waiting).toContain("calls to box");
  release();
  await Promise.all([deploying, previewing]);
  expect(madeIn).toEqual(["eu", "eu"]);
});
