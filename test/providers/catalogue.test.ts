// The simulation with no schema given, on the packages that its catalogue describes.
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { editorPackages } from "../../src/api/editor-packages.ts";
import { defineProgram } from "../../src/entries/program.ts";
import { complete } from "../../src/entries/yaml.ts";
import { BLINDED, isSecret, secret, UNKNOWN } from "../../src/model/values.ts";
import { explainer } from "../../src/plan/explain.ts";
import { catalogued, catalogueSummaries } from "../../src/providers/catalogue/catalogue.ts";
import { cli, project } from "../cli/support.ts";
import { dev, profile } from "../stack/support.ts";
import { simulate } from "./support.ts";

const programOf = (resources, more = {}) => JSON.stringify({ name: "shop", runtime: "yaml", resources, ...more });
const one = (type, properties) => programOf({ it: { type, properties } });
const warningsOf = ({ diagnostics }) => diagnostics.filter((d) => d.severity === "warning").map((d) => d.message);
const open = () => profile().tab().selectStack(dev);

const DATABASE = ["aws:rds:Instance", { instanceClass: "db.t3.micro", username: "a", engine: "postgres" }];
const SERVER = ["aws:ec2:Instance", { ami: "a", userData: "a", rootBlockDevice: { volumeSize: 8 } }];
const DISK = ["gcp:compute:Disk", { size: 20 }];
const TASK = ["aws:ecs:TaskDefinition", { family: "a", requiresCompatibilities: ["EC2", "FARGATE"] }];
const pods = (app, image) => ({ selector: { matchLabels: { app } }, template: { spec: { containers: [{ image }] } } });
const DEPLOYMENT = ["kubernetes:apps/v1:Deployment", { spec: pods("a", "a") }];

