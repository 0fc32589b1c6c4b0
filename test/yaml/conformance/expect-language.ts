// The projects that need no provider.
import assert from "node:assert/strict";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { mapValues, secret } from "../../../src/model/values.ts";

export const awkward = (more = "") =>
  `Some \${common} "characters" 'that' need escaping: \\ (backslash), ${more}\t (tab), \x1b (escape), \x07 (bell), \0 (null), \u{e0021} (tag space)`;
export const AWKWARD_KEYS = ["__type", "__internal", "__provider", "__version"];

const PARAGRAPH = /^Lorem ipsum [\w ,.]{424} laborum\.$/;
function assertParagraphs(paragraphs) {
  assert.match(paragraphs[0], PARAGRAPH);
  assert.deepEqual(paragraphs, Array(150).fill(paragraphs[0]));
}

const folders = (expected) => ({
  check: ({ outputs, folder }) =>
    assert.deepEqual(
      mapValues(outputs, (path) => realpathSync(path)),
      mapValues(expected, (path) => realpathSync(join(folder, path))),
    ),
});

const list = (singleOrNoneList) => ({ aList: ["foo", "bar", "baz"], aString: "foo-bar-baz", singleOrNoneList });
const listed = (only) => ({
  ...{ elementOutput1: "bar", elementOutput2: "baz", joinOutput: "foo|bar|baz", lengthOutput: 3 },
  ...{ splitOutput: ["foo", "bar", "baz"], singleOrNoneOutput: [only] },
});

const stash = (input, output = input) => ({
  count: 3,
  outputs: { stashInput: input, stashOutput: output },
  has: { myStash: { inputs: { input }, outputs: { input, output } }, default: { type: "pulumi:providers:pulumi" } },
});
const STASHED = { key: ["value", "s"], "": false };

export const LANGUAGE = {
  "l1-empty": { count: 1 },
  "l1-main": { outputs: { output_true: true } },
  "l1-output-bool": { outputs: { output_true: true, output_false: false } },
  "l1-output-null": { outputs: { array: [null] } },
  "l1-output-number": {
    outputs: { zero: 0, one: 1, e: 2718 / 1000, minInt32: -(2 ** 31), max: Number.MAX_VALUE, min: Number.MIN_VALUE },
  },
  "l1-output-array": {
    check({ outputs: { large, ...rest } }) {
      const nested = [1, 4, 7].map((first) => [first, first + 1, first + 2]);
      assert.deepEqual(rest, { empty: [], small: ["Hello", "World"], numbers: [0, 1, 2, 3, 4, 5], nested });
      assertParagraphs(large);
    },
  },
  "l1-output-string": {
    check({ outputs: { large, ...rest } }) {
      const escapes = { escape: awkward(), escapeNewline: awkward("\n (newline), ") };
      assert.deepEqual(rest, { empty: "", small: "Hello world!", emoji: '👋 "Hello \u{1019b}!" 😊', ...escapes });
      assertParagraphs(large.split("\n").slice(0, -1));
      assert.ok(large.endsWith("\n"));
    },
  },
  "l1-output-map": {
    outputs: {
      empty: {},
      strings: { greeting: "Hello, world!", farewell: "Goodbye, world!" },
      numbers: { 1: 1, 2: 2 },
      keys: { "my.key": 1, "my-key": 2, my_key: 3, MY_KEY: 4, mykey: 5, MYKEY: 6 },
      adversarialStrings: {
        ...Object.fromEntries(AWKWARD_KEYS.map((key) => [key, key.replace("__", "dunder ")])),
        ...{ "": "empty key", "empty value": "", "dunder value": "__dunder", [awkward()]: awkward() },
      },
    },
  },
  "l1-keyword-overlap": {
    outputs: {
      ...Object.fromEntries(
        ["class", "export", "import", "mod", "self", "this", "if"].map((k) => [k, `${k}_output_string`]),
      ),
      object: { object: "object_output_string" },
    },
  },
  "l1-proxy-index": {
    config: { anObject: { property: "config" }, anyObject: { property: "dynamic" } },
    outputs: mapValues({ l: 1, m: true, c: "config", o: "value", a: "dynamic" }, secret),
  },
  // The project is older than Pulumi's test, which has since gained a third output.
  "l1-stack-reference": {
    stacks: { "other/dev": { plain: "plain", secret: { "fn::secret": "secret" } } },
    count: 3,
    outputs: { plain: "plain", secret: secret("secret") },
    has: { ref: { type: "pulumi:pulumi:StackReference" }, default: { type: "pulumi:providers:pulumi" } },
  },
  "l1-elide-index": stash("test"),
  "l1-builtin-stash": [stash(STASHED), stash("ignored", STASHED)],
  "l1-builtin-info": {
    outputs: { stackOutput: "test", projectOutput: "l1-builtin-info", organizationOutput: "organization" },
  },
  "l1-builtin-cwd": folders({ cwdOutput: "." }),
  "l1-builtin-project-root": folders({ rootDirectoryOutput: "." }),
  "l1-builtin-project-root-main": folders({ rootDirectoryOutput: ".", workingDirectoryOutput: "subdir" }),
  "l1-builtin-require-pulumi-version": [
    { config: { version: "=3.1.2" }, fails: /3\.1\.2/ },
    { config: { version: ">=3.0.0" } },
  ],
  "l1-builtin-base64": ["hello world", "goodbye world"].map((data) => ({
    config: { input: btoa(data) },
    outputs: { data, roundtrip: btoa(data) },
  })),
  "l1-builtin-sha1": [
    { config: { input: "hello world" }, outputs: { hash: "2aae6c35c94fcfb415dbe95f408b9ce91ee846ed" } },
    { config: { input: "goodbye world" }, outputs: { hash: "0078bb8e5c9d8abf7f1e4e14c87d9023235b6230" } },
  ],
  "l1-builtin-file": {
    outputs: {
      fileContent: "The quick brown fox jumps over the lazy dog",
      fileB64: btoa("The quick brown fox jumps over the lazy dog"),
      fileSha: "16j7swfXgJRpypq8sAguT41WUeRtPNt2LQLQvzfJ5ZI=",
    },
  },
  "l1-builtin-list": [
    { config: list(["single"]), outputs: listed("single") },
    { config: list(["a", "b"]), fails: /2 items/ },
    { config: list([]), outputs: listed(null) },
  ],
  "l1-builtin-secret": {
    config: { aSecret: secret("hush"), notSecret: "aloud" },
    outputs: {
      ...{ roundtripSecret: secret("hush"), double: secret("hush"), open: "hush" },
      ...{ roundtripNotSecret: "aloud", close: secret("aloud") },
    },
  },
  "l1-builtin-string": Object.entries({
    "foo-bar-baz": 11,
    hello: 5,
    "café-thé": 8,
    "👾-🕹️": 3,
    "👨‍👩‍👧‍👦-family-👶": 10,
  }).map(([aString, lengthResult]) => ({
    config: { aString },
    outputs: {
      lengthResult,
      splitResult: aString.split("-"),
      joinResult: aString.replaceAll("-", "|"),
      interpolateResult: `prefix-${aString}`,
    },
  })),
  "l1-builtin-to-json": {
    config: { aString: "hello", aNumber: "42", aList: ["one", "two"], aSecret: secret("hush") },
    outputs: {
      ...{ stringOutput: '"hello"', numberOutput: "42", boolOutput: "true", arrayOutput: '["x","y","z"]' },
      objectOutput: '{"count":1,"key":"value"}',
      nestedOutput: secret('{"a_secret":"hush","anObject":{"items":["one","two"],"name":"hello"}}'),
    },
  },
};
