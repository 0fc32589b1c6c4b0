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
    const page = await (beside?.context ?? (await shared.browser.newContext())).newPage();
    await page.goto(shared.site.url);
    await page.evaluate(async (connection) => {
      globalThis.stack = await (await stackstep.openEngine()).selectStack({
        project: "shop",
        stack: "dev",
        connection,
      });
    }, connection);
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

  return { open, origin: () => new URL(shared.site.url).origin };
}
