import { expect, test } from "vitest";
import { differingParts } from "../../src/elements/diff/sides.ts";
import { valuePieces } from "../../src/elements/diff/value-text.ts";
import { RunLog } from "../../src/elements/plan/run-log.ts";
import { matcher, treeRows } from "../../src/elements/plan/tree.ts";
import { groupOf, labelOf } from "../../src/elements/wording.ts";
import { BLINDED, UNKNOWN } from "../../src/model/values.ts";
import { done, END, pre, state, step } from "../events/steps.ts";
import { change, urn } from "./changes.ts";

const under = (parent) => ({ parent: urn(parent) });
const outline = (changes, filter = {}, collapsed = []) =>
  treeRows(changes, matcher({ search: "", groups: new Set(), unchanged: true, ...filter }), new Set(collapsed)).map(
    ({ depth, change }) => `${" ".repeat(depth)}${change.name}`,
  );

test("the elements can be imported where there is no document", async () => {
  expect(globalThis.document).toBeUndefined();
  const elements = await import("stackstep/elements");
  expect(Object.keys(elements).sort()).toEqual(["StackstepDiff", "StackstepGraph", "StackstepPlan", "explainer"]);
});

test("rows form a tree by parent, and a match keeps its ancestors", () => {
  const changes = [
    change("leaf", "delete", under("group")),
    change("root"),
    change("group", "same", under("root")),
    change("other", "same", under("root")),
    change("orphan", "create", under("absent")),
  ];
  expect(outline(changes)).toEqual(["root", " group", "  leaf", " other", "orphan"]);
  expect(outline(changes, { groups: new Set(["delete"]) })).toEqual(["root", " group", "  leaf"]);
  expect(outline(changes, { unchanged: false, search: "OTH server" })).toEqual(["root", " other"]);
  expect(outline(changes, {}, [urn("group")])).toEqual(["root", " group", " other", "orphan"]);
});

test("a circle of parents loses no row, and depth costs no stack", () => {
  const circle = [change("a", "same", under("b")), change("b", "same", under("a")), change("c", "same", under("c"))];
  expect(outline(circle)).toEqual(["b", " a", "c"]);
  const deep = Array.from({ length: 30_000 }, (_, i) => change(`r${i}`, "same", under(`r${i + 1}`)));
  expect(treeRows(deep, () => true, new Set()).at(-1).depth).toBe(29_999);
});

test("a leftover delete is never shown as no change", () => {
  const leftover = change("a", "same", { steps: ["same", "delete-replaced"] });
  expect([groupOf(leftover), labelOf(leftover)]).toEqual(["delete", "delete old object"]);
});

test("a run is laid over its plan, and what it never reached is skipped", () => {
  const plan = [change("a", "create"), change("b", "create")];
  const events = [pre(step("create", undefined, state("a")))];
  const log = new RunLog();
  const statuses = (events) => {
    log.follow(events);
    return log.changes(plan).map(({ status }) => status);
  };
  expect(statuses(events)).toEqual(["running", "planned"]);
  expect(statuses([...events, END])).toEqual(["running", "skipped"]);
  expect(statuses([])).toEqual(["planned", "planned"]);
});

test("of several runs in one stream, the newest is shown", () => {
  const log = new RunLog();
  log.follow([...done(step("create", undefined, state("a"))), END, ...done(step("create", undefined, state("b")))]);
  expect([log.ended, log.changes().map(({ name }) => name)]).toEqual([false, ["b"]]);
});

test("unknown and secret values are tokens, and text that looks like one is not", () => {
  expect(valuePieces([UNKNOWN, { key: BLINDED }, "secret"], 100, false)).toEqual({
    pieces: ["[", { token: "unknown" }, ", {key: ", { token: "secret" }, '}, "secret"]'],
    cut: false,
  });
  expect(valuePieces("x".repeat(1e6), 5, false)).toEqual({ pieces: ['"xxxx…'], cut: true });
});

test("long texts are shown around their difference", () => {
  const text = (middle) => [..."abcdef", middle, ..."gh"].join("\n");
  expect(differingParts(text("X"), text("Y"))).toEqual(
    ["X", "Y"].map((line) => `⋯ 4 unchanged lines\ne\nf\n${line}\ng\nh`),
  );
});
