import { expect, test } from "vitest";
import { output, secret } from "../../src/entries/program.ts";
import { BLINDED, secret as envelope, UNKNOWN } from "../../src/model/values.ts";
import { acmeText } from "../providers/support.ts";
import { nameOf, openStack, opsOf, stackOn } from "./support.ts";

const BUCKET = "demo:index:Bucket";
const loop = {};
loop.self = loop;
const boom = () => {
  throw new Error("boom");
};

test.each([
  [boom, /boom/],
  [({ resource }) => void resource(BUCKET, "b").id.apply(boom), /boom/],
  [() => void output(1).apply(boom), /boom/],
  [
    ({ resource }) => void resource(BUCKET, "b", { name: output("a"), tags: Promise.reject(new Error("boom")) }),
    /boom/,
  ],
  [({ log }) => log("error", "boom"), /boom/],
  [({ resource }) => ({ text: `${resource(BUCKET, "b").url}` }), /use interpolate/],
  [({ resource }) => void resource(BUCKET, "b", { tags: { at: new Date() } }), /"b": tags\.at is a Date/],
  [({ resource }) => void resource(BUCKET, "b", { tags: loop }), /holds itself/],
  [({ resource }) => void resource(BUCKET, "b", {}, { protekt: true }), /no option "protekt"/],
  [({ resource }) => void resource(BUCKET, "b", {}, { parent: "urn" }), /parent must be a resource/],
  [({ resource, provider }) => void resource(BUCKET, "b", {}, { provider: provider("aws", "p") }), /package aws/],
  [({ component }) => void component("a:b:C", "c", async () => ({})), /cannot be async/],
  [({ config }) => void config.require("size"), /shop:size is not set/],
  [({ invoke }) => void invoke("demo:index:getImage"), /family is required/],
])("a program that fails deletes nothing (%#)", async (program, message) => {
  const { up, state } = await openStack();
  await up(({ resource }) => void resource(BUCKET, "kept"));
  await expect(up(program)).rejects.toThrow(message);
  expect(await state()).toHaveProperty("kept");
});

test("a cancelled run ends although its function never does, and cannot declare afterwards", async () => {
  const { up } = await openStack();
  const controller = new AbortController();
  let held: unknown;
  const program = (context) => {
    held = context;
    controller.abort();
    return new Promise(() => {});
  };
  await expect(up(program, { signal: controller.signal })).rejects.toMatchObject({ code: "cancelled" });
  expect(() => held.resource(BUCKET, "late")).toThrow("the program has ended");
});

test("children inherit protect, providers and transformations, and may override them", async () => {
  const { up, state } = await openStack();
  await up(({ component, provider, resource }) => {
    const [east, west] = ["east", "west"].map((name) => provider("demo", name, { region: name }));
    const tag = ({ type, inputs }) => (type === BUCKET ? { inputs: { ...inputs, tags: { team: "a" } } } : undefined);
    const body = (outer) => {
      outer.component("my:index:Inner", "inner", (inner) => void inner.resource(BUCKET, "deep"));
      const own = outer.resource(BUCKET, "own", {}, { protect: false, provider: west });
      outer.resource("demo:index:Server", "under", {}, { parent: own });
    };
    component("my:index:Outer", "outer", body, { protect: true, providers: [east], transformations: [tag] });
    resource(BUCKET, "outside");
  });
  const { deep, own, under, outside } = await state();
  const summary = ({ protect, provider, inputs }) => [Boolean(protect), nameOf(provider), inputs.tags?.team];
  expect([deep, own, under, outside].map(summary)).toEqual([
    [true, "east", "a"],
    [false, "west", "a"],
    [false, "west", undefined],
    [false, "default", undefined],
  ]);
  expect(deep.urn).toBe("urn:pulumi:dev::shop::my:index:Outer$my:index:Inner$demo:index:Bucket::deep");
});

test("a component has outputs, stands for its children, and passes its alias to them", async () => {
  const { up, preview, state } = await openStack();
  const program =
    (name, options) =>
    ({ component, resource }) => {
      const site = component(
        "my:index:Site",
        name,
        (inner) => ({ url: inner.resource(BUCKET, `${name}-files`).url }),
        options,
      );
      resource(BUCKET, "child", {}, { parent: site, dependsOn: [site] });
      resource(BUCKET, "after", {}, { dependsOn: [site] });
      return { url: site.url };
    };
  const { outputs } = await up(program("old"));
  const resources = await state();
  expect([outputs.url, resources.old.outputs.url]).toEqual(Array(2).fill(resources["old-files"].outputs.url));
  expect(resources.after.dependencies.map(nameOf)).toEqual(["old-files", "child"]);
  expect(opsOf(await preview(program("new", { aliases: [{ name: "old" }] })))).toEqual({});
});

