// The projects about the names and values that reach a provider, and come back from it.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tarChunks } from "../../../src/model/tar.ts";
import { ARCHIVE, ASSET, mapValues, SIGNATURE, secret } from "../../../src/model/values.ts";
import { AWKWARD_KEYS, awkward } from "./expect-language.ts";

export const each = (names, value) => Object.fromEntries(names.map((name) => [name, value]));
const giving = (outputs) => mapValues(outputs, (values) => ({ outputs: values }));
const ON = { value: true };

const scalars = (boolean, float, integer, string) => ({ boolean, float, integer, string });
const GOODBYE = scalars(false, 2.17, -12, "Goodbye");
const HELLO = scalars(true, 4.5, 1024, "Hello");
const INNER = { ...GOODBYE, boolArray: [false, true], stringMap: { two: "turtle doves", three: "french hens" } };
const OUTER = { ...HELLO, innerData: INNER, stringMap: { x: "100", y: "200" } };
const BLANK = { ...scalars(false, 0, 0, ""), boolArray: [], stringMap: {} };

const keyed = (values) =>
  Object.fromEntries(["my key", "my.key", "my-key", "my_key", "MY_KEY", "myKey"].map((key, i) => [key, values[i]]));
const stringMap = keyed(["one", "two", "three", "four", "five", "six"]);
const KEYED = { ...HELLO, boolArray: [true, false], stringMap, innerData: { ...INNER, stringMap } };
const FORMATS =
  "Format and glob specifiers: %percent ...ellipsis {open }close *asterisk ?question ,comma &&and ||or !not =>arrow ==equal :colon /slash";
const booleanMap = Object.fromEntries([...AWKWARD_KEYS, "", awkward(), FORMATS].map((key, i) => [key, i % 2 === 0]));

const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const textAsset = (text) => ({ [SIGNATURE]: ASSET, text, hash: sha256(text) });

function checkAssets({ named, outputs, folder }) {
  const at = (kind, path, hash) => ({ [SIGNATURE]: kind, path, hash });
  const file = at(ASSET, "../test.txt", "982d9e3eb996f559e633f4d194def3761d909f5a3b647d1a851fead67c32c9d1");
  const tar = at(ARCHIVE, "../archive.tar", "2eee410fe85d360552a8c21238d67d43f4b64e60288914f893b67165e8ebfbcf");
  const dir = at(ARCHIVE, "../folder", "25df47ed6b3c8e07479e5d9c908eff93d624ec693b6aa7559a9bcb084db70774");
  const string = textAsset("file contents");
  const read = (path) => readFileSync(join(folder, path));
  const flat = {
    "archive/dir/data.txt": "data",
    file: read("test.txt"),
    "folder/test.txt": read("folder/test.txt"),
    string: string.text,
  };
  const entries = Object.entries(flat).map(([name, contents]) => ({ name, bytes: Buffer.from(contents) }));
  const assets = { string, file, folder: dir, archive: tar };
  const whole = { [SIGNATURE]: ARCHIVE, assets, hash: sha256(Buffer.concat(tarChunks(entries))) };
  for (const [name, value] of Object.entries({ ass: file, arc: tar, dir, assarc: whole }))
    assert.deepEqual([named(name).inputs, named(name).outputs], [{ value }, { value }]);
  for (const [name, { path, ...local }] of Object.entries({ remoteass: file, remotearc: tar })) {
    const { uri, ...rest } = named(name).inputs.value;
    assert.deepEqual(rest, local);
    assert.ok(uri.startsWith("https://") && uri.endsWith(path.slice(2)));
  }
  assert.deepEqual(outputs, {
    ...{ assetOutput: file, assetList: [file, string], assetMap: { file, string } },
    ...{ archiveOutput: tar, archiveList: [tar, dir], archiveMap: { tar, folder: dir } },
  });
}

const variant = (n, place) => ({ discriminantKind: `variant${n}`, [`field${n}`]: `v${n} ${place}` });
const PAIR = { public: "open", private: "closed" };
const KEYWORDS = { builtins: "builtins", lambda: "lambda", property: "property" };
const NESTED_UNION = { key1: { key1a: "value1a" } };

