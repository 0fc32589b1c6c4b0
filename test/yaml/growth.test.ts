// Ten times the input takes ten times the work. Work is the number of functions called, as V8 counts them.
import { Session } from "node:inspector/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readStackConfig, writeStackConfig } from "../../src/formats/stack-config.ts";
import { openStack, succeeded } from "./support.ts";

const session = new Session();
beforeAll(async () => {
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.startPreciseCoverage", { callCount: true });
});
afterAll(() => session.disconnect());

async function callsIn(work) {
  await session.post("Profiler.takePreciseCoverage");
  await work();
  const { result } = await session.post("Profiler.takePreciseCoverage");
  const ours = result.filter(({ url }) => /\/src\/|\/node_modules\/(yaml|damerau)/.test(url));
  return ours.flatMap(({ functions }) => functions).reduce((sum, { ranges }) => sum + ranges[0].count, 0);
}

async function expectLinear(work, size = 100) {
  const small = await callsIn(() => work(size));
  expect(small).toBeGreaterThan(size);
  // Sorting adds a little.
  expect((await callsIn(() => work(10 * size))) / small).toBeLessThan(11.5);
}

const WORD = "é漢👩‍👩‍👧<";
const list = (n, item = (_i) => WORD) => Array.from({ length: n }, (_, i) => item(i));
const map = (n, value = (_i) => WORD) => Object.fromEntries(list(n, (i) => [`é${i}`, value(i)]));
const names = (n) => list(n, (i) => `é${i}`);
const references = (n) => list(n, (i) => `\${é${i}}`);
const thing = (options = {}, properties = {}) => ({ type: "a:B", options, properties });
const showing = (o, rest = {}) => ({ ...rest, outputs: { o } });
const each = (call) => (n) => showing(list(n, call), { variables: { all: list(n), text: WORD } });

const PROGRAMS = {
  ...Object.fromEntries(
    ["toBase64", "sha1", "length", "secret", "unsecret", "stringAsset", "remoteAsset", "remoteArchive"].map((name) => [
      name,
      each(() => ({ [`fn::${name}`]: "${text}" })),
    ]),
  ),
  ...Object.fromEntries(
    ["readFile", "filebase64", "filebase64sha256", "fileAsset"].map((name) => [
      name,
      each((i) => ({ [`fn::${name}`]: `é${i}/f` })),
    ]),
  ),
  fileArchive: each((i) => ({ "fn::fileArchive": `é${i}` })),
  assetArchive: (n) => showing({ "fn::assetArchive": map(n, () => ({ "fn::stringAsset": WORD })) }),
  fromBase64: each(() => ({ "fn::fromBase64": "w6k=" })),
  select: each((i) => ({ "fn::select": [i, "${all}"] })),
  singleOrNone: each(() => ({ "fn::singleOrNone": [WORD] })),
  "length of one list": each(() => ({ "fn::length": "${all}" })),
  "join and split": (n) => showing({ "fn::split": ["漢", { "fn::join": ["é", list(n)] }] }),
  toJSON: (n) => showing({ "fn::toJSON": map(n) }),
  invoke: each((i) => ({ "fn::a:getB": { x: WORD + i } })),
  stackReference: each((i) => ({ "fn::stackReference": ["base", `é${i}`] })),
  "names and types": (n) =>
    showing(
      references(n).map((it) => [{ "fn::pulumiResourceName": it }, { "fn::pulumiResourceType": it }]),
      { resources: map(n, () => thing()) },
    ),
  config: (n) => showing(references(n), { config: map(n) }),
  "unused components": (n) => ({
    name: "shop",
    components: map(n, () => ({})),
    resources: map(n, (i) => ({ type: `a:B${i}` })),
  }),
  "dependsOn and replaceWith": (n) => ({
    resources: { ...map(n, () => thing()), z: thing({ dependsOn: references(n), replaceWith: references(n) }) },
  }),
  ...Object.fromEntries(
    ["ignoreChanges", "replaceOnChanges", "hideDiffs", "additionalSecretOutputs", "replacementTrigger"].map((name) => [
      name,
      (n) => ({ resources: { z: thing({ [name]: names(n) }, map(n)) } }),
    ]),
  ),
  aliases: (n) => ({ resources: { z: thing({ aliases: names(n).map((name) => ({ name })) }) } }),
  "the options of one value": (n) => {
    const flags = { protect: false, retainOnDelete: true, deleteBeforeReplace: true, customTimeouts: { read: "1µs" } };
    const options = { ...flags, parent: "${q}", provider: "${p}", deletedWith: "${q}" };
    return { resources: { p: { type: "pulumi:providers:a" }, q: thing(), ...map(n, () => thing(options)) } };
  },
};

test.each(Object.keys(PROGRAMS))("%s", (name) =>
  expectLinear(async (n) => {
    const files = Object.fromEntries(list(n, (i) => [`é${i}/f`, WORD]));
    const stack = await openStack({ files, stacks: { base: map(n) } });
    succeeded(await stack.up(JSON.stringify(PROGRAMS[name](n))));
  }),
);

test.each(["ignoreChanges", "replaceOnChanges", "hideDiffs", "additionalSecretOutputs"])("%s in an update", (name) =>
  expectLinear(async (n) => {
    const stack = await openStack();
    for (const value of ["before", "after"]) {
      const z = thing({ [name]: names(n) }, { ...map(n, () => value), other: map(n, () => value) });
      succeeded(await stack.up(JSON.stringify({ resources: { z } })));
    }
  }),
);

test.each(["ignoreChanges", "replaceOnChanges", "hideDiffs"])("%s with many wildcards over a long list", (name) =>
  expectLinear(async (n) => {
    const stack = await openStack();
    for (const value of ["before", "after"]) {
      const z = thing({ [name]: list(n, (i) => `all[*].é${i}`) }, { all: list(n, (i) => ({ [`é${i}`]: value })) });
      succeeded(await stack.up(JSON.stringify({ resources: { z } })));
    }
  }),
);

test("the search for suggestions stops growing", () =>
  expectLinear(async (n) => {
    const yaml = JSON.stringify(
      showing(
        list(n, (i) => `\${other${i}}`),
        { variables: map(n) },
      ),
    );
    succeeded(await (await openStack({ placeholders: true })).preview(yaml));
  }, 500));

test.each([
  ["keys", (i) => `  é${i}: ${WORD}\n`, "config:\n"],
  ["nested keys", (i) => `    é${i}: 0755\n`, "config:\n  all:\n"],
  ["aliases", (i) => `  a${i}: &a${i} x\n  b${i}: *a${i}\n`, "config:\n"],
])("reading and writing a stack's file of %s", (_, line, head) =>
  expectLinear((n) => {
    const original = head + list(n, line).join("");
    const added = Object.fromEntries(list(n, (i) => [`shop:a${i}`, i]));
    return writeStackConfig({ ...readStackConfig(original, "shop").values, ...added }, { project: "shop", original });
  }, 300),
);
