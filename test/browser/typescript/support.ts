// One page for a file's tests, on which each test has a stack of its own.
import type { Browser } from "playwright-core";
import { afterAll, beforeAll } from "vitest";
import { launchChromium, servePage } from "../support/index.ts";

/** Runs in the page. A failed run resolves too, with its `code`. */
async function operate({ stack: name, operation, files, project, options, config = {}, connection }) {
  const { openEngine, createSandbox } = globalThis.stackstep;
  globalThis.engine ??= await openEngine();
  globalThis.asked = [];
  const registry = options?.registry && {
    url: options.registry.url,
    agree: (packages) => globalThis.asked.push(packages) > 0 && options.registry.agrees,
  };
  const sandbox = createSandbox({ url: "/dist/sandbox", schemas: globalThis.engine, ...options, registry });
  const stack = await globalThis.engine.selectStack({ project: "shop", stack: name, connection });
  for (const [key, value] of Object.entries(config)) await stack.setConfig(key, value, { secret: key === "password" });
  const tarballs = project?.tarballs?.map((bytes) => new Uint8Array(bytes));
  const program = sandbox.program({ files, ...project, tarballs });
  const events = [];
  const { result, code } = await stack[operation]({
    program,
    showSecrets: true,
    onEvent: (event) => events.push(event),
  }).then(
    (result) => ({ result }),
    (error) => (error.result ? error : Promise.reject(error)),
  );
  const { outputs, changes, diagnostics } = result;
  const stored = JSON.parse(await stack.export({ showSecrets: true })).deployment.resources ?? [];
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  return { code, outputs, changes, diagnostics, errors, events, stored, asked: globalThis.asked };
}

export function sharePage(launch = launchChromium, serveOptions = {}) {
  const shared = {
    page: undefined,
    site: undefined,
    /** `run` operates on a new stack, and `files` may be the text of an index.ts. */
    stack() {
      const stack = `stack-${++stacks}`;
      const run =
        (operation) =>
        (files, more = {}) =>
          shared.page.evaluate(operate, {
            stack,
            operation,
            files: typeof files === "string" ? { "index.ts": files } : files,
            ...more,
          });
      return { name: stack, preview: run("preview"), up: run("up") };
    },
  };
  let stacks = 0;
  let browser: Browser | undefined;
  beforeAll(async () => {
    [browser, shared.site] = await Promise.all([launch(), servePage("test/browser/typescript/page", serveOptions)]);
    shared.page = await browser.newPage();
    await shared.page.goto(shared.site.url);
    await shared.page.waitForFunction(() => globalThis.stackstep);
  });
  afterAll(() => Promise.all([browser?.close(), shared.site?.close()]));
  return shared;
}

/** What the errors of a run say, and where. */
export const errorsOf = ({ errors }) =>
  errors.map(({ code, message, range }) => ({ code, message, at: range && `${range.file}:${range.start.line}` }));
