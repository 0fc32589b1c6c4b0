// What changes in the state alone is shown as a change.
import { createEngine } from "stackstep/engine";
import { describePlan } from "stackstep/tools";
import { expect, onTestFinished, test } from "vitest";
import { explainer } from "../../src/plan/explain.ts";

const program = ({ name = "db", options = {}, outputs = {} } = {}) =>
  JSON.stringify({
    name: "shop",
    resources: { net: { type: "demo:Bucket" }, [name]: { type: "demo:Database", options } },
    outputs: { size: "small", key: { "fn::secret": "one" }, ...outputs },
  });

async function deployed() {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  const stack = await engine.createStack({ project: "shop", stack: "dev", mode: "simulated" });
  await stack.up({ program: program() });
  return stack;
}

test.each([
  [{ options: { protect: true } }, "db", "~ (protect): false => true"],
  [{ options: { retainOnDelete: true } }, "db", "~ (retainOnDelete): false => true"],
  [{ options: { dependsOn: ["${net}"] } }, "db", "~ (dependencies): null => ["],
  [{ name: "orders", options: { aliases: [{ name: "db" }] } }, "orders", "~ (urn): "],
  [{ outputs: { size: "large" } }, "shop-dev", '~ size: "small" => "large"'],
  [{ outputs: { size: undefined } }, "shop-dev", '- size: "small"'],
  [{ outputs: { key: { "fn::secret": "two" } } }, "shop-dev", "~ key: [secret] => [secret]"],
])("%j", async (edit, name, line) => {
  const stack = await deployed();
  for (const operation of ["preview", "up"]) {
    const { changes } = await stack[operation]({ program: program(edit) });
    const changed = changes.filter(({ stateDiff }) => stateDiff);
    expect(changed).toMatchObject([{ name, op: "same" }]);
    expect(explainer(changes)(changed[0].urn)[0].text).toContain("changes only in the state");
    const { lines, summary, hasChanges } = describePlan(changes);
    expect(lines.slice(1).map(({ text }) => text.trim())).toEqual([expect.stringContaining(line)]);
    expect([summary, hasChanges]).toEqual(["Resources: 2 unchanged, 1 state only", false]);
  }
  const { changes } = await stack.preview({ program: program(edit) });
  expect(describePlan(changes).summary).toBe("Resources: 3 unchanged (no changes)");
});

test("an update shows a new guard beside its properties", async () => {
  const stack = await deployed();
  const edited = JSON.parse(program({ options: { protect: true } }));
  edited.resources.db.properties = { storageGb: 50 };
  const { lines } = describePlan((await stack.preview({ program: JSON.stringify(edited) })).changes);
  expect(lines.filter(({ kind }) => kind === "property").map(({ text }) => text.trim())).toEqual([
    expect.stringContaining("storageGb"),
    "~ (protect): false => true",
  ]);
});

test("a move to another parent of the same type keeps the URN, and is still a change", async () => {
  const stack = await deployed();
  const bucket = { type: "demo:Bucket" };
  const under = (parent) =>
    JSON.stringify({ name: "shop", resources: { a: bucket, b: bucket, c: { ...bucket, options: { parent } } } });
  await stack.up({ program: under("${a}") });
  const { changes } = await stack.preview({ program: under("${b}") });
  expect(changes.filter(({ stateDiff }) => stateDiff)).toMatchObject([
    { name: "c", stateDiff: [{ path: "(parent)" }] },
  ]);
});

test("the deletion of an old object is explained as that", async () => {
  const stack = await deployed();
  const replace = ["**::net"];
  await stack.cloud.configure({ faults: [{ method: "delete", fail: "error", times: 1 }] });
  await expect(stack.up({ program: program(), replace })).rejects.toThrow();
  const { changes } = await stack.preview({ program: program() });
  const { urn } = changes.find(({ name }) => name === "net");
  expect(explainer(changes)(urn)[0].text).toMatch(/^The old object of `net` is deleted because an earlier run/);
});
