// A provider that gives back what it is sent: unmarked, moved, reworded, and in every message that it can.
import { defineDynamicProvider } from "../../../src/entries/program.ts";
import { StackstepError } from "../../../src/model/errors.ts";
import { formatPath } from "../../../src/model/paths.ts";
import {
  deepEqual,
  isPlainObject,
  mapChildren,
  reveal,
  SIGNATURE,
  secret,
  UNKNOWN,
} from "../../../src/model/values.ts";
import { InitFailedError } from "../../../src/ports/provider.ts";
import { type Case, PLANTED } from "./cases.ts";
import { THING } from "./programs.ts";

const ANY = Object.fromEntries(["p", "list", "size", "echo", "key"].map((key) => [key, { $ref: "pulumi.json#/Any" }]));
const SHAPE = { inputProperties: ANY, properties: ANY };
export const SCHEMA = JSON.stringify({
  name: "t",
  provider: SHAPE,
  resources: { [THING]: SHAPE, "t:index:Source": SHAPE, "t:index:Group": { ...SHAPE, isComponent: true } },
  functions: { "t:index:get": { inputs: { properties: ANY }, outputs: { properties: ANY } } },
});

const goJson = (text: string) =>
  JSON.stringify(text).replace(/[^ -~]|[<>&]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

const WORDINGS = {
  raw: (text) => text,
  trimmed: (text) => `'${text.trim()}'`,
  lines: (text) => text.replace(/\r?\n/g, "\n[plugin] "),
  json: (text) => JSON.stringify(text),
  goJson,
  twice: (text) => JSON.stringify(`{"value":${goJson(text)}}`),
  url: (text) => `https://cloud.test/${encodeURIComponent(text)}`,
  query: (text) => `?${new URLSearchParams({ value: text })}`,
  urlOfJson: (text) => encodeURIComponent(goJson(text)),
};

/** The texts, numbers and keys that hold the secret. */
function plantedIn(value): string[] {
  if (typeof value !== "object" || value === null) return PLANTED.test(value) ? [String(value)] : [];
  return [...Object.keys(value), ...Object.values(value)].flatMap(plantedIn);
}

function pathsIn(value, path: (string | number)[] = []): string[] {
  if (Array.isArray(value)) return value.flatMap((item, i) => pathsIn(item, [...path, i]));
  if (!isPlainObject(value)) return [formatPath(path)];
  return Object.entries(value).flatMap(([key, item]) => pathsIn(item, [...path, key]));
}

const reversed = (value) =>
  Array.isArray(value) ? value.map(reversed).reverse() : value?.[SIGNATURE] ? value : mapChildren(value, reversed);

export function carelessProviders({ provider: manner, secret: text }: Case) {
  const { acceptSecrets, supportsPreview, keepsMarks, echo, fault, at } = manner;
  const outcomes = new Map();
  const objects = new Map();
  let created = 0;
  const state = { failing: true, heard: false };
  const quote = (value) => plantedIn(value).map(WORDINGS[manner.wording]).join(" and ");
  const back = (value) => (keepsMarks ? value : reveal(value));

  function outputsOf(inputs = {}, config = {}) {
    const given = back({ ...config, ...inputs });
    const p = given.p ?? null;
    const forms = {
      same: () => ({ echo: p }),
      moved: () => ({ echo: p, p: "gone" }),
      nested: () => ({ echo: { deep: [{ given }] } }),
      reversed: () => ({ ...reversed(given), echo: reversed(p) }),
      embedded: () => ({ echo: `arn:${quote(given)}` }),
      asKey: () => ({ echo: { [`k-${quote(given)}`]: true } }),
    };
    return { ...given, ...forms[echo]() };
  }

  /** Fails as drawn, the first time that the method is called with the secret. */
  function hear(method: string, sent, made?, operationId?: string) {
    const words = quote(sent);
    state.heard ||= words !== "";
    if (method !== at || !words || !state.failing || fault === "none") return undefined;
    state.failing = false;
    if (fault === "refuse" && (method === "check" || method === "invoke"))
      return pathsIn(reveal(sent.inputs)).map((property) => ({ property, reason: `it cannot be ${words}` }));
    if (fault === "unhealthy" && made) throw new InitFailedError(made, [`${words} is not ready`]);
    if (fault !== "lost" || !operationId) throw new Error(`bad value ${words}`);
    const unhealthy = { status: "init-failed", object: made, reasons: [words] };
    outcomes.set(operationId, made && supportsPreview ? unhealthy : { status: "succeeded", ...made });
    throw new StackstepError("outcome-unknown", `no answer for ${words}`);
  }

  function load(_plugin, _run, log) {
    let config = {};
    const called = (method, inputs, made?, operationId?) => {
      const words = quote([inputs, config]);
      if (words) log({ severity: "info", message: `${method} with ${words}` });
      return hear(method, { inputs, config }, made, operationId);
    };
    function change(method, { urn, id = `id-${++created}`, preview, operationId }, inputs, olds = {}) {
      const outputs = urn.includes("Source") ? { key: secret(text) } : outputsOf(inputs, config);
      const made = { id, outputs: { ...outputs, ...(olds.p && { before: back(olds.p) }) } };
      if (preview) return { id: "", outputs: inputs.p === UNKNOWN ? {} : made.outputs };
      const store = () => objects.set(id, { inputs: back(inputs), outputs: made.outputs });
      try {
        called(method, inputs, made, operationId);
      } catch (error) {
        // Any other error says that nothing changed.
        if (error instanceof StackstepError) store();
        throw error;
      }
      store();
      return made;
    }
    return {
      getSchema: async () => SCHEMA,
      checkConfig: async ({ news }) => ({ inputs: back(news) }),
      async configure({ args }) {
        config = args;
        called("configure", args);
        return { acceptSecrets, supportsPreview };
      },
      check: async ({ olds, news }) => ({ failures: called("check", { ...olds, ...news }), inputs: back(news) }),
      async diff({ oldInputs, news }) {
        called("diff", [oldInputs, news]);
        if (deepEqual(reveal(oldInputs), reveal(news))) return { changes: "none" };
        const kind = echo === "moved" ? "update-replace" : "update";
        const paths = [oldInputs, news].flatMap((bag) => pathsIn(reveal(bag))).filter(Boolean);
        return { changes: "some", diffs: paths, detailedDiff: Object.fromEntries(paths.map((p) => [p, { kind }])) };
      },
      create: async (request) => change("create", request, request.inputs),
      update: async (request) => change("update", request, request.news, request.oldInputs),
      async delete({ id, oldInputs, operationId }) {
        called("delete", oldInputs, undefined, operationId);
        objects.delete(id);
      },
      async read({ id, inputs, outputs }) {
        const stored = objects.get(id) ?? { inputs: inputs ?? {}, outputs: outputsOf(inputs, config) };
        const found = { id, inputs: reveal(stored.inputs), outputs: reveal(stored.outputs) };
        called("read", { ...outputs, ...inputs }, found);
        return found;
      },
      invoke: async ({ args }) => ({ failures: called("invoke", args), outputs: outputsOf(args, config) }),
      async construct({ type, name, parent, inputs }, monitor) {
        called("construct", inputs);
        const { urn } = await monitor.registerResource({ type, name, parent, inputs: back(inputs) });
        const outputs = outputsOf(inputs, config);
        await monitor.registerResource({ type: THING, name: "child", custom: true, parent: urn, inputs: outputs });
        await monitor.registerResourceOutputs(urn, outputs);
        return { urn, outputs };
      },
    };
  }

  function answer(method: string, inputs, id: string) {
    const made = { id, outputs: outputsOf(inputs) };
    try {
      hear(method, { inputs }, made, "dynamic");
    } catch (error) {
      throw error instanceof InitFailedError ? { id, properties: made.outputs, reasons: error.reasons } : error;
    }
    return { id, outs: made.outputs, props: made.outputs };
  }
  const dynamic = defineDynamicProvider(
    { name: "careless", version: "1" },
    {
      create: (inputs) => answer("create", inputs, "dynamic"),
      update: (id, _olds, news) => answer("update", news, id),
      read: (id, props) => answer("read", props, id),
    },
  );
  const collect = async (id) => outcomes.get(id) ?? { status: "unknown" };
  return { load: async (...args: [unknown, unknown, unknown]) => load(...args), collect, dynamic, state };
}
