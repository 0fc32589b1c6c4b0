import { expect, test } from "vitest";
import { SIGNATURE, secret, UNKNOWN } from "../../src/model/values.ts";
import { deploy, errorsOf, openStack, problemsOf, succeeded } from "./support.ts";

const program = (expression) => `variables:
  n: 1000000
  map: { b: [1, true], a: x, "odd.key": { 'q"': 7 } }
  hidden: { fn::secret: "a,b" }
resources:
  net: { type: demo:Network, name: main, properties: { cidr: 10.0.0.0/16 } }
outputs:
  v: ${expression}`;

test.each([
  ["a${n}b", "a1000000b"],
  ["${map.b[1]}", true],
  ['${map["odd.key"]["q\\""]}', 7],
  ['${["map"].a}', "x"],
  ["$${n} $$$${n} $$${n} $n $", "${n} $${n} $1000000 $n $"],
  ["is ${map.b}", "is [1 true]"],
  ["${pulumi.organization}/${pulumi.project}/${pulumi.stack}", "acme/shop/dev"],
  ['{ "${map.a}-key": 1, gone: null }', { "x-key": 1 }],
  ["{ fn::join: [-, [a, '${map.a}']] }", "a-x"],
  ["{ Fn::Join: [null, [a, b]] }", "ab"],
  ["{ fn::split: [',', 'a,,b'] }", ["a", "", "b"]],
  ["{ fn::split: ['', 'a😀'] }", ["a", "😀"]],
  ["{ fn::select: [1, '${map.b}'] }", true],
  ["{ fn::toJSON: { z: null, a: ['<&>', 1.5] } }", '{"a":["\\u003c\\u0026\\u003e",1.5],"z":null}'],
  ["{ fn::toBase64: é }", "w6k="],
  ["{ fn::fromBase64: w6k= }", "é"],
  ["{ fn::sha1: abc }", "a9993e364706816aba3e25717850c26c9cd0d89d"],
  ["[{ fn::length: 👨‍👩‍👧é }, { fn::length: '${map}' }, { fn::length: [a] }]", [2, 3, 1]],
  ["[{ fn::singleOrNone: [] }, { fn::singleOrNone: [a] }]", [null, "a"]],
  ["[{ fn::pulumiResourceName: '${net}' }, { fn::pulumiResourceType: '${net}' }]", ["main", "demo:index:Network"]],
  ["{ fn::unsecret: ['${hidden}'] }", ["a,b"]],
  ["x${hidden}", secret("xa,b")],
  ["{ fn::select: [1, { fn::split: [',', '${hidden}'] }] }", secret("b")],
  ["{ fn::toJSON: { k: '${hidden}' } }", secret('{"k":"a,b"}')],
  ["{ '${hidden}': 1 }", secret({ "a,b": 1 })],
  ["[open, '${hidden}']", ["open", secret("a,b")]],
  ["${net.urn}", "urn:pulumi:dev::shop::demo:index:Network::main"],
])("%s", async (expression, value) => {
  expect((await deploy(program(expression))).outputs.v).toEqual(value);
});

test.each([
  "${net.id}",
  "a${net.id}",
  "{ fn::join: [-, [a, '${net.id}']] }",
  "{ fn::select: [0, { fn::split: [., '${net.id}'] }] }",
  "{ fn::toJSON: { a: ['${net.id}'] } }",
  "{ fn::fromBase64: { fn::toBase64: '${net.id}' } }",
  "{ fn::stringAsset: '${net.id}' }",
  "{ fn::assetArchive: { a: { fn::stringAsset: '${net.id}' } } }",
  "{ fn::readFile: '${net.id}' }",
  "{ '${net.id}': 1 }",
  "{ fn::invoke: { function: 'x:get', arguments: { a: '${net.id}' }, return: b } }",
  "{ fn::invoke: { function: 'x:get', options: { dependsOn: ['${net}'] } } }",
])("%s is unknown until the update", async (expression) => {
  const stack = await openStack();
  expect(succeeded(await stack.preview(program(expression))).outputs.v).toBe(UNKNOWN);
  expect(JSON.stringify(succeeded(await stack.up(program(expression))).outputs.v)).not.toContain(UNKNOWN);
});

