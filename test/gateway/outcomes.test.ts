// Ann's tab stops in the middle of a create, and Bob takes the stack over through another gateway.
import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { failureOf, fixture, PATIENT, stubGateway, tempFolder } from "./support.ts";
import { DEV, engineOn, freezingProxy, teamGateway, textsIn, things, thingsIn } from "./team.ts";

const CALLS = ".pulumi/stackstep/shop/dev/calls";
const REAL_CREATE = '"preview":false,"operationId"';

async function team(freezeAt, options = {}) {
  const anns = await teamGateway({ limits: { lockSeconds: 1 } });
  const bobs = await teamGateway({ folder: anns.folder });
  const tab = await freezingProxy(anns.as("ann"), freezeAt);
  const ann = await (await engineOn(tab.endpoint)).selectStack({ ...DEV, mode: "real", ...options });
  const bob = await (await engineOn(bobs.as("bob"))).selectStack({ ...DEV, ...options });
  return { anns, bobs, tab, ann, bob };
}

async function dieDuringCreate({ anns, tab, ann }, program) {
  ann.up({ program }).catch(() => {});
  await expect.poll(() => anns.calls("create").length, PATIENT).toBe(1);
  tab.freeze();
}

const recordsIn = (folder) =>
  readdirSync(join(folder, CALLS)).map((name) => JSON.parse(readFileSync(join(folder, CALLS, name), "utf8")));

test("a create that is still running on the other gateway is waited for, and adopted with its secret", async () => {
  const world = await team(undefined, { passphrase: "open sesame" });
  const { anns, bobs, bob } = world;
  const program = things({ a: { ...anns.slow, password: { "fn::secret": "hunter2-hunter2" } } });
  await dieDuringCreate(world, program);

  const stop = new AbortController();
  const impatient = failureOf(bob.up({ program, wait: true, signal: stop.signal }));
  await expect.poll(async () => (await bob.history())[0]?.author, PATIENT).toBe("bob");
  stop.abort();
  expect(await impatient).toMatchObject({ code: "cancelled" });
  expect((await bob.info()).pending).toBe(1);

  // The gateway's sign of life comes while the call runs.
  const running = bob.up({ program });
  const [{ writes }] = recordsIn(anns.folder);
  await expect.poll(() => recordsIn(anns.folder)[0].writes, PATIENT).toBeGreaterThan(writes);
  anns.openGate();
  await running;
  expect(await thingsIn(bob)).toMatchObject([
    { id: anns.calls("created")[0].id, outputs: { password: { ciphertext: "[secret]" } } },
  ]);
  expect(bobs.calls("create")).toEqual([]);
  expect(recordsIn(anns.folder)).toHaveLength(1);
  expect(textsIn(anns.folder).join()).not.toContain("hunter2");
  expect(Buffer.concat(world.tab.exchanges.map(({ request }) => request)).includes("sesame")).toBe(false);
  await bob.refresh();
  expect(textsIn(anns.folder).join()).not.toContain('"calls"');
});

test("a create that had not reached a gateway is made by the teammate, and never by the tab that wakes", async () => {
  const { anns, bobs, tab, ann, bob } = await team(REAL_CREATE);
  const program = things({ a: {} });
  const frozen = failureOf(ann.up({ program }));
  await expect.poll(tab.isFrozen, PATIENT).toBe(true);
  expect((await bob.info()).pending).toBe(1);
  await bob.up({ program, wait: true });
  tab.wake();
  expect((await frozen).result.diagnostics.map(({ message }) => message).join()).toContain("the call was not made");
  expect(anns.calls("create")).toEqual([]);
  expect(await thingsIn(bob)).toMatchObject([{ id: bobs.calls("create")[0].id }]);
  expect((await bob.info()).pending).toBe(0);
});

test("a stack with no key keeps the object, and none of the outputs that are to be secret", async () => {
  const world = await team();
  const { anns } = world;
  await dieDuringCreate(
    world,
    things({ a: { ...anns.slow, token: "t", size: 2 } }, { additionalSecretOutputs: ["token"] }),
  );
  anns.openGate();
  await anns.gateway.close();
  expect(Object.values(recordsIn(anns.folder)[0].calls)).toEqual([
    {
      plain: { status: "succeeded", id: anns.calls("created")[0].id, outputs: { ...anns.slow, token: null, size: 2 } },
    },
  ]);
});

