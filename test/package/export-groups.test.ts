import { expect, it } from "vitest";
import { groupProblems, namesListedIn } from "../../scripts/checks/api/export-groups.ts";

it("reads the first column of the table of exports, and nothing else", () => {
  const page = [
    "## Opening",
    "| `before` | |",
    "## Exports",
    "Of `prose`.",
    "| `a`, `b` | `entry` |",
    "| `c` | |",
    "## Errors",
    "| `after` | |",
  ];
  expect(namesListedIn(page.join("\n"))).toEqual(["a", "b", "c"]);
});

it("wants each export in exactly one group, and nothing else in any", () => {
  const groups = { core: ["chosen", "twice"], deprecated: ["twice", "stale"] };
  expect(groupProblems(new Set(["chosen", "twice", "stray"]), groups)).toEqual([
    "twice is core and deprecated, and may be only one",
    "stray is exported, and must be one of: core, deprecated",
    "stale is deprecated, but is not exported",
  ]);
});
