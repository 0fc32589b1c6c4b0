import { createServer } from "node:http";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { launchChromium, launchFirefox, type Site, serveBundledPage } from "../support/index.ts";

let site: Site;
beforeAll(async () => {
  site = await serveBundledPage("test/browser/worker/fixtures/own-worker");
});
afterAll(() => site?.close());

describe.each([
  ["Chromium", launchChromium],
  ["Firefox", launchFirefox],
])("the worker in %s", (_, launch) => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser?.close());

  async function openPage() {
    const page = await browser.newPage();
    onTestFinished(() => page.context().close());
    await page.goto(site.url);
    await page.evaluate(() => {
      globalThis.REF = { project: "shop", stack: "dev" };
      globalThis.program = "resources: { assets: { type: demo:index:Bucket } }";
      globalThis.codeOf = (promise) =>
        promise.catch((error) => error instanceof stackstep.StackstepError && error.code);
    });
    return page;
  }

  it("frees its locks and refuses calls once closed, and the next one finds the state", async () => {
    const seen = await (await openPage()).evaluate(async () => {
      const engine = await stackstep.openEngine();
      const stack = await engine.selectStack(REF);
      await stack.up({ program });
      await engine.close();
      const { held, pending } = await navigator.locks.query();
      const reopened = await (await stackstep.openEngine()).selectStack(REF);
      return { held, pending, code: await codeOf(stack.info()), counts: (await reopened.preview({ program })).counts };
    });
    expect(seen).toEqual({ held: [], pending: [], code: "closed", counts: { same: 2 } });
  });

  it("moves a resource to another stack, and says which of a page's policies passed", async () => {
    const seen = await (await openPage()).evaluate(async () => {
      const engine = await stackstep.openEngine();
      const [from, to] = [await engine.selectStack(REF), await engine.selectStack({ ...REF, stack: "prod" })];
      await from.up({ program });
      await engine.moveResources(from, to, ["urn:pulumi:dev::shop::demo:index:Bucket::assets"]);
      const passed = [];
      const policies = [{ name: "tidy", policyNames: { stack: ["few"] }, analyzeStack: () => [] }];
      const onEvent = (event) => passed.push(...(event.passed ?? []));
      const { counts } = await to.preview({ program, refresh: true, policies, onEvent });
      return { counts, passed, left: await from.cloud.list() };
    });
    expect(seen).toEqual({ counts: { same: 2 }, passed: ["few"], left: [] });
  });

  it.each(["terminate", "close itself"])("rejects what was waiting when it is made to %s", async (how) => {
    const seen = await (await openPage()).evaluate(async (how) => {
      const worker = startWorker();
      const engine = await stackstep.openEngine({ worker });
      const stack = await engine.selectStack({ ...REF, mode: "simulated" });
      const inspect = ({ method }) => {
        if (method !== "create") return;
        if (how === "terminate") worker.terminate();
        else worker.postMessage("die");
        return new Promise(() => {});
      };
      const codes = [await codeOf(stack.up({ program, inspect })), await codeOf(stack.info())];
      await engine.close();
      const reopened = await (await stackstep.openEngine()).selectStack(REF);
      return { codes, pending: (await reopened.info()).pending };
    }, how);
    expect(seen).toEqual({ codes: ["worker-failed", "worker-failed"], pending: 1 });
  });

  it("keeps config's numbers exact, warns of a project's keys, and refuses a program's total", async () => {
    const seen = await (await openPage()).evaluate(async () => {
      const stack = await (await stackstep.openEngine()).selectStack(REF);
      await stack.importConfig("config:\n  shop:ids: {b: 12345678901234567890, a: 0755}\n");
      await stack.setConfig("text", "é👩‍👩‍👧".repeat(500));
      const { outputs, diagnostics } = await stack.up({
        program: 'name: shop\nruntime: yaml\nstackConfigDir: c\noutputs: {ids: "${ids}", n: {fn::length: "${text}"}}',
      });
      const variables = { v0: "abcdefgh" };
      for (let i = 1; i < 300; i++) variables[`v${i}`] = `\${v${Math.min(i - 1, 20)}}`.repeat(2);
      const refusal = await codeOf(stack.up({ program: JSON.stringify({ variables }) }));
      return { outputs, warning: diagnostics[0].message, refusal, file: await stack.exportConfig() };
    });
    expect(seen).toEqual({
      outputs: { ids: { a: 493, b: "12345678901234567890" }, n: 1000 },
      warning: expect.stringContaining("`stackConfigDir` is not followed"),
      refusal: "limit-exceeded",
      file: expect.stringMatching(/b: 12345678901234567890, a: 0755/),
    });
  });

  it("fails to open when its script is missing", async () => {
    const page = await openPage();
    const code = await page.evaluate(() => codeOf(stackstep.openEngine({ worker: new Worker("./missing.js") })));
    expect(code).toBe("worker-failed");
  });

  it("keeps namespaces apart, and wipes one alone", async () => {
    const seen = await (await openPage()).evaluate(async () => {
      const open = (namespace) => stackstep.openEngine({ namespace });
      const [first, second] = await Promise.all([open("first"), open("second")]);
      await (await first.selectStack(REF)).up({ program });
      await second.selectStack({ ...REF, stack: "other" });
      const names = async (engine) => (await engine.listStacks()).map(({ stack }) => stack);
      const before = await names(first);
      await first.wipe();
      return [before, await codeOf(first.listStacks()), await names(await open("first")), await names(second)];
    });
    expect(seen).toEqual([["dev"], "closed", [], ["other"]]);
  });

  it("asks a header function on the page for each call", async () => {
    const tokens: string[] = [];
    const server = createServer(({ method, headers }, response) => {
      if (method === "POST") tokens.push(headers.authorization);
      const cors = { "access-control-allow-origin": "*", "access-control-allow-headers": "*, authorization" };
      response.writeHead(method === "POST" ? 401 : 204, cors).end();
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close().closeAllConnections());

    await (await openPage()).evaluate(async (url) => {
      let calls = 0;
      const connection = {
        providers: { demo: { url, headers: async () => ({ authorization: `Bearer ${++calls}` }) } },
      };
      const stack = await (await stackstep.openEngine()).selectStack({ ...REF, connection });
      await codeOf(stack.preview({ program }));
      await codeOf(stack.preview({ program }));
    }, `http://127.0.0.1:${server.address().port}`);
    expect(tokens.slice(0, 2).sort()).toEqual(["Bearer 1", "Bearer 2"]);
  });

  it("hands the page a large run's events a few hundred at a time", async () => {
    const seen = await (await openPage()).evaluate(async () => {
      const engine = await stackstep.openEngine({ worker: startWorker() });
      const stack = await engine.selectStack({ ...REF, mode: "real" });
      await stack.setConfig("count", "3000");

      // A message to ourselves arrives only once the current task has ended.
      const { port1, port2 } = new MessageChannel();
      const perTask = [0];
      port1.onmessage = () => perTask.push(0);
      const onEvent = () => perTask[perTask.length - 1]++ === 0 && port2.postMessage(0);
      const { counts } = await stack.up({ program: stackstep.workerProgram("many"), onEvent });
      return { counts, events: perTask.reduce((sum, n) => sum + n), most: Math.max(...perTask) };
    });
    expect(seen.counts).toEqual({ create: 3001 });
    expect(seen.events).toBeGreaterThan(6000);
    expect(seen.most).toBeLessThan(800);
  });
});