test("options reach the engine", async () => {
  const { up, preview, stack, state } = await openStack();
  await stack.cloud.put({ id: "legacy", type: BUCKET, inputs: {} });
  const program =
    (value) =>
    ({ resource }) => {
      const adopted = resource(BUCKET, "adopted", { name: "legacy" }, { import: "legacy", retainOnDelete: true });
      const options = { deletedWith: adopted, additionalSecretOutputs: ["url"], customTimeouts: { create: "2m" } };
      resource(BUCKET, "ignoring", { tags: { value } }, { ignoreChanges: ["tags"], ...options });
      resource(BUCKET, "replacing", { tags: { value } }, { replaceOnChanges: ["tags"], deleteBeforeReplace: true });
      resource(BUCKET, "triggered", {}, { replacementTrigger: value });
    };
  await up(program("a"));
  const { adopted, ignoring } = await state();
  expect(adopted).toMatchObject({ id: "legacy", retainOnDelete: true });
  expect(ignoring).toMatchObject({
    deletedWith: adopted.urn,
    customTimeouts: { create: 120 },
    outputs: { url: envelope(expect.any(String)) },
  });
  const planned = await preview(program("b"));
  expect(opsOf(planned)).toEqual({ replacing: "replace", triggered: "replace" });
  expect(planned.changes.find(({ name }) => name === "replacing").deleteFirst).toBe(true);
});

test("config is typed, and a secret is read only as one", async () => {
  const { up, stack } = await openStack();
  await stack.setConfig("count", "3");
  await stack.setConfig("aws:tags", { a: 1 });
  await stack.setConfig("token", "hunter2", { secret: true });
  const { outputs } = await up(({ config }) => ({
    count: config.requireNumber("count"),
    tags: config.requireObject("aws:tags"),
    absent: config.getBoolean("absent") ?? "default",
    token: config.requireSecret("token"),
  }));
  expect(outputs).toEqual({ count: 3, tags: { a: 1 }, absent: "default", token: BLINDED });
  await expect(up(({ config }) => void config.get("token"))).rejects.toThrow("requireSecret");
  await expect(up(({ config }) => void config.getBoolean("count"))).rejects.toThrow("shop:count is not true or false");
});

test("reads and invokes wait for what they use", async () => {
  const { up, preview, state } = await openStack();
  const program = ({ resource, read, invoke }) => {
    const bucket = resource(BUCKET, "made", { name: "logs" });
    return {
      url: read(BUCKET, "seen", bucket.id).url,
      early: invoke("demo:index:getImage", { family: bucket.name }).get("family"),
      late: invoke("demo:index:getImage", { family: "linux" }, { dependsOn: [bucket] }).get("family"),
      hidden: invoke("demo:index:getImage", { family: secret("linux") }).get("id"),
    };
  };
  expect((await preview(program)).outputs).toMatchObject({ url: UNKNOWN, early: "logs", late: UNKNOWN });
  const { outputs } = await up(program);
  expect(outputs).toEqual({ url: "https://logs.storage.example.com", early: "logs", late: "linux", hidden: BLINDED });
  expect((await state()).seen.external).toBe(true);
});

test("a stack reference keeps each output's secrecy apart", async () => {
  const { engine, up } = await openStack();
  await (await stackOn(engine, { stack: "base" })).up(() => ({ open: "a", hidden: secret("b") }));
  const { outputs } = await up(({ stackReference }) => {
    const base = stackReference("organization/shop/base");
    return { open: base.requireOutput("open"), hidden: base.getOutput("hidden"), absent: base.getOutput("absent") };
  });
  expect(outputs).toEqual({ open: "a", hidden: BLINDED });
  const wanting = ({ stackReference }) => void stackReference("organization/shop/base").requireOutput("absent");
  await expect(up(wanting)).rejects.toThrow('has no output "absent"');
});

test("a provider constructs a remote component, and serves its methods", async () => {
  const { engine, up, preview, state, stack } = await openStack();
  await engine.addSchema({ file: acmeText });
  const program =
    (nodes, html) =>
    ({ remoteComponent, call, resource }) => {
      const cluster = remoteComponent("acme:index:Cluster", "k8s", { nodes });
      const site = remoteComponent("demo:index:Website", "site", { domain: "www", html });
      resource(BUCKET, "after", { tags: { url: site.url } });
      return {
        url: site.url,
        config: cluster.kubeconfig,
        token: call(cluster, "acme:index:Cluster/getToken").get("token"),
      };
    };
  await preview(program(2, "a"));
  expect((await up(program(2, "a"))).outputs).toEqual({
    url: "https://www.example.com",
    config: BLINDED,
    token: BLINDED,
  });
  expect((await state()).after.dependencies.map(nameOf)).toContain("site-dns");
  expect(opsOf(await preview(program(2, "a")))).toEqual({});
  expect(opsOf(await preview(program(3, "b")))).toEqual({ k8s: "update", site: "update", "site-page": "update" });
  await expect(preview(program("many", "a"))).rejects.toThrow("nodes must be a whole number");
  await stack.destroy();
  expect(await stack.cloud.list()).toEqual([]);
});

test("a long chain of resources needs no deep recursion", async () => {
  const { preview } = await openStack();
  const { counts } = await preview(({ resource }) => {
    let last = resource("a:b:C", "r0");
    for (let i = 1; i < 3000; i++) last = resource("a:b:C", `r${i}`, { previous: last.id });
  });
  expect(counts.create).toBe(3001);
});
