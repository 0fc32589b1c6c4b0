import { expect, it } from "vitest";
import { circlesIn } from "../../scripts/checks/circles.ts";
import { importProblem } from "../../scripts/checks/layers.ts";
import { importsOf } from "../../scripts/project.ts";

it.each([
  ["src/engine/a.ts", "../model/b.ts"],
  ["src/rpc/a.ts", "@connectrpc/connect-web"],
  ["src/node/cli/a.ts", "node:fs"],
  ["src/node/cli/a.ts", "../../entries/b.ts"],
  ["src/node/cli/a.ts", "../disk/b.ts"],
  ["worker/a.ts", "../src/stack/b.ts"],
  ["playground/learn/a.ts", "../ui/b.ts"],
  ["playground/a.ts", "stackstep/elements"],
  ["playground/a.ts", "@codemirror/view"],
])("%s may import %s", (file, specifier) => {
  expect(importProblem(file, specifier)).toBeUndefined();
});

it.each([
  ["src/model/a.ts", "../engine/b.ts", "model lies below engine"],
  ["src/program/yaml/a.ts", "../../../worker/b.ts", "program lies below worker"],
  ["src/stack/a.ts", "node:fs", "only node and cli may"],
  ["src/node/gateway/a.ts", "../cli/b.ts", "node lies below cli"],
  ["src/stack/a.ts", "@connectrpc/connect", "only rpc and node may"],
  ["src/rpc/a.ts", "@connectrpc/connect-node", "only node may"],
  ["src/stack/a.ts", "idb", "only store may"],
  ["src/stack/a.ts", "comlink", "only worker and playground may"],
  ["src/elements/a.ts", "@codemirror/view", "it is not a dependency of the package"],
  ["src/node/cli/a.ts", "../../model/b.ts", "the command line may use only the entry points and Node's adapters"],
  ["src/node/cli/a.ts", "yaml", "the command line may use no library but Node's"],
  ["src/misc/a.ts", "../model/b.ts", "misc is not a layer of the package"],
  ["playground/a.ts", "../src/model/b.ts", "the playground may use only the public entry points"],
  ["playground/a.ts", "stackstep/common", "the package has no such entry point"],
])("%s may not import %s", (file, specifier, why) => {
  expect(importProblem(file, specifier)).toBe(why);
});

it("finds every form of import, and none in strings or comments", () => {
  const source = `
    import type { A } from "a";
    import "b";
    export * from "c";
    export { d } from "d";
    const e = () => import("e");
    type F = import("f").F;
    // import "comment";
    const text = 'import x from "string"';`;
  expect(importsOf("file.ts", source)).toEqual(["a", "b", "c", "d", "e", "f"]);
});

it("finds each circle of imports, and none where two paths only meet", () => {
  const circles = (files) => circlesIn(new Map(Object.entries(files)));
  const meeting = {
    "a.ts": ["./b.ts", "./in/c.ts"],
    "b.ts": ["./in/d.ts"],
    "in/c.ts": ["./d.ts"],
    "in/d.ts": ["a.ts"],
  };
  expect(circles(meeting)).toEqual([]);
  expect(circles({ ...meeting, "in/d.ts": ["../b.js"], "e.ts": ["./e.ts"] })).toEqual([
    ["b.ts", "in/d.ts", "b.ts"],
    ["e.ts", "e.ts"],
  ]);
});