describe("what a change does", () => {
  test.each([
    [DATABASE, { storageEncrypted: true }, "will"],
    [DATABASE, { username: "b" }, "will"],
    [DATABASE, { username: secret("b") }, "will"],
    [DATABASE, { username: UNKNOWN }, "will"],
    [DATABASE, { instanceClass: "db.t3.large", parameterGroupName: "b" }, "update"],
    [DATABASE, { storageEncrypted: false }, "none"],
    [DATABASE, { username: null }, "none"],
    [SERVER, { rootBlockDevice: { volumeSize: 16 } }, "update"],
    [SERVER, { rootBlockDevice: { volumeSize: 8, encrypted: true } }, "will"],
    [SERVER, { ebsBlockDevices: [{ deviceName: "/dev/sdb" }] }, "will"],
    [SERVER, { userData: "b" }, "update"],
    [SERVER, { userData: "b", userDataReplaceOnChange: true }, "will"],
    [DISK, { size: 30 }, "update"],
    [DISK, { size: 10 }, "will"],
    [DISK, { size: UNKNOWN }, "may"],
    [TASK, { requiresCompatibilities: ["FARGATE", "EC2"] }, "none"],
    [TASK, { requiresCompatibilities: ["FARGATE"] }, "will"],
    [["aws:lambda:Function", { name: "a" }], { name: "b" }, "will"],
    [["gcp:compute:Subnetwork", { ipCidrRange: "10.0.0.0/24" }], { ipCidrRange: "10.0.0.0/20" }, "may"],
    [DEPLOYMENT, { spec: pods("a", "b") }, "update"],
    [DEPLOYMENT, { spec: pods("b", "a") }, "will"],
    [["kubernetes:core/v1:ConfigMap", { data: { a: "a" } }], { data: { a: "b" } }, "will"],
    [["kubernetes:core/v1:ConfigMapPatch", { data: { a: "a" } }], { data: { a: "b" } }, "update"],
    [["random:RandomPet", {}], { keepers: { a: "a" } }, "will"],
    [["tls:SelfSignedCert", { earlyRenewalHours: 1 }], { earlyRenewalHours: 2 }, "update"],
    [["tls:SelfSignedCert", { privateKeyPem: "a" }], { privateKeyPem: "b" }, "will"],
    [["tls:LocallySignedCert", { caCertPem: "a" }], { caCertPem: "b" }, "will"],
    [["aws:ec2:SecurityGroup", {}], { description: "Managed by Pulumi" }, "none"],
  ])("%j with %j: %s", async ([type, inputs], edits, effect) => {
    const sim = await simulate();
    const { changes, replaces, uncertain, guessed = false } = await sim.diff(await sim.make(type, inputs), edits);
    const found = changes === "none" ? "none" : replaces.length === 0 ? "update" : uncertain ? "may" : "will";
    expect({ found, guessed }).toEqual({ found: effect, guessed: false });
  });

  test("a property that the catalogue lacks is a guess, unless a known one settles the step", async () => {
    const sim = await simulate();
    const made = await sim.make(...DATABASE);
    expect(await sim.diff(made, { laterId: "a" })).toMatchObject({ replaces: ["laterId"], guessed: true });
    expect(await sim.diff(made, { later: 1, instanceClass: "b" })).toMatchObject({ replaces: [], guessed: true });
    expect(await sim.diff(made, { later: 1, username: "b" })).toMatchObject({ replaces: ["username"], guessed: false });
  });

  test.each([
    ["kubernetes:core/v1:ConfigMap", { metadata: { name: "settings" } }, { data: { a: "b" } }],
    ["aws:iam:Role", { name: "worker" }, { path: "/shop/" }],
    ["gcp:compute:Disk", { name: secret("data") }, { zone: "europe-west1-b" }],
  ])("a %s is deleted first only if it keeps a name that the program chose", async (type, name, edits) => {
    const sim = await simulate();
    const [chosen, automatic] = [await sim.make(type, name), await sim.make(type, {}, "b")];
    const replaces = Object.keys(edits);
    expect(await sim.diff(chosen, edits)).toMatchObject({ replaces, deleteBeforeReplace: true });
    const { deleteBeforeReplace = false, ...rest } = await sim.diff(automatic, edits);
    expect({ ...rest, deleteBeforeReplace }).toMatchObject({ replaces, deleteBeforeReplace: false });
  });

  test("a value that the cloud keeps outlasts an update that leaves it out", async () => {
    const sim = await simulate();
    const made = await sim.make("aws:ec2:Subnet", { availabilityZone: "eu-west-1a" });
    const updated = await sim.update(made, { availabilityZone: null, tags: { team: "shop" } });
    expect(updated.oldOutputs.availabilityZone).toBe("eu-west-1a");
    expect(await sim.diff(updated, { availabilityZone: "eu-west-1a" })).toEqual({ changes: "none" });
  });

  test("an object is in its provider's region, and writing that out is no change", async () => {
    const stack = await open();
    await stack.setConfig("aws:region", "eu-west-1");
    const program = (properties) =>
      programOf({ it: { type: "aws:s3:Bucket", properties } }, { outputs: { region: "${it.region}" } });
    expect((await stack.up({ program: program({}) })).outputs).toEqual({ region: "eu-west-1" });
    const opFor = async (region) =>
      (await stack.preview({ program: program({ region }) })).changes.find(({ name }) => name === "it").op;
    expect([await opFor("eu-west-1"), await opFor("eu-west-2")]).toEqual(["same", "replace"]);
  });

  test("a plan says will, may, or that it guesses", async () => {
    const stack = await open();
    const program = (n) =>
      programOf({
        will: { type: "aws:sqs:Queue", properties: { fifoQueue: n > 0 } },
        may: { type: "gcp:compute:Subnetwork", properties: { network: "a", ipCidrRange: `10.${n}.0.0/24` } },
        guess: { type: "aws:sqs:Later", properties: { size: n } },
      });
    await stack.up({ program: program(0) });
    const changes = (await stack.preview({ program: program(1) })).changes.filter(({ op }) => op !== "same");
    const said = Object.fromEntries(changes.map(({ name, urn }) => [name, explainer(changes)(urn)[0].text]));
    expect(said).toEqual({
      will: expect.stringMatching(/is replaced .* its provider cannot change in place/),
      may: expect.stringMatching(/may be replaced .* its provider cannot always change in place/),
      guess: expect.stringMatching(/is updated .* the simulation guesses/),
    });
  });
});

