import { onTestFinished } from "vitest";
import { defineProgram } from "../../src/entries/program.ts";
import { createEngine } from "../../src/stack/engine.ts";

/** A simulated stack in memory, on the real engine. */
export async function openStack(options = {}) {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  return stackOn(engine, options);
}

export async function stackOn(engine, options = {}) {
  const stack = await engine.selectStack({ project: "shop", stack: "dev", ...options });
  return {
    engine,
    stack,
    preview: (body, more = {}) => stack.preview({ program: defineProgram(body), ...more }),
    up: (body, more = {}) => stack.up({ program: defineProgram(body), ...more }),
    /** By name, with secrets open in their envelopes. */
    async state() {
      const { resources } = await stack.snapshot({ showSecrets: true });
      return Object.fromEntries(resources.map((resource) => [nameOf(resource.urn), resource]));
    },
  };
}

export const nameOf = (urn) => urn.split("::")[3];

/** What a run does to the resources that the program declares, by name. */
export const opsOf = ({ changes }) =>
  Object.fromEntries(
    changes
      .filter(({ type, op }) => !/^pulumi:(pulumi:Stack$|providers)/.test(type) && op !== "same")
      .map(({ name, op }) => [name, op]),
  );
