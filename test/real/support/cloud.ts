// A cloud in the test's process, behind a gRPC plugin that both the gateways and the Pulumi CLI run.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { onTestFinished } from "vitest";
import { installPlugins } from "../../conformance/recorder/launcher.ts";

export const TYPE = "test:index:Thing";

/** `things` has each resource's inputs by its name. Each depends on the one before. */
export function yamlOf(things, more = {}) {
  const names = Object.keys(things);
  const resources = names.map((name, i) => {
    const options = { dependsOn: i > 0 ? [`\${${names[i - 1]}}`] : [] };
    return [name, { type: TYPE, properties: things[name], options }];
  });
  return JSON.stringify({ name: "shop", runtime: "yaml", resources: Object.fromEntries(resources), ...more });
}

const partsOf = (urn) => ({ stack: urn.split("::")[0].split(":")[2], name: urn.split("::").at(-1) });

/**
 * A change of `zone` replaces an object. Each has a `revision` that counts its updates, and `faults` tells of any call
 * that was made from an outdated state. `before(call)` is awaited before each call.
 */
export async function startCloud() {
  const [objects, calls, faults] = [new Map(), [], []];
  const cloud = { objects, calls, faults, before: (_call) => {} };
  const outputsOf = ({ inputs, revision }) => ({ ...inputs, revision });
  let made = 0;

  const methods = {
    check: ({ news }) => ({ inputs: news, failures: [] }),
    diff({ oldOutputs: { revision: _, ...olds }, news }) {
      const replaces = olds.zone === news.zone ? [] : ["zone"];
      return { changes: isDeepStrictEqual(olds, news) ? "none" : "some", replaces };
    },
    create({ urn, inputs, preview }) {
      const object = { id: preview ? "" : `object-${++made}`, ...partsOf(urn), inputs, revision: 0 };
      if (!preview) objects.set(object.id, object);
      return { id: object.id, outputs: outputsOf(object) };
    },
    update({ id, oldOutputs, news, preview }) {
      const old = objects.get(id);
      const object = { ...old, inputs: news, revision: old.revision + 1 };
      if (preview) return { outputs: outputsOf(object) };
      if (oldOutputs.revision !== old.revision) faults.push(`${id} is at ${old.revision}, not ${oldOutputs.revision}`);
      objects.set(id, object);
      return { outputs: outputsOf(object) };
    },
    delete({ id }) {
      if (!objects.delete(id)) faults.push(`${id} is deleted twice`);
    },
    read: ({ id }) => objects.get(id) && { id, inputs: objects.get(id).inputs, outputs: outputsOf(objects.get(id)) },
  };
  const logged = Object.entries(methods).map(([method, act]) => [
    method,
    async (request) => {
      const changes = ["create", "update", "delete"].includes(method) && !request.preview;
      const call = { method, changes, ...partsOf(request.urn), inputs: request.news ?? request.inputs };
      calls.push(call);
      await cloud.before(call);
      return act(request);
    },
  ]);
  const provider = { ...Object.fromEntries(logged), configure: () => ({ acceptSecrets: true, supportsPreview: true }) };

  const folder = mkdtempSync(join(tmpdir(), "stackstep-plugins-"));
  const launcher = await installPlugins(folder, { provider: () => provider });
  onTestFinished(() => {
    launcher.close();
    rmSync(folder, { recursive: true });
  });
  return Object.assign(cloud, {
    folder,
    plugin: join(folder, "pulumi-resource-test"),
    changesTo: (stack) =>
      calls.filter((call) => call.changes && call.stack === stack).map(({ method, name }) => `${method} ${name}`),
  });
}