describe("what it finds wrong", () => {
  test("is a warning in YAML, with its place and the nearest name, and the program runs", async () => {
    const resources = {
      bucket: { type: "aws:s3:Bucket", properties: { forceDestory: true, tags: [] } },
      page: { type: "aws:s3:BucketObject", properties: { key: "${bucket.arm}" } },
      queue: { type: "aws:sqs:Qeueu" },
      custom: { type: "kubernetes:cert-manager.io/v1:Certificate" },
    };
    const result = await (await open()).up({ program: programOf(resources) });
    expect(result.counts).toEqual({ create: 5 });
    expect(warningsOf(result)).toEqual([
      expect.stringContaining("did you mean `forceDestroy`"),
      expect.stringContaining("`tags` must be a map"),
      expect.stringContaining("needs the property `bucket`"),
      expect.stringContaining("did you mean `arn`"),
      expect.stringMatching(/`aws` [\d.]+ has no resource type .* did you mean `aws:sqs:Queue`/),
    ]);
    expect(result.diagnostics.every(({ range }) => range)).toBe(true);
  });

  test("is a warning in code, said once", async () => {
    const program = defineProgram(({ resource }) => {
      for (const name of ["a", "b"]) resource("aws:s3/bucket:Bucket", name, { forceDestory: true });
    });
    const warnings = warningsOf(await (await open()).up({ program }));
    expect(warnings).toEqual([expect.stringContaining("forceDestory is not a known property")]);
  });

  test("is not what an SDK itself sends: a provider's settings as JSON, or a call to read manifests", async () => {
    const program = (defaultTags) => async (monitor) => {
      const inputs = { defaultTags: JSON.stringify(defaultTags), allowedAccountIds: '["1"]', maxRetries: "2" };
      await monitor.registerResource({ type: "pulumi:providers:aws", name: "west", custom: true, inputs });
      await monitor.invoke({ token: "kubernetes:yaml:decode", args: { text: "" } });
    };
    const stack = await open();
    expect(warningsOf(await stack.preview({ program: program({ tags: { team: "shop" } }) }))).toEqual([]);
    expect(warningsOf(await stack.preview({ program: program({ tgas: {} }) }))).toEqual([
      expect.stringContaining("defaultTags.tgas is not a known property"),
    ]);
  });

  test("gives way to the user's own schema", async () => {
    const engine = profile().tab();
    const resources = { "aws:s3/bucket:Bucket": { inputProperties: { bucket: { type: "string" } } } };
    await engine.addSchema({ file: JSON.stringify({ name: "aws", version: "1.0.0", resources }) });
    const stack = await engine.selectStack(dev);
    await stack.up({ program: one("aws:s3:Bucket", { bucket: "a" }) });
    expect((await stack.preview({ program: one("aws:s3:Bucket", { bucket: "b" }) })).counts.update).toBe(1);
    await expect(stack.preview({ program: one("aws:sqs:Queue", {}) })).rejects.toThrow("has no resource type");
    const listed = await engine.listSchemas({ catalogue: true });
    expect(listed.filter(({ name }) => name === "aws")).toMatchObject([{ version: "1.0.0", builtIn: false }]);
  });
});

