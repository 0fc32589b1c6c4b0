import { expect, onTestFinished, test } from "vitest";
import { serveProvider, startGateway } from "../../../src/entries/gateway.ts";
import { createSimulation } from "../../../src/providers/simulation/simulation.ts";
import { memorySimulationStore } from "../../../src/providers/simulation/store.ts";
import { fixture, isAlive, PATIENT, stubGateway, unreliableProxy } from "../../gateway/support.ts";
import { messagesOf, opsOf, setUpPages, yamlOf } from "./driver.ts";

const { open, origin } = setUpPages();
const thing = (properties) => ({ type: "stub:index:Thing", properties });
const idsIn = async (tab) =>
  (await tab.call("snapshot")).resources.filter(({ type }) => type === "stub:index:Thing").map(({ id }) => id);

test("32 slow calls are in flight at once", async () => {
  const { endpoint, calls, slow, openGate } = await stubGateway({ origins: [origin()] });
  const tab = await open({ gateway: endpoint });
  const program = yamlOf(Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`r${n}`, thing(slow)])));
  const running = tab.run("up", { program });
  await expect.poll(() => calls("create").length, PATIENT).toBe(32);
  expect(calls("created")).toEqual([]);
  openGate();
  await running;
  expect(await idsIn(tab)).toHaveLength(40);
  await expect.poll(() => isAlive(calls("create")[0].pid), PATIENT).toBe(false);
});

test("a Create outlasts idle time-outs and a dropped connection", async () => {
  const { endpoint, calls, slow, openGate } = await stubGateway({ origins: [origin()] });
  const proxy = await unreliableProxy(endpoint.url, 1000);
  const tab = await open({ gateway: { ...endpoint, url: proxy.url } });
  const running = tab.run("up", { program: yamlOf({ a: thing(slow) }) });
  await expect.poll(() => calls("create").length, PATIENT).toBe(1);
  const before = proxy.requests();
  await expect.poll(proxy.requests, PATIENT).toBeGreaterThan(before + 2);
  proxy.cut();
  openGate();
  await expect.poll(() => calls("created").length, PATIENT).toBe(1);
  proxy.mend();
  await running;
  expect(await idsIn(tab)).toEqual(calls("create").map(({ id }) => id));
});

async function killTabDuringCreate({ endpoint, calls, slow }) {
  const doomed = await open({ gateway: endpoint });
  const program = yamlOf({ a: thing(slow) });
  doomed.run("up", { program }).catch(() => {});
  await expect.poll(() => calls("create").length, PATIENT).toBe(1);
  // The renderer dies with its worker, and no code of the page runs.
  const crashed = doomed.page.waitForEvent("crash");
  (await doomed.context.newCDPSession(doomed.page)).send("Page.crash").catch(() => {});
  await crashed;
  const tab = await open(undefined, doomed);
  expect((await tab.call("info")).pending).toBe(1);
  return { tab, program };
}

test("after the tab is killed during a Create, exactly one object is made, and it is adopted", async () => {
  const world = await stubGateway({ origins: [origin()] });
  const { tab, program } = await killTabDuringCreate(world);
  const running = tab.run("up", { program, wait: true });
  world.openGate();
  const result = await running;
  expect(messagesOf(result)).toContain("is adopted");
  expect(opsOf(result)).toEqual({ a: "same" });
  expect(world.calls("create")).toHaveLength(1);
  expect(await idsIn(tab)).toEqual([world.calls("created")[0].id]);
  expect((await tab.call("info")).pending).toBe(0);
});

test("a Create that a restarted gateway does not know stays pending, and is not run again", async () => {
  const world = await stubGateway({ origins: [origin()] });
  const { tab, program } = await killTabDuringCreate(world);
  world.openGate();
  await world.gateway.close();
  const { url, token } = world.endpoint;
  const plugins = { stub: fixture("stub-plugin.cjs") };
  const restarted = await startGateway({
    port: Number(new URL(url).port),
    token,
    plugins,
    env: world.env,
    origins: [origin()],
  });
  onTestFinished(restarted.close);

  expect(messagesOf(await tab.attempt("up", { program, wait: true }))).toContain("interrupted while creating");
  expect(world.calls("create")).toHaveLength(1);
  expect((await tab.call("info")).pending).toBe(1);
});

test("a plugin's crash fails its resource with its last words, and the outcome stays pending", async () => {
  const { endpoint } = await stubGateway({ origins: [origin()] });
  const tab = await open({ gateway: endpoint });
  const doomed = thing({ after: "${first.id}", onCreate: { stderr: "panic: oops", crash: true } });
  const result = await tab.attempt("up", { program: yamlOf({ first: thing({}), doomed }) });
  expect(result.code).toBe("outcome-unknown");
  expect(messagesOf(result)).toMatch(/The plugin stub exited with status 3 during Create.*\npanic: oops/);
  expect(await idsIn(tab)).toHaveLength(1);
  await tab.run("refresh");
  expect((await tab.call("snapshot")).pending).toMatchObject([{ type: "creating" }]);
});

test("a wrong token, a foreign origin and a name with a path in it are refused", async () => {
  const ours = await stubGateway({ origins: [origin()], allow: ["*"] });
  const foreign = await stubGateway();
  const program = yamlOf({ a: thing({}) });
  const up = async (gateway, options = { program }) => (await open({ gateway })).attempt("up", options);

  expect(await up({ ...ours.endpoint, token: "not-the-right-token" })).toMatchObject({ code: "unauthorized" });
  const blocked = await up(foreign.endpoint);
  expect(blocked.code).toBe("provider-unreachable");
  expect(messagesOf(blocked)).toContain(`does not allow the origin ${origin()} (CORS)`);

  const tab = await open({ gateway: ours.endpoint });
  const path = await tab.attempt("importResources", [{ type: "stub/../stub:index:Thing", name: "a", id: "1" }]);
  expect(messagesOf(path)).toContain("is not a plugin's name");
  expect([...ours.calls("configure"), ...foreign.calls("configure")]).toEqual([]);
});

test.each(["connect", "grpc-web"])("a provider at its own URL, over %s", async (protocol) => {
  const { host, cloud } = await createSimulation({ store: memorySimulationStore() });
  const server = await serveProvider(host, { origins: [origin()], token: "sesame" });
  onTestFinished(server.close);
  const headers = { authorization: "Bearer sesame" };
  const tab = await open({ providers: { stub: { url: `${server.url}/stub`, protocol, headers } } });

  await cloud.configure({ faults: [{ method: "create", resource: "b", fail: "unhealthy" }] });
  const program = yamlOf({ a: thing({}), b: thing({ after: "${a.id}" }) });
  expect(await tab.attempt("up", { program })).toMatchObject({ code: "init-failed" });
  const made = (await cloud.list()).map(({ id }) => id);
  expect(made).toHaveLength(2);

  await server.close();
  const result = await tab.attempt("destroy");
  expect(result.code).toBe("provider-unreachable");
  expect(messagesOf(result)).toMatch(new RegExp(`provider stub at ${server.url}/stub: .*CORS`));
  expect((await idsIn(tab)).sort()).toEqual(made.sort());
});
