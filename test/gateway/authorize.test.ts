import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { layoutOf } from "../../src/backend/bucket/layout.ts";
import { writeDeployment } from "../../src/formats/deployment.ts";
import { EMPTY_SNAPSHOT } from "../../src/model/resource.ts";
import { gatewayOn } from "../../src/node/gateway/gateway.ts";
import { gatewayBucket } from "../../src/rpc/bucket/client.ts";
import { connect } from "../../src/rpc/connect.ts";
import { memoryBlobs } from "../backend/memory-blobs.ts";
import { configuring, creation, failureOf, RUN } from "./support.ts";
import { DEV, engineOn, listen, teamGateway, textsIn, things } from "./team.ts";

const ACTIONS = ["read", "preview", "change", "administer"];
const PROD = { project: "shop", stack: "prod" };
/** A user is named for the most that they may do to dev. Only root may touch another stack. */
const authorize = (user, { stack }, action) =>
  user === "root" || (stack === "dev" && ACTIONS.indexOf(action) <= ACTIONS.indexOf(user));
const refused = (text) => ({ code: "unauthorized", message: expect.stringContaining(text) });

test("each user can do to a stack what the host allows, and a refusal changes nothing", async () => {
  const { as, folder, calls } = await teamGateway({ authorize });
  const engineOf = (user) => engineOn(as(user));
  const stackOf = async (user) => (await engineOf(user)).selectStack({ ...DEV, connection: { gateway: as(user) } });
  await (await engineOf("root")).createStack(PROD);
  const changer = await stackOf("change");
  await changer.setConfig("size", 1);
  await changer.up({ program: things({ a: {} }) });
  await changer.refresh();
  const before = textsIn(folder);
  const program = things({ a: {}, b: {} });

  expect(await (await engineOf("nobody")).listStacks()).toEqual([]);
  expect(await failureOf(stackOf("nobody"))).toMatchObject(refused("nobody may not read the stack shop/dev"));
  expect(await (await engineOf("read")).listStacks()).toMatchObject([DEV]);
  const [reader, previewer] = [await stackOf("read"), await stackOf("preview")];
  expect(await reader.history()).toMatchObject([{ author: "change" }, {}]);
  expect(await failureOf(reader.preview({ program }))).toMatchObject(refused("may not preview"));
  expect((await previewer.preview({ program })).status).toBe("succeeded");
  expect(await failureOf(previewer.up({ program }))).toMatchObject(refused("may not change"));
  expect(await failureOf(previewer.setConfig("size", 2))).toMatchObject(refused("may not change"));
  const engine = await engineOf("change");
  expect(await failureOf(engine.removeStack(DEV, { force: true }))).toMatchObject(refused("may not administer"));
  expect(await failureOf(engine.renameStack(DEV, { ...DEV, stack: "new" }))).toMatchObject(refused("administer"));
  expect(textsIn(folder)).toEqual(before);
  expect(calls("create")).toHaveLength(1);

  await (await engineOf("administer")).removeStack(DEV, { force: true });
  expect(await (await engineOf("root")).listStacks()).toMatchObject([PROD]);
});

test("every key and every listing is checked, whatever the client", async () => {
  const { as } = await teamGateway({ authorize });
  const blobsOf = async (user) => (await gatewayBucket(as(user), () => false)).blobs;
  const [root, changer, bytes] = [await blobsOf("root"), await blobsOf("change"), Buffer.from('{"username":"root"}')];
  const keysOf = (ref) => Object.values(layoutOf(ref)).map((key) => key.replace(/\/$/, "/a"));
  for (const key of [...keysOf(DEV), ...keysOf(PROD)]) await root.put(key, bytes);

  for (const key of keysOf(PROD)) {
    const attempts = [changer.get(key), changer.put(key, bytes), changer.remove(key), changer.list(key)];
    for (const attempt of attempts.map(failureOf)) expect(await attempt, key).toMatchObject(refused("shop/prod"));
  }
  expect((await changer.list(".pulumi/")).blobs.map(({ key }) => key)).toEqual(keysOf(DEV).sort());
  const at = layoutOf(DEV);
  for (const key of [at.checkpoint, at.settings, at.tags, `${at.history}a`])
    expect(await failureOf(changer.remove(key))).toMatchObject(refused("may not administer"));
  for (const key of [`${at.history}a`, `${at.formerKeys}b`])
    expect(await failureOf(changer.put(key, bytes))).toMatchObject(refused("may not administer"));
  for (const lock of [bytes, Buffer.from('{"username":"root","stackstep":{"seconds":0}}')])
    expect(await failureOf(changer.put(`${at.locks}b.json`, lock))).toMatchObject(refused("in another's name"));
});

