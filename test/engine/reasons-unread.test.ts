// Reasons never control: with every one of them wrong, the recorded runs still give Pulumi's steps, calls and state.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { KNOWN_DIFFERENCES } from "../conformance/known-differences.ts";
import { playCase } from "../conformance/play.ts";
import { ScriptedStack } from "../conformance/scripted/stack.ts";

const wrong = vi.hoisted(() => ({ kind: "tainted" }));

vi.mock("../../src/plan/steps.ts", async (original) => {
  const steps = await original();
  return {
    ...steps,
    step: (parts) => ({ ...steps.step(parts), reason: wrong }),
    removal: (...parts) => ({ ...steps.removal(...parts), reason: wrong }),
  };
});

vi.mock("../../src/plan/identity.ts", async (original) => {
  const identity = await original();
  const reason = { get: () => wrong, set() {} };
  return { ...identity, identify: (...parts) => Object.defineProperty(identity.identify(...parts), "reason", reason) };
});

const folder = join(import.meta.dirname, "../conformance/cases");
const known = KNOWN_DIFFERENCES.flatMap(({ cases }) => cases);
const named = readdirSync(folder)
  .map((file) => file.replace(/\.json$/, ""))
  .filter((name) => !/^(random|drawn)-/.test(name) && !known.includes(name));

test.each(named)("%s", async (name) => {
  const { differences } = await playCase(JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8")));
  expect(differences).toEqual([]);
});

test("in a preview an imported object is settled, and a new one is not", async () => {
  const settled = [];
  const program = async (monitor) => {
    const declare = (fields) => monitor.registerResource({ type: "test:index:Thing", custom: true, ...fields });
    settled.push((await declare({ name: "a", import: "a-0", inputs: { name: "a" } })).settled);
    settled.push((await declare({ name: "b" })).settled);
  };
  const { changes } = await new ScriptedStack().run({ op: "preview", cloud: { "a-0": { name: "a" } } }, { program });
  expect(changes.map(({ reason }) => reason.kind)).toEqual([wrong.kind, wrong.kind]);
  expect(settled).toEqual([true, false]);
});
