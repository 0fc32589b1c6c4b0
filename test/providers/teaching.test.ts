import { expect, test } from "vitest";
import { reveal, secret } from "../../src/model/values.ts";
import { parseSchema } from "../../src/providers/schema/parse.ts";
import { simulate } from "./support.ts";

test("the provider serves its schema, which loads as any other", async () => {
  const schema = await parseSchema(await (await (await simulate()).providerOf("demo")).getSchema());
  expect(schema.resource("demo:Network").inputs.cidr).toMatchObject({ required: true, replaces: true });
});

test("names collide within a type, until the holder is deleted", async () => {
  const sim = await simulate();
  const first = await sim.make("demo:Bucket", { name: "logs" }, "one");
  await expect(sim.make("demo:Bucket", { name: "logs" }, "two")).rejects.toThrow(
    `The name "logs" is taken by the bucket ${first.id} (one)`,
  );
  await expect(sim.make("demo:Bucket", { name: secret("logs") }, "two")).rejects.toThrow("The name [secret] is taken");
  await sim.make("demo:Server", { name: "logs" });
  await sim.update(first, { public: true });
  await sim.remove(first);
  expect((await sim.make("demo:Bucket", { name: "logs" }, "two")).oldOutputs.url).toBe(
    "https://logs.storage.example.com",
  );
});

test("a network must exist to be used, and cannot be deleted while in use", async () => {
  const sim = await simulate();
  await expect(sim.make("demo:Server", { networkId: "nope" })).rejects.toThrow('There is no network "nope"');
  const network = await sim.make("demo:Network", { cidr: "10.1.0.0/16" });
  expect(network.oldOutputs.gateway).toBe("10.1.0.1");
  const server = await sim.make("demo:Server", { networkId: network.id }, "web");
  await expect(sim.remove(network)).rejects.toThrow(`in use by the server ${server.id} (web)`);
  await sim.remove(server);
  await sim.remove(network);
  expect(await sim.cloud.list()).toEqual([]);
});

test("a bucket with a file cannot be deleted, whether the file has its name or its ID", async () => {
  const sim = await simulate();
  const bucket = await sim.make("demo:Bucket");
  for (const handle of [bucket.id, bucket.oldOutputs.name]) {
    const file = await sim.make("demo:BucketObject", { bucket: handle, key: "a" });
    await expect(sim.remove(bucket)).rejects.toThrow("in use by the file");
    await sim.remove(file);
  }
});

test("a database is replaced delete-first, and its connection string follows its password", async () => {
  const sim = await simulate();
  const database = await sim.make("demo:Database");
  expect(await sim.diff(database, { engine: "mysql" })).toMatchObject({
    replaces: ["engine"],
    deleteBeforeReplace: true,
  });
  expect((await sim.diff(database, { storageGb: 20 })).deleteBeforeReplace).toBeUndefined();
  expect(reveal(database.oldOutputs.connectionString)).toContain(reveal(database.oldOutputs.password));
  const { oldOutputs } = await sim.update(database, { password: secret("new") });
  expect(oldOutputs.connectionString).toEqual(secret(`postgres://admin:new@${database.oldOutputs.host}:5432`));
});

test("only what exists can be imported", async () => {
  const sim = await simulate();
  expect(await sim.get("demo:Bucket", "legacy")).toBeUndefined();
  await sim.cloud.put({ id: "legacy", type: "demo:Bucket", inputs: { public: true } });
  expect((await sim.get("demo:index:Bucket", "legacy")).inputs).toEqual({
    name: "legacy",
    public: true,
    region: "north",
    versioning: false,
  });
  expect(await sim.get("demo:Server", "legacy")).toBeUndefined();
});

test("a range of addresses is checked", async () => {
  const { failures } = await (await simulate()).check("demo:Network", { cidr: "ten" });
  expect(failures).toMatchObject([{ property: "cidr" }]);
});
