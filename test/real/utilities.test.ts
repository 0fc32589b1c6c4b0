// Terraform's providers random, tls and local together, from Chromium through the gateway.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reveal, secret } from "../../src/model/values.ts";
import { RUN, tempFolder } from "../gateway/support.ts";
import { hostOf } from "../terraform/support.ts";
import { setUpProfiles } from "./support/tabs.ts";
import { terraformStack } from "./support/terraform.ts";
import { providerMirror } from "./support/tools.ts";

const { newTab } = setUpProfiles();

const HUGE = "9223372036854775805";

const programIn = (folder, { round = "1", more = {} } = {}) => ({
  packages: { random: { source: "terraform-provider", parameters: ["hashicorp/random", "~> 3.0"] } },
  variables: {
    given: { "fn::invoke": { function: "local:getFile", arguments: { filename: join(folder, "given.txt") } } },
  },
  resources: {
    pet: { type: "random:Pet", properties: { keepers: { round } } },
    huge: { type: "random:Integer", properties: { min: HUGE, max: HUGE } },
    key: { type: "tls:PrivateKey", properties: { algorithm: "ECDSA", ecdsaCurve: "P256" } },
    certificate: {
      type: "tls:SelfSignedCert",
      properties: {
        privateKeyPem: "${key.privateKeyPem}",
        validityPeriodHours: 24,
        allowedUses: ["server_auth"],
        dnsNames: ["${pet.id}.test"],
      },
    },
    keyFile: {
      type: "local:SensitiveFile",
      properties: { filename: join(folder, "key.pem"), content: "${key.privateKeyPem}" },
    },
    certificateFile: {
      type: "local:File",
      properties: { filename: join(folder, "cert.pem"), content: "${certificate.certPem}" },
    },
    ...more,
  },
  outputs: { pet: "${pet.id}", huge: "${huge.result}", given: "${given.content}" },
});

test("a key and a certificate are made, written, replaced, restored after drift and destroyed", async () => {
  const folder = tempFolder();
  const text = (name) => readFileSync(join(folder, name), "utf8");
  const given = `\uFEFF${"雲".repeat(300)}`;
  writeFileSync(join(folder, "given.txt"), given);
  const stack = await terraformStack(await newTab(), ["random", "tls", "local"]);

  const created = await stack.run("up", programIn(folder));
  expect(created.outputs).toMatchObject({ huge: HUGE, given });
  const certificate = new X509Certificate(text("cert.pem"));
  expect(certificate.subjectAltName).toBe(`DNS:${created.outputs.pet}.test`);
  expect(certificate.checkPrivateKey(createPrivateKey(text("key.pem")))).toBe(true);
  expect(JSON.stringify([created, await stack.call("snapshot")])).not.toContain("PRIVATE KEY");
  expect((await stack.run("preview", programIn(folder))).ops).toEqual({});

  // Were the new file made first, deleting the old one would remove it.
  const replacing = { pet: "replace", certificate: "replace", certificateFile: "replace" };
  expect((await stack.run("preview", programIn(folder, { round: "2" }))).ops).toEqual(replacing);
  const replaced = await stack.run("up", programIn(folder, { round: "2" }));
  expect(replaced.ops).toEqual(replacing);
  const second = text("cert.pem");
  expect(new X509Certificate(second).serialNumber).not.toBe(certificate.serialNumber);

  writeFileSync(join(folder, "cert.pem"), "scribbled on");
  expect((await stack.run("refresh")).ops).toEqual({ certificateFile: "delete" });
  const more = { number: { type: "random:Integer", properties: { min: 1, max: 9 }, options: { import: "7,1,9" } } };
  const restored = await stack.run("up", programIn(folder, { round: "2", more }));
  expect(restored.ops).toEqual({ certificateFile: "create", number: "import" });
  expect(text("cert.pem")).toBe(second);
  const { resources } = await stack.call("snapshot");
  expect(reveal(resources.find(({ urn }) => urn.endsWith("::number")).outputs).result).toBe(7);

  await stack.run("destroy");
  expect(readdirSync(folder)).toEqual(["given.txt"]);
});

test("what an earlier provider stored is upgraded, and not replaced", async () => {
  // As random 3.1 made it, three versions of the schema ago.
  const counts = { length: 9, minLower: 0, minNumeric: 0, minSpecial: 0, minUpper: 0 };
  const kinds = { lower: true, number: false, special: true, upper: true };
  const stored = { __meta: '{"schema_version":"0"}', __pulumi_raw_state_delta: { obj: {} } };
  const oldOutputs = { id: "none", ...counts, ...kinds, result: secret("$z!hxGOAv"), ...stored };
  const urn = "urn:pulumi:dev::shop::random:index/password:Password::one";
  const provider = await hostOf({ terraform: { random: providerMirror() } }).load({ name: "random" }, RUN, () => {});
  await provider.configure({ urn, id: "1", args: {} });

  const request = { urn, id: "none", oldInputs: { length: 9, number: false }, oldOutputs, ignoreChanges: [] };
  expect((await provider.diff({ ...request, news: { length: 9, numeric: false } })).changes).toBe("none");
  const { outputs } = await provider.read({ urn, id: "none", inputs: request.oldInputs, outputs: oldOutputs });
  expect(reveal(outputs)).toMatchObject({
    result: "$z!hxGOAv",
    numeric: false,
    bcryptHash: expect.stringMatching(/^\$2a\$/),
    __meta: expect.stringContaining('"schema_version":"3"'),
  });
});
