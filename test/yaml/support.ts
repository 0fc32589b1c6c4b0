import { runDeployment } from "../../src/engine/deployment.ts";
import { EMPTY_SNAPSHOT } from "../../src/model/resource.ts";
import { nameOf } from "../../src/model/urn.ts";
import { projectConfigOf, virtualFolder, yamlProgram } from "../../src/program/yaml/program.ts";
import { parseSchema } from "../../src/providers/schema/parse.ts";
import { createSimulation } from "../../src/providers/simulation/simulation.ts";
import { memorySimulationStore } from "../../src/providers/simulation/store.ts";

export async function simulationWith(schemas = []) {
  const parsed = await Promise.all(schemas.map((each) => (each.resource ? each : parseSchema(JSON.stringify(each)))));
  const schema = async (name) => parsed.find((each) => each.name === name);
  return createSimulation({ store: memorySimulationStore(), schema });
}

/**
 * A stack on the real engine and the simulated cloud. With `real`, the program is not told that the cloud is simulated,
 * so it makes nothing up.
 */
export async function openStack({ schemas, real, stacks = {}, snapshot = EMPTY_SNAPSHOT, ...defaults } = {}) {
  const { host, packages, cloud } = await simulationWith(schemas);
  const stack = {
    snapshot,
    cloud,
    preview: (yaml, options) => run(yaml, options, undefined),
    up: (yaml, options) => run(yaml, options, journal),
    destroy: () => run(undefined, {}, journal),
    resource: (name) => stack.snapshot.resources.find(({ urn }) => nameOf(urn) === name),
  };
  const journal = { append: async () => {} };
  async function run(yaml, given, journal) {
    const { config, files, folder = virtualFolder(files), placeholders, ...options } = { ...defaults, ...given };
    const known = real ? { schema: packages.schema } : packages;
    const program = yaml !== undefined && yamlProgram({ yaml, placeholders, ...folder }, known);
    const result = await runDeployment({
      operation: { kind: program ? "update" : "destroy" },
      program,
      organization: "acme",
      project: "shop",
      stack: "dev",
      config: { ...projectConfigOf(yaml ?? ""), ...config },
      snapshot: stack.snapshot,
      providers: host,
      journal,
      lookUpStack: async (name) => stacks[name] ?? (placeholders ? {} : undefined),
      options: { showSecrets: true, ...options },
    });
    stack.snapshot = result.snapshot;
    return result;
  }
  return stack;
}

/** Diagnostics as `line:column message`. */
export const problemsOf = ({ diagnostics }, severity = "error") =>
  diagnostics
    .filter((diagnostic) => diagnostic.severity === severity)
    .map(({ range, message }) => `${range?.start.line}:${range?.start.column} ${message}`);

export function succeeded(result) {
  if (result.status !== "succeeded") throw new Error(problemsOf(result).join("\n"));
  return result;
}

/** What a run changes, as `op name`. */
export const changesOf = (result) =>
  succeeded(result)
    .changes.filter(({ op, type }) => op !== "same" && op !== "read" && !type.startsWith("pulumi:p"))
    .map(({ op, name }) => `${op} ${name}`)
    .sort();

export async function deploy(yaml, options) {
  const stack = await openStack(options);
  const result = succeeded(await stack.up(yaml));
  return Object.assign(stack, { result, outputs: result.outputs });
}

export const errorsOf = async (yaml, options) => problemsOf(await (await openStack(options)).preview(yaml));
