// The page's half of a dynamic provider: it runs the author's methods, and answers the engine with plain data.
import { messageOf, StackstepError } from "../../model/errors.ts";
import { isObject, type Properties, type Value } from "../../model/values.ts";
import type { DynamicAnswer, DynamicCall, DynamicMethod } from "../../ports/dynamic.ts";
import { formatReference } from "../../providers/dynamic/reference.ts";
import { configOf } from "./config.ts";
import type { DefinedDynamicProvider, DynamicBinding, DynamicIdentity, DynamicMethods } from "./dynamic-types.ts";
import { output, secret } from "./output.ts";
import type { Output } from "./output-types.ts";

type Methods = Partial<Record<DynamicMethod, (...args: readonly Value[]) => unknown>>;

/** `undefined` if it cannot be written as JSON. */
function asData(value: unknown): Properties | undefined {
  try {
    const data = JSON.parse(JSON.stringify(value ?? {}));
    return isObject(data) ? data : {};
  } catch {
    return undefined;
  }
}

/** `fetch` rejects with a plain `TypeError`, so only its words tell a lost request or body from a bug. */
const NETWORK_FAILURE =
  /^(fetch failed|terminated|failed to fetch|load failed|network ?error|the network connection|the internet connection|error in (body|input) stream|content-length header of network)/i;

/** Whether the error, or one that caused it, leaves open if the call changed anything. */
function isOutcomeUnknown(error: unknown): boolean {
  const chain = new Set([error]);
  for (const each of chain) {
    const { name, code, cause } = (each ?? {}) as { name?: unknown; code?: unknown; cause?: unknown };
    if (code === "outcome-unknown" || name === "AbortError" || name === "TimeoutError" || name === "NetworkError")
      return true;
    if (name === "TypeError" && NETWORK_FAILURE.test(messageOf(each))) return true;
    chain.add(cause);
  }
  return false;
}

async function answer(methods: Methods, method: DynamicMethod, args: readonly Value[]): Promise<DynamicAnswer> {
  if (typeof methods[method] !== "function") return { status: "absent" };
  const isMaking = method === "create" || method === "update";
  try {
    const returned = await methods[method](...structuredClone(args));
    const result = method === "delete" ? {} : asData(returned);
    if (result) return { status: "answered", result };
    const message = `The result of ${method} cannot be written as JSON`;
    // The object exists all the same, and must reach the state.
    const id = method === "create" ? (returned as { id?: unknown }).id : args[0];
    const outputs = method === "update" ? (args[1] as Properties) : {};
    return isMaking && id
      ? { status: "unhealthy", id: String(id), outputs, reasons: [message] }
      : { status: "failed", message, unknown: true };
  } catch (error) {
    const { id, properties, reasons } = (error ?? {}) as { id?: unknown; properties?: unknown; reasons?: unknown };
    if (!isMaking || !id) return { status: "failed", message: messageOf(error), unknown: isOutcomeUnknown(error) };
    const listed = Array.isArray(reasons) && reasons.length > 0 ? reasons.map(String) : [messageOf(error)];
    return { status: "unhealthy", id: String(id), outputs: asData(properties) ?? {}, reasons: listed };
  }
}

/**
 * Defines a provider to list in a stack's `dynamicProviders`, and to pass to `dynamic` in its program. `methods` may be
 * a function of the captured data, which is called once in each run for each distinct value. Use that form whenever
 * `configure` keeps anything.
 */
export function defineDynamicProvider<Inputs extends object, Outputs extends object = Inputs, Captured = undefined>(
  identity: DynamicIdentity,
  methods: DynamicMethods<Inputs, Outputs> | ((captured: Captured) => DynamicMethods<Inputs, Outputs>),
): DefinedDynamicProvider<Inputs, Outputs, Captured> {
  const { name, version } = identity;
  if (typeof name !== "string" || typeof version !== "string" || !name || !version) {
    throw new StackstepError("invalid-argument", "A dynamic provider needs a name and a version, both text");
  }
  const sessions = new Map<string, Methods>();

  async function configure(call: DynamicCall & { method: "configure" }): Promise<DynamicAnswer> {
    try {
      const instance = typeof methods === "function" ? methods(call.captured as Captured) : methods;
      if (typeof instance?.create !== "function") return { status: "failed", message: "it has no create method" };
      await instance.configure?.({ config: configOf(call.project, call.config) });
      sessions.set(call.session, instance as unknown as Methods);
      return { status: "answered", result: {} };
    } catch (error) {
      return { status: "failed", message: messageOf(error) };
    }
  }

  async function handle(call: DynamicCall): Promise<DynamicAnswer> {
    if (call.method === "configure") return configure(call);
    const instance = sessions.get(call.session);
    if (!instance) return { status: "failed", message: `The dynamic provider "${name}" is not configured` };
    if (call.method !== "close") return answer(instance, call.method, call.args);
    sessions.delete(call.session);
    return { status: "answered", result: {} };
  }

  const base = { name, version, secret: identity.secret };
  return { ...base, handle, capturing: (captured) => ({ ...base, captured }) };
}

/** The value of `__provider`. */
export function providerProperty(binding: DynamicBinding<unknown, unknown>): Output<string> {
  const { name, version } = binding;
  const text = output(binding.captured).apply((captured) =>
    formatReference({ name, version, captured: captured as Value }),
  );
  return binding.secret === false ? text : secret(text);
}
