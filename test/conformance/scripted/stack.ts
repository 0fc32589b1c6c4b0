// A stack on our engine, over the scripted cloud and a journal in memory.
import { runDeployment } from "../../../src/engine/deployment.ts";
import { EMPTY_SNAPSHOT } from "../../../src/model/resource.ts";
import { Cloud } from "./cloud.ts";
import { policyPack } from "./policies.ts";
import { fullUrn, PROJECT, STACK, scriptedProgram } from "./program.ts";

export class ScriptedStack {
  cloud = new Cloud();
  snapshot = EMPTY_SNAPSHOT;
  plan;

  /** Takes a run as a case writes it. `overrides` go into the engine's request. */
  async run(run, { concurrently, ...overrides } = {}) {
    const { op, options = {} } = run;
    this.cloud.begin(run);
    const before = this.snapshot;
    const entries = [];
    const events = [];
    const lists = ["targets", "replace", "exclude"].map((name) => [name, options[name]?.map(fullUrn)]);
    const isUpdate = op === "up" || op === "preview";
    const result = await runDeployment({
      operation: isUpdate ? { kind: "update" } : { kind: op, ...run.operation },
      program:
        isUpdate || options.runProgram ? scriptedProgram(run, { concurrently, onHook: this.cloud.hear }) : undefined,
      project: PROJECT,
      stack: STACK,
      config: run.config ?? {},
      snapshot: before,
      journal: op === "preview" ? undefined : { append: async (entry) => void entries.push(entry) },
      providers: this.cloud.host(),
      policies: run.policies && [policyPack(run.policies)],
      options: {
        parallel: 1,
        ...options,
        ...Object.fromEntries(lists),
        plan: options.usePlan ? this.plan : options.plan,
      },
      onEvent: (event) => events.push(event),
      ...overrides,
    });
    this.snapshot = result.snapshot;
    this.plan = result.plan ?? this.plan;
    return { ...result, before, entries, events, calls: this.cloud.calls };
  }

  /** An independent stack in the same condition. */
  fork() {
    const copy = Object.assign(new ScriptedStack(), { snapshot: this.snapshot, plan: this.plan });
    Object.assign(copy.cloud, { objects: new Map(this.cloud.objects), created: new Map(this.cloud.created) });
    return copy;
  }
}
