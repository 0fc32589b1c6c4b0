// A browser profile whose tabs are engines, a cloud that records its calls, and programs written as data.
import { onTestFinished } from "vitest";
import { STACK_TYPE } from "../../src/model/urn.ts";
import { deepEqual, reveal, UNKNOWN } from "../../src/model/values.ts";
import { engineOn } from "../../src/stack/engine.ts";
import { broadcastChannel } from "../../src/store/database.ts";
import { localLocks } from "../../src/store/locks.ts";
import { memoryStore } from "../../src/store/memory.ts";

export const dev = { project: "shop", stack: "dev" };
export const TYPE = "test:index:Thing";
export const urnOf = (name, stack = "dev") => `urn:pulumi:${stack}::shop::${TYPE}::${name}`;
export const never = new Promise(() => {});

export function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** `around(writes, commit)` takes the place of each commit, and `onScan` hears of each read of a range. */
export function profile(records = new Map()) {
  const locks = localLocks();
  const name = crypto.randomUUID();
  return {
    records,
    locks,
    tab({ around = (_writes, commit) => commit(), onScan = (_found) => {}, ...options } = {}) {
      const inner = memoryStore(records);
      const store = {
        ...inner,
        commit: async (writes) => around(writes, () => inner.commit(writes)),
        async scan(range) {
          const found = await inner.scan(range);
          onScan(found);
          return found;
        },
      };
      const engine = engineOn({ store, locks, channel: broadcastChannel(name) }, options);
      onTestFinished(() => void engine.close({ abrupt: true }));
      return engine;
    },
  };
}

export const bytesOf = (values) =>
  [...values].reduce((sum, value) => sum + (value?.data?.byteLength ?? JSON.stringify(value ?? 0).length), 0);

/** A change of `zone` replaces an object. `around(call, act)` takes the place of each call. */
export function fakeCloud({ acceptSecrets = true } = {}) {
  const objects = new Map();
  const outcomes = new Map();
  const calls = [];
  let made = 0;
  const methods = {
    check: ({ news }) => ({ inputs: news }),
    diff({ oldInputs, news }) {
      const diffs = Object.keys({ ...oldInputs, ...news }).filter((key) => !deepEqual(oldInputs[key], news[key]));
      return { changes: diffs.length ? "some" : "none", diffs, replaces: diffs.filter((key) => key === "zone") };
    },
    create({ urn, inputs, operationId }) {
      const id = `id-${++made}`;
      objects.set(id, { id, urn, operationId, inputs, outputs: { ...inputs, arn: `arn:${id}` } });
      return { id, outputs: objects.get(id).outputs };
    },
    read: ({ id }) => objects.get(id) && { id, inputs: objects.get(id).inputs, outputs: objects.get(id).outputs },
    update({ id, news }) {
      objects.set(id, { ...objects.get(id), inputs: news, outputs: { ...news, arn: `arn:${id}` } });
      return { outputs: objects.get(id).outputs };
    },
    delete: ({ id }) => void objects.delete(id),
  };

  function host({ around = (_call, act) => act(), keepsOutcomes = false } = {}) {
    const provider = { configure: async () => ({ acceptSecrets }) };
    for (const [method, answer] of Object.entries(methods)) {
      provider[method] = async (request) =>
        around({ method, name: request.urn.split("::").at(-1), request }, () => {
          calls.push(`${method} ${request.urn.split("::").at(-1)}`);
          const result = answer(request);
          if (request.operationId) outcomes.set(request.operationId, { status: "succeeded", ...result });
          return result;
        });
    }
    const collect = async (id) => outcomes.get(id) ?? { status: "failed", message: "It never ran" };
    return { load: async () => provider, ...(keepsOutcomes && { collect }) };
  }
  const changes = () => calls.filter((call) => /^(create|update|delete) /.test(call));
  return { objects, calls, changes, host };
}

/** `resources` maps names to inputs. `after` names a resource whose `arn` becomes `zone` or, with `as`, another input. */
export function program(resources, outputs = {}) {
  return async (monitor, run) => {
    const root = await monitor.registerResource({ type: STACK_TYPE, name: `${run.project}-${run.stack}` });
    const registered = new Map();
    for (const [name, { after, as = "zone", options, ...inputs }] of Object.entries(resources)) {
      const register = async () => {
        const used = after && (await registered.get(after));
        return monitor.registerResource({
          type: TYPE,
          name,
          custom: true,
          parent: root.urn,
          inputs: used ? { ...inputs, [as]: used.outputs.arn ?? UNKNOWN } : inputs,
          ...(used && { dependencies: [used.urn], propertyDependencies: { [as]: [used.urn] } }),
          ...options,
        });
      };
      registered.set(name, register());
    }
    await Promise.all(registered.values());
    await monitor.registerResourceOutputs(root.urn, outputs);
  };
}

export const things = (snapshot) => snapshot.resources.filter((resource) => resource.type === TYPE);
export const namesIn = async (stack, options?) =>
  things(await stack.snapshot(options))
    .map(({ urn }) => urn.split("::").at(-1))
    .sort();

export const objectsIn = (holders) => Object.fromEntries([...holders].map(({ id, outputs }) => [id, reveal(outputs)]));

/** A real stack on a new profile and a new cloud. */
export async function realStack({ cloud = fakeCloud(), provider = {}, tab = {}, ...options } = {}) {
  const browser = profile();
  const engine = browser.tab({ host: cloud.host(provider), ...tab });
  const reopen = (more = {}) => browser.tab({ host: cloud.host() }).selectStack({ ...dev, ...more });
  return { browser, cloud, engine, reopen, stack: await engine.selectStack({ ...dev, ...options }) };
}

const sorted = (items) =>
  items
    .map((item) => [JSON.stringify(item), item])
    .sort(([a], [b]) => Number(a > b) - Number(a < b))
    .map(([, item]) => item);
/** A result to compare with another. A run does not promise an order for what does not depend on each other. */
export const unordered = ({ changes, diagnostics, ...rest }) => ({
  ...rest,
  changes: sorted(changes),
  diagnostics: sorted(diagnostics),
});

export const failure = (promise) =>
  promise.then(
    () => Promise.reject(new Error("It did not fail")),
    (error) => error,
  );

/** A provider's `around` that holds one call, such as "create a", until `release`. */
export function holding(wanted) {
  const [reached, released] = [gate(), gate()];
  const around = async ({ method, name }, act) => {
    if (`${method} ${name}` === wanted) {
      reached.open();
      await released.opened;
    }
    return act();
  };
  return { around, reached: reached.opened, release: released.open };
}
