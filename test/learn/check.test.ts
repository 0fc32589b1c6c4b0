import { expect, test } from "vitest";
import { holds } from "../../playground/learn/lesson/check.ts";
import { change, urn } from "../elements/changes.ts";
import { state } from "../events/steps.ts";

const web = state("web", { tags: { b: 2, a: 1 } }, { protect: true });
const evidence = {
  initial: { resources: [state("site", {}, { id: "web-1" })], pending: [] },
  snapshot: { resources: [web, state("old", {}, { delete: true })], pending: [{ id: "1" }] },
  objects: [{ id: "web-1", type: web.type, urn: urn("web"), inputs: {}, outputs: web.outputs }],
  preview: { status: "succeeded", changes: [change("web", "same", { status: "skipped" })] },
  runs: [
    {
      kind: "deploy",
      status: "failed",
      held: false,
      diagnostics: [{ code: "protected", severity: "error" }],
      changes: [change("web", "update", { status: "done" }), change("db", "delete", { status: "failed" })],
    },
  ],
};

test.each([
  [{ state: { resource: "web", properties: { tags: { a: 1, b: 2 }, size: null }, protect: true } }, true],
  [{ state: { resource: "web", properties: { "tags.a": 2 } } }, false],
  [{ state: { resource: "web", secret: ["tags.a"] } }, false],
  [{ state: { resource: "web", object: "kept", was: "site" } }, true],
  [{ state: { resource: "web", object: "kept" } }, false],
  [{ state: { resource: "web", exists: false } }, false],
  [{ state: { resource: "old", exists: false } }, true],
  [{ cloud: { resource: "web", count: 1 } }, true],
  [{ cloud: { id: "web-2" } }, false],
  [{ plan: { empty: true } }, false],
  [{ ran: { status: "failed", error: "protected", resource: "web", op: "update" } }, true],
  [{ ran: { resource: "db", op: "delete" } }, false],
  [{ never: { op: "delete" } }, true],
  [{ never: { operation: "deploy" } }, false],
  [{ pending: 1 }, true],
  [{ pending: 0 }, false],
])("%j is %s", (condition, expected) => {
  expect(holds(condition, evidence)).toBe(expected);
});
