import { createEngine } from "stackstep/engine";
import { expect, onTestFinished, test } from "vitest";
import { drawDrill } from "../../playground/learn/drill/draw.ts";
import { judge } from "../../playground/learn/lesson/check.ts";
import { PREDICTABLE } from "../../playground/learn/lesson/format.ts";

test("every drawn stack deploys, and each name has one step that can be guessed, with a reason", async () => {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  const [ops, programs] = [new Set(), new Set()];
  for (let seed = 0; seed < 80; seed++) {
    const { before, after, resources } = drawDrill(seed);
    const stack = await engine.createStack({ project: "drill", stack: `s${seed}`, mode: "simulated" });
    await stack.up({ program: before });
    const { changes } = await stack.preview({ program: after });
    expect(
      changes
        .slice(1)
        .map(({ name }) => name)
        .sort(),
    ).toEqual(resources.toSorted());
    for (const { actual, why } of judge(new Map(resources.map((name) => [name, "same"])), changes)) {
      expect(why).not.toEqual([]);
      ops.add(actual.op);
    }
    programs.add(after);
  }
  expect(ops).toEqual(new Set(PREDICTABLE));
  expect(programs.size).toBeGreaterThan(70);
  expect(drawDrill(7)).toEqual(drawDrill(7));
});
