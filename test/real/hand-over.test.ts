// One stack, changed in turn by the real Pulumi CLI and in Chromium.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { CreateAliasCommand, CreateKeyCommand, KMSClient } from "@aws-sdk/client-kms";
import { describe, expect, onTestFinished, test } from "vitest";
import { secret } from "../../src/model/values.ts";
import { openBucket } from "../../src/node/blobs/open.ts";
import { tempFolder } from "../gateway/support.ts";
import { gate } from "../stack/support.ts";
import { everythingIn, keysUnder, newBucketUrl } from "./support/bucket.ts";
import { startCloud, yamlOf } from "./support/cloud.ts";
import { PASSPHRASE, pulumiOn } from "./support/pulumi.ts";
import { startMoto } from "./support/servers.ts";
import { gatewayFor, setUpProfiles } from "./support/tabs.ts";

const { newProfile } = setUpProfiles();

const PASSWORD = 'sesame <"wörd">';
const NEXT_PASSWORD = "sesame again";
const UNCHANGED = { same: 3 };
const things = (password, size) => ({ database: { password, size }, server: { size } });
const ours = (size) =>
  yamlOf(things("${password}", size), {
    config: { password: { type: "string", secret: true } },
    outputs: { password: "${password}" },
  });
const theirs = (password, size) => [things(secret(password), size), { password: secret(password) }];
const REVEALED = { showSecrets: true };

async function setUp(url, env = {}) {
  const cloud = await startCloud();
  const engine = await newProfile(await gatewayFor("ann", url, cloud, env));
  return { cloud, engine, pulumi: pulumiOn(url, cloud, env) };
}

async function changeWhatPulumiMade({ cloud, engine, pulumi }, url, access) {
  await pulumi.run("config", "set", "--secret", "password", PASSWORD);
  await pulumi.up(...theirs(PASSWORD, 1), "By the CLI");

  expect(await engine.listStacks()).toMatchObject([{ project: "shop", stack: "dev", mode: "real", resources: 4 }]);
  const stack = await engine.select(access);
  expect(await stack.call("outputs", REVEALED)).toEqual({ password: secret(PASSWORD) });
  expect((await stack.call("preview", { program: ours(1) })).counts).toEqual(UNCHANGED);
  await stack.call("setConfig", "password", NEXT_PASSWORD, { secret: true });
  await stack.call("up", { program: ours(2), message: "In Chromium" });
  expect(cloud.changesTo("dev")).toEqual(["create database", "create server", "update database", "update server"]);

  expect(await pulumi.preview(...theirs(NEXT_PASSWORD, 2))).toEqual(UNCHANGED);
  expect(await pulumi.json("stack", "output", "--show-secrets")).toEqual({ password: NEXT_PASSWORD });
  const history = await pulumi.json("stack", "history", "--show-secrets");
  expect(history).toMatchObject([
    { kind: "update", result: "succeeded", message: "In Chromium", resourceChanges: { update: 2 } },
    { kind: "update", result: "succeeded", message: "By the CLI" },
  ]);
  expect(history[0].config["shop:password"]).toEqual({ value: NEXT_PASSWORD, secret: true });
  expect(await everythingIn(url)).not.toMatch(/sesame|hörse/);
  return stack;
}

describe.each([
  ["MinIO", () => newBucketUrl(), {}, "dev.json"],
  ["MinIO, gzipped", () => newBucketUrl(), { PULUMI_DIY_BACKEND_GZIP: "true" }, "dev.json.gz"],
  ["a folder", () => pathToFileURL(tempFolder()).href, {}, "dev.json"],
])("on %s", (_, newUrl, env, file) => {
  test("Chromium changes a stack with secrets that the CLI made, and the CLI sees no change and our update", async () => {
    const url = newUrl();
    const team = await setUp(url, env);
    await team.pulumi.run("stack", "init");
    await changeWhatPulumiMade(team, url, { passphrase: PASSPHRASE });
    const checkpoints = (await keysUnder(url, ".pulumi/stacks/")).filter((key) => /\.json(\.gz)?$/.test(key));
    expect(checkpoints).toEqual([`.pulumi/stacks/shop/${file}`]);
  });

  test("the CLI changes a stack with secrets that Chromium made, and Chromium sees no change and its update", async () => {
    const url = newUrl();
    const { cloud, engine, pulumi } = await setUp(url, env);
    const stack = await engine.select({ passphrase: PASSPHRASE });
    await stack.call("setConfig", "password", PASSWORD, { secret: true });
    await stack.call("up", { program: ours(1), message: "In Chromium" });

    writeFileSync(pulumi.configFile, await stack.call("exportConfig"));
    expect((await pulumi.json("config", "get", "password")).value).toBe(PASSWORD);
    expect(await pulumi.preview(...theirs(PASSWORD, 1))).toEqual(UNCHANGED);
    await pulumi.up(...theirs(NEXT_PASSWORD, 2), "By the CLI");
    expect(cloud.changesTo("dev")).toEqual(["create database", "create server", "update database", "update server"]);

    expect(await stack.call("outputs", REVEALED)).toEqual({ password: secret(NEXT_PASSWORD) });
    await stack.call("setConfig", "password", NEXT_PASSWORD, { secret: true });
    expect((await stack.call("preview", { program: ours(2) })).counts).toEqual(UNCHANGED);
    expect(await stack.call("history")).toMatchObject([
      { version: 2, kind: "update", status: "succeeded", message: "By the CLI", counts: { update: 2 } },
      { version: 1, kind: "update", status: "succeeded", message: "In Chromium", author: "ann" },
    ]);
    expect((await stack.call("diff", 1, 2)).map(({ name }) => name)).toEqual(
      expect.arrayContaining(["database", "server"]),
    );
    await stack.call("up", { program: ours(3) });
    expect(await pulumi.preview(...theirs(NEXT_PASSWORD, 3))).toEqual(UNCHANGED);
    expect([cloud.faults, await everythingIn(url)]).toEqual([[], expect.not.stringMatching(/sesame|hörse/)]);
  });
});