test.each([
  ["${", "has no closing brace"],
  ["${}", "does not start with a name"],
  ["${map[a]}", "neither [index]"],
  ["${map.b[2]}", "`map.b` has 2 items"],
  ["${map.b.x}", "`map.b` is a list"],
  ["${n.x}", "`n` is not a list or a map"],
  ["${map.odd-key}", "did you mean `odd.key`"],
  ["${pulumi.stak}", "did you mean `stack`"],
  ["echo ${HOME}", "write $${HOME}"],
  ["{ fn::join: [a] }", "takes a list of two items"],
  ["{ fn::join: [-, a] }", "must be a list of string, not a string"],
  ["{ fn::join: [-, [1]] }", "needs a string here, not a number"],
  ["{ fn::select: [-1, [a]] }", "a whole number from 0"],
  ["{ fn::select: [1, [a]] }", "there is no [1]"],
  ["{ fn::fromBase64: '!' }", "not UTF-8 text in base64"],
  ["{ fn::singleOrNone: [a, b] }", "not one or none"],
  ["{ fn::length: 1 }", "not a number"],
  ["{ fn::assetArchive: { a: b } }", "must be an asset"],
  ["{ fn::fileAsset: a, b: c }", "must be the only key"],
  ["{ fn::invoke: { return: a } }", "needs a `function`"],
  [`{ ${SIGNATURE}: x }`, "reserved"],
])("%s is an error", async (expression, message) => {
  const errors = await errorsOf(program(expression));
  expect(errors).toEqual([expect.stringContaining(message)]);
  expect(errors[0]).toMatch(/^8:/);
});

test("a mistyped function stays as data, with a warning", async () => {
  const { outputs, result } = await deploy(program("{ fn::jion: 1 }"));
  expect(outputs.v).toEqual({ "fn::jion": 1 });
  expect(problemsOf(result, "warning")).toEqual([expect.stringMatching(/^8:8 .*did you mean `fn::join`/)]);
});

test("__proto__ and constructor are ordinary names", async () => {
  const { outputs } = await deploy(`variables:
  __proto__: { __proto__: 1 }
resources:
  constructor: { type: x:y:Z, properties: { __proto__: "\${__proto__.__proto__}" } }
outputs:
  __proto__: \${constructor.__proto__}
  made: \${constructor.toString}`);
  expect(Object.entries(outputs)).toEqual([
    ["__proto__", 1],
    ["made", expect.any(String)],
  ]);
});

test("problems come all at once, in order, each at its own place, and nothing changes", async () => {
  const stack = await deploy("resources: { bucket: { type: demo:Bucket } }");
  const before = stack.snapshot.resources;
  const result = await stack.up(`config:
  size: { type: integer }
variables:
  script: |
    first $\${bukcet.url}
    then \${bukcet.url}
  a: \${b}
  b: \${a}
resources:
  bucket:
    type: demo:Bucket
    protect: true
    options: { dependOn: [] }
  a: { type: nonsense }`);
  expect(problemsOf(result)).toEqual([
    "2:3 The config `shop:size` is missing: set it on the stack, or give it a default",
    "6:10 There is no resource, variable or config named `bukcet`: did you mean `bucket`?",
    "8:6 Circular dependency: `b` needs `a`, which needs `b`",
    "12:5 `protect` belongs under `options`",
    "13:16 `dependOn` is not a field of a resource's options: did you mean `dependsOn`?",
    "14:3 The resource `a` has the same name as a variable",
    "14:14 `nonsense` is not a token of the form package:module:Name or package:Name",
  ]);
  expect(stack.snapshot.resources).toEqual(before);
});

test("a problem found while running deletes nothing", async () => {
  const stack = await deploy("resources: { bucket: { type: demo:Bucket } }");
  expect((await stack.up("outputs: { v: { fn::select: [3, []] } }")).status).toBe("failed");
  expect(stack.resource("bucket")).toBeDefined();
});
