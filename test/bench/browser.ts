// Real Chromium with its storage on disk, and the benchmark's page in it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchProfile, serveBundledPage } from "../browser/support/index.ts";

export async function openBrowser() {
  const site = await serveBundledPage("test/bench/page");
  const profile = mkdtempSync(join(tmpdir(), "stackstep-bench-"));
  const context = await launchProfile(profile);
  const page = await context.newPage();
  await page.goto(site.url);
  await page.waitForFunction("window.bench");
  const call = (method, ...args) => page.evaluate(`bench.${method}(...${JSON.stringify(args)})`);
  let stacks = 0;

  return {
    context,
    origin: new URL(site.url).origin,
    version: context.browser().version(),

    /** Gives `work` a new worker and an empty stack, and erases it afterwards. */
    async withStack(work, gateway) {
      const where = { namespace: `bench-${++stacks}`, gateway };
      await call("open", where);
      const reopen = () => call("close", {}).then(() => call("open", where));
      const result = await work({
        call,
        reopen,
        run: (op, spec) => call("run", { op, ...spec }),
        heap: () => workerHeap(context),
      });
      await call("close", { wipe: true });
      return result;
    },

    async close() {
      await context.close();
      await site.close();
      rmSync(profile, { recursive: true, force: true });
    },
  };
}

/** Bytes in use after a full collection. Playwright has no session for a worker, so messages are passed through. */
async function workerHeap(context) {
  const session = await context.browser().newBrowserCDPSession();
  const { targetInfos } = await session.send("Target.getTargets");
  const { targetId } = targetInfos.findLast(({ type }) => type === "worker");
  const { sessionId } = await session.send("Target.attachToTarget", { targetId, flatten: false });
  let sent = 0;
  const ask = (method) =>
    new Promise((resolve, reject) => {
      const id = ++sent;
      session.on("Target.receivedMessageFromTarget", ({ message }) => {
        const answer = JSON.parse(message);
        if (answer.id === id) answer.error ? reject(new Error(answer.error.message)) : resolve(answer.result);
      });
      session.send("Target.sendMessageToTarget", { sessionId, message: JSON.stringify({ id, method }) }).catch(reject);
    });
  await ask("HeapProfiler.collectGarbage");
  const { usedSize, backingStorageSize = 0 } = await ask("Runtime.getHeapUsage");
  await session.detach();
  return usedSize + backingStorageSize;
}
