// One Chromium, one site and one registry for all projects. Each project has a page and an engine of its own.
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { launchChromium, servePage } from "../browser/support/index.ts";
import { deploy, type Outcome } from "./deploy.ts";
import { ENV, type Project } from "./project.ts";

/** `__name` is what tsx leaves in a function's text. */
const script = (given: object) => `(async ({ files, env, registry, ...setting }) => {
  const __name = (named) => named;
  const engine = await stackstep.openEngine({ storage: "memory" });
  const sandbox = stackstep.createSandbox({
    url: "/dist/sandbox",
    schemas: engine,
    registry: { url: registry, agree: () => true },
    limits: { busySeconds: setting.seconds, waitSeconds: setting.seconds },
  });
  for (const path in files) files[path] = Uint8Array.from(atob(files[path]), (byte) => byte.charCodeAt(0));
  return (${deploy})(engine, sandbox.program({ files, env }), setting, ["preview", "up", "second preview", "destroy"]);
})(JSON.parse(${JSON.stringify(JSON.stringify(given))}))`;

export async function openBrowser(answer: RequestListener) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  const registry = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const [browser, site] = await Promise.all([launchChromium(), servePage("test/browser/typescript/page")]);
  const context = await browser.newContext();

  return {
    async run({ name, config, seconds, files: bytes }: Project): Promise<Outcome> {
      const files = Object.fromEntries(Object.entries(bytes).map(([path, each]) => [path, each.toString("base64")]));
      const page = await context.newPage();
      try {
        await page.goto(site.url, { timeout: seconds * 1000 });
        return await page.evaluate(script({ name, config, seconds, files, env: ENV, registry }));
      } finally {
        await page.close();
      }
    },
    async close() {
      await Promise.all([browser.close(), site.close()]);
      server.close();
      server.closeAllConnections();
    },
  };
}
