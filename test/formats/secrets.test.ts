import { describe, expect, it } from "vitest";
import { writeDeployment } from "../../src/formats/deployment.ts";
import { openDeployment, saltOf } from "../../src/formats/deployment-secrets.ts";
import { readDeployment } from "../../src/formats/read-deployment.ts";
import { openStackConfig, readStackConfig, writeStackConfig } from "../../src/formats/stack-config.ts";
import { OUTPUT_VALUE, reveal, SIGNATURE, secret } from "../../src/model/values.ts";
import { openSecrets, openSnapshot, sealSecrets } from "../../src/secrets/crypter.ts";
import { PassphraseKeys } from "../../src/secrets/keys.ts";
import { keyCrypter, newSalt, randomKey, unlockSalt } from "../../src/secrets/passphrase.ts";
import { failure, fixture, PASSPHRASE } from "./support.ts";

const exported = readDeployment(fixture("export.json"));
const key = await unlockSalt(saltOf(exported.secretsProvider), PASSPHRASE);

describe("the passphrase scheme", () => {
  it("opens Pulumi's ciphertexts to what Pulumi shows", async () => {
    const snapshot = await openSnapshot(exported.snapshot, key.crypter);
    expect(snapshot.resources[0].outputs.nested).toEqual(secret({ inner: secret([1, true]) }));
    const shown = writeDeployment({ ...exported, snapshot }, { showSecrets: true });
    expect(JSON.parse(shown)).toEqual(JSON.parse(fixture("export-plaintext.json")));
  });

  it("encrypts the text that Pulumi encrypts", async () => {
    const theirs = exported.snapshot.resources[0].outputs;
    const ours = await sealSecrets(readDeployment(fixture("export-plaintext.json")).snapshot, key.crypter);
    for (const name of ["nested", "token"]) {
      const { ciphertext } = ours.resources[0].outputs[name];
      expect(ciphertext).not.toBe(theirs[name].ciphertext);
      expect(await key.crypter.decrypt(ciphertext)).toBe(await key.crypter.decrypt(theirs[name].ciphertext));
    }
  });

  it("keeps the ciphertext of a secret that has not changed", async () => {
    const opened = await openSecrets(exported.snapshot, key.crypter);
    expect(await sealSecrets(opened, key.crypter)).toEqual(exported.snapshot);
  });

  it("tells a wrong passphrase from a missing one, a bad salt and a foreign key", async () => {
    const keys = new PassphraseKeys();
    await expect(openDeployment(exported, "other", keys)).rejects.toMatchObject({ code: "wrong-passphrase" });
    await expect(openDeployment(exported, undefined, keys)).rejects.toMatchObject({ code: "passphrase-required" });
    await expect(unlockSalt("v1:???", "x")).rejects.toMatchObject({ code: "invalid-file" });
    const foreign = { ...exported, secretsProvider: { type: "service" } };
    await expect(openDeployment(foreign, "x", keys)).rejects.toThrow(/"service".*--show-secrets/);
  });

  it("derives the empty passphrase's key as PBKDF2 defines it", async () => {
    const { pbkdf2Sync } = await import("node:crypto");
    const { salt, crypter } = await newSalt("");
    const raw = pbkdf2Sync("", Buffer.from(salt.split(":")[1], "base64"), 1_000_000, 32, "sha256");
    const reference = keyCrypter(await crypto.subtle.importKey("raw", raw, "AES-GCM", false, ["decrypt"]));
    expect(await reference.decrypt(await crypter.encrypt("\uFEFFtext"))).toBe("\uFEFFtext");
  });

  it("names the resource whose ciphertext is damaged", async () => {
    const text = fixture("export.json").replace(exported.snapshot.resources[2].outputs.key.ciphertext, "v1:AAAA:AAAA");
    await expect(openSnapshot(readDeployment(text).snapshot, key.crypter)).rejects.toThrow(/Bucket::logs: .*damaged/);
  });

  it("seals secret output values, odd keys and secrets nested 40 deep", async () => {
    const crypter = keyCrypter(await randomKey());
    let deep = "hidden";
    for (let i = 0; i < 40; i++) deep = secret([deep]);
    const output = { [SIGNATURE]: OUTPUT_VALUE, secret: true, value: "hidden" };
    const sealed = await sealSecrets({ deep, output, ["__proto__"]: secret("hidden") }, crypter);
    expect(JSON.stringify(sealed)).not.toContain("hidden");
    const opened = await openSecrets(sealed, crypter);
    expect(Object.entries(reveal(opened))).toEqual([
      ["deep", reveal(deep)],
      ["output", "hidden"],
      ["__proto__", "hidden"],
    ]);
  });
});

