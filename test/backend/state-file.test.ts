// The state file as a Node host uses it, alone and beside the command line.
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { createEngine, secret } from "../../src/entries/engine.ts";
import { stateFile } from "../../src/entries/node.ts";
import { boxes, chain, cli, countsOf, project } from "../cli/support.ts";
import { dev, failure, fakeCloud, holding, namesIn, program, realStack } from "../stack/support.ts";

const MARKED = "marked-secret-7f3a";

async function engineOn(site, options = {}) {
  const warnings = [];
  const backend = await stateFile(site.state, { onWarning: (message) => warnings.push(message) });
  const engine = await createEngine({ backend, ...options });
  onTestFinished(() => engine.close({ abrupt: true }));
  return { engine, warnings };
}

const everythingIn = ({ folder }) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"))
    .join();

test("a host and the command line take turns on one state", async () => {
  const site = project({ "Pulumi.yaml": chain(["a"]) });
  await cli(["up", ...site.args]);
  const { engine } = await engineOn(site);
  expect(await engine.listStacks()).toMatchObject([{ ...dev, mode: "simulated", resources: 3 }]);
  const stack = await engine.selectStack(dev);
  expect((await stack.up({ program: chain(["a", "b"]) })).counts).toEqual({ same: 2, create: 1 });
  expect(countsOf((await cli(["up", ...site.args, "--json"])).out)).toEqual({ same: 2, delete: 1 });
  expect(await stack.cloud.list()).toHaveLength(1);
  await stack.destroy();
  expect(await engine.listStacks()).toMatchObject([{ ...dev, resources: 0 }]);
  expect((await failure(engine.selectStack({ ...dev, stack: "prod" }))).code).toBe("conflict");
});

test("a run that dies is taken up by the next engine, with nothing made twice", async () => {
  const [site, cloud, hold] = [project(), fakeCloud(), holding("create b")];
  const goal = program({ a: {}, b: { after: "a" } });
  const { engine } = await engineOn(site, { host: cloud.host(hold) });
  const run = failure((await engine.selectStack(dev)).up({ program: goal }));
  await hold.reached;
  await Promise.all([run, engine.close({ abrupt: true })]);

  const next = await engineOn(site, { host: cloud.host({ keepsOutcomes: true }) });
  const stack = await next.engine.selectStack(dev);
  expect([await namesIn(stack), (await stack.info()).pending]).toEqual([["a"], 1]);
  await stack.up({ program: goal });
  expect(cloud.changes()).toEqual(["create a", "create b"]);
  expect((await stack.history()).map(({ status }) => status)).toEqual(["succeeded", "interrupted"]);
  expect(next.warnings.at(-1)).toContain("An earlier run was interrupted");
});

test("no secret of a state, config, program or connection reaches the disk in the clear", async () => {
  const yaml = `name: shop\nruntime: yaml\noutputs:\n  word:\n    fn::secret: ${MARKED}\n`;
  const connection = { providers: { box: { url: "http://127.0.0.1:1", headers: { authorization: MARKED } } } };
  for (const passphrase of ["right", undefined]) {
    const site = project();
    const stack = await (await engineOn(site)).engine.selectStack({ ...dev, connection, passphrase });
    const attempts = [stack.setConfig("word", MARKED, { secret: true }), stack.up({ program: yaml })];
    const codes = (await Promise.allSettled(attempts)).map(({ reason }) => reason?.code);
    expect(codes).toEqual(passphrase ? [undefined, undefined] : ["passphrase-required", "passphrase-required"]);
    expect(everythingIn(site)).not.toContain(MARKED);
  }
});

test("an imported state takes the file's name and passphrase, and a restore undoes it", async () => {
  const { stack: source, cloud } = await realStack();
  await source.up({ program: program({ a: { word: secret(MARKED) } }) });
  const site = project();
  const prod = { ...dev, stack: "prod", passphrase: "mine" };
  const stack = await (await engineOn(site, { host: cloud.host() })).engine.selectStack(prod);
  await stack.up({ program: program({ z: {} }) });
  await stack.import(gzipSync(await source.export({ passphrase: "theirs" })), { passphrase: "theirs" });
  const reopened = await (await engineOn(site, { host: cloud.host() })).engine.selectStack(prod);
  expect((await reopened.preview({ program: program({ a: { word: secret(MARKED) } }) })).counts).toEqual({ same: 2 });
  await reopened.restore(1);
  expect(await namesIn(stack)).toEqual(["z"]);
});

