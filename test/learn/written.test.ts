import { expect, test } from "vitest";
import { says } from "../../playground/learn/lesson/written.ts";
import { draftOfTexts } from "../../playground/scene/draft.ts";

const YAML = { yaml: "db:\n  options: { protect:  true } # size: large\n  note: |\n    # kept\n" };
const SCRIPT = draftOfTexts("runtime: nodejs", { "index.ts": "make({provider:south}); // parent: this" });

test.each([
  ["protect: true", true, YAML],
  ["db: options:", true, YAML],
  ["# kept", true, YAML],
  ["size: large", false, YAML],
  ["provider: south", true, SCRIPT],
  ["parent: this", false, SCRIPT],
])("whether a program says %j is %s, whatever its spacing and comments", (text, expected, draft) => {
  expect(says(draft, text)).toBe(expected);
});
