// What Pulumi has corrected since 3.125 in its handling of states and backends. Each test names the release.
import { expect, test } from "vitest";
import { checkIntegrity } from "../../src/state/integrity.ts";
import { CHECKPOINT, LOCKS, team } from "../backend/team.ts";
import { namesIn, program, realStack, urnOf } from "./support.ts";

test("3.135: a new stack in a bucket names its secrets provider before any update", async () => {
  const { member, bucket } = team();
  await member("ann", {}, { passphrase: "a long one" });
  expect(JSON.parse(bucket.text(CHECKPOINT)).checkpoint.latest.secrets_providers.type).toBe("passphrase");
});

test("3.158: a resource can be renamed to any text", async () => {
  const { stack } = await realStack();
  await stack.up({ program: program({ a: {} }) });
  await stack.edit({ kind: "rename", urn: urnOf("a"), name: "my db/é #1" });
  expect(await namesIn(stack)).toEqual(["my db/é #1"]);
});

test("3.229 and 3.231: no preview of a refresh, a destroy or an import takes the lock", async () => {
  const { member, put, cloud } = team();
  const stack = await member("ann");
  await stack.up({ program: program({ a: {} }) });
  await put(`${LOCKS}theirs.json`, { pid: 1, username: "bob", hostname: "h", timestamp: new Date().toISOString() });
  cloud.objects.set("found", { id: "found", inputs: {}, outputs: {} });
  const found = [{ type: "test:index:Thing", name: "b", id: "found" }];
  const previewOnly = true;
  const runs = [
    stack.refresh({ previewOnly }),
    stack.destroy({ previewOnly }),
    stack.importResources(found, { previewOnly }),
  ];
  expect((await Promise.all(runs)).map(({ status }) => status)).toEqual(Array(3).fill("succeeded"));
});

test("3.249: the last tag of a stack in a bucket can be removed", async () => {
  const { member } = team();
  const stack = await member("ann");
  await stack.setTag("team", "web");
  await stack.setTag("team", undefined);
  expect((await (await member("bob")).info()).tags).toEqual({});
});

test("3.254: no replaceWith names a resource that a refresh has found gone", async () => {
  const { stack, cloud, reopen } = await realStack();
  await stack.up({ program: program({ a: {}, b: { after: "a", options: { replaceWith: [urnOf("a")] } } }) });
  cloud.objects.delete([...cloud.objects.keys()][0]);
  await stack.refresh();
  const { resources } = await (await reopen()).snapshot();
  expect([resources.at(-1).urn, resources.at(-1).replaceWith ?? [], checkIntegrity(resources)]).toEqual([
    urnOf("b"),
    [],
    [],
  ]);
});
