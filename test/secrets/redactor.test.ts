import { expect, test, vi } from "vitest";
import { ARCHIVE, ASSET, BLINDED, OUTPUT_VALUE, SIGNATURE, secret, UNKNOWN } from "../../src/model/values.ts";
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

test.each([
  ["one of its lines", "-----BEGIN-----\r\n  abc123\n", "line 2: abc123", "line 2: [secret]"],
  ["trimmed", " hunter2\n", "'hunter2'", "'[secret]'"],
  ["as Go writes JSON", "a&b<é", '"a\\u0026b\\u003cé"', '"[secret]"'],
  ["as Go quotes it", "a\x1bb😀", '"a\\x1bb\\U0001f600"', '"[secret]"'],
  ["quoted twice", 'a"b\\c', JSON.stringify(JSON.stringify('a"b\\c')), '"\\"[secret]\\""'],
  ["in a URL's path", "a b/é+", "/a%20b%2f%C3%A9%2B?", "/[secret]?"],
  ["in a URL's query", "a b/c", "?q=a+b%2Fc&r", "?q=[secret]&r"],
  ["as a key in a property path", 'a"b\\c', 'tags["a\\"b\\c"]', 'tags["[secret]"]'],
  ["cut short, if it is long", "0123456789abcdef".repeat(9), `${"0123456789abcdef".repeat(4)}…`, "[secret]…"],
])("text loses a secret that is %s", (_, text, message, shown) => {
  expect(knowing(secret(text)).scrub(message)).toBe(shown);
});

test("secrets that overlap leave nothing of either", () => {
  expect(knowing([secret("abcd"), secret("cdef")]).scrub("<abcdef>")).toBe("<[secret]>");
});

test("a secret teaches its content and its odd keys, and neither markers nor the names of fields", () => {
  const held = { password: UNKNOWN, file: { [SIGNATURE]: ASSET, text: "content", hash: "abc" }, "key-4711": true };
  const harmless = `password ${UNKNOWN} ${ASSET} ${SIGNATURE} abc`;
  expect(knowing(secret(held)).scrub(`${harmless} content key-4711`)).toBe(`${harmless} [secret] [secret]`);
});

test("a text is searched with no more look-ups for there being more secrets", () => {
  const lookUpsWith = (count) => {
    const redactor = knowing(Array.from({ length: count }, (_, i) => secret(`token-${10_000 + i}`)));
    redactor.scrub("");
    const spies = [vi.spyOn(Set.prototype, "has"), vi.spyOn(String.prototype, "replaceAll")];
    const shown = redactor.scrub("token-10001 and token-99999");
    const calls = spies.map((spy) => spy.mock.calls.length);
    vi.restoreAllMocks();
    expect(shown).toBe("[secret] and token-99999");
    return calls;
  };
  expect(lookUpsWith(5000)).toEqual(lookUpsWith(5));
});

test("a step's paths end where a secret begins", () => {
  const [old, next] = [holding(secret({ a: 1, b: 1 })), holding(secret({ a: 2, [HIDDEN]: 1 }))];
  const detailedDiff = { "value.a": { kind: "update-replace" }, [`value.${HIDDEN}`]: { kind: "add" } };
  const event = pre({ ...step("update", old, next), detailedDiff, diffs: Object.keys(detailedDiff) });
  const { step: shown } = redactEvent(event, {});
  expect([shown.detailedDiff, shown.diffs]).toEqual([{ value: { kind: "update-replace" } }, ["value"]]);
});

test.each([
  ["in a list that has another", [secret("x"), "y", HIDDEN], [secret("x"), secret(HIDDEN), "y"]],
  ["to another key, out of a text", { a: `user:${HIDDEN}` }, { b: secret(HIDDEN) }],
])("the old side hides a value that moves as it becomes a secret, %s", (_, before, after) => {
  const [old, next] = [holding(before), holding(after)];
  expect(JSON.stringify([shownStep(old, next), shownDiff(old, next)])).not.toContain(HIDDEN);
});

test("a secret that is only true or false is not looked for in text", () => {
  expect(knowing([secret("true"), secret("False"), secret("truest")]).scrub("true, False, truest")).toBe(
    "true, False, [secret]",
  );
});
