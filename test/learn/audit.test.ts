import { readFileSync } from "node:fs";
import { createEngine } from "stackstep/engine";
import { expect, test } from "vitest";
import { audit } from "../../playground/learn/lesson/audit.ts";
import { readLesson } from "../../playground/learn/lesson/parse.ts";

const FIXTURE = readFileSync(new URL("fixtures/format-1.yaml", import.meta.url), "utf8");
const problemsOf = (text) => audit(readLesson(text, "a.yaml"), () => createEngine({ storage: "memory" }));
const before = (field, more) => [`\n${field}:`, `\n${more}\n${field}:`];

test.each(["format-1.yaml", "format-1-wrong-answers.yaml"])("the fixture %s has no problem", async (name) => {
  expect(await problemsOf(readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8"))).toEqual([]);
});

test.each([
  ["resource: web", "resource: webb", /^a.yaml, line 18: check\[0\]: no resource is ever called "webb"/],
  [...before("hint", "  - { say: Gone, never: { resource: dbb, op: delete } }"), /line 20: check\[1\]: .*"dbb"/],
  [...before("hint", "  - { say: None, cloud: { type: demo:Server, count: 0 } }"), /in full, as "demo:index:Server"/],
  [...before("task", "predict: { question: What?, resources: [web, api] }"), /line 16: predict.resources\[1\]/],
  [
    ...before("task", "policies: [{ type: demo:Sever, property: a, test: set, level: advisory }]"),
    /policies\[0\].type/,
  ],
  ["- run: deploy", "- run: deploy\n  - faults: [{ resource: api, fail: error }]", /line 16: setup\[1\].faults\[0\]/],
  ["type: demo:Server", "type: demo:Sever", /^a.yaml, line 10: program: .*demo:Sever/],
  ["{ size: large }", "{ size: small }", /line 18: check: it holds at the start/],
  ["replace: large", "replace: medium", /line 18: check\[0\]: it does not hold after the solution/],
  ["find: small", "find: tiny", /line 24: solution.actions\[0\]: it fails: .*"tiny"/],
  [
    ...before("hint", "wrong: [{ say: No, when: [{ pending: 1 }], actions: [{ run: deploy }] }]"),
    /line 20: wrong\[0\]: after its actions the learner is told nothing/,
  ],
])("with %j as %j, a problem is named with its line", async (right, wrong, problem) => {
  expect(await problemsOf(FIXTURE.replace(right, wrong))).toContainEqual(expect.stringMatching(problem));
});
