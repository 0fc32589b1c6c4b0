import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { createEngine } from "../../src/entries/engine.ts";
import { startGateway } from "../../src/entries/gateway.ts";
import { gatewayBucket } from "../../src/rpc/bucket/client.ts";
import { failureOf, stubGateway, tempFolder, unreliableProxy } from "./support.ts";
import { DEV, engineOn, listen, teamGateway, things } from "./team.ts";

const OWN = ".pulumi/stackstep/shop/dev/";
const isLock = (key) => key.includes("/locks/");

test("engines behind two gateways, and one on the folder itself, share a stack", async () => {
  const backend = `file://${tempFolder()}`;
  const [first, second] = [await stubGateway({ backend, user: "ann" }), await stubGateway({ backend, user: "bob" })];
  await (await (await engineOn(first.endpoint)).selectStack({ ...DEV, mode: "real" })).up({
    program: things({ a: {} }),
  });
  await (await (await engineOn(second.endpoint)).selectStack(DEV)).up({ program: things({ a: {}, b: {} }) });
  expect([first.calls("create").length, second.calls("create").length]).toEqual([1, 1]);

  const direct = await (await engineOn(backend)).selectStack(DEV);
  expect((await direct.history()).map(({ author }) => author)).toEqual(["bob", "ann"]);
});

test("a gateway with no backend, an older one, a wrong token and a silent port each say what is wrong", async () => {
  const { endpoint } = await stubGateway();
  const older = await listen(createServer((_, response) => response.writeHead(404).end("Not found")));
  const proxy = await unreliableProxy(endpoint.url);
  proxy.cut();
  const failureAt = async (backend) => failureOf((await engineOn(backend)).listStacks());
  const failing = (code, text) => ({ code, message: expect.stringContaining(text) });
  expect(await failureAt(endpoint)).toMatchObject(failing("unsupported", "Start it with --backend"));
  expect(await failureAt({ url: older })).toMatchObject(failing("unsupported", "upgrade Stackstep there"));
  expect(await failureAt({ ...endpoint, token: "wrong" })).toMatchObject(failing("unauthorized", "token"));
  expect(await failureAt({ url: proxy.url })).toMatchObject(failing("storage-unavailable", proxy.url));
  expect(await failureAt({ url: "s3://bucket" })).toMatchObject(failing("invalid-argument", "http://"));
  await expect(createEngine({ backend: { token: "t" } })).rejects.toMatchObject({ code: "invalid-argument" });
  await expect(startGateway({ backend: `file://${tempFolder()}/absent` })).rejects.toMatchObject({ code: "not-found" });
});

test("calls that are made together share a request, and large blobs come whole", async () => {
  const { as, requests } = await teamGateway();
  const { blobs } = await gatewayBucket(as("ann"), isLock);
  const contents = Array.from({ length: 40 }, (_, i) => Buffer.alloc(i < 37 ? i : 5_000_000, i));
  const before = requests.length;
  await Promise.all(contents.map((bytes, i) => blobs.put(OWN + i, bytes, { ifAbsent: true })));
  expect(requests.length - before).toBe(4);
  const read = await Promise.all(contents.map((_, i) => blobs.get(OWN + i)));
  expect(read.map(({ bytes }, i) => contents[i].equals(bytes))).toEqual(contents.map(() => true));
  expect(await blobs.put(`${OWN}1`, contents[2], { ifAbsent: true })).toBeUndefined();
  expect(await blobs.put(`${OWN}1`, contents[2], { ifMatch: "" })).toBeUndefined();
  expect(await blobs.put(`${OWN}1`, contents[2], { ifMatch: read[1].etag })).toBe((await blobs.get(`${OWN}1`)).etag);
  expect(await blobs.get(`${OWN}absent`)).toBeUndefined();
});

test("a lock is renewed while other calls are stuck, which hold two connections at most", async () => {
  let release = (_allowed) => {};
  const stuck = new Promise((resolve) => (release = resolve));
  onTestFinished(() => release(true));
  const { as, requests } = await teamGateway({ authorize: (_user, _stack, action) => action === "change" || stuck });
  const { blobs } = await gatewayBucket(as("ann"), isLock);
  const reads = [];
  for (const count of [2, 3, 3, 3]) {
    reads.push(blobs.get(OWN + reads.length));
    await expect.poll(() => requests.length).toBe(count);
  }
  expect(
    await blobs.put(".pulumi/locks/organization/shop/dev/run.json", Buffer.from('{"username":"ann"}')),
  ).toBeTruthy();
  expect(requests).toHaveLength(4);
  release(true);
  await Promise.all(reads);
});

test("only the files of stacks can be named", async () => {
  const { as, folder } = await teamGateway();
  const { blobs } = await gatewayBucket(as("ann"), isLock);
  const outside = [
    "notes",
    "/notes",
    "../notes",
    `${OWN}../prod/settings`,
    `${OWN}/a`,
    `${OWN}..\\a`,
    ".pulumi/stacks/../a.json",
  ];
  for (const key of outside) {
    for (const call of [blobs.get(key), blobs.put(key, new Uint8Array()), blobs.remove(key), blobs.list(key)].map(
      failureOf,
    ))
      expect(await call, key).toMatchObject({ code: "unauthorized" });
  }
  expect(readdirSync(folder)).toEqual([]);
});
