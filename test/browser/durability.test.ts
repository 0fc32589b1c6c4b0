// The store in real Chromium, with its profile on disk. The cloud is in this process, so it outlives the browser.
import { randomBytes } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { serveProvider } from "../../src/node/gateway/serve-provider.ts";
import { fakeCloud, gate, holding, objectsIn, things } from "../stack/support.ts";
import { killBrowser, launchProfile, type Site, serveEnginePage } from "./support/index.ts";

const SECRET = "canary7f3a9";
const program = (size) => `
resources:
  a: { type: test:index:Thing, properties: { size: ${size}, word: { fn::secret: ${SECRET} } } }
  b: { type: test:index:Thing, properties: { size: ${size}, after: "\${a.arn}" } }
${size > 1 ? '  c: { type: test:index:Thing, properties: { after: "${a.arn}" } }' : ""}
`;

let site: Site;
beforeAll(async () => {
  site = await serveEnginePage();
});
afterAll(() => site.close());

async function setUp(around?) {
  const profile = mkdtempSync(join(tmpdir(), "stackstep-profile-"));
  onTestFinished(() => rmSync(profile, { recursive: true, force: true, maxRetries: 5 }));
  const cloud = fakeCloud();
  const server = await serveProvider(await cloud.host({ around }).load(), { origins: [new URL(site.url).origin] });
  onTestFinished(() => server.close());
  async function launch() {
    const context = await launchProfile(profile);
    onTestFinished(() => context.close());
    return context;
  }
  async function openTab(context) {
    const page = await context.newPage();
    await page.goto(site.url);
    await page.evaluate(async (url) => {
      const engine = await stackstep.openEngine();
      const stack = await engine.selectStack({
        project: "shop",
        stack: "dev",
        connection: { providers: { test: { url } } },
      });
      const outcome = (run) =>
        run.then(
          ({ counts }) => counts,
          ({ code, message }) => ({ code, message }),
        );
      Object.assign(globalThis, { engine, stack, up: (options) => outcome(stack.up(options)) });
    }, server.url);
    return page;
  }
  return { profile, cloud, launch, openTab };
}

const up = (page, size, options = {}) =>
  page.evaluate((all) => globalThis.up(all), { program: program(size), ...options });
const snapshotOf = (page) => page.evaluate(() => stack.snapshot({ showSecrets: true }));

test("a browser that is killed during an update and a create forgets neither", async () => {
  const [updated, created, killed] = [gate(), gate(), gate()];
  const lost = new Map([
    ["update b", updated],
    ["create c", created],
  ]);
  const { profile, cloud, launch, openTab } = await setUp(({ method, name }, act) => {
    const answer = act();
    lost.get(`${method} ${name}`)?.open();
    return lost.delete(`${method} ${name}`) ? killed.opened.then(() => answer) : answer;
  });
  const doomed = await launch();
  const first = await openTab(doomed);
  await up(first, 1);
  const cutOff = up(first, 2).catch(() => {});
  await Promise.all([updated.opened, created.opened]);
  await killBrowser(doomed);
  await cutOff;
  // The server holds back recovery's Read until the update has ended.
  killed.open();

  const files = readdirSync(profile, { recursive: true }).map((name) => join(profile, name));
  const stored = files.filter((file) => file.includes("IndexedDB") && statSync(file).isFile());
  expect(stored.length).toBeGreaterThan(0);
  for (const encoding of ["latin1", "utf16le"])
    expect(stored.filter((file) => readFileSync(file).includes(SECRET, 0, encoding))).toEqual([]);

  const page = await openTab(await launch());
  const { pending } = await snapshotOf(page);
  expect(pending.map(({ type }) => type).sort()).toEqual(["creating", "updating"]);
  expect((await page.evaluate(() => stack.history())).map(({ status }) => status)).toEqual([
    "interrupted",
    "succeeded",
  ]);
  expect((await up(page, 2)).code).toBe("pending-operation");
  const decision = { operation: pending.find(({ type }) => type === "creating").id, action: "adopt", id: "id-3" };
  await page.evaluate((adoption) => stack.recover([adoption]), decision);

  expect(objectsIn(things(await snapshotOf(page)))).toEqual(objectsIn(cloud.objects.values()));
  expect(await up(page, 2)).toEqual({ same: 4 });
  expect(cloud.changes().sort()).toEqual(["create a", "create b", "create c", "update a", "update b"]);
});

test("of two tabs that race, one deploys while the other is told so, watches and waits its turn", async () => {
  const hold = holding("create b");
  const { cloud, launch, openTab } = await setUp(hold.around);
  const context = await launch();
  const tabs = await Promise.all([openTab(context), openTab(context)]);
  const runs = tabs.map((tab) => up(tab, 1));
  const [loser, refusal] = await Promise.race(runs.map(async (run, i) => [tabs[i], await run]));
  expect(refusal).toEqual({ code: "locked", message: expect.stringMatching(/update has been running since \d{4}-/) });

  await loser.evaluate(() => {
    globalThis.seen = [];
    stack.watch(({ kind, step }) => seen.push(`${kind} ${step?.urn.split("::").at(-1)}`), new AbortController().signal);
  });
  await expect.poll(() => loser.evaluate(() => seen.slice(-2))).toEqual(["resource-outputs a", "resource-pre b"]);
  const waiting = up(loser, 1, { wait: true });
  hold.release();
  expect(await Promise.all(runs)).toContainEqual({ create: 3 });
  expect(await waiting).toEqual({ same: 3 });
  await expect.poll(() => loser.evaluate(() => seen)).toContain("resource-outputs b");
  expect(cloud.changes()).toEqual(["create a", "create b"]);
});

test("a closed tab's lock frees itself", async () => {
  const hold = holding("check b");
  const { launch, openTab } = await setUp(hold.around);
  const context = await launch();
  const [doomed, other] = [await openTab(context), await openTab(context)];
  const cutOff = up(doomed, 1).catch(() => {});
  await hold.reached;
  // Until the first create's outcome is durable, a kill would leave it pending.
  await expect
    .poll(() => other.evaluate(() => stack.info()))
    .toMatchObject({ resources: 3, running: { kind: "update" } });
  const waiting = up(other, 1, { wait: true });
  await doomed.close();
  await cutOff;
  hold.release();
  expect(await waiting).toEqual({ same: 2, create: 1 });
});

test("a full quota stops the run, and the outcome that it refused is exported", async () => {
  const { cloud, launch, openTab } = await setUp((call, act) => {
    const answer = act();
    // Random, as records are compressed.
    const bulk = () => randomBytes(2_250_000).toString("base64");
    return call.method === "create" ? { ...answer, outputs: { ...answer.outputs, bulk: bulk() } } : answer;
  });
  const context = await launch();
  const page = await context.newPage();
  const session = await context.newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: new URL(site.url).origin, quotaSize: 1_000_000 });
  const tab = await openTab(context);
  expect(await up(tab, 1)).toEqual({ code: "storage-failed", message: expect.stringMatching(/quota is full.*export/) });
  expect(cloud.changes()).toEqual(["create a"]);
  expect(await tab.evaluate(async () => (await stack.export({ showSecrets: true })).includes('"id": "id-1"'))).toBe(
    true,
  );
});
