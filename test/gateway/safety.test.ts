import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { createGateway, startGateway } from "../../src/entries/gateway.ts";
import { ARCHIVE, ASSET, SIGNATURE, secret } from "../../src/model/values.ts";
import { connect } from "../../src/rpc/connect.ts";
import { checking, creation, failureOf, fixture, RUN, stubGateway, tempFolder } from "./support.ts";

const OPEN = "/stackstep.gateway.v1.Gateway/Open";

/** Unlike fetch, this sends the Host and the path as they are given. */
const ask = (url, path, { method = "POST", headers, body = method === "POST" ? "{}" : undefined } = {}) =>
  new Promise((resolve, reject) => {
    const options = { path, method, agent: false, headers: { "content-type": "application/json", ...headers } };
    request(url, options, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, body: await text(response) }),
    )
      .on("error", reject)
      .end(body);
  });

function remoteFor(endpoint) {
  const remote = connect({ gateway: endpoint });
  onTestFinished(remote.close);
  return { ...remote, load: (name = "stub") => remote.host.load({ name }, RUN, () => {}) };
}

test("a call needs the token, a loopback Host and an allowed origin", async () => {
  const { url, token } = (await stubGateway({ origins: ["https://console.example.com/", "http://localhost:*"] }))
    .gateway;
  const status = async (headers) =>
    (await ask(url, OPEN, { headers: { authorization: `Bearer ${token}`, ...headers } })).status;
  expect(await status({})).toBe(200);
  for (const authorization of ["", "Bearer ", `Bearer ${token}x`, token])
    expect(await status({ authorization })).toBe(401);
  for (const origin of [url, "https://console.example.com", "http://localhost:5173"])
    expect(await status({ origin })).toBe(200);
  for (const origin of [
    "null",
    "https://console.example.com:8443",
    "http://localhost.example.com",
    "http://127.0.0.1:1",
  ]) {
    expect(await status({ origin }), origin).toBe(403);
  }
  expect(await status({ host: "rebound.example.com", origin: "http://rebound.example.com" })).toBe(403);
  expect((await ask(url, "/", { method: "GET", headers: { host: "rebound.example.com" } })).status).toBe(403);

  const preflight = (origin) => ask(url, OPEN, { method: "OPTIONS", headers: { origin } });
  expect((await preflight("http://localhost:5173")).headers["access-control-allow-origin"]).toBe(
    "http://localhost:5173",
  );
  expect((await preflight("https://other.example.com")).headers["access-control-allow-origin"]).toBeUndefined();
});

test("a wrong token, a path for a name, and what was not allowed are each refused clearly", async () => {
  const { endpoint } = await stubGateway();
  const wrong = await failureOf(remoteFor({ ...endpoint, token: "hunter2\n☃" }).load());
  expect(wrong.code).toBe("unauthorized");
  expect(wrong.message).not.toContain("hunter2");
  const remote = remoteFor(endpoint);
  expect(await failureOf(remote.load("../stub"))).toMatchObject({ code: "invalid-argument" });
  expect(await failureOf(remote.schema("aws"))).toMatchObject({
    code: "unauthorized",
    message: expect.stringContaining("--allow aws"),
  });
  expect((await failureOf(remote.program({}, RUN, new AbortController().signal))).message).toContain("--program");
});

test("an asset can name only files in an allowed folder", async () => {
  const root = tempFolder();
  const open = join(root, "open");
  mkdirSync(open);
  mkdirSync(join(root, "opened"));
  for (const file of ["open/a", "opened/a", "a"]) writeFileSync(join(root, file), "");
  symlinkSync(join(root, "opened"), join(open, "link"));
  const { endpoint, calls } = await stubGateway({ cwd: root, allowRead: [open] });
  const provider = await remoteFor(endpoint).load();
  const asset = (fields) => ({ [SIGNATURE]: ASSET, ...fields });

  for (const good of [{ path: "open/a" }, { uri: pathToFileURL(join(open, "a")).href }, { text: "a" }]) {
    expect((await provider.check(checking({ source: asset(good) }))).inputs).toMatchObject({ source: asset(good) });
  }
  const paths = ["a", "opened/a", "open/../a", "open/link/a", "open/link/../a", join(root, "a")];
  for (const [index, bad] of [
    ...paths.map((path) => ({ path })),
    { uri: pathToFileURL(join(root, "a")).href },
  ].entries()) {
    const source = secret({ [SIGNATURE]: ARCHIVE, assets: { inner: asset(bad) } });
    expect((await failureOf(provider.create(creation(`r${index}`, { source })))).message).toContain("--allow-read");
  }
  expect(calls("create")).toEqual([]);
});

