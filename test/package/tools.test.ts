import { gzipSync } from "node:zlib";
import { createEngine, secret } from "stackstep/engine";
import {
  changesOf,
  createSimulatedHost,
  describeEvent,
  describePlan,
  describeValue,
  parseEventLog,
  toPulumiEvent,
} from "stackstep/tools";
import { expect, it, onTestFinished } from "vitest";

const program = (size: string) => `resources: { web: { type: acme:Server, properties: { size: ${size} } } }`;

async function stackOn(options = {}) {
  const engine = await createEngine({ storage: "memory", ...options });
  onTestFinished(() => engine.close());
  return engine.selectStack({ project: "shop", stack: "dev" });
}

it("describes a plan, and the same plan from its gzipped log", async () => {
  const stack = await stackOn();
  await stack.up({ program: program("small") });
  expect(describePlan((await stack.preview({ program: program("small") })).changes)).toMatchObject({
    lines: [],
    hasChanges: false,
  });

  const events = [];
  const { changes } = await stack.preview({ program: program("large"), onEvent: (event) => events.push(event) });
  const plan = describePlan(changes);
  expect(plan.hasChanges).toBe(true);
  expect(plan.summary).toContain("1 update");
  expect(plan.lines).toContainEqual({ kind: "update", text: expect.stringContaining("web") });
  expect(plan.lines).toContainEqual({ kind: "property", text: '    ~ size: "small" => "large"' });

  const log = await parseEventLog(gzipSync(events.map((event) => JSON.stringify(toPulumiEvent(event))).join("\n")));
  expect(describePlan(changesOf(log.events))).toEqual(plan);
});

it("serves a real stack from a simulated host, and tells of its steps only when asked", async () => {
  const stack = await stackOn({ host: await createSimulatedHost() });
  const events = [];
  await stack.up({ program: program("small"), onEvent: (event) => events.push(event) });
  const lines = (options) => events.flatMap((event) => describeEvent(event, options) ?? []);
  expect(stack.mode).toBe("real");
  expect(lines({ progress: true })).toEqual(["  create web: started", "  create web: done"]);
  expect(lines({})).toEqual([]);
});

it("cuts a long value, and marks a secret", () => {
  expect(describeValue("x".repeat(50), 5)).toBe('"xxxx…');
  expect(describeValue([secret("a")])).toBe('[[secret] "a"]');
});
