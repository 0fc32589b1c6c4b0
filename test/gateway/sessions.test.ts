import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../../src/entries/gateway.ts";
import { connect } from "../../src/rpc/connect.ts";
import {
  checking,
  configuring,
  creation,
  failureOf,
  isAlive,
  PATIENT,
  RUN,
  stubGateway,
  unreliableProxy,
} from "./support.ts";

async function client(endpoint, log = () => {}) {
  const remote = connect({ gateway: endpoint });
  onTestFinished(remote.close);
  return { ...remote, provider: await remote.host.load({ name: "stub" }, RUN, log) };
}

test("calls travel in batches, logs come back, and the plugin ends with the run", async () => {
  const { endpoint, calls } = await stubGateway();
  const proxy = await unreliableProxy(endpoint.url);
  const logs = [];
  const { provider, close } = await client({ ...endpoint, url: proxy.url }, (diagnostic) => logs.push(diagnostic));
  await provider.configure(configuring());
  const numbers = Array.from({ length: 500 }, (_, n) => n);
  const checked = await Promise.all(numbers.map((n) => provider.check(checking({ n }))));
  expect(checked.map(({ inputs }) => inputs.n)).toEqual(numbers);
  expect(proxy.requests()).toBeLessThan(numbers.length);

  await provider.check(checking({ onCheck: { warn: "careful" } }));
  expect(logs).toEqual([{ severity: "warning", message: "careful" }]);
  await close();
  await expect.poll(() => isAlive(calls("configure")[0].pid), PATIENT).toBe(false);
});

test("an operation runs once, and its outcome is kept until it is acknowledged", async () => {
  const { endpoint, calls } = await stubGateway();
  const { provider, host } = await client(endpoint);
  const [first, again] = await Promise.all([
    provider.create(creation("a", { n: 1 })),
    provider.create(creation("a", { n: 1 })),
  ]);
  expect(again).toEqual(first);
  await failureOf(provider.create(creation("sick", { unhealthy: "no heartbeat" })));
  await failureOf(provider.create(creation("refused", { onCreate: { fail: "no room" } })));

  expect(await host.collect("create a")).toEqual({ status: "succeeded", ...first });
  expect(await host.collect("create sick")).toMatchObject({ status: "init-failed", reasons: ["no heartbeat"] });
  expect(await host.collect("create refused")).toEqual({ status: "failed", message: "no room" });

  host.acknowledge("create a");
  expect(await host.collect("create a")).toEqual({ status: "unknown" });
  expect(await failureOf(provider.create(creation("a")))).toMatchObject({ code: "outcome-unknown" });
  // One that was asked after, and not known, can no longer run.
  expect(await host.collect("create late")).toEqual({ status: "unknown" });
  expect(await failureOf(provider.create(creation("late")))).toMatchObject({ code: "outcome-unknown" });
  expect(await failureOf(provider.create(creation("bare", {}, { operationId: "" })))).toMatchObject({
    code: "invalid-argument",
  });
  expect(calls("create").map(({ name }) => name)).toEqual(["a", "sick", "refused"]);
});

test("a long Create survives idle time-outs and a dropped connection", async () => {
  const { endpoint, calls, slow, openGate } = await stubGateway();
  const proxy = await unreliableProxy(endpoint.url, 700);
  const { provider } = await client({ ...endpoint, url: proxy.url });
  const creating = provider.create(creation("a", slow));
  await expect.poll(() => calls("create").length, PATIENT).toBe(1);
  const before = proxy.requests();
  await expect.poll(proxy.requests, PATIENT).toBeGreaterThan(before + 1);
  proxy.cut();
  openGate();
  await expect.poll(() => calls("created").length, PATIENT).toBe(1);
  proxy.mend();
  expect((await creating).id).toBe(calls("created")[0].id);
  expect(calls("create")).toHaveLength(1);
});