export const VALUES = {
  "l2-resource-simple": { count: 3, echoed: { res: ON }, has: { res: { type: "simple:index:Resource" } } },
  "l2-resource-alpha": { count: 3, echoed: { res: ON }, has: { res: { type: "alpha:index:Resource" } } },
  "l2-resource-order": { count: 4, outputs: { out: true } },
  "l2-resource-const": { outputs: { kind: "Constant" } },
  "l2-resource-name-type": { count: 3, outputs: { name: "res1", type: "simple:index:Resource" } },
  "l2-resource-keyword-overlap": {
    has: each(["class", "export", "mod", "import", "object", "self", "this"], { type: "simple:index:Resource" }),
  },
  "l2-resource-names": {
    count: 8,
    echoed: each(["res1", "res2", "res3", "res4", "res5", "res6"], ON),
    has: mapValues(
      {
        res1: "index:ResMap",
        res2: "index:ResArray",
        res3: "index:ResList",
        res4: "index:ResResource",
        res5: "mod:Res",
        res6: "mod/nested:Res",
      },
      (member) => ({ type: `names:${member}` }),
    ),
  },
  "l2-keywords": {
    count: 6,
    echoed: each(["firstResource", "secondResource", "lambdaModuleResource", "lambdaResource"], KEYWORDS),
  },
  "l2-camel-names": {
    count: 5,
    has: {
      ...each(["firstResource", "secondResource"], { inputs: { theInput: true }, outputs: { theOutput: true } }),
      thirdResource: {
        inputs: { theInput: true, resourceName: "my-cluster" },
        outputs: { theOutput: true, resourceName: "my-cluster" },
      },
    },
  },
  "l2-logical-name": {
    config: { "cC-Charlie_charlie.😃⁉️": "true" },
    echoed: { "aA-Alpha_alpha.🤯⁉️": ON },
    outputs: { "bB-Beta_beta.💜⁉": true, "dD-Delta_delta.🔥⁉": true },
  },
  "l2-resource-primitives": {
    count: 3,
    echoed: {
      res: { ...scalars(true, 3.14, 42, "hello"), numberArray: [-1, 0, 1], booleanMap: { t: true, f: false } },
    },
  },
  "l2-primitive-ref": { count: 3, echoed: { res: { data: INNER } } },
  "l2-ref-ref": { count: 3, echoed: { res: { data: { ...OUTER, boolArray: [] } } } },
  "l2-proxy-index": { outputs: { bool: true, array: true, map: "100", nested: "french hens", listIndex: "Partridge" } },
  "l2-plain": {
    count: 4,
    echoed: {
      res: {
        data: { ...OUTER, boolArray: [true, false] },
        dataList: [{ ...scalars(true, 3.14, 42, "Plain"), boolArray: [true], stringMap: { one: "partridge" } }],
      },
      emptyListRes: { data: { ...BLANK, innerData: BLANK }, dataList: [] },
    },
  },
  "l2-map-keys": {
    count: 9,
    echoed: {
      prim: { ...GOODBYE, numberArray: [0, 1], booleanMap: keyed([false, true, false, true, false, true]) },
      ref: { data: KEYED.innerData },
      rref: {
        data: {
          ...KEYED,
          boolArray: [],
          innerData: { ...scalars(false, -2.17, 123, "Goodbye"), boolArray: [], stringMap },
        },
      },
      plains: { data: KEYED, nonPlainData: KEYED },
    },
  },
  "l2-map-keys-adversarial": {
    count: 3,
    echoed: { res: { ...GOODBYE, string: "adversarial", numberArray: [0, 1], booleanMap } },
    outputs: { resourceBooleanMap: booleanMap, invokeBooleanMap: booleanMap },
  },
  "l2-resource-any": {
    echoed: mapValues(
      {
        ...{ aString: "a string", aBoolean: true, aNumber: 42, aList: [1, true, "three"] },
        ...{ anObject: { key: "value", nested: { count: 1 } }, anAsset: textAsset("the asset contents") },
      },
      (value) => ({ value }),
    ),
  },
  "l2-resource-secret": {
    count: 3,
    echoed: {
      res: {
        ...{ public: "open", publicData: PAIR },
        ...mapValues({ private: "closed", privateArray: ["closed"], privateMap: { key: "closed" } }, secret),
        ...mapValues({ privateData: PAIR, privateDataArray: [PAIR], privateDataMap: { key: PAIR } }, secret),
      },
    },
  },
  "l2-resource-asset-archive": { count: 8, check: checkAssets },
  "l2-large-string": {
    count: 3,
    check({ named, outputs }) {
      const large = "hello world".repeat(9_532_509);
      assert.deepEqual(named("res").inputs, { value: "hello world" });
      assert.ok(named("res").outputs.value === large && outputs.output === large, "the text is not whole");
    },
  },
  "l2-raw-string-bytes": {
    count: 5,
    check: ({ named }) => assert.deepEqual(named("sink").inputs.bytes, named("source").outputs.bytes),
  },
  "l2-enum": {
    count: 6,
    has: giving({
      ...each(["sink1", "sink2", "sink3"], { intEnum: 1, stringEnum: "two" }),
      sink4: {
        ...{ numberEnum: 0.1, wordyEnum: "It's got apostrophes", unionEnum: "A Value With Spaces." },
        ...{ arrayOfEnum: ["one", "two"], mapOfEnum: { small: 1, large: 2 }, holder: { size: 2, color: "one" } },
      },
    }),
  },
  "l2-external-enum": {
    count: 5,
    has: giving({ myRes: { intEnum: 1, stringEnum: "one" }, mySink: { stringEnum: "two" } }),
  },
  "l2-docs": {
    count: 5,
    has: {
      enumRes: { outputs: { intEnum: 1, stringEnum: "one" } },
      res: {
        inputs: { in: true, externalEnum: "one" },
        outputs: { in: true, out: false, externalEnum: "one", data: { state: "internal data" } },
      },
    },
  },
  "l2-union": {
    outputs: { mapMapUnionOutput: NESTED_UNION },
    has: giving({
      mapMapUnionExample: { mapMapUnionProperty: NESTED_UNION },
      stringOrIntegerExample1: { stringOrIntegerProperty: 42 },
      stringOrIntegerExample2: { stringOrIntegerProperty: "forty two" },
      stringEnumUnionListExample: { stringEnumUnionListProperty: ["Listen", "Send", "NotAnEnumValue"] },
      enumOutputExample: { name: "example", type: "Block" },
      ...each(["safeEnumExample", "outputEnumExample"], { typedEnumProperty: "Block" }),
    }),
  },
  "l2-discriminated-union": {
    has: giving({
      example1: { unionOf: variant(1, "union"), arrayOfUnionOf: [variant(1, "array(union)")] },
      example2: { unionOf: variant(2, "union"), arrayOfUnionOf: [2, 1].map((n) => variant(n, "array(union)")) },
    }),
  },
};
