import fc from "fast-check";
import { expect, test } from "vitest";
import { cases } from "./planted/cases.ts";
import { bareEngine, wholeStack } from "./planted/hosts.ts";
import { plant } from "./planted/law.ts";

test.each([
  ["the deployment engine", bareEngine, 400],
  ["a whole stack", wholeStack, 25],
])("a secret that is planted anywhere in a drawn program shows nowhere in %s", async (_, host, numRuns) => {
  let reached = 0;
  const property = fc.asyncProperty(cases, async (drawn) => {
    const { leaks, heard, deployed } = await plant(drawn, host);
    expect(leaks).toEqual([]);
    if (heard && deployed) reached++;
  });
  await fc.assert(property, { seed: 13, numRuns, unbiased: true });
  expect(reached).toBeGreaterThan(numRuns / 2);
});
