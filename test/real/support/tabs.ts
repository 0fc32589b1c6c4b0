// Gateways as `stackstep gateway` runs them, and Chromium's tabs on them.
import { afterAll, afterEach, beforeAll } from "vitest";
import { launchChromium, serveEnginePage } from "../../browser/support/index.ts";
import { startCommand } from "../../browser/support/servers.ts";

export async function gatewayFor(user, backend, cloud, env = {}) {
  const token = crypto.randomUUID();
  const flags = { port: "0", backend, user, plugin: `test=${cloud.plugin}`, origin: "http://127.0.0.1:*" };
  const args = ["gateway", ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value])];
  const { url } = await startCommand(args, { ...env, STACKSTEP_GATEWAY_TOKEN: token }, /http:\/\/127\.0\.0\.1:\d+/);
  return { url, token };
}

/** An engine with a worker of its own in `page`, which keeps its stacks and runs its plugins through `gateway`. */
export async function engineIn(page, gateway) {
  const engine = await page.evaluateHandle((backend) => stackstep.openEngine({ backend }), gateway);
  async function select(options = {}) {
    const all = { project: "shop", stack: "dev", connection: { gateway }, ...options };
    const stack = await engine.evaluateHandle((engine, all) => engine.selectStack(all), all);
    const attempt = (method, ...args) =>
      stack.evaluate(
        (stack, [method, args]) =>
          stack[method](...args).then(
            (value) => ({ ok: true, value }),
            ({ code, message }) => ({ ok: false, code, text: message }),
          ),
        [method, args],
      );
    async function call(method, ...args) {
      const { ok, value, code, text } = await attempt(method, ...args);
      if (ok) return value;
      throw new Error(`${method} on ${all.stack} failed with ${code}: ${text}`);
    }
    return { attempt, call };
  }
  return { select, listStacks: () => engine.evaluate((engine) => engine.listStacks()) };
}

export function setUpProfiles() {
  const shared = {};
  beforeAll(async () => {
    shared.site = await serveEnginePage();
    shared.browser = await launchChromium();
  });
  afterEach(() => Promise.all(shared.browser.contexts().map((context) => context.close())));
  afterAll(async () => {
    await shared.browser?.close();
    await shared.site?.close();
  });

  /** A tab in a profile of its own. */
  async function newTab(browser = shared.browser) {
    const page = await (await browser.newContext()).newPage();
    await page.goto(shared.site.url, { timeout: 120_000 });
    return page;
  }
  return { newTab, newProfile: async (gateway) => engineIn(await newTab(), gateway) };
}