test("a Create whose session ends is collected whole in a new one", async () => {
  const { endpoint, calls, slow, openGate } = await stubGateway({ limits: { leaseSeconds: 8 } });
  let failures = 0;
  const headers = () => (failures-- > 0 ? Promise.reject(new Error("signed out")) : {});
  const { provider } = await client({ ...endpoint, headers });
  const creating = provider.create(creation("a", { ...slow, volatile: true }));
  await expect.poll(() => calls("create").length, PATIENT).toBe(1);
  failures = 1;
  expect((await failureOf(provider.check(checking({})))).code).toBe("unauthorized");
  openGate();
  expect(await creating).toMatchObject({ id: calls("create")[0].id, refreshBeforeUpdate: true });
});

test("when a client is gone, its plugin ends, but not during a change, whose outcome another collects", async () => {
  const { endpoint, calls, slow, openGate } = await stubGateway({ limits: { leaseSeconds: 2 } });
  const proxy = await unreliableProxy(endpoint.url);
  const { provider, host } = await client({ ...endpoint, url: proxy.url });
  await (await host.load({ name: "stub" }, RUN, () => {})).configure(configuring());
  const creating = failureOf(provider.create(creation("a", slow)));
  await expect.poll(() => calls("create").length, PATIENT).toBe(1);
  proxy.cut();

  const [[idle], [busy]] = [calls("configure"), calls("create")];
  await expect.poll(() => isAlive(idle.pid), PATIENT).toBe(false);
  expect(await creating).toMatchObject({ code: "outcome-unknown" });
  expect(await failureOf(provider.create(creation("b")))).toMatchObject({
    code: "provider-unreachable",
    message: expect.stringContaining(`The provider stub is out of reach. Cannot reach the gateway at ${proxy.url}`),
  });
  expect(isAlive(busy.pid)).toBe(true);

  const reopened = connect({ gateway: endpoint });
  const collecting = reopened.host.collect("create a");
  openGate();
  expect(await collecting).toMatchObject({ status: "succeeded", id: busy.id });
  await expect.poll(() => isAlive(busy.pid), PATIENT).toBe(false);
  await reopened.close();
});

test("closing the gateway lets a change finish and be delivered, and a restarted one does not know it", async () => {
  const { gateway, endpoint, calls, slow, openGate } = await stubGateway();
  const { provider } = await client(endpoint);
  const creating = provider.create(creation("a", slow));
  await expect.poll(() => calls("create").length, PATIENT).toBe(1);
  const closing = gateway.close();
  expect(await failureOf(provider.create(creation("b")))).toMatchObject({ code: "closed" });
  openGate();
  expect((await creating).id).toBe(calls("create")[0].id);
  await closing;

  const restarted = await startGateway({ port: Number(new URL(endpoint.url).port), token: endpoint.token });
  onTestFinished(restarted.close);
  expect((await failureOf(provider.check(checking({})))).message).toContain("it has restarted");
  const remote = connect({ gateway: endpoint });
  expect(await remote.host.collect("create a")).toEqual({ status: "unknown" });
  await remote.close();
});

test("the gateway outlives a plugin's crash, whose outcome stays unknown", async () => {
  const { endpoint } = await stubGateway();
  const { provider, host } = await client(endpoint);
  expect(await failureOf(provider.create(creation("a", { onCreate: { crash: true } })))).toMatchObject({
    code: "outcome-unknown",
  });
  expect(await host.collect("create a")).toEqual({ status: "unknown" });
  const fresh = await host.load({ name: "stub" }, RUN, () => {});
  expect((await fresh.create(creation("b"))).id).toMatch(/^b-/);
});

test("a schema of 100 MB comes through", async () => {
  const { endpoint } = await stubGateway({}, { STUB_SCHEMA_BYTES: "100000000" });
  const remote = connect({ gateway: endpoint });
  onTestFinished(remote.close);
  expect(JSON.parse(await remote.schema("stub")).description.length).toBe(100_000_000);
});
