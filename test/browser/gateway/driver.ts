// Drives a stack in the worker of a real page, through the public API.
import { afterAll, afterEach, beforeAll } from "vitest";
import { launchChromium, serveEnginePage } from "../support/index.ts";

export const yamlOf = (resources) => JSON.stringify({ name: "shop", runtime: "yaml", resources });

/** The changes of a run's own resources, by name. */
export const opsOf = ({ changes }) =>
  Object.fromEntries(changes.filter(({ type }) => !type.startsWith("pulumi:")).map(({ name, op }) => [name, op]));

export const messagesOf = ({ diagnostics }) => diagnostics.map(({ message }) => message).join("\n");

export function setUpPages() {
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

  /** Opens a tab, in the profile of `beside` if that is given. With no connection, the stored one is used. */
  async function open(connection, beside) {
    const page = await visit(beside);
    await page.evaluate(async (connection) => {
      globalThis.stack = await (await stackstep.openEngine()).selectStack({
        project: "shop",
        stack: "dev",
        connection,
      });
    }, connection);
    return tabOn(page);
  }

  /** Opens a new profile on a gateway's backend. Its token comes from a function, as a console's would. */
  async function openShared({ url, token }, passphrase) {
    const page = await visit();
    await page.evaluate(
      async ([url, token, passphrase]) => {
        const backend = { url, headers: () => ({ authorization: `Bearer ${token}` }) };
        const engine = await stackstep.openEngine({ backend });
        globalThis.stack = await engine.selectStack({ project: "shop", stack: "dev", mode: "real", passphrase });
      },
      [url, token, passphrase],
    );
    return tabOn(page);
  }

  async function visit(beside) {
    const page = await (beside?.context ?? (await shared.browser.newContext())).newPage();
    await page.goto(shared.site.url);
    return page;
  }

  function tabOn(page) {
    const call = (method, ...args) => page.evaluate(([method, args]) => stack[method](...args), [method, args]);
    /** The run's result, whether or not it succeeded. */
    const attempt = (method, options) =>
      page.evaluate(
        ([method, options]) =>
          stack[method](options).catch(({ result, code, message }) => ({
            code,
            ...(result ?? { status: "failed", diagnostics: [{ message }] }),
          })),
        [method, options],
      );
    async function run(method, options) {
      const result = await attempt(method, options);
      if (result.status !== "succeeded") throw new Error(messagesOf(result));
      return result;
    }
    return { page, context: page.context(), call, attempt, run };
  }

  return { open, openShared, origin: () => new URL(shared.site.url).origin };
}
