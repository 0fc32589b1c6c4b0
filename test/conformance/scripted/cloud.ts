// The scripted cloud behind the `test` and `legacy` providers. Both the recorder and our engine use it.
import { nameOf, typeOf } from "../../../src/model/urn.ts";
import { deepEqual, isObject, mapValues, own, reveal, UNKNOWN } from "../../../src/model/values.ts";
import { InitFailedError } from "../../../src/ports/provider.ts";

const REPLACING = new Set(["key", "name"]);

function leafChanges(before, after, path, root) {
  if (deepEqual(before, after)) return [];
  if (isObject(before) && isObject(after)) {
    return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) => {
      const plain = /^\w+$/.test(key);
      const next = plain ? (path ? `${path}.${key}` : key) : `${path}["${key}"]`;
      return leafChanges(own(before, key), own(after, key), next, root ?? key);
    });
  }
  if (Array.isArray(before) && Array.isArray(after)) {
    const length = Math.max(before.length, after.length);
    return Array.from({ length }, (_, i) => leafChanges(before[i], after[i], `${path}[${i}]`, root)).flat();
  }
  const kind = before === undefined ? "add" : after === undefined ? "delete" : "update";
  return [{ path, root, kind: REPLACING.has(root) ? `${kind}-replace` : kind }];
}

async function diffConfig({ oldInputs, news }) {
  const changed = (key) => !deepEqual(reveal(oldInputs[key]), reveal(news[key]));
  const diffs = ["label", "region", "version"].filter(changed);
  return { changes: diffs.length ? "some" : "none", diffs, replaces: diffs.filter((key) => key === "region") };
}

export class Cloud {
  objects = new Map(); // id -> { inputs, revision }
  created = new Map(); // resource name -> objects created under it so far
  calls = [];
  failures = {};
  /** What the run's hooks were told. Their calls are among the cloud's, to show the order. */
  told = [];
  hear = (call, request) => {
    this.calls.push(call);
    this.told.push(request);
  };

  begin(run) {
    this.calls = [];
    this.told = [];
    this.failures = run.fail ?? {};
    this.failuresLeft = mapValues(this.failures, () => run.failTimes ?? Number.POSITIVE_INFINITY);
    for (const [id, change] of Object.entries(run.cloud ?? {})) {
      const old = this.objects.get(id) ?? { inputs: {}, revision: 1 };
      if (change === null) this.objects.delete(id);
      else this.objects.set(id, { ...old, inputs: { ...old.inputs, ...change } });
    }
  }

  outputs(id) {
    const { inputs, revision } = this.objects.get(id);
    return { ...inputs, arn: `arn:${id}`, revision };
  }

  /** The cloud as a `ProviderHost`. */
  host() {
    return { load: async ({ name }) => this.provider(name !== "legacy") };
  }

  /** One provider instance. One that is not `modern` has no secrets, previews, CheckConfig or DiffConfig. */
  provider(modern) {
    let region = "none";
    const fails = (urn, how) => this.failures[nameOf(urn)] === how && this.failuresLeft[nameOf(urn)]-- > 0;
    const generation = (urn) => (this.created.get(nameOf(urn)) ?? 0) + 1;
    const call = (method, id, urn) => {
      const failed = fails(urn, method);
      this.calls.push(`${method} ${id} @${region}${failed ? " failed" : ""}`);
      if (failed) throw new Error(`scripted ${method} failure`);
    };
    const answer = (id) => ({
      outputs: this.outputs(id),
      ...(this.objects.get(id).inputs.volatile && { refreshBeforeUpdate: true }),
    });
    const store = (id, urn, inputs, revision) => {
      this.objects.set(id, { inputs, revision });
      if (fails(urn, "init")) throw new InitFailedError({ id, inputs, ...answer(id) }, ["did not become healthy"]);
      return answer(id);
    };
    return {
      ...(modern && { checkConfig: async ({ news }) => ({ inputs: news }), diffConfig }),
      configure: async ({ args }) => {
        region = reveal(args.region) ?? "none";
        return { acceptSecrets: modern, supportsPreview: modern };
      },
      check: async ({ urn, olds, news }) => ({
        inputs: { name: olds.name ?? `${nameOf(urn)}-v${generation(urn)}`, ...news },
        failures: fails(urn, "check") ? [{ property: "value", reason: "scripted check failure" }] : [],
      }),
      diff: async ({ urn, oldInputs, news }) => {
        if (fails(urn, "diff")) throw new Error("scripted diff failure");
        if (typeOf(urn).endsWith(":Opaque")) return { changes: "unknown" };
        const changes = leafChanges(reveal(oldInputs), reveal(news), "");
        const diffs = [...new Set(changes.map((c) => c.root))].sort();
        const replaces = diffs.filter((key) => REPLACING.has(key));
        return {
          changes: diffs.length ? "some" : "none",
          diffs,
          replaces,
          deleteBeforeReplace: replaces.length > 0 && news.exclusive === true,
          detailedDiff: typeOf(urn).endsWith(":Coarse")
            ? undefined
            : Object.fromEntries(changes.map((c) => [c.path, { kind: c.kind, inputDiff: true }])),
        };
      },
      create: async ({ urn, inputs, preview }) => {
        if (preview) return { id: "", outputs: { ...inputs, arn: UNKNOWN, revision: UNKNOWN } };
        const id = `${nameOf(urn)}-${generation(urn)}`;
        call("create", id, urn);
        this.created.set(nameOf(urn), generation(urn));
        return { id, ...store(id, urn, inputs, 1) };
      },
      update: async ({ urn, id, oldOutputs, news, preview }) => {
        if (preview) return { outputs: { ...news, arn: `arn:${id}`, revision: UNKNOWN } };
        call("update", id, urn);
        return store(id, urn, news, (reveal(oldOutputs.revision) ?? 0) + 1);
      },
      delete: async ({ urn, id }) => {
        call("delete", id, urn);
        this.objects.delete(id);
      },
      read: async ({ urn, id }) => {
        call("read", id, urn);
        if (!this.objects.has(id)) return undefined;
        return { id, inputs: this.objects.get(id).inputs, ...answer(id) };
      },
      invoke: async ({ args }) => ({ outputs: { result: `${reveal(args.value)}@${region}` } }),
    };
  }
}
