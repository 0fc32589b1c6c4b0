import { expect, test } from "vitest";
import { parseCached } from "../../src/program/yaml/reparse.ts";
import { dev, profile } from "./support.ts";

const program = "outputs:\n  word:\n    fn::secret: sesame\n";

test.each([
  ["close", (engine) => engine.close()],
  ["an abrupt close", (engine) => engine.close({ abrupt: true })],
  ["wipe", (engine) => engine.wipe()],
])("%s drops the program that was parsed last", async (_, end) => {
  const engine = profile().tab();
  const stack = await engine.selectStack(dev);
  const parsed = parseCached(program);
  await stack.preview({ program });
  expect(parseCached(program)).toBe(parsed);
  await end(engine);
  expect(parseCached(program)).not.toBe(parsed);
});