test("a link has no token in it, and works once", async () => {
  const { gateway } = await stubGateway({ yaml: "name: starter" });
  const link = gateway.link();
  expect(link).not.toContain(gateway.token);
  const redeem = (body, headers) => ask(gateway.url, "/link", { body, headers });
  const good = JSON.stringify({ code: link.split("code=")[1] });
  for (const bad of ["", "null", "{}", '{"code":"guess"}']) expect((await redeem(bad)).status).toBe(401);
  expect((await redeem(good, { origin: "https://other.example.com" })).status).toBe(403);
  expect(JSON.parse((await redeem(good)).body)).toEqual({
    token: gateway.token,
    program: false,
    yaml: "name: starter",
  });
  expect((await redeem(good)).status).toBe(401);
});

test("it serves the site's files and no others", async () => {
  const root = tempFolder();
  mkdirSync(join(root, "site/assets"), { recursive: true });
  for (const file of ["site/index.html", "site/assets/app-1.js", "private.txt"]) writeFileSync(join(root, file), file);
  const { url } = (await stubGateway({ site: join(root, "site") })).gateway;
  const get = (path) => ask(url, path, { method: "GET" });
  expect(await get("/?a=1")).toMatchObject({
    body: "site/index.html",
    headers: { "content-security-policy": "frame-ancestors 'self'" },
  });
  expect((await get("/assets/app-1.js")).headers["content-type"]).toContain("text/javascript");
  for (const path of ["/../private.txt", "/%2e%2e/private.txt", "/assets/..%2f..%2fprivate.txt", "/assets"]) {
    expect((await get(path)).status, path).toBe(404);
  }
});

test("mounted behind a host's sign-in, it keeps users apart", async () => {
  const gateway = createGateway({
    basePath: "/infra/",
    plugins: { stub: fixture("stub-plugin.cjs") },
    authenticate: async ({ headers }) => headers["x-user"],
  });
  const server = createServer(
    (request, response) => gateway.handle(request, response) || response.end("the host's page"),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => gateway.close().then(() => void server.close().closeAllConnections()));
  const url = `http://127.0.0.1:${server.address().port}`;
  const as = (user) => remoteFor({ url: `${url}/infra`, headers: () => ({ "x-user": user }) });

  const first = as("first");
  const { id } = await (await first.load()).create(creation("a"));
  expect(await as("second").host.collect("create a")).toEqual({ status: "unknown" });
  expect(await first.host.collect("create a")).toMatchObject({ status: "succeeded", id });
  expect(await failureOf(as("").load())).toMatchObject({ code: "unauthorized" });

  const { session } = JSON.parse((await ask(url, `/infra${OPEN}`, { headers: { "x-user": "first" } })).body);
  const borrowed = { headers: { "x-user": "second" }, body: JSON.stringify({ session }) };
  expect((await ask(url, `/infra${OPEN.replace("Open", "Exchange")}`, borrowed)).status).toBe(404);
  expect((await ask(url, "/other")).body).toBe("the host's page");
});

test.each([
  [{ token: "short" }, "at least 16"],
  [{ origins: ["*"] }, "is not an origin"],
  [{ allow: ["../aws"] }, "is not a plugin's name"],
  [{ plugins: { aws: fixture("nothing") } }, "The plugin aws is not at"],
  [{ program: fixture("policy-pack") }, "There is no Pulumi.yaml"],
  [{ policyPacks: [fixture("node-program")] }, "There is no PulumiPolicy.yaml"],
  [{ limits: { leaseSeconds: 0 } }, "leaseSeconds"],
])("it does not start with %j", async (options, message) => {
  await expect(startGateway(options)).rejects.toThrow(message);
});