test("an import that could not be opened again, or would leave a secret in the clear, changes nothing", async () => {
  const { stack: source } = await realStack();
  await source.up({ program: program({ a: { word: secret(MARKED) } }) });
  const site = project();
  const stack = await (await engineOn(site)).engine.selectStack({ ...dev, mode: "real" });
  const sealed = await source.export({ passphrase: "theirs" });
  expect((await failure(stack.import(sealed, { keepSealed: true }))).code).toBe("unsupported");
  const { resources } = JSON.parse(await source.export({ showSecrets: true })).deployment;
  const beside = JSON.stringify({ version: 3, deployment: { snippets: [resources.at(-1).inputs] } });
  expect((await failure(stack.import(beside))).code).toBe("passphrase-required");
  expect(existsSync(site.state)).toBe(false);
});

test("a wrong passphrase is refused when the stack is selected, though the state has no secret", async () => {
  const site = project();
  const { engine } = await engineOn(site);
  await (await engine.selectStack({ ...dev, passphrase: "right" })).setConfig("word", MARKED, { secret: true });
  expect((await failure(engine.selectStack({ ...dev, passphrase: "wrong" }))).code).toBe("wrong-passphrase");
});

test("with no passphrase, an object that comes with a secret is on disk before the run ends", async () => {
  const box = await boxes();
  const resources = { keyed: { type: "box:index:Box" }, slow: { type: "box:index:Box" } };
  const site = project({ "Pulumi.yaml": JSON.stringify({ name: "shop", runtime: "yaml", resources }) });
  const holds = [box.hold("keyed"), box.hold("slow")];
  const run = cli(["up", ...site.args, ...box.flags]);
  const [answerKeyed, answerSlow] = await Promise.all(holds);
  answerKeyed();
  await expect.poll(async () => (await cli(["state", "list", site.state])).out).toContain("::keyed\tkeyed-");
  expect(everythingIn(site)).not.toContain("made-by-the-provider");
  answerSlow();
  expect((await run).status).toBe(1);
  expect(site.deployment().resources.filter(({ type }) => type === "box:index:Box")).toHaveLength(2);
});

test("a state with no resources has no name to move, and an empty path is no state", async () => {
  const empty = '{"version":3,"deployment":{}}';
  const site = project({ "s.json": empty });
  expect((await cli(["state", "move", site.state, "prod"])).status).toBe(2);
  expect((await cli(["state", "move", site.state, "shop/prod"])).status).toBe(0);
  expect(site.read("s.json")).toBe(empty);
  expect((await cli(["state", "check", ""])).status).toBe(1);
});

test("config that was imported under another passphrase does not lock the stack", async () => {
  const { stack: source } = await realStack();
  await source.setConfig("word", MARKED, { secret: true });
  const { engine } = await engineOn(project());
  const mine = { ...dev, passphrase: "mine" };
  const file = await source.exportConfig({ passphrase: "theirs" });
  await (await engine.selectStack(mine)).importConfig(file, { passphrase: "theirs" });
  const stack = await engine.selectStack(mine);
  await stack.up({ program: chain(["a"]) });
  expect(await stack.getConfig({ showSecrets: true })).toEqual({ "shop:word": secret(MARKED) });
});

// The fixture never changes: each later release must open it.
test("the records of format version 1 beside a state open", async () => {
  const site = project();
  cpSync(new URL("fixtures/v1", import.meta.url), site.folder, { recursive: true });
  const { engine } = await engineOn(site);
  expect(await engine.listStacks()).toMatchObject([{ ...dev, mode: "simulated", tags: { team: "web" }, resources: 0 }]);
  const stack = await engine.selectStack({ ...dev, passphrase: "passphrase" });
  expect(await stack.getConfig({ showSecrets: true })).toEqual({ "shop:word": secret("barley") });
  expect((await stack.history()).map(({ kind }) => kind)).toEqual(["destroy", "update"]);
  const { program, events } = await stack.getUpdate(1);
  expect([program.yaml, events.at(-1).kind]).toEqual([expect.stringContaining("sesame"), "cancel"]);
  await stack.restore(1);
  expect(await stack.outputs({ showSecrets: true })).toEqual({ word: secret("sesame") });
});

test("only what stateFile made is taken for a backend", async () => {
  expect((await failure(createEngine({ backend: { kind: "stack-backend" } }))).code).toBe("invalid-argument");
  expect((await failure(stateFile(""))).code).toBe("invalid-argument");
});
