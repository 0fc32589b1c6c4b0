import { expect, test } from "vitest";
import { all, archive, asset, interpolate, output, secret } from "../../src/entries/program.ts";
import { BLINDED, secret as envelope, UNKNOWN } from "../../src/model/values.ts";
import { nameOf, openStack, opsOf } from "./support.ts";

const later = (value) => new Promise((resolve) => setTimeout(resolve, 5, value));

test("outputs carry unknowns, secrets and dependencies", async () => {
  const { preview, up, state } = await openStack();
  const seen = [];
  const program = ({ resource }) => {
    const network = resource("demo:index:Network", "net", { cidr: "10.0.0.0/16" });
    const database = resource("demo:index:Database", "db", { networkId: network.id });
    const host = database.host.apply((value) => seen.push(value) && value);
    const env = { URL: interpolate`${host}:${database.port}`, DSN: database.connectionString, CIDR: network.cidr };
    resource("demo:index:Server", "web", { networkId: network, env, tags: { team: later("a") }, size: undefined });
    return { host, both: all([network.cidr, secret("x")]), cidr: all({ a: network.cidr }).get("a") };
  };

  const planned = await preview(program);
  expect([seen, planned.outputs.host, planned.outputs.cidr]).toEqual([[], UNKNOWN, "10.0.0.0/16"]);
  const { outputs } = await up(program);
  const { net, db, web } = await state();
  expect(outputs).toEqual({ host: db.outputs.host, both: BLINDED, cidr: "10.0.0.0/16" });
  expect(web.outputs).toMatchObject({
    networkId: net.id,
    tags: { team: "a" },
    env: { URL: `${db.outputs.host}:5432`, DSN: db.outputs.connectionString },
  });
  expect(web.propertyDependencies).toMatchObject({ networkId: [net.urn], env: [db.urn, net.urn] });
  expect(opsOf(await preview(program))).toEqual({});
});

test("what an apply returns is unwrapped, and adds its own secrecy and dependencies", async () => {
  const { up, state } = await openStack();
  await up(({ resource }) => {
    const [first, second] = ["first", "second"].map((name) => resource("demo:index:Bucket", name, { name }));
    const tags = first.name.apply(async (name) => ({ name, other: secret(second.name) }));
    resource("demo:index:Server", "web", { tags });
  });
  const { web } = await state();
  expect(web.inputs.tags).toEqual(envelope({ name: "first", other: "second" }));
  expect(web.dependencies.map(nameOf)).toEqual(["first", "second"]);
});

test("a run waits for resources that are declared in an apply that nothing uses", async () => {
  const { up, state } = await openStack();
  await up(({ resource }) => {
    resource("demo:index:Bucket", "logs").id.apply(
      async () => void resource("demo:index:Server", await later("inner")),
    );
    output(later("x"))
      .apply(later)
      .apply(later)
      .apply(() => void resource("demo:index:Server", "free"));
  });
  expect(Object.keys(await state())).toEqual(expect.arrayContaining(["inner", "free"]));
});

test("inputs are taken as they were when the resource was declared", async () => {
  const { up, state } = await openStack();
  await up(({ resource }) => {
    const tags = {};
    for (const name of ["a", "b"])
      resource("demo:index:Server", name, { size: later("small"), tags: Object.assign(tags, { name }) });
  });
  expect((await state()).a.inputs.tags).toEqual({ name: "a" });
});

test("with no schema, whatever is read exists and stays the same; with one, only what it has", async () => {
  const { up, preview } = await openStack();
  const program = ({ resource, invoke }) => {
    const zones = invoke("aws:index:getAvailabilityZones");
    const image = invoke("aws:ec2:getAmi", { owners: ["amazon"] }).get("id");
    const server = resource("aws:ec2:Instance", "web", { ami: image, zone: zones.get("names").get(1) });
    return {
      zone: server.zone,
      arn: server.arn,
      ip: server.interfaces.get(0).get("natIp"),
      subnets: server.subnetIds.apply((ids) => ids.length),
      tags: resource("demo:index:Bucket", "logs").tags.apply((tags) => tags ?? "none"),
    };
  };
  expect((await preview(program)).outputs).toMatchObject({ zone: "sim-1b", arn: UNKNOWN });
  const { outputs } = await up(program);
  expect(outputs).toEqual({
    zone: "sim-1b",
    arn: expect.stringMatching(/^arn:aws:instance:/),
    ip: expect.stringMatching(/^203\.0\.113\./),
    subnets: 3,
    tags: "none",
  });
  expect((await preview(program)).outputs).toEqual(outputs);
});

test("assets and archives are compared by content", async () => {
  const { up, preview } = await openStack();
  const program = (text) => (context) =>
    void context.resource("aws:lambda:Function", "f", { code: archive({ assets: { "index.js": asset({ text }) } }) });
  await up(program("one"));
  expect([opsOf(await preview(program("one"))), opsOf(await preview(program("two")))]).toEqual([{}, { f: "update" }]);
});

test("a reason names the output that a value comes from", async () => {
  const { up, preview, state } = await openStack();
  const program =
    (image) =>
    ({ resource }) => {
      resource("demo:index:DnsRecord", "dns", {
        name: "www",
        target: resource("demo:index:Server", "web", { image }).ip,
      });
    };
  await up(program("a"));
  const { changes } = await preview(program("b"));
  expect(changes.find(({ name }) => name === "dns").reason.causes).toMatchObject([
    { path: "target", unknown: true, from: [{ urn: (await state()).web.urn, output: "ip" }] },
  ]);
});
