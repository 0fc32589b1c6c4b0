import { expect, test } from "vitest";
import { ARCHIVE, ASSET, BLINDED, OUTPUT_VALUE, SIGNATURE, secret } from "../../src/model/values.ts";
import { Redactor, redactEvent } from "../../src/secrets/redactor.ts";
import { diffSnapshots } from "../../src/stack/state/diff.ts";
import { pre, state, step, TYPE, urn } from "../events/steps.ts";

const secretOutput = (value) => ({ [SIGNATURE]: OUTPUT_VALUE, value, secret: true });

function knowing(value, shortest) {
  const redactor = new Redactor(shortest);
  redactor.learn(value);
  return redactor;
}

test("text loses every string and number of a secret, the longest first, as written and as escaped for JSON", () => {
  const redactor = knowing({ a: [secret({ pin: 4711, words: ["open", "open sesame", 'say "hi"'] })], b: "public" });
  expect(redactor.scrub('4711, open sesame, say \\"hi\\", say "hi", public')).toBe(
    "[secret], [secret], [secret], [secret], public",
  );
  redactor.learn(secretOutput("learnt later"));
  expect(redactor.scrub("learnt later")).toBe("[secret]");
});

test("text and provider calls agree that three characters are the shortest secret to look for", () => {
  const secrets = [secret("abc"), secret("xy")];
  expect(knowing(secrets).scrub("abc xy")).toBe("[secret] xy");
  expect(knowing(secrets).providerMessage({ news: { a: ["abc"], b: "xy" } }, "")).toEqual({
    news: { a: [BLINDED], b: "xy" },
  });
  expect(knowing(secrets, 1).scrub("abc xy")).toBe("[secret] [secret]");
});

test("a provider call hides a resource's secret properties by name, however short they are", () => {
  const redactor = new Redactor();
  redactor.learnResource("a", { type: TYPE, inputs: { pin: secret(1) }, additionalSecretOutputs: ["on"] });
  const message = { id: "1", outputs: { pin: 1, on: true, size: 1 } };
  expect(redactor.providerMessage(message, urn("a"))).toEqual({
    id: "1",
    outputs: { pin: BLINDED, on: BLINDED, size: 1 },
  });
  expect(redactor.providerMessage(message, urn("b"))).toEqual(message);
});

const HIDDEN = "hunter2";
const holding = (value, more) => state("a", { value, size: 1 }, more);
const archive = (name, text) => ({ [SIGNATURE]: ARCHIVE, assets: { [name]: { [SIGNATURE]: ASSET, text } } });
const shownStep = (old, next) => redactEvent(pre(step("update", old, next)), {}).step;
const shownDiff = (old, next) => diffSnapshots({ resources: [old] }, { resources: [next] })[0].diff;

test.each([
  ["becomes a secret", holding(HIDDEN), holding(secret(HIDDEN))],
  ["becomes a secret output value", holding(HIDDEN), holding(secretOutput(HIDDEN))],
  ["moves in a list as it becomes one", holding([HIDDEN, "b"]), holding(["c", secret(HIDDEN)])],
  ["moves in an archive as it becomes one", holding(archive("a", HIDDEN)), holding(archive("b", secret(HIDDEN)))],
  ["is in a list that has another secret", holding([secret("x"), HIDDEN]), holding(["y", secret(HIDDEN)])],
  [
    "stands beside a secret in what becomes one",
    holding({ a: secret("x"), b: HIDDEN }),
    holding(secret({ b: HIDDEN })),
  ],
  ["is secret only as an output", holding("other"), holding(HIDDEN, { outputs: { value: secret(HIDDEN) } })],
  [
    "is a trigger that becomes a secret",
    holding(1, { replacementTrigger: HIDDEN }),
    holding(2, { replacementTrigger: secret(HIDDEN) }),
  ],
])("steps and diffs of states hide, on both sides, a value that %s", (_, a, b) => {
  for (const [old, next] of [
    [a, b],
    [b, a],
  ]) {
    expect(shownDiff(old, next)).not.toEqual([]);
    expect(JSON.stringify([shownStep(old, next), shownDiff(old, next)])).not.toContain(HIDDEN);
    expect(shownStep(old, next).old.inputs.size).toBe(1);
  }
});

test("what stands beside a secret stays readable", () => {
  const value = (size) => ({
    list: [secret("x"), size],
    output: { [SIGNATURE]: OUTPUT_VALUE, value: [secret("x"), 0] },
  });
  const [old, next] = [holding(value(1)), holding(value(2))];
  expect(shownStep(old, next).new.inputs.value).toMatchObject({ list: [BLINDED, 2], output: { value: [BLINDED, 0] } });
  expect(shownDiff(old, next)).toMatchObject([{ path: "value.list[1]", before: 1, after: 2 }]);
});

test("a step with one state hides an input whose output is secret", () => {
  const old = holding(HIDDEN, { outputs: { value: secret(HIDDEN) } });
  expect(redactEvent(pre(step("delete", old)), {}).step.old.inputs).toEqual({ value: BLINDED, size: 1 });
});

test("a remediation that makes a value secret does not show what it was", () => {
  const event = { kind: "policy-remediation", before: { key: HIDDEN, size: 1 }, after: { key: secret(HIDDEN) } };
  expect(redactEvent(event, {})).toMatchObject({ before: { key: BLINDED, size: 1 }, after: { key: BLINDED } });
});

test("the prelude hides config that has a secret anywhere in it", () => {
  const event = { kind: "prelude", config: { "p:db": `{"key":"${HIDDEN}"}`, "p:size": "1" } };
  const config = { "p:db": { key: secret(HIDDEN) }, "p:size": 1 };
  expect(redactEvent(event, config).config).toEqual({ "p:db": "[secret]", "p:size": "1" });
});

test("a diff of states shows what a step does of a list that gains its first secret", () => {
  const [old, next] = [holding(["a"]), holding(["b", { name: "TOKEN", value: secret(HIDDEN) }])];
  const added = { name: "TOKEN", value: BLINDED };
  expect(shownStep(old, next).new.inputs.value).toEqual(["b", added]);
  expect(shownDiff(old, next)).toMatchObject([
    { path: "value[0]", before: BLINDED, after: "b" },
    { path: "value[1]", after: added },
  ]);
});

test("an unchanged record is still one object in its event", () => {
  const same = holding(secret(HIDDEN));
  const shown = shownStep(same, same);
  expect(shown.old.inputs.value).toEqual(BLINDED);
  expect(shown.new).toBe(shown.old);
});

test("what stands beside a secret is read no more often for being deep in lists", () => {
  const readsAt = (depth) => {
    let reads = 0;
    const counted = new Proxy({ size: 1 }, { get: (target, key) => ++reads && target[key] });
    let value = [counted, secret(HIDDEN)];
    for (let i = 0; i < depth; i++) value = [value];
    shownStep(holding(value), holding(value));
    return reads;
  };
  expect(readsAt(100)).toBe(readsAt(1));
});
