// The command line on a team's folder, and changing a passphrase from it.
import { readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { createEngine, secret } from "../../src/entries/engine.ts";
import { bucket, stateFile } from "../../src/entries/node.ts";
import { boxes, chain, cli, countsOf, project } from "./support.ts";

const dev = { project: "shop", stack: "dev" };
const keys = ["a", "b", "c", "d"];
const echo = JSON.stringify({
  name: "shop",
  runtime: "yaml",
  config: Object.fromEntries(keys.map((key) => [key, { default: "program" }])),
  resources: { logs: { type: "demo:Bucket" } },
  outputs: Object.fromEntries(keys.map((key) => [key, `\${${key}}`])),
});

async function engineOn(backend) {
  const engine = await createEngine({ backend: await backend });
  onTestFinished(() => engine.close());
  return engine;
}

function setUp(files) {
  const [site, team] = [project(files), project()];
  const url = pathToFileURL(team.folder).href;
  return {
    site,
    team,
    url,
    run: (command, flags = [], env = {}) => cli([command, site.folder, "--backend", url, ...flags], env),
    state: (args, env = {}) => cli(["state", ...args, "--backend", url, "--stack", "shop/dev"], env),
  };
}

test("flags go over the config file, over the team's config, over the program's, and only a file is ever stored", async () => {
  const { url, run, state } = setUp({
    "Pulumi.yaml": echo,
    "Pulumi.dev.yaml": "config: { shop:c: file, shop:d: file }",
  });
  const stack = await (await engineOn(bucket(url))).selectStack(dev);
  await Promise.all(["b", "c", "d"].map((key) => stack.setConfig(key, "team")));
  expect((await run("up", ["--config", "d=flag"])).status).toBe(0);
  expect(JSON.parse((await state(["outputs"])).out)).toEqual({ a: "program", b: "team", c: "file", d: "flag" });
  expect(await stack.getConfig()).toEqual({ "shop:b": "team", "shop:c": "team", "shop:d": "team" });
  await run("up", ["--config", "d=flag", "--save-config"]);
  expect(await stack.getConfig()).toEqual({ "shop:b": "team", "shop:c": "file", "shop:d": "file" });
});

test("a real stack is made, edited and destroyed, and nothing but an update makes one", async () => {
  const { team, url, run, state } = setUp({ "Pulumi.yaml": chain(["a", "b"]) });
  const { flags, objects } = await boxes();
  expect(countsOf((await run("preview", [...flags, "--json"])).out)).toEqual({ create: 3 });
  for (const { status, err } of [await run("destroy", flags), await state(["list"])])
    expect([status, err]).toEqual([1, expect.stringContaining("has no stack shop/dev")]);
  expect(readdirSync(team.folder)).toEqual([]);

  expect([(await run("up", flags)).status, objects.size]).toEqual([0, 2]);
  expect((await run("up")).err).toContain("is real. Give its providers");
  await state(["protect", "b"]);
  expect((await state(["list"])).out).toMatch(/::b\tb-2\tprotect/);
  expect(JSON.parse((await state(["convert"])).out).deployment.resources).toHaveLength(4);
  await state(["unprotect", "b"]);
  expect((await state(["move", "prod"])).out).toContain("shop/prod");
  const destroyed = await cli(["destroy", "--backend", url, "--stack", "organization/shop/prod", ...flags]);
  expect([destroyed.status, objects.size]).toEqual([0, 0]);
});

test("another writer is named, or waited for", async () => {
  const { run, state } = setUp({ "Pulumi.yaml": chain(["a"]) });
  const cloud = await boxes();
  const reached = cloud.hold("a");
  const running = run("up", cloud.flags);
  const release = await reached;
  expect((await run("refresh", cloud.flags)).err).toContain("is locked");
  const waiting = [run("refresh", [...cloud.flags, "--wait"]), state(["protect", "a", "--wait"])];
  release();
  expect((await Promise.all([running, ...waiting])).map(({ status }) => status)).toEqual([0, 0, 0]);
});

test("flags that do not go together are refused before anything is written", async () => {
  const { site, team, url, run } = setUp({ "Pulumi.yaml": chain(["a"]) });
  const results = [
    await run("up", ["--state", site.state]),
    await run("up", ["--stack", "other/dev"]),
    await run("up", ["--stack-reference", "a=b"]),
    await run("up", ["--config", "nothing"]),
    await run("preview", ["--repair"]),
    await run("recover", ["--adopt", "a="]),
    await cli(["up", ...site.args, "--save-config"]),
    await cli(["destroy", "--backend", url]),
    await cli(["state", "list", site.state, "--backend", url]),
    await cli(["state", "list", site.state, "--stack", "dev"]),
    await cli(["state", "change-passphrase", site.state], { STACKSTEP_NEW_PASSPHRASE: "" }),
  ];
  expect([results.map(({ status }) => status), readdirSync(team.folder)]).toEqual([results.map(() => 2), []]);
});

const [old, next] = [{ PULUMI_CONFIG_PASSPHRASE: "old" }, { PULUMI_CONFIG_PASSPHRASE: "new" }];
const changing = { ...old, STACKSTEP_NEW_PASSPHRASE: "new" };

test("a state file's passphrase changes with a host's records, and a config file can follow later", async () => {
  const site = project({ "Pulumi.yaml": echo });
  const host = await (await engineOn(stateFile(site.state))).selectStack({ ...dev, passphrase: "old" });
  await host.setConfig("a", "sesame", { secret: true });
  await host.up({ program: echo });
  site.write("Pulumi.dev.yaml", await host.exportConfig());
  const change = (...flags) => cli(["state", "change-passphrase", site.state, ...flags], changing);
  expect((await change()).status).toBe(0);
  expect((await change("--config-file", site.path("Pulumi.dev.yaml"))).status).toBe(0);

  expect(countsOf((await cli(["up", ...site.args, "--refresh", "--json"], next)).out)).toEqual({ same: 2 });
  await expect(host.changePassphrase("old")).rejects.toMatchObject({ code: "wrong-passphrase" });
  const later = await (await engineOn(stateFile(site.state))).selectStack({ ...dev, passphrase: "new" });
  expect([await later.getConfig({ showSecrets: true }), (await later.history()).length]).toEqual([
    { "shop:a": secret("sesame") },
    1,
  ]);
});

test("a backend's passphrase changes, and its secrets are printed only on request", async () => {
  const { run, state } = setUp({ "Pulumi.yaml": echo });
  await run("up", ["--secret", "a=sesame"], old);
  expect((await state(["change-passphrase"], changing)).status).toBe(0);
  expect((await state(["list"], old)).err).toContain("Wrong passphrase");
  expect((await state(["convert"], next)).out).toMatch(/^(?!.*sesame).*ciphertext/s);
  expect((await state(["outputs", "--show-secrets"], next)).out).toContain("sesame");
});
