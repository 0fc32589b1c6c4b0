// A stack in Chromium, on a gateway that has Terraform providers.
import { startCommand } from "../../browser/support/servers.ts";
import { providerMirror } from "./tools.ts";

/** `env` is all that the providers learn of where to connect. */
export async function terraformStack(page, names, env = {}) {
  const token = crypto.randomUUID();
  const providers = names.flatMap((name) => ["--terraform", `${name}=${providerMirror()}`]);
  const { url } = await startCommand(
    ["gateway", "--port", "0", "--origin", "http://127.0.0.1:*", ...providers],
    { ...env, STACKSTEP_GATEWAY_TOKEN: token, CHECKPOINT_DISABLE: "1" },
    /http:\/\/127\.0\.0\.1:\d+/,
  );
  const stack = await page.evaluateHandle(
    async (gateway) => {
      const engine = await stackstep.openEngine();
      return engine.selectStack({ project: "shop", stack: "dev", connection: { gateway } });
    },
    { url, token },
  );

  /** A run that fails gives its result too. */
  const call = (method, ...args) =>
    stack.evaluate(
      (stack, [method, args]) => stack[method](...args).catch((error) => error.result ?? Promise.reject(error)),
      [method, args],
    );

  /** Gives the result, with `ops`: what happens to each resource that changes, by name. */
  async function attempt(method, body = undefined, options = {}) {
    const program = body && JSON.stringify({ name: "shop", runtime: "yaml", ...body });
    const result = await call(method, { ...(program && { program }), ...options });
    const changed = result.changes.filter(({ op, type }) => op !== "same" && !type.startsWith("pulumi:"));
    return { ...result, ops: Object.fromEntries(changed.map(({ name, op }) => [name, op])) };
  }

  async function run(...args) {
    const result = await attempt(...args);
    if (result.status === "succeeded") return result;
    throw new Error(`${args[0]} failed:\n${result.diagnostics.map(({ message }) => message).join("\n")}`);
  }
  return { attempt, run, call };
}