describe("Pulumi.<stack>.yaml", () => {
  const open = (text) => openStackConfig(readStackConfig(text, "shop"), async () => key);
  const config = {
    "aws:region": "us-west-2",
    "shop:db": { hosts: ["a"], key: secret("k3y") },
    "shop:password": secret('hunter2 "q"'),
    "shop:port": "8080",
  };

  it("reads Pulumi's file, and writes it again to the byte", async () => {
    const original = fixture("Pulumi.dev.yaml");
    expect(await open(original)).toEqual(config);
    expect(await writeStackConfig(config, { project: "shop", key, original })).toBe(original);
  });

  it("keeps comments, unknown fields and other values through a change", async () => {
    const original = `# ours\nenvironment: [shared]\n${fixture("Pulumi.dev.yaml")}  size: 1.10 # typed so\n`;
    const { "aws:region": _, ...next } = {
      ...config,
      "shop:size": 1.1,
      "shop:flag": "no",
      "shop:new": secret("n3w"),
    };
    const text = await writeStackConfig(next, { project: "shop", key, original });
    expect(await open(text)).toEqual(next);
    for (const kept of ["# ours", "shared", "size: 1.10 # typed so", "v1:vht5KGobbby4wdaC", '"no"']) {
      expect(text).toContain(kept);
    }
    expect(text).not.toContain("n3w");
  });

  it("writes a new file, and no secret without a key", async () => {
    expect(await open(await writeStackConfig(config, { project: "shop", key }))).toEqual(config);
    await expect(writeStackConfig(config, { project: "shop" })).rejects.toMatchObject({ code: "passphrase-required" });
  });

  it("reads old keys, empty files and Windows files", async () => {
    const windows = Buffer.from("\uFEFFconfig:\r\n  aws:config:region: x\r\n  n: 3\r\n  e:\r\n", "utf16le");
    expect(await open(windows)).toEqual({ "aws:region": "x", "shop:n": 3, "shop:e": "" });
    expect(await open("# nothing\n")).toEqual({});
  });

  it.each([
    ["config:\n  a: [1\n", /:3:1: /],
    ["config: [a]\n", /:1:9: `config` must be a map/],
    ["config:\n  a: 1\n  shop:a: 2\n", /:3:3: shop:a is given twice/],
    ["config:\n  a:b:c: 1\n", /:2:3: the key a:b:c/],
    ["name: x\nruntime: yaml\n", /a project's Pulumi.yaml/],
    [`config:\n  a: ${"[".repeat(300)}${"]".repeat(300)}\n`, /deeper than 200/],
    [`config:\n  a: ${"[".repeat(20_000)}${"]".repeat(20_000)}\n`, /deeper than 200/],
  ])("refuses a bad file, with the place (%#)", (text, message) => {
    expect(failure(() => readStackConfig(text, "shop")).message).toMatch(message);
  });

  it("says how to leave a cloud key", async () => {
    await expect(open("secretsprovider: awskms://k\nconfig:\n  a: {secure: AAAA}\n")).rejects.toThrow(
      /change-secrets-provider/,
    );
  });
});