test("a create through a gateway that is not on the bucket stays pending", async () => {
  const { as, folder } = await teamGateway({ limits: { lockSeconds: 1 } });
  const elsewhere = await stubGateway({ backend: `file://${tempFolder()}` });
  const tab = await freezingProxy(as("ann"));
  const ann = await (await engineOn(tab.endpoint)).selectStack({ ...DEV, connection: { gateway: elsewhere.endpoint } });
  await dieDuringCreate({ anns: elsewhere, tab, ann }, things({ a: elsewhere.slow }));
  const bob = await (await engineOn(as("bob"))).selectStack(DEV);
  await bob.refresh({ wait: true });
  expect((await bob.info()).pending).toBe(1);
  expect(existsSync(join(folder, CALLS)) ? recordsIn(folder) : []).toEqual([]);
});

test("calls that start together share the gateway's writes", async () => {
  const { as, folder, slow, calls, openGate } = await teamGateway();
  const stack = await (await engineOn(as("ann"))).selectStack({ ...DEV, mode: "real" });
  const running = stack.up({
    program: things(Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`r${n}`, slow]))),
  });
  await expect.poll(() => calls("create").length, PATIENT).toBe(30);
  await expect
    .poll(() => Object.values(recordsIn(folder)[0].calls), PATIENT)
    .toEqual(Array(30).fill({ running: true }));
  expect(recordsIn(folder)[0].writes).toBeLessThan(10);
  openGate();
  await running;
});

/** Its gateway is long gone: `done` had finished, `lost` was running, and `unsent` had not reached it. */
async function afterDeadRun(change = (_folder) => {}) {
  const folder = tempFolder();
  cpSync(fixture("calls-v1"), folder, { recursive: true });
  change(folder);
  for (const path of readdirSync(folder, { recursive: true })) utimesSync(join(folder, path), 0, 0);
  const { as, calls } = await teamGateway({ folder });
  const stack = await (await engineOn(as("bob"))).selectStack({ ...DEV, passphrase: "open sesame" });
  return { stack, calls, folder };
}

test("a record of version 1 is collected", async () => {
  const { stack, calls } = await afterDeadRun();
  expect((await stack.info()).pending).toBe(3);
  await stack.refresh();
  expect(await thingsIn(stack)).toMatchObject([{ urn: expect.stringMatching(/::done$/), outputs: { size: 2 } }]);
  expect((await stack.snapshot()).pending).toMatchObject([{ resource: { urn: expect.stringMatching(/::lost$/) } }]);
  expect(calls("create")).toEqual([]);
});

/** The same bucket, had its gateway been making calls that the record does not have yet. */
async function withOpenRecord() {
  const [[closed], [name]] = [recordsIn(fixture("calls-v1")), readdirSync(join(fixture("calls-v1"), CALLS))];
  const writeIn = (folder, record) => writeFileSync(join(folder, CALLS, name), JSON.stringify(record));
  const { stack, folder } = await afterDeadRun((folder) => writeIn(folder, { ...closed, calls: {}, open: true }));
  return { stack, closed, write: (record) => writeIn(folder, record) };
}

test("the calls that an open record lacks stay pending if its gateway is dead", async () => {
  const { stack } = await withOpenRecord();
  await stack.refresh();
  expect((await stack.info()).pending).toBe(3);
});

test("while its gateway lives, recovery waits for an open record to close", async () => {
  const { stack, closed, write } = await withOpenRecord();
  write({ ...closed, calls: {}, open: true, seconds: 600 });
  const refreshing = stack.refresh();
  await expect.poll(async () => (await stack.history())[0]?.author, PATIENT).toBe("bob");
  write({ ...closed, seconds: 0 });
  await refreshing;
  expect(await thingsIn(stack)).toMatchObject([{ urn: expect.stringMatching(/::done$/) }]);
  expect((await stack.info()).pending).toBe(1);
});

test("after a dead run's lock is broken and the state changed, its objects are named with what the gateway knew", async () => {
  const { stack } = await afterDeadRun((folder) => {
    rmSync(join(folder, ".pulumi/locks"), { recursive: true });
    appendFileSync(join(folder, ".pulumi/stacks/shop/dev.json"), "\n");
  });
  expect((await failureOf(stack.refresh())).code).toBe("pending-operation");
  const named = (await stack.info()).orphans.map(({ urn, id }) => `${urn.split("::").at(-1)} ${typeof id}`);
  expect(named.sort()).toEqual(["done string", "lost undefined"]);
});
