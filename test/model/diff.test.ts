// The planner, a reader and a simulated provider share one walk, and differ only in what they count.
import { expect, test } from "vitest";
import { propertyChangesBetween } from "../../src/events/property-changes.ts";
import { differences } from "../../src/model/diff.ts";
import { formatPath } from "../../src/model/paths.ts";
import { ASSET, SIGNATURE, secret, UNKNOWN } from "../../src/model/values.ts";
import { diff } from "../../src/providers/simulation/diff.ts";

const asset = (path) => ({ [SIGNATURE]: ASSET, path, hash: "abc" });

const planner = (olds, news) => differences(olds, news).map(({ path }) => formatPath(path));
const reader = (olds, news) =>
  propertyChangesBetween({ inputs: olds, outputs: {} }, { inputs: news, outputs: {} }).map(({ path }) => path);
const provider = (oldInputs, news) =>
  Object.keys(diff({}, { oldInputs, news, ignoreChanges: [] }, () => () => ({ effect: "update" })).detailedDiff ?? {});

test.each([
  ["a nested value", { a: [1, 2] }, { a: [1, 3] }, ["x.a[1]"], ["x.a[1]"], ["x.a[1]"]],
  ["the inside of a secret", secret({ a: 1 }), secret({ a: 2 }), ["x"], ["x"], ["x"]],
  ["a null field", { a: null }, {}, [], [], []],
  ["a null item at the end", [1], [1, null], ["x[1]"], ["x[1]"], []],
  ["a number written as text", 1, "1", ["x"], ["x"], []],
  ["an asset that moved", asset("a"), asset("b"), [], ["x"], []],
  ["two unknown values", UNKNOWN, UNKNOWN, [], [], ["x"]],
  ["a provider's defaults", { __defaults: 1 }, { __defaults: 2 }, ["x.__defaults"], [], []],
  ["another internal key", { __meta: 1 }, { __meta: 2 }, ["x.__meta"], [], ["x.__meta"]],
])("%s, to the planner, a reader and a provider", (_, before, after, ...expected) => {
  expect([planner, reader, provider].map((compare) => compare({ x: before }, { x: after }))).toEqual(expected);
});

test("a null item that gets a value is added to the planner, and updated to a reader", () => {
  const [olds, news] = [{ x: [null] }, { x: [1] }];
  expect(differences(olds, news)).toEqual([{ path: ["x", 0], before: undefined, after: 1 }]);
  expect(propertyChangesBetween({ inputs: olds }, { inputs: news })).toMatchObject([{ kind: "update", before: null }]);
});