test.each([
  ["MinIO", () => newBucketUrl()],
  ["a folder", () => pathToFileURL(tempFolder()).href],
])("on %s, the CLI's lock excludes us and ours the CLI, and each error names the holder", async (_, newUrl) => {
  const { cloud, engine, pulumi } = await setUp(newUrl());
  await pulumi.run("stack", "init");
  const stack = await engine.select({ passphrase: PASSPHRASE });
  async function during(run, rival) {
    const [reached, released] = [gate(), gate()];
    cloud.before = ({ changes }) => (changes ? [reached.open(), released.opened][1] : undefined);
    const running = run();
    await Promise.race([reached.opened, running]);
    cloud.before = () => {};
    return rival().finally(() => [released.open(), running][1]);
  }

  const refusedHere = await during(
    () => pulumi.up({ a: { size: 1 } }),
    () => stack.attempt("up", { program: yamlOf({ b: {} }) }),
  );
  expect(refusedHere).toMatchObject({ code: "locked", text: expect.stringMatching(/\S+@\S+ \(Pulumi CLI\)/) });
  const refusedThere = await during(
    () => stack.call("up", { program: yamlOf({ a: { size: 2 } }) }),
    () => pulumi.attemptUp({ b: {} }),
  );
  expect(refusedThere).toMatchObject({ ok: false, text: expect.stringMatching(/currently locked.*created by ann@/s) });
  expect(cloud.changesTo("dev")).toEqual(["create a", "update a"]);
  expect(await pulumi.preview({ a: { size: 2 } })).toEqual({ same: 2 });
});

async function kmsProvider() {
  const moto = await startMoto();
  onTestFinished(moto.stop);
  const kms = new KMSClient({ endpoint: moto.url });
  const { KeyId } = (await kms.send(new CreateKeyCommand({}))).KeyMetadata;
  await kms.send(new CreateAliasCommand({ AliasName: "alias/team", TargetKeyId: KeyId }));
  return `awskms://alias/team?region=us-east-1&endpoint=${moto.url}&context_team=web`;
}

test("the gateway unwraps the key of a stack that the CLI made under AWS KMS", async () => {
  const url = newBucketUrl();
  const team = await setUp(url);
  await team.pulumi.run("stack", "init", "--secrets-provider", await kmsProvider());
  await changeWhatPulumiMade(team, url, {});
});

test("after the CLI changes the secrets provider, the error names our config, and removing that mends it", async () => {
  const url = newBucketUrl();
  const team = await setUp(url);
  await team.pulumi.run("stack", "init", "--secrets-provider", await kmsProvider());
  await changeWhatPulumiMade(team, url, {});
  await team.pulumi.run("stack", "change-secrets-provider", "passphrase");

  const settings = ".pulumi/stackstep/shop/dev/settings";
  const select = async () =>
    (await newProfile(await gatewayFor("bob", url, team.cloud))).select({ passphrase: PASSPHRASE });
  await expect(select().then((stack) => stack.call("getConfig"))).rejects.toThrow(settings);
  await (await openBucket(url)).blobs.remove(settings);

  const stack = await select();
  await stack.call("importConfig", readFileSync(team.pulumi.configFile, "utf8"), { passphrase: PASSPHRASE });
  expect(await stack.call("getConfig", REVEALED)).toEqual({ "shop:password": secret(PASSWORD) });
  await stack.call("setConfig", "password", NEXT_PASSWORD, { secret: true });
  expect((await stack.call("preview", { program: ours(2) })).counts).toEqual(UNCHANGED);
});
