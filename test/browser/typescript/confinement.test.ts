// A program is a stranger's code.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { launchChromium, launchFirefox } from "../support/index.ts";
import { errorsOf, sharePage } from "./support.ts";

/** It would answer anyone. */
async function serveTarget() {
  const seen = { connections: 0 };
  const server = createServer((_, response) => response.writeHead(200, { "access-control-allow-origin": "*" }).end());
  server.on("connection", () => seen.connections++);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { seen, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}

describe.each([
  ["Chromium", launchChromium],
  ["Firefox", launchFirefox],
])("in %s", (_, launch) => {
  const browser = sharePage(launch);

  test("a program reaches neither storage, the page's site nor another server", async () => {
    const { seen, url } = await serveTarget();
    // The sandbox replaces `fetch` with a friendly error. The browser's own is what must fail.
    const result = await browser.stack().preview(`
      let scope = Object.getPrototypeOf(self);
      while (!Object.hasOwn(scope, "fetch")) scope = Object.getPrototypeOf(scope);
      const realImport = new Function("url", "return import(url)");
      const attempts = {
        fetch: () => scope.fetch.call(self, "${url}", { mode: "no-cors" }),
        site: () => scope.fetch.call(self, "${browser.site.url}from-the-program", { mode: "no-cors" }),
        import: () => realImport("${url}a.js"),
        font: () => new FontFace("a", "url(${url}a.woff)").load(),
        socket: () => new WebSocketStream("${url.replace("http", "ws")}").opened,
        http: () => require("http").get("${url}"),
        indexedDB: () => indexedDB.open("stackstep"),
        caches: () => caches.keys(),
        files: () => navigator.storage.getDirectory(),
        locks: () => navigator.locks.query(),
        localStorage: () => localStorage.length,
        page: () => parent.document.cookie,
      };
      export = async () => {
        const reached = [];
        const alive = setInterval(() => {}, 50);
        for (const [name, attempt] of Object.entries(attempts)) await (async () => attempt())().then(() => reached.push(name), () => {});
        clearInterval(alive);
        return { reached, origin: new URL(URL.createObjectURL(new Blob())).origin, isNative: String(scope.fetch).includes("native code") };
      };`);
    expect(errorsOf(result)).toEqual([]);
    expect(result.outputs).toEqual({ reached: [], origin: "null", isNative: true });
    expect(seen.connections).toBe(0);
    expect(browser.site.requests).not.toContain("/from-the-program");

    await browser.page.evaluate((url) => fetch(url).then(() => {}), url);
    expect(seen.connections).toBeGreaterThan(0);
  });

  test("an endless loop leaves the page usable, can be cancelled, and is stopped at its line", async () => {
    const loop = 'import "./loop";';
    const files = { "index.ts": loop, "loop.ts": "\nwhile (true) try { for (;;); } catch {}" };
    const cancelled = await browser.page.evaluate(async (files) => {
      const { openEngine, createSandbox } = globalThis.stackstep;
      const engine = await openEngine({ storage: "memory" });
      const stack = await engine.selectStack({ project: "shop", stack: "looping" });
      const program = createSandbox({ url: "/dist/sandbox", limits: { busySeconds: 3600 } }).program({ files });
      const [controller, started] = [new AbortController(), Promise.withResolvers()];
      const onEvent = (event) => event.kind === "resource-pre" && started.resolve();
      const running = stack.up({ program, signal: controller.signal, onEvent }).catch(({ code }) => code);
      await started.promise;
      // The page and the engine do other work meanwhile.
      const other = await engine.selectStack({ project: "shop", stack: "other" });
      const { outputs } = await other.up({ program: "outputs: { usable: true }" });
      controller.abort();
      return [outputs.usable, await running, document.querySelectorAll("iframe").length];
    }, files);
    expect(cancelled).toEqual([true, "cancelled", 0]);

    const stopped = await browser.stack().up(files, { options: { limits: { busySeconds: 1 } } });
    expect(errorsOf(stopped)).toEqual([
      { code: "limit-exceeded", message: expect.stringContaining("Make this loop end"), at: "loop.ts:2" },
    ]);
  });
});

describe("under the strictest policy", () => {
  const headers = { "content-security-policy": "default-src 'self'" };
  const browser = sharePage(launchChromium, { headers, except: "/dist/sandbox/frame.html" });

  test("a program runs, and a flood of messages from it is stopped before the page reads them", async () => {
    const result = await browser.stack().up(`
      const post = MessagePort.prototype.postMessage;
      MessagePort.prototype.postMessage = function (message) {
        if (Array.isArray(message)) post.call(this, ["x".repeat(200_000_000)]);
        else post.call(this, message);
      };`);
    expect(errorsOf(result)).toMatchObject([
      { code: "limit-exceeded", message: expect.stringContaining("128 MB at once") },
    ]);
  });

  test("the frame runs nothing unless it is sandboxed", async () => {
    const answered = await browser.page.evaluate(async () => {
      const start = async (sandbox) => {
        const frame = Object.assign(document.createElement("iframe"), { src: "/dist/sandbox/frame.html" }, sandbox);
        await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
        const [control, calls] = [new MessageChannel(), new MessageChannel()];
        frame.contentWindow.postMessage("", "*", [control.port2, calls.port2]);
        return {
          answer: new Promise((resolve) => Object.assign(control.port1, { onmessage: () => resolve(sandbox) })),
        };
      };
      const [plain, sandboxed] = [await start({}), await start({ sandbox: "allow-scripts" })];
      return Promise.race([plain.answer, sandboxed.answer]);
    });
    expect(answered).toEqual({ sandbox: "allow-scripts" });
  });
});
