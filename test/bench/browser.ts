// The benchmark's page in real Chromium.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { serveBundledPage } from "../browser/support/index.ts";
import { startChromium } from "./chromium.ts";
import { openInspectors } from "./inspectors.ts";
import { NO_PROFILER } from "./profile.ts";

export async function openBrowser(profiler) {
  const site = await serveBundledPage("test/bench/page", { readable: profiler !== NO_PROFILER });
  const profile = mkdtempSync(join(tmpdir(), "stackstep-bench-"));
  const chromium = startChromium(profile, site.url);
  const inspectors = openInspectors(chromium);
  const toPage = async (...message) =>
    (await inspectors.threads()).find(({ type }) => type === "page")?.send(...message);
  const crashed = new Promise((_, reject) =>
    chromium.on("Target.targetCrashed", () => reject(new Error("The page crashed"))),
  );
  await chromium.send("Target.setDiscoverTargets", { discover: true });
  async function evaluate(expression) {
    const asked = toPage("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
    const answer = await Promise.race([asked, chromium.died, crashed]);
    if (answer?.exceptionDetails) throw new Error(answer.exceptionDetails.exception.description);
    return answer?.result?.value;
  }
  const signal = AbortSignal.timeout(60_000);
  while (!(await evaluate("'bench' in window").catch(() => false))) await pause(100, undefined, { signal });
  // Until then a worker does not answer its inspector.
  await toPage("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: false });
  const call = (method, ...args) => evaluate(`bench.${method}(...${JSON.stringify(args)})`);
  let stacks = 0;

  return {
    origin: new URL(site.url).origin,
    version: (await chromium.send("Browser.getVersion")).product.split("/")[1],

    /** Gives `work` a new worker and an empty stack, and erases it afterwards. `remote` may have a `gateway` and a `backend`. */
    async withStack(work, remote = {}) {
      const where = { namespace: `bench-${++stacks}`, ...remote };
      await call("open", where);
      const reopen = () => call("close", {}).then(() => call("open", where));
      const result = await work({
        call,
        reopen,
        run(op, spec, label) {
          const work = () => call("run", { op, ...spec });
          return label ? profiler.during(label, inspectors, work) : work();
        },
        heap: () => workerHeap(inspectors),
      });
      await call("close", { wipe: true });
      return result;
    },

    async close() {
      await chromium.close();
      await site.close();
      rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Bytes in use after a full collection. */
async function workerHeap(inspectors) {
  const { send } = (await inspectors.threads()).findLast(({ type }) => type === "worker");
  await send("HeapProfiler.collectGarbage");
  const { usedSize, backingStorageSize = 0 } = await send("Runtime.getHeapUsage");
  return usedSize + backingStorageSize;
}
