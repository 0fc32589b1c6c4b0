import fc from "fast-check";
import { expect, test } from "vitest";
import { brokenLaws, trials } from "./laws.ts";

test("the engine's laws hold for drawn programs, edits, options, failures and interleavings", {
  timeout: 300_000,
}, async () => {
  const property = fc.asyncProperty(trials, async (trial) => {
    expect(await brokenLaws(trial)).toEqual([]);
  });
  await fc.assert(property, { seed: 20_240_719, numRuns: 300 });
});

test("the generator draws every option, operation and failure", () => {
  const text = JSON.stringify(fc.sample(trials, { seed: 1, numRuns: 400 }));
  const options = `parent dependsOn provider version protect deleteBeforeReplace ignoreChanges replaceOnChanges aliases import
    customTimeouts retainOnDelete deletedWith additionalSecretOutputs replaceWith replacementTrigger hideDiffs exclusive $secret
    targets targetDependents exclude excludeDependents replace refresh continueOnError policies throw config cloud
    hooks onError transforms volatile pulumi:autonaming runProgram failTimes ignoreProtect excludeProtected`;
  for (const option of options.split(/\s+/)) expect(text, option).toContain(`"${option}":`);
  for (const word of [
    "preview",
    "refresh",
    "destroy",
    "component",
    "read",
    "create",
    "update",
    "delete",
    "check",
    "diff",
    "init",
  ]) {
    expect(text, word).toContain(`:"${word}"`);
  }
});
