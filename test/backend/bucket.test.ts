// What a team shares through a bucket, and how it lies there.
import { readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { secret } from "../../src/model/values.ts";
import { fixture, PASSPHRASE } from "../formats/support.ts";
import { dev, failure, gate, holding, namesIn, program, urnOf } from "../stack/support.ts";
import { CHECKPOINT, team } from "./team.ts";

const MARKED = "marked-secret-7f3a";
const chain = program({ a: {}, b: { after: "a" } });
const codeOf = async (promise) => (await failure(promise)).code;
const everythingIn = ({ bucket }) => [...bucket.files.keys()].map((key) => key + bucket.text(key)).join();

test("a stack lies where Pulumi looks for it", async () => {
  const all = team();
  const stack = await all.member("ann");
  await stack.setTag("team", "web");
  await stack.setConfig("size", "large");
  await stack.up({ program: chain, message: "First" });
  const pulumis = all.keys("").filter((key) => !key.startsWith(".pulumi/stackstep/"));
  expect(pulumis.map((key) => key.replace(/-\d{19}\./, "-N.")).sort()).toEqual([
    ".pulumi/history/shop/dev/dev-N.checkpoint.json",
    ".pulumi/history/shop/dev/dev-N.history.json",
    ".pulumi/meta.yaml",
    CHECKPOINT,
    ".pulumi/stacks/shop/dev.pulumi-tags",
  ]);
  const json = (ending) => JSON.parse(all.bucket.text(pulumis.find((key) => key.endsWith(ending))));
  expect(json("dev.json")).toMatchObject({ version: 3, checkpoint: { stack: "organization/shop/dev" } });
  expect(json("tags")).toEqual({ version: 1, tags: { team: "web" } });
  expect(json("history.json")).toMatchObject({
    kind: "update",
    result: "succeeded",
    message: "First",
    config: { "shop:size": "large" },
    resourceChanges: { create: 3 },
  });
});

test("Pulumi's gzipped stack opens with its history and config, and stays gzipped", async () => {
  const all = team();
  const name = ".pulumi/history/shop/dev/dev-1700000000000000000";
  for (const key of [`${CHECKPOINT}.gz`, `${name}.checkpoint.json.gz`])
    await all.bucket.connect().put(key, gzipSync(fixture("checkpoint.json")));
  const info = {
    kind: "refresh",
    startTime: 1700000000,
    endTime: 1700000001,
    result: "failed",
    config: { "shop:size": "small" },
  };
  await all.bucket
    .connect()
    .put(`${name}.history.json.gz`, gzipSync(JSON.stringify({ ...info, environment: { "git.author": "Bob" } })));
  const stack = await all.member("ann", {}, { passphrase: PASSPHRASE });
  expect(await stack.getConfig()).toEqual({ "shop:size": "small" });
  await stack.edit({ kind: "protect", urn: (await stack.snapshot()).resources.at(-1).urn });
  expect(await stack.history()).toMatchObject([
    { version: 2, kind: "edit", author: "ann" },
    { version: 1, kind: "refresh", status: "failed", author: "Bob", started: "2023-11-14T22:13:20.000Z" },
  ]);
  expect((await stack.diff(1, 2)).at(-1).diff).toMatchObject([{ path: "(protect)" }]);
  const saved = JSON.parse(gunzipSync(all.bucket.files.get(`${CHECKPOINT}.gz`).bytes));
  expect([saved.checkpoint.latest.resources.at(-1).protect, all.bucket.files.has(CHECKPOINT)]).toEqual([true, false]);
});

test("no secret and no passphrase is in the bucket, during a run or after it", async () => {
  const all = team();
  const hold = holding("create b");
  const connection = { providers: { box: { url: "http://127.0.0.1:1", headers: { authorization: MARKED } } } };
  const stack = await all.member("ann", { provider: hold }, { passphrase: `${MARKED} too`, connection });
  await stack.setConfig("word", MARKED, { secret: true });
  const run = stack.up({ program: program({ a: { word: secret(MARKED) }, b: { after: "a" } }) });
  await hold.reached;
  expect(everythingIn(all)).not.toContain(MARKED);
  hold.release();
  await run;
  await stack.up({ program: `outputs:\n  word:\n    fn::secret: ${MARKED}\n` });
  expect(everythingIn(all)).not.toContain(MARKED);
  expect((await stack.getUpdate(2)).program.yaml).toContain(MARKED);
});

test("a stack with no passphrase takes no secret, and keeps what was made before one came", async () => {
  const all = team();
  const stack = await all.member("ann");
  expect(await codeOf(stack.setConfig("word", MARKED, { secret: true }))).toBe("passphrase-required");
  expect(await codeOf(stack.up({ program: program({ a: {}, b: { after: "a", word: secret(MARKED) } }) }))).toBe(
    "passphrase-required",
  );
  expect([await namesIn(stack), all.cloud.changes(), (await stack.snapshot()).pending]).toEqual([
    ["a"],
    ["create a"],
    [],
  ]);
  expect(everythingIn(all)).not.toContain(MARKED);
});

test("a stack under a KMS key opens with the function that unwraps it", async () => {
  const all = team();
  const provider = { type: "cloud", state: { url: "awskms://alias/state", encryptedkey: btoa("wrapped") } };
  await all.put(CHECKPOINT, { version: 3, checkpoint: { latest: { manifest: {}, secrets_providers: provider } } });
  expect(await failure(all.member("ann"))).toMatchObject({
    code: "passphrase-required",
    message: expect.stringContaining("unwrapKey"),
  });
  const asked = [];
  const unwrapKey = async ({ url, encryptedKey }) => {
    asked.push(`${url} ${Buffer.from(encryptedKey)}`);
    return new Uint8Array(32).fill(7);
  };
  await (await all.member("ann", {}, { unwrapKey })).up({ program: program({}, { word: secret(MARKED) }) });
  expect(await (await all.member("bob", { unwrapKey })).outputs({ showSecrets: true })).toEqual({
    word: secret(MARKED),
  });
  expect(asked).toEqual(["awskms://alias/state wrapped", "awskms://alias/state wrapped"]);
  expect(JSON.parse(all.bucket.text(CHECKPOINT)).checkpoint.latest.secrets_providers).toEqual(provider);
  expect(everythingIn(all)).not.toContain(MARKED);
});

test("a stack reference reads a teammate's outputs, and their secrets only with their passphrase", async () => {
  const all = team();
  const net = await all.member("ann", {}, { stack: "net", passphrase: "hers" });
  await net.up({ program: program({}, { cidr: "10.0.0.0/16" }) });
  const reading =
    'resources:\n  net: { type: pulumi:pulumi:StackReference, properties: { name: organization/shop/net } }\noutputs:\n  got: ${net.outputs["cidr"]}\n';
  const stack = await all.member("bob");
  expect((await stack.preview({ program: reading })).outputs).toEqual({ got: "10.0.0.0/16" });
  await net.up({ program: program({}, { cidr: secret(MARKED) }) });
  expect(await codeOf(stack.preview({ program: reading }))).toBe("passphrase-required");
});

test("a teammate watches a run from its start, then an edit, and hears of a death", async () => {
  const all = team();
  const [first, second] = [holding("create b"), holding("delete b")];
  const engine = all.engine("ann", {
    provider: { around: (call, act) => first.around(call, () => second.around(call, act)) },
  });
  const stack = await engine.selectStack(dev);
  const [sent, seen, controller] = [[], [], new AbortController()];
  const run = stack.up({ program: chain, onEvent: (event) => sent.push(event) });
  await first.reached;
  const watching = (await all.member("bob")).watch((event) => seen.push(event), controller.signal);
  const [ends, patiently] = [() => seen.filter(({ kind }) => kind === "cancel").length, { timeout: 20_000 }];
  await expect.poll(() => seen.at(-1)?.step?.urn, patiently).toBe(urnOf("b"));
  first.release();
  await run;
  await stack.edit({ kind: "taint", urn: urnOf("b") });
  const dying = failure(stack.destroy());
  await second.reached;
  await Promise.all([dying, engine.close({ abrupt: true })]);
  await expect.poll(ends, patiently).toBe(3);
  expect(seen.slice(0, sent.length)).toEqual(JSON.parse(JSON.stringify(sent)));
  expect(seen.at(-2)).toMatchObject({ message: "The run was interrupted" });
  controller.abort();
  await watching;
});

test("a watcher keeps up with more updates than its history shows", async () => {
  const all = team();
  const stack = await all.member("ann");
  const [seen, controller, looked] = [[], new AbortController(), gate()];
  const around = ({ key }, act) => Promise.resolve(key.includes("/history/") && looked.open()).then(act);
  await stack.setConfig("size", 1);
  const watcher = await all.member("bob", { around, historyLimit: 1 });
  const watching = watcher.watch(({ kind }) => kind === "cancel" && seen.push(kind), controller.signal);
  await looked.opened;
  for (let i = 0; i < 3; i++) await stack.refresh();
  await expect.poll(() => seen.length, { timeout: 20_000 }).toBe(3);
  controller.abort();
  await watching;
});

test("a rename takes history, config and the simulated cloud along, and leaves nothing under the old name", async () => {
  const all = team();
  const engine = all.engine("ann");
  const stack = await engine.selectStack({ ...dev, mode: "simulated" });
  await stack.setConfig("size", 1);
  const pair = program({ a: {}, b: {} });
  await stack.up({ program: pair });
  const to = { project: "store", stack: "prod" };
  await engine.renameStack(dev, to);
  const renamed = await all.member("bob", {}, to);
  expect([renamed.mode, await renamed.getConfig(), (await renamed.cloud.list()).length]).toEqual([
    "simulated",
    { "store:size": 1 },
    2,
  ]);
  expect((await renamed.history()).map(({ kind }) => kind)).toEqual(["edit", "update"]);
  expect((await renamed.up({ program: pair })).counts).toEqual({ same: 3 });
  expect(all.keys("").filter((key) => key.includes("shop/dev"))).toEqual([]);
});

test("a step writes as much to the bucket in a stack of 10 as in one of 2,000", async () => {
  const costs = [];
  for (const count of [10, 2000]) {
    const all = team();
    await (await all.member("ann")).up({
      program: program(Object.fromEntries(Array.from({ length: count }, (_, i) => [`r${i}`, {}]))),
    });
    const written = [];
    const around = async ({ method, key }, act) => {
      const result = await act();
      if (method === "put" && key.includes("/runs/")) written.push(all.bucket.files.get(key).bytes.length);
      return result;
    };
    await (await all.member("bob", { around })).destroy({ targets: [urnOf("r1")] });
    costs.push(written.reduce((sum, bytes) => sum + bytes));
  }
  expect(costs[1]).toBeLessThan(costs[0] * 1.2);
});

test.each([
  [
    "a damaged checkpoint",
    CHECKPOINT,
    '{"version":3,"checkpoint":{"latest":{"resou',
    "invalid-file",
    /dev\.json:1:\d+/,
  ],
  ["a newer checkpoint", CHECKPOINT, '{"version":5,"checkpoint":{}}', "newer-format", /dev\.json.*newer/],
  ["a checkpoint under zstd", `${CHECKPOINT}.zst`, "packed", "unsupported", /zstd/],
  ["a newer layout", ".pulumi/meta.yaml", "version: 2\n", "newer-format", /meta\.yaml/],
  ["a damaged meta.yaml", ".pulumi/meta.yaml", "{}", "storage-failed", /meta\.yaml/],
  ["the layout with no projects", ".pulumi/stacks/dev.json", "{}", "unsupported", /pulumi state upgrade/],
])("%s is refused by name, and left as it is", async (_, key, content, code, message) => {
  const all = team();
  await all.put(key, content);
  expect(await failure(all.member("ann"))).toMatchObject({ code, message: expect.stringMatching(message) });
  expect([all.keys(""), all.bucket.text(key)]).toEqual([[key], content]);
});

test("one damaged stack hides no other, and is removed only by force", async () => {
  const all = team();
  const engine = all.engine("ann");
  await engine.selectStack({ ...dev, stack: "prod" });
  await all.put(CHECKPOINT, "{");
  expect((await engine.listStacks()).map(({ stack }) => stack)).toEqual(["dev", "prod"]);
  expect(await codeOf(engine.removeStack(dev))).toBe("invalid-file");
  await engine.removeStack(dev, { force: true });
  expect((await engine.listStacks()).map(({ stack }) => stack)).toEqual(["prod"]);
});

test.each([".pulumi/stacks/shop/dev.pulumi-tags", ".pulumi/stackstep/shop/dev/orphans"])(
  "a damaged %s hides no stack, and is named",
  async (key) => {
    const all = team();
    const stack = await all.member("ann");
    await all.put(key, "{");
    expect(await all.engine("bob").listStacks()).toMatchObject([dev]);
    expect(await failure(stack.info())).toMatchObject({ code: "invalid-file", message: expect.stringContaining(key) });
  },
);

test.each([{ project: ".." }, { stack: ".." }, { stack: "." }, { project: "a b" }, { project: "a\\..\\b" }])(
  "the name %j reaches no key",
  async (name) => {
    const all = team();
    expect([await codeOf(all.member("ann", {}, name)), all.keys("")]).toEqual(["invalid-argument", []]);
  },
);

test("a bucket whose large records are gzipped opens whole", async () => {
  const all = team();
  const blobs = JSON.parse(readFileSync(new URL("fixtures/bucket-v1-gzip.json", import.meta.url), "utf8"));
  for (const [key, text] of Object.entries(blobs)) await all.put(key, text);
  const stack = await all.member("bob", {}, { passphrase: "passphrase" });
  expect((await stack.getUpdate(1)).events).toHaveLength(30);
  expect(await stack.cloud.list()).toHaveLength(11);
});

// The fixture is every blob of a bucket in format 1, with a dead run in it. It never changes: each release must open it.
test("a bucket of format version 1 opens whole, and its dead run is taken over", async () => {
  const all = team();
  const blobs = JSON.parse(readFileSync(new URL("fixtures/bucket-v1.json", import.meta.url), "utf8"));
  for (const [key, text] of Object.entries(blobs)) await all.put(key, text);
  all.wait();
  const stack = await all.member("bob", {}, { passphrase: "passphrase" });
  expect(await stack.info()).toMatchObject({
    mode: "simulated",
    tags: { team: "web" },
    pending: 1,
    orphans: [{ id: "lost-1" }],
  });
  expect(await stack.getConfig({ showSecrets: true })).toEqual({ "shop:word": secret("barley") });
  expect((await stack.getUpdate(1)).program.yaml).toContain("sesame");
  const [{ orphans }, { pending }, objects] = [await stack.info(), await stack.snapshot(), await stack.cloud.list()];
  await stack.recover([
    { operation: orphans[0].operation, action: "drop" },
    { operation: pending[0].id, action: "adopt", id: objects.find(({ urn }) => urn === pending[0].resource.urn).id },
  ]);
  expect((await stack.history()).map(({ status, author }) => `${author} ${status}`)).toEqual([
    "bob succeeded",
    "ann interrupted",
    "ann succeeded",
  ]);
  expect((await stack.up({ program: (await stack.getUpdate(2)).program })).counts).toEqual({ same: 3 });
});
