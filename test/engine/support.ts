import { expect } from "vitest";
import { nameOf } from "../../src/model/urn.ts";
import { runFaults } from "../conformance/invariants.ts";
import { ScriptedStack } from "../conformance/scripted/stack.ts";

export { fullUrn } from "../conformance/scripted/program.ts";
export const thing = (name) => `test:index:Thing::${name}`;
export const ref = (path) => ({ $ref: path });
export const provider = (name, inputs, options) => ({ name, type: "pulumi:providers:test", inputs, ...options });

/** A scripted stack whose every run is held to the invariants. */
export class Stack extends ScriptedStack {
  static async with(program, run) {
    const stack = new Stack();
    expect((await stack.up(program, run)).status).toBe("succeeded");
    return stack;
  }

  async run(run, overrides) {
    const outcome = await super.run(run, overrides);
    expect(runFaults(outcome)).toEqual([]);
    const change = (name) => outcome.changes.find((entry) => entry.name === name);
    const errors = outcome.diagnostics.filter(({ severity }) => severity === "error");
    return { ...outcome, change, errors, calls: outcome.calls.map((call) => call.replace(" @none", "")) };
  }

  up = (program, run, overrides) => this.run({ op: "up", program, ...run }, overrides);
  preview = (program, run, overrides) => this.run({ op: "preview", program, ...run }, overrides);
  all = (name) => this.snapshot.resources.filter(({ urn }) => nameOf(urn) === name);
  get = (name) => this.all(name).find((resource) => !resource.delete);

  /** Overrides under which `change` may alter each provider. */
  tampered(change) {
    return {
      providers: {
        load: async (plugin) => {
          const loaded = await this.cloud.host().load(plugin);
          return { ...loaded, ...change(loaded, plugin) };
        },
      },
    };
  }

  /** Runs a function against the monitor, after the root stack resource. */
  withMonitor(body, overrides, op = "up") {
    const program = async (monitor) => {
      const root = await monitor.registerResource({ type: "pulumi:pulumi:Stack", name: "proj-dev" });
      const declare = (name, fields) =>
        monitor.registerResource({ type: "test:index:Thing", custom: true, name, parent: root.urn, ...fields });
      await body(monitor, declare);
    };
    return this.run({ op }, { operation: { kind: "update" }, program, ...overrides });
  }
}

export const turns = async (count = 200) => {
  for (let i = 0; i < count; i++) await undefined;
};