test("the schema that a Terraform provider left behind does not hide the catalogue", async () => {
  const engine = profile().tab();
  const schema = { name: "aws", language: { terraform: true }, resources: { "aws:index/vpc:Vpc": {} } };
  await engine.addSchema({ file: JSON.stringify(schema) });
  const { changes } = await (await engine.selectStack(dev)).up({ program: one("aws:ec2:Vpc", {}) });
  expect(changes.map(({ type }) => type)).toContain("aws:ec2/vpc:Vpc");
  const isAdvisory = async (token) => (await engine.getSchema("aws", [token])).advisory;
  expect([await isAdvisory("aws:Vpc"), await isAdvisory("aws:ec2:Vpc")]).toEqual([undefined, true]);
});

test("an editor completes types, nested properties and outputs", async () => {
  const engine = profile().tab();
  const labelsAt = async (text) =>
    (await complete(text, text.length, editorPackages(engine, text), ["aws"])).options.map(({ label }) => label);
  const start = "resources:\n  db:\n    type: aws:rds:Instance";
  expect(await labelsAt(start.slice(0, -3))).toContain("aws:rds:Instance");
  expect(await labelsAt(`${start}\n    properties:\n      s3Import:\n        buck`)).toContain("bucketName");
  expect(await labelsAt(`${start}\noutputs:\n  a: \${db.`)).toContain("endpoint");
});

test("objects have Pulumi's tokens, names, typed outputs and secrets, and results have types", async () => {
  const stack = await open();
  const resources = {
    db: { type: "aws:rds:Instance", properties: { instanceClass: "a", password: "sesame" } },
    key: { type: "tls:PrivateKey", properties: { algorithm: "RSA" } },
    bucket: { type: "aws:s3:Bucket" },
  };
  const outputs = { port: "${db.port}", pem: "${key.privateKeyPem}", name: "${bucket.bucket}" };
  const result = await stack.up({ program: programOf(resources, { outputs }) });
  expect(result.outputs).toEqual({ port: 443, pem: BLINDED, name: expect.stringMatching(/^bucket-[\da-f]{7}$/) });
  expect(result.changes.map(({ type }) => type)).toContain("aws:rds/instance:Instance");
  expect(JSON.stringify([result, await stack.cloud.list()])).not.toContain("sesame");

  const sim = await simulate();
  const vpc = await sim.invoke("aws:ec2/getVpc:getVpc");
  expect(vpc.outputs).toMatchObject({ enableDnsSupport: false, cidrBlockAssociations: [{ state: "active" }] });
  const found = await sim.invoke("aws:secretsmanager/getSecretVersion:getSecretVersion", { secretId: "a" });
  expect(isSecret(found.outputs.secretString)).toBe(true);
  const { oldOutputs } = await sim.make("kubernetes:core/v1:Service", { spec: { type: "LoadBalancer" } });
  expect(oldOutputs.status.loadBalancer.ingress[0].ip).toMatch(/^203\.0\.113\./);
});

test("a provider's keys are secrets", async () => {
  const stack = await open();
  await stack.setConfig("gcp:accessToken", "sesame-1");
  const resources = {
    west: { type: "pulumi:providers:aws", properties: { secretKey: "sesame-2" } },
    bucket: { type: "gcp:storage:Bucket", properties: { location: "EU" } },
  };
  const result = await stack.up({ program: programOf(resources) });
  expect(JSON.stringify([result, await stack.snapshot()])).not.toContain("sesame");
  expect((await stack.preview({ program: programOf(resources) })).changes.filter(({ op }) => op !== "same")).toEqual(
    [],
  );
});

test("every listed token has a shape", async () => {
  for (const { name, resources, functions } of catalogueSummaries()) {
    const schema = await catalogued(name);
    const tokens = [...schema.resourceTokens(), ...schema.functionTokens()];
    await Promise.all(tokens.map(schema.load));
    expect(tokens.filter((token) => (schema.resource(token) ?? schema.function(token))?.token !== token)).toEqual([]);
    expect(tokens).toHaveLength(resources + functions);
  }
});

