import { expect, test } from "vitest";
import { StackstepError } from "../../src/model/errors.ts";
import { dev, failure, namesIn, program, realStack, urnOf } from "./support.ts";

const chain = program({ a: {}, b: { after: "a" }, c: { after: "b" } });

/** The disk fills as the call `trigger` is made, and `failures` commits then fail. */
async function fillingDisk(trigger, failures = Number.POSITIVE_INFINITY) {
  const disk = { failures: 0 };
  const full = () => Promise.reject(new StackstepError("storage-failed", "The quota is full"));
  const setUp = await realStack({
    tab: { around: (_, commit) => (disk.failures-- > 0 ? full() : commit()) },
    provider: {
      around({ method, name }, act) {
        if (`${method} ${name}` === trigger) [disk.failures, trigger] = [failures, undefined];
        return act();
      },
    },
  });
  return { ...setUp, disk, error: await failure(setUp.stack.up({ program: chain })) };
}

test("an outcome that cannot be written stops the run, stays in memory and is exported", async () => {
  const { stack, cloud, error, reopen } = await fillingDisk("create b");
  expect(error).toMatchObject({ code: "storage-failed", message: expect.stringMatching(/quota.*export the stack/) });
  expect(cloud.changes()).toEqual(["create a", "create b"]);
  expect(await stack.info()).toMatchObject({ unsaved: true, pending: 0 });
  expect(await (await reopen()).info()).toMatchObject({ unsaved: false, pending: 1 });

  const elsewhere = (await realStack({ cloud })).stack;
  await elsewhere.import(await stack.export());
  await elsewhere.up({ program: chain });
  expect(cloud.changes()).toEqual(["create a", "create b", "create c"]);
});

test("no run starts until the outcome is saved, which the next one does", async () => {
  const { stack, cloud, disk, reopen } = await fillingDisk("create b");
  const calls = cloud.calls.length;
  expect((await failure(stack.up({ program: chain }))).code).toBe("storage-failed");
  expect(cloud.calls).toHaveLength(calls);
  disk.failures = 0;
  await stack.up({ program: chain });
  expect(cloud.changes()).toEqual(["create a", "create b", "create c"]);
  expect((await stack.history()).map(({ status }) => status)).toEqual(["succeeded", "failed"]);
  expect(await namesIn(await reopen(), { version: 1 })).toEqual(["a", "b"]);
});

test("closing tries once more to save it", async () => {
  const { engine, disk, reopen } = await fillingDisk("create b");
  disk.failures = 0;
  await engine.close();
  expect(await namesIn(await reopen())).toEqual(["a", "b"]);
});

test("a write that fails only once still stops the run, and loses nothing", async () => {
  const { stack, cloud, error, reopen } = await fillingDisk("create b", 1);
  expect(error.code).toBe("storage-failed");
  expect(cloud.changes()).toEqual(["create a", "create b"]);
  expect((await stack.info()).unsaved).toBe(false);
  expect(await namesIn(await reopen())).toEqual(["a", "b"]);
});

test("an intent that cannot be written calls no provider, and leaves nothing pending", async () => {
  const { stack, cloud, reopen } = await fillingDisk("check b");
  expect(cloud.changes()).toEqual(["create a"]);
  expect((await stack.snapshot()).pending).toEqual([]);
  expect((await (await reopen()).snapshot()).pending.map(({ resource }) => resource.urn)).not.toContain(urnOf("b"));
});

test("an unsaved outcome never overwrites what another tab has done since", async () => {
  const { stack, disk, reopen } = await fillingDisk("create b");
  disk.failures = 0;
  const other = await reopen();
  await other.recover([{ operation: (await other.snapshot()).pending[0].id, action: "drop" }]);
  expect((await failure(stack.up({ program: chain }))).code).toBe("conflict");
  expect(await namesIn(other)).toEqual(["a"]);
  await stack.import(await stack.export());
  expect(await namesIn(other)).toEqual(["a", "b"]);
  expect((await stack.info()).unsaved).toBe(false);
});

test.each([
  ["damaged", (records, key) => new Uint8Array(records.get(key).data).fill(0)],
  ["missing", (records, key) => records.delete(key)],
])("a %s record is named, and an import or a restore mends the stack", async (_, harm) => {
  for (const mend of [(stack, file) => stack.import(file), (stack) => stack.restore(1)]) {
    const { stack, browser, reopen } = await realStack();
    await stack.up({ program: program({ a: {} }) });
    const file = await stack.export();
    await stack.up({ program: chain });
    harm(browser.records, [...browser.records.keys()].filter((key) => key.includes("2/journal/")).sort()[1]);
    const damaged = await reopen();
    expect(await failure(damaged.snapshot())).toMatchObject({
      code: "storage-failed",
      message: expect.stringContaining("/journal/"),
    });
    await mend(damaged, file);
    expect(await namesIn(await browser.tab().selectStack(dev))).toEqual(["a"]);
  }
});