test("a reference needs leave to read the stack that it means, and no other", async () => {
  const { as } = await teamGateway({ authorize: (_, { project }) => project === "shop" });
  const engine = await engineOn(as("ann"));
  await (await engine.createStack(PROD)).up({ program: "outputs:\n  size: 3\n" });
  const stack = await engine.createStack(DEV);
  const reading = (name) => ({
    program: `resources:\n  it: { type: pulumi:pulumi:StackReference, properties: { name: ${name} } }\noutputs:\n  all: \${it.outputs}\n`,
  });
  expect((await stack.preview(reading("organization/prod"))).outputs).toEqual({ all: { size: 3 } });
  expect(await failureOf(stack.preview(reading("organization/bank/prod")))).toMatchObject(refused("bank/prod"));
});

test("a changing call is checked each time, against its run's stack and its resource's", async () => {
  let revoked = false;
  const { as, calls } = await teamGateway({ authorize: (...question) => !revoked && authorize(...question) });
  async function providerOf(user, run) {
    const remote = connect({ gateway: as(user) });
    onTestFinished(remote.close);
    const provider = await remote.host.load({ name: "stub" }, run, () => {});
    await provider.configure(configuring());
    return provider;
  }
  expect(await failureOf(providerOf("preview", RUN))).toMatchObject(refused("may not change"));
  expect(await failureOf(providerOf("root", { ...RUN, stack: ["prod"] }))).toMatchObject(refused("may not change"));
  const previewing = await providerOf("preview", { ...RUN, preview: true });
  expect(await failureOf(previewing.create(creation("a")))).toMatchObject(refused("may not change"));
  // This plugin knows no previews, and would make the object.
  expect(await failureOf(previewing.create(creation("a", {}, { preview: true })))).toMatchObject(refused("not change"));

  const changing = await providerOf("change", RUN);
  const inProd = creation("a", {}, { urn: "urn:pulumi:prod::shop::stub:index:Thing::a" });
  expect(await failureOf(changing.create(inProd))).toMatchObject(refused("shop/prod"));
  await changing.create(creation("b"));
  revoked = true;
  expect(await failureOf(changing.create(creation("c")))).toMatchObject(refused("shop/dev"));
  expect(calls("create").map(({ name }) => name)).toEqual(["b"]);
});

test("a host's check that fails, or answers anything but true, refuses and tells nothing", async () => {
  const { as } = await teamGateway({
    authorize: async (user) => (user === "ann" ? "yes" : Promise.reject(new Error("password=1"))),
  });
  expect(await failureOf((await engineOn(as("ann"))).selectStack(DEV))).toMatchObject(refused("may not read"));
  expect((await failureOf((await engineOn(as("bob"))).selectStack(DEV))).message).toBe(
    "The gateway's host could not check what bob may do",
  );
});

test("a data key is unwrapped for who may read its stack, and only if that stack's checkpoint names it", async () => {
  const blobs = memoryBlobs().connect();
  const url = "awskms://alias/shop";
  const keyOf = ({ stack }) => ({ url, encryptedKey: Buffer.from(stack.padEnd(32)) });
  for (const ref of [DEV, PROD]) {
    const secretsProvider = { type: "cloud", state: { url, encryptedkey: keyOf(ref).encryptedKey.toString("base64") } };
    const text = writeDeployment(
      { snapshot: EMPTY_SNAPSHOT, secretsProvider },
      { form: "checkpoint", time: "2024-01-01T00:00:00Z" },
    );
    await blobs.put(layoutOf(ref).checkpoint, Buffer.from(text));
  }
  const unwrapped = [];
  const unwrapKey = async ({ encryptedKey }) =>
    unwrapped.push(String(Buffer.from(encryptedKey)).trim()) && encryptedKey;
  const options = { authorize, authenticate: () => "read" };
  const gateway = gatewayOn(options, async () => ({ blobs, user: "", host: "", unwrapKey }));
  const endpoint = { url: await listen(createServer(gateway.handle)) };

  await (await engineOn(endpoint)).selectStack(DEV);
  const bucket = await gatewayBucket(endpoint, () => false);
  expect(await failureOf(bucket.unwrapKey(keyOf(PROD), PROD))).toMatchObject(refused("may not read"));
  for (const key of [keyOf(PROD), { ...keyOf(DEV), url: "awskms://alias/other" }])
    expect(await failureOf(bucket.unwrapKey(key, DEV))).toMatchObject(refused("does not name that key"));
  expect(unwrapped).toEqual(["dev"]);
});
