// The simulation as a learner meets it: through YAML programs on the real engine.
import { expect, test } from "vitest";
import { openStack, opsOf } from "../functions/support.ts";

const yaml = (resources) => ({ program: JSON.stringify({ name: "shop", runtime: "yaml", resources }) });
const resource = (type, properties = {}, options = {}) => ({ type, properties, options });
const changeOf = ({ changes }, name) => changes.find((change) => change.name === name);

test("a cascade through a database goes as it was previewed", async () => {
  const { stack } = await openStack();
  const program = (engine) =>
    yaml({
      db: resource("demo:Database", { engine }),
      user: resource("demo:DatabaseUser", { databaseId: "${db.id}" }),
      web: resource("demo:Server", { env: { DSN: "${db.connectionString}" } }),
    });
  await stack.up(program("postgres"));
  const result = await stack.up({ ...program("mysql"), approve: () => true });
  expect(opsOf(result)).toEqual({ db: "replace", user: "replace", web: "update" });
  expect([changeOf(result, "db").deleteFirst, changeOf(result, "user").deleteFirst]).toEqual([true, true]);
  expect(opsOf(await stack.refresh())).toEqual({});
  await stack.destroy();
  expect(await stack.cloud.list()).toEqual([]);
});

test("a fixed name collides unless the old object is deleted first", async () => {
  const { stack } = await openStack();
  const program = (image, options) => yaml({ web: resource("demo:Server", { name: "web", image }, options) });
  await stack.up(program("a"));
  await expect(stack.up(program("b"))).rejects.toThrow('The name "web" is taken');
  expect(opsOf(await stack.up(program("b", { deleteBeforeReplace: true })))).toEqual({ web: "replace" });
});

test("drift shows in a refresh, is explained as drift, and is undone", async () => {
  const { stack } = await openStack();
  const program = yaml({ web: resource("demo:Server"), logs: resource("aws:s3:Bucket", { acl: "private" }) });
  await stack.up(program);
  const [bucket, server] = await stack.cloud.list();
  await stack.cloud.change(server.id, { size: "large" });
  await stack.cloud.remove(bucket.id);
  expect(opsOf(await stack.preview(program))).toEqual({});
  expect(opsOf(await stack.refresh())).toEqual({ web: "update", logs: "delete" });
  const result = await stack.up(program);
  expect(changeOf(result, "web")).toMatchObject({
    reason: { kind: "drifted" },
    diff: [{ path: "size", before: "large", after: "small" }],
  });
  expect([opsOf(result), opsOf(await stack.refresh())]).toEqual([{ web: "update", logs: "create" }, {}]);
});

test("a create whose answer was lost is adopted by its ID, and by no other", async () => {
  const { stack } = await openStack();
  const program = yaml({ web: resource("demo:Server") });
  await stack.cloud.configure({ faults: [{ fail: "lost", times: 1 }] });
  await expect(stack.up(program)).rejects.toThrow("was lost");
  const [[{ id }], { pending }] = [await stack.cloud.list(), await stack.snapshot()];
  const adopt = (id) => stack.recover([{ operation: pending[0].id, action: "adopt", id }]);
  await expect(adopt("server-typo")).rejects.toThrow("server-typo");
  await adopt(id);
  expect(opsOf(await stack.up(program))).toEqual({});
});

test("an import and a get of IDs from a real cloud go through, and then stay still", async () => {
  const { stack } = await openStack();
  const program = (acl) =>
    yaml({
      vpc: { type: "aws:ec2:Vpc", get: { id: "vpc-123" } },
      logs: resource("aws:s3:Bucket", { bucket: "logs", acl, tags: { vpc: "${vpc.arn}" } }, { import: "logs" }),
    });
  expect(opsOf(await stack.up({ ...program("private"), approve: () => true }))).toEqual({
    vpc: "read",
    logs: "import",
  });
  expect(opsOf(await stack.refresh())).toEqual({});
  expect(opsOf(await stack.preview(program("private"))).logs).toBeUndefined();
  expect(changeOf(await stack.up(program("public")), "logs")).toMatchObject({
    op: "update",
    reason: { causes: [{ path: "acl" }] },
  });
});

test("a remote asset that a real run hashed is unchanged while its address is", async () => {
  const { stack } = await openStack();
  const program = (uri) => {
    const remote = { "fn::remoteAsset": uri };
    return yaml({ site: resource("acme:Site", { remote, all: { "fn::assetArchive": { remote } } }) });
  };
  await stack.up(program("https://example.com/a"));
  const hashed = (_, value) => (value?.uri || value?.assets ? { ...value, hash: "abc" } : value);
  await stack.import(JSON.stringify(JSON.parse(await stack.export(), hashed)));
  expect(opsOf(await stack.preview(program("https://example.com/a")))).toEqual({});
  expect(changeOf(await stack.preview(program("https://example.com/b")), "site").diff).toHaveLength(2);
});
