// Two ways to run a case. A stack is all that a user has; the bare deployment engine is many times quicker.
import { RunError } from "../../../src/api/run-error.ts";
import { runDeployment } from "../../../src/engine/deployment.ts";
import { writeDeployment } from "../../../src/formats/deployment.ts";
import { EMPTY_SNAPSHOT } from "../../../src/model/resource.ts";
import { virtualFolder, withDeclaredSecrets, yamlProgram } from "../../../src/program/yaml/program.ts";
import { withDynamicProviders } from "../../../src/providers/dynamic/provider.ts";
import { indexSchema } from "../../../src/providers/schema/parse.ts";
import { engineOn } from "../../../src/stack/engine.ts";
import { inspected } from "../../../src/stack/runs/inspect.ts";
import { diffSnapshots } from "../../../src/stack/state/diff.ts";
import { Stopper } from "../../../src/stack/stopper.ts";
import { memoryDatabase } from "../../../src/store/database.ts";
import { memoryStore } from "../../../src/store/memory.ts";
import { SCHEMA } from "./provider.ts";

export interface Host {
  /** Resolves to the result, or to the error. */
  run(kind: "up" | "preview" | "refresh" | "destroy" | "recover", options): Promise<unknown>;
  /** By name, what is kept and what is made from it. Secrets may be there only under their marks. */
  kept(): Promise<Record<string, unknown>>;
}

const schema = indexSchema(SCHEMA);
const packages = { schema: async () => schema };

export async function bareEngine(providers, stackConfig): Promise<Host> {
  let snapshot = EMPTY_SNAPSHOT;
  const entries: unknown[] = [];
  const diffs: unknown[] = [];
  const journal = { append: async (entry) => void entries.push(entry) };
  return {
    async run(kind, { program, onEvent, inspect }) {
      const source = typeof program === "string" && { yaml: program, ...virtualFolder({}) };
      const request = {
        project: "p",
        stack: "dev",
        operation: { kind: program ? "update" : kind, decisions: [] },
        program: source ? yamlProgram(source, packages) : program,
        config: source ? await withDeclaredSecrets(stackConfig, source, "p", packages) : stackConfig,
        providers: withDynamicProviders(providers, [providers.dynamic]),
        journal: kind === "preview" ? undefined : journal,
        snapshot,
        onEvent,
      } as never;
      const { snapshot: after, ...result } = await runDeployment(
        inspect ? inspected(request, inspect, new Stopper()) : request,
      );
      if (after !== snapshot) diffs.push(diffSnapshots(snapshot, after));
      snapshot = after;
      return result.status === "succeeded" ? result : new RunError(result);
    },
    kept: async () => ({
      export: JSON.parse(writeDeployment({ snapshot }, { showSecrets: true })),
      journal: entries,
      diffs,
    }),
  };
}

export async function wholeStack(providers, config): Promise<Host> {
  const records = new Map();
  const engine = engineOn({ ...memoryDatabase(), store: memoryStore(records) }, { host: providers });
  const stack = await engine.selectStack({ project: "p", stack: "dev", dynamicProviders: [providers.dynamic] });
  for (const [key, value] of Object.entries(config)) await stack.setConfig(key, value as never);
  return {
    run: (kind, options) => (kind === "recover" ? stack.recover([], options) : stack[kind](options)).catch((e) => e),
    async kept() {
      const history = await stack.history();
      const updates = history.map(async ({ version }) => {
        // The program is the user's own text, and is kept as it was written.
        const { program: _, ...update } = await stack.getUpdate(version);
        return [update, await stack.snapshot({ version }), version > 1 && (await stack.diff(version - 1, version))];
      });
      const kept = {
        export: JSON.parse(await stack.export({ showSecrets: true })),
        history: [history, await Promise.all(updates), await stack.outputs(), await stack.info()],
        records: JSON.stringify([...records], (_, value) =>
          value instanceof ArrayBuffer ? Buffer.from(value).toString("latin1") : value,
        ),
      };
      await engine.close();
      return kept;
    },
  };
}
