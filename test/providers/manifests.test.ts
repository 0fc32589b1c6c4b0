// The simulation answers the functions with which Kubernetes' SDK reads files and charts.
import { expect, onTestFinished, test } from "vitest";
import { createEngine } from "../../src/stack/engine.ts";

async function invoke(token, args) {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  const stack = await engine.selectStack({ project: "shop", stack: "dev" });
  const answers = [];
  await stack.preview({ program: async (monitor) => void answers.push(await monitor.invoke({ token, args })) });
  return answers[0];
}

test("a file's objects are read as Kubernetes reads them", async () => {
  const text =
    "# first\n---\nkind: A\nmode: 0644\nday: 2025-01-02\nat: 12:30\nready: yes\n---\n---\nbase: &b { x: 1 }\nkind: B\nspec: { <<: *b }\n";
  expect((await invoke("kubernetes:yaml:decode", { text })).outputs.result).toEqual([
    { kind: "A", mode: 420, day: "2025-01-02", at: "12:30", ready: true },
    { kind: "B", base: { x: 1 }, spec: { x: 1 } },
  ]);
});

test("faulty YAML is refused with its line", async () => {
  const { failures } = await invoke("kubernetes:yaml:decode", { text: "kind: A\nspec: a: b\n" });
  expect(failures).toEqual([{ property: "text", reason: expect.stringContaining("line 2") }]);
});

test("a chart has no objects", async () => {
  expect((await invoke("kubernetes:helm:template", { jsonOpts: "{}" })).outputs).toEqual({ result: [] });
});