describe("a stack that was deployed before there was a catalogue", () => {
  const folder = new URL("fixtures/before-the-catalogue/", import.meta.url);
  const files = Object.fromEntries(
    readdirSync(folder).map((name) => [name, readFileSync(new URL(name, folder), "utf8")]),
  );
  const run = async ({ folder, path }, command) =>
    cli([command, folder, "--state", path("dev.json")], { PULUMI_CONFIG_PASSPHRASE: "fixture" });
  const resourcesIn = ({ read }) =>
    Object.fromEntries(
      JSON.parse(read("dev.json")).deployment.resources.map(({ urn, id, inputs }) => [
        urn,
        { id, keys: Object.keys(inputs ?? {}) },
      ]),
    );

  test("has no changes, and keeps its URNs through an update", async () => {
    const old = project(files);
    const before = resourcesIn(old);
    expect((await run(old, "up")).out).toMatch(/9 unchanged/);
    expect(resourcesIn(old)).toEqual(before);
  });

  test("has no changes without its cloud", async () => {
    const { "dev.json.cloud": _, "Pulumi.yaml": program, ...rest } = files;
    // Only the cloud tells how the stack spelled a type, so here a URN changes, by an alias.
    const { out } = await run(project({ ...rest, "Pulumi.yaml": program }), "preview");
    expect(out.match(/^\S+ \w+ +\w+ {2}\(\w+:/gm)).toEqual([expect.stringMatching(/update +server/)]);
  });

  test("changes only the resource that is edited", async () => {
    const old = project({
      ...files,
      "Pulumi.yaml": files["Pulumi.yaml"].replace("engine:", "port: null, iops: 1, engine:"),
    });
    expect((await run(old, "up")).out).toMatch(/1 update, 8 unchanged/);
    expect((await run(old, "preview")).out).toMatch(/9 unchanged/);
  });
});

test("an ID goes where a schema wants an integer, and is a number if its type's look-up says so", async () => {
  const engine = profile().tab();
  const ids = { type: "array", items: { type: "integer" } };
  const schema = {
    name: "sea",
    resources: {
      "sea:index/boat:Boat": {},
      "sea:index/raft:Raft": {},
      "sea:index/port:Port": { inputProperties: { ids } },
    },
    functions: { "sea:index/getBoat:getBoat": { outputs: { properties: { id: { type: "integer" } } } } },
  };
  await engine.addSchema({ file: JSON.stringify(schema) });
  const stack = await engine.selectStack(dev);
  const program = (...ids) =>
    programOf({
      boat: { type: "sea:Boat" },
      raft: { type: "sea:Raft" },
      port: { type: "sea:Port", properties: { ids } },
    });
  await stack.up({ program: program("${boat.id}", "${raft.id}", "9007199254740993") });
  const port = (await stack.cloud.list()).find(({ id }) => id.startsWith("port"));
  expect(port.inputs.ids).toEqual([expect.any(Number), expect.stringMatching(/^raft-/), "9007199254740993"]);
  await expect(stack.preview({ program: program("${boat.urn}") })).rejects.toThrow("must be a");
});

test.each([
  ["aws:iam:Role", { assumeRolePolicy: "{}" }, { path: "/other/" }],
  ["kubernetes:core/v1:ConfigMap", { data: { a: "a" } }, { data: { a: "b" } }],
])("%s with a name from a random pattern keeps it, and is replaced create-first", async (type, properties, edit) => {
  const stack = await open();
  await stack.setConfig("pulumi:autonaming", { pattern: "${name}-${num(4)}" });
  await stack.up({ program: one(type, properties) });
  const changeOf = async (more) =>
    (await stack.up({ program: one(type, { ...properties, ...more }) })).changes.find(({ name }) => name === "it");
  expect((await changeOf({})).op).toBe("same");
  const { op, reason } = await changeOf(edit);
  expect([op, reason.deleteFirst]).toEqual(["replace", undefined]);
  expect((await changeOf(edit)).op).toBe("same");
});
