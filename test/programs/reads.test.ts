// What a Node program's code reads is found without running it, and added to the simulation's answers.
import { describe, expect, test } from "vitest";
import { secret, UNKNOWN } from "../../src/model/values.ts";
import { placeholdersFor } from "../../src/program/nodejs/placeholders.ts";
import { usagesIn } from "../../src/program/nodejs/reads/graph.ts";
import { readsOf } from "../../src/program/nodejs/reads/program.ts";
import { COMPLETE } from "../../src/program/nodejs/sdk-patches.ts";
import { withReads } from "../../src/program/nodejs/stand-ins.ts";

const text = expect.any(String);
const IMPORTS = 'import * as acme from "@pulumi/acme"; import * as pulumi from "@pulumi/pulumi";';
const usagesOf = (code, files = {}) =>
  usagesIn(readsOf(".", (path) => ({ "index.ts": IMPORTS + code, ...files })[path]));

function answering(code, { outputs = {}, files = {}, id = "id-1", hasSchema = false, placeholders = false } = {}) {
  const answer = async () => ({ urn: "urn", id, outputs });
  const monitor = {
    supportsFeature: async () => !hasSchema,
    registerResource: answer,
    readResource: answer,
    invoke: answer,
  };
  return withReads(monitor, usagesOf(code, files), placeholders);
}

async function ofCluster(code, options?, request = {}) {
  const answer = await answering(code, options).registerResource({ type: "acme:index:Cluster", name: "c", ...request });
  return { ...answer.outputs, [COMPLETE]: undefined };
}
const ofInvoke = async (code, options?, args = {}) =>
  (await answering(code, options).invoke({ token: "acme:index/getKeys:getKeys", args })).outputs;

describe("an invoke's result has what is read of it", () => {
  const KEYS = "acme.getKeysOutput({})";
  test.each([
    ["lifted", `${KEYS}.owner.email`],
    ["in apply", `${KEYS}.apply((keys: any) => keys!.owner?.email)`],
    ["taken apart", `${KEYS}.apply(({ owner: { email } }) => email)`],
    ["awaited", "export = async () => (await acme.getKeys({})).owner.email"],
    ["in then", "pulumi.output(acme.getKeys({}).then((keys) => keys.owner)).email"],
    ["through all", `pulumi.all([1, ${KEYS}]).apply(([one, keys]) => one.other + keys.owner.email)`],
    ["through all, by name", `pulumi.all({ keys: ${KEYS} }).apply((all) => all.keys.owner.email)`],
    ["by a function", `${KEYS}.apply(emailOf); function emailOf(keys) { return keys.owner.email; }`],
    ["from a function", `const keys = () => ${KEYS}; keys().owner.email`],
    ["in a class", `class A { constructor(args) { this.k = args.keys; } } new A({ keys: ${KEYS} }).k.owner.email`],
    ["in a list", `const list = []; list.push(${KEYS}); for (const keys of list) keys.owner.email;`],
    ["in a map", `[1].map(() => ${KEYS}).forEach((keys) => keys.owner.email)`],
    ["and not by a namesake", `${KEYS}.apply((it) => it.owner.email); other.apply((it) => it.size)`],
  ])("%s", async (_, code) => {
    expect(await ofInvoke(code)).toEqual({ owner: { email: expect.stringMatching(/@example\.com$/) } });
  });

  test("in another module", async () => {
    const files = { "lib/index.ts": `${IMPORTS} export const keys = ${KEYS};` };
    const code = 'import { keys } from "./lib"; import * as lib from "./lib/index.js"; keys.first; lib.keys.second';
    expect(await ofInvoke(code, { files })).toEqual({ first: text, second: text });
  });

  test("in the shape that it is used in", async () => {
    const { items, names, size, tags, config, blob, ips } = await ofInvoke(`${KEYS}.apply((r) => [
      r.items[4].id, r.names, r.size * 2, Object.keys(r.tags), JSON.parse(r.config).user.name,
      Buffer.from(r.blob, "base64"), r.ips.split(",")])`);
    expect(items).toEqual(Array(5).fill({ id: text }));
    expect([names, size, tags, ips]).toEqual([[text, text, text], expect.any(Number), {}, text]);
    expect(JSON.parse(config)).toEqual({ user: { name: text } });
    expect(atob(blob)).toMatch(/^blob-/);
  });

  test("which depends on the arguments, but not on secrets", async () => {
    const of = (args) => ofInvoke(`${KEYS}.key`, {}, args);
    expect(await of({ a: secret("x") })).toEqual(await of({ a: secret("y") }));
    expect(await of({ a: "x" })).not.toEqual(await of({ a: "y" }));
  });

  test("but no next page, and no resource", async () => {
    expect(await ofInvoke(`const r = ${KEYS}; r.nextToken; f({ dependsOn: [r.vault], provider: r.main })`)).toEqual({});
  });
});

describe("a resource's outputs", () => {
  const READ = 'const c = new acme.Cluster("c"); c.status.nodes[1].address; c.endpoint.host; c.token;';

  test("keep what was given, and stay secret", async () => {
    const outputs = { status: secret({ nodes: [{ address: "mine" }] }), endpoint: "a text" };
    expect(await ofCluster(READ, { outputs }, { additionalSecretOutputs: ["token"] })).toEqual({
      status: secret({ nodes: [{ address: "mine" }, { address: text }] }),
      endpoint: "a text",
      token: secret(text),
    });
  });

  test("stay unknown until it exists", async () => {
    expect(await ofCluster(READ, { id: "" })).toEqual({});
    expect((await ofCluster(READ, { outputs: { status: UNKNOWN } })).status).toBe(UNKNOWN);
  });

  test("gain none that the user's schema left out", async () => {
    expect(await ofCluster(READ, { hasSchema: true })).toEqual({});
  });

  test("are found by name when the resource's way is not followed", async () => {
    const code = 'const all = new Map(); all.set(1, new acme.Cluster("c")); all.get(1).endpoint.host';
    expect((await ofCluster(code)).endpoint).toEqual({ host: text });
  });

  test("are bounded when code reads without end", async () => {
    const code =
      "function walk(n) { walk(n.a); walk(n.b); walk(n.c); n.d.map(walk); n.d[1e9]; } walk(new acme.Cluster())";
    expect(JSON.stringify(await ofCluster(code)).length).toBeLessThan(100_000);
  });
});

test("a missing stack has the outputs that are asked of it, only with placeholders", async () => {
  const read = async (options) =>
    (
      await answering('ref.requireOutput("subnetIds"); ref.getOutput("db").host', options).readResource({
        type: "pulumi:pulumi:StackReference",
      })
    ).outputs.outputs;
  expect(await read({ outputs: { outputs: {} }, placeholders: true })).toEqual({
    subnetIds: ["placeholder-subnetIds-0", "placeholder-subnetIds-1", "placeholder-subnetIds-2"],
    db: { host: "placeholder-db-host" },
  });
  expect(await read({ outputs: { outputs: {} } })).toEqual({});
  expect(await read({ outputs: { outputs: { a: 1 } }, placeholders: true })).toEqual({ a: 1 });
});

test("a config object's placeholder has the shape that is read", () => {
  const usages = usagesOf(
    'config.requireObject<Db>("db").port; config.requireObject("extra"); aws.config.requireRegion()',
  );
  expect(placeholdersFor(usages, { size: { default: 3 }, other: {} }, "shop")).toEqual({
    suggested: { "shop:size": "3" },
    assumed: { "aws:region": "sim-1" },
    objects: { db: '{"port":1}', extra: "{}" },
  });
});
