// Takes one project through its runs, each a preview and an update, on the public engine and the stand-in providers.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createEngine, RunError } from "../../../src/entries/engine.ts";
import { nameOf, providerUrnOf } from "../../../src/model/urn.ts";
import { openProgramFolder } from "../../../src/node/disk/program-folder.ts";
import { checkIntegrity } from "../../../src/state/integrity.ts";
import { standIns } from "./providers.ts";

function only(resources, what) {
  assert.equal(resources.length, 1, `there are ${resources.length} resources for ${what}`);
  return resources[0];
}

/** What a run's `then` looks at. */
function viewOf(resources) {
  const named = (name) =>
    only(
      resources.filter(({ urn }) => nameOf(urn) === name),
      name,
    );
  const allOf = (type) => resources.filter((resource) => resource.type === type);
  const providerOf = (name) => resources.find(({ urn }) => urn === providerUrnOf(named(name).provider));
  return { resources, named, allOf, providerOf, typed: (type) => only(allOf(type), type) };
}

async function attempt(start, { fails, each }) {
  const events = [];
  const result = await start((event) => void events.push(event)).catch((error) => {
    if (error instanceof RunError) return error.result;
    throw error;
  });
  const errors = result.diagnostics.filter(({ severity }) => severity === "error");
  const messages = errors.map(({ message }) => message).join("\n");
  assert.equal(result.status, fails ? "failed" : "succeeded", messages || "it succeeded, and should have failed");
  if (fails) assert.match(messages, fails);
  const stepsOf = (name) =>
    events.flatMap(({ kind, step }) => (kind === "resource-pre" && nameOf(step.urn) === name ? step.op : []));
  const seen = { result, errors, events, stepsOf };
  each?.(seen);
  return seen;
}

/**
 * A run may have `config`, `options`, `policies`, other `stacks` to refer to, and a pattern for the error that it
 * `fails` with. The rest is what must hold: `preview` and `each` look at events; `count`, `outputs`, `echoed` (inputs
 * that are also the outputs), `has` (fields of a record) and `check` look at the state.
 */
async function playRun(engine, stack, folder, run, cloud) {
  for (const [name, outputs] of Object.entries(run.stacks ?? {})) {
    const [project, other] = name.split("/");
    await (await engine.selectStack({ project, stack: other })).up({ program: JSON.stringify({ outputs }) });
  }
  const program = await openProgramFolder(folder, []);
  const options = { ...run.options, program, config: run.config, policies: run.policies, showSecrets: true };
  const previewed = await attempt((onEvent) => stack.preview({ ...options, onEvent }), run);
  run.preview?.(previewed);
  const seen = await attempt((onEvent) => stack.up({ ...options, onEvent }), run);

  const { resources } = await stack.snapshot({ showSecrets: true });
  assert.deepEqual(checkIntegrity(resources), []);
  const view = viewOf(resources);
  const outputs = run.fails ? {} : view.typed("pulumi:pulumi:Stack").outputs;
  if (run.count) assert.equal(resources.length, run.count, `the state has ${resources.length} resources`);
  if (run.outputs) assert.deepEqual(outputs, run.outputs);
  for (const [name, values] of Object.entries(run.echoed ?? {})) {
    const { inputs, outputs } = view.named(name);
    assert.deepEqual({ name, inputs, outputs }, { name, inputs: values, outputs: values });
  }
  for (const [name, fields] of Object.entries(run.has ?? {})) {
    for (const [field, expected] of Object.entries(fields)) {
      const found = view.named(name)[field];
      const isUnset = !found || (typeof found === "object" && Object.keys(found).length === 0);
      assert.deepEqual({ name, [field]: isUnset ? undefined : found }, { name, [field]: expected });
    }
  }
  await run.check?.({ ...seen, ...view, outputs, folder, wire: cloud.wire });
}

/** The first thing that is not as expected, or `undefined`. A project with several programs has them in `0`, `1`, … */
export async function play(project, folder, runs) {
  const cloud = standIns(folder);
  const engine = await createEngine({ storage: "memory", host: cloud.host });
  let number = 0;
  try {
    const stack = await engine.selectStack({ project, stack: "test" });
    for (const run of [runs].flat()) {
      const source = existsSync(join(folder, "0")) ? join(folder, String(number)) : folder;
      number++;
      await playRun(engine, stack, source, run, cloud);
    }
    return undefined;
  } catch (error) {
    return `run ${number}: ${error.message}`;
  } finally {
    await engine.close();
  }
}
