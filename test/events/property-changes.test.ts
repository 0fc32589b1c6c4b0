import { expect, test } from "vitest";
import { propertyChangesBetween, propertyChangesOfStep } from "../../src/events/property-changes.ts";
import { BLINDED, secret, UNKNOWN } from "../../src/model/values.ts";
import { state, step } from "./steps.ts";

const update = (before, after, more = {}, options = {}) =>
  propertyChangesOfStep(step("update", state("a", before, options), state("a", after, options), more));
const brief = (changes) => changes.map(({ kind, path, replaces }) => `${kind} ${path}${replaces ? "!" : ""}`);

test("a detailed diff gives the paths, and the states give the values", () => {
  const old = state("a", { size: 1, tags: { "a.b": "x" } }, { outputs: { size: 5 } });
  const detailedDiff = {
    size: { kind: "update-replace" },
    'tags["a.b"]': { kind: "delete" },
    "#initerror": { kind: "update-replace" },
  };
  const changes = (detailedDiff) =>
    propertyChangesOfStep(step("update", old, state("a", { size: 2 }), { detailedDiff }));
  expect(changes(detailedDiff)).toEqual([
    { path: "size", kind: "update", replaces: true, before: 5, after: 2 },
    { path: 'tags["a.b"]', kind: "delete", replaces: false, before: "x" },
  ]);
  expect(changes({ size: { kind: "update", inputDiff: true } })[0].before).toBe(1);
});

test("without one the inputs are compared, as far as the provider's names go", () => {
  const before = { list: [1, 2], tags: { x: 1, __defaults: [] }, noise: 1, nothing: null };
  const after = { list: [1], tags: { x: 2, y: 3 }, noise: 2 };
  expect(brief(update(before, after))).toEqual(["delete list[1]", "update tags.x", "add tags.y", "update noise"]);
  expect(brief(update(before, after, { diffs: ["tags", "tags"], keys: ["list", "id"] }))).toEqual([
    "delete list[1]!",
    "update tags.x",
    "add tags.y",
  ]);
});

test("a blinded secret has changed only if the step says so", () => {
  const inputs = { password: BLINDED, token: BLINDED };
  expect(update(inputs, inputs, { diffs: ["token"] })).toEqual([
    { path: "token", kind: "update", replaces: false, before: BLINDED, after: BLINDED },
  ]);
});

test("a path stops at a secret or an unknown value", () => {
  const detailedDiff = { "env.A": { kind: "add-replace" }, "env.B": { kind: "delete" }, "ids[0]": { kind: "update" } };
  expect(update({ env: BLINDED, ids: ["x"] }, { env: BLINDED, ids: UNKNOWN }, { detailedDiff })).toEqual([
    { path: "env", kind: "update", replaces: true, before: BLINDED, after: BLINDED },
    { path: "ids", kind: "update", replaces: false, before: ["x"], after: UNKNOWN },
  ]);
});

test("hideDiff lists a path once, with no values, and masks it inside a value shown whole", () => {
  const options = { hideDiff: ["tags", "rules[*].note"] };
  expect(
    update({ tags: { a: 1, b: 1 } }, { tags: { a: 2, b: 2 }, rules: [{ port: 1, note: "x" }] }, {}, options),
  ).toEqual([
    { path: "tags", kind: "update", replaces: false },
    { path: "rules", kind: "add", replaces: false, after: [{ port: 1, note: "[hidden]" }] },
  ]);
});

test("__proto__ is an ordinary property", () => {
  expect(brief(update({}, JSON.parse('{"__proto__":1,"constructor":2}')))).toEqual([
    "add __proto__",
    "add constructor",
  ]);
});

test("two states differ in their inputs or, failing that, in their outputs", () => {
  const a = state("a", { key: secret({ x: 1 }) });
  expect(brief(propertyChangesBetween(a, state("a", { key: secret({ x: 2 }) })))).toEqual(["update key"]);
  expect(brief(propertyChangesBetween(a, { ...a, outputs: { ...a.outputs, ip: "1" } }))).toEqual(["add ip"]);
  expect(brief(propertyChangesBetween(a, undefined))).toEqual(["delete key"]);
  expect(propertyChangesBetween(a, structuredClone(a))).toEqual([]);
});
