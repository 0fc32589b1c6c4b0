import { TYPE, urn } from "../events/steps.ts";

export { urn };

export const change = (name, op = "same", more = {}) => ({
  urn: urn(name),
  type: TYPE,
  name,
  custom: true,
  protect: false,
  op,
  steps: [op],
  status: "planned",
  diff: [],
  dependencies: [],
  ...more,
});

export const needs = (...names) => ({ dependencies: names.map((name) => ({ urn: urn(name), properties: ["input"] })) });

/** Resource i needs resource (i - 1) / 4, and one in a hundred changes. */
export const largePlan = (count) =>
  Array.from({ length: count }, (_, i) =>
    change(`r${i}`, i % 100 === 99 ? "update" : "same", i ? needs(`r${(i - 1) >> 2}`) : {}),
  );
