import { expect, test } from "vitest";
import { UNKNOWN } from "../../src/model/values.ts";
import { changesOf, deploy, openStack, succeeded } from "./support.ts";

const text = expect.stringMatching(/^[^<[]/);
const program = (expression) => `variables:
  status: \${r.status}
  wrapped: { inner: ["\${r.deep}"] }
  found: { fn::invoke: { function: x:find, arguments: { filter: a } } }
resources:
  r: { type: x:y:Z, properties: { metadata: { labels: { a: b } }, ports: [80], mode: on } }
  user: { type: x:y:User, properties: { p: ${expression} } }
`;

test.each([
  ["'${r.arn}'", text],
  ["'${r.metadata.name}'", text],
  ["['${r.metadata.labels.a}', '${r.ports[0]}', '${r.ports[2]}']", ["b", 80, text]],
  ["'${r.mode.value}'", text],
  ["'${status.ingress[7].ip}'", text],
  ["['${status.a}', '${r.status}']", [text, { a: text }]],
  ["'${wrapped.inner[0].leaf}'", text],
  ["'${r.subnetIds}'", [text, text, text]],
  ["{ fn::select: [5, '${r.zones}'] }", text],
  ["{ fn::select: ['${r.index}', [a, b]] }", text],
  ["{ fn::join: [',', '${r.hosts}'] }", expect.stringContaining(",")],
  ["{ fn::select: [8, { fn::split: [/, '${r.id}'] }] }", text],
  ["{ fn::select: [1, { fn::split: [':', { fn::select: [4, { fn::split: [/, 'a/${r.arn}'] }] }] }] }", text],
  ["{ fn::fromBase64: '${r.configs[0].value}' }", text],
  ["{ fn::singleOrNone: '${r.items}' }", text],
  ["{ fn::length: '${r.items}' }", expect.any(Number)],
])("%s is unknown at first, then exists and stays the same", async (expression, value) => {
  const yaml = `${program(expression)}outputs: { p: "\${user.p}" }`;
  const stack = await openStack();
  expect(JSON.stringify(succeeded(await stack.preview(yaml)).outputs)).toContain(UNKNOWN);
  expect(succeeded(await stack.up(yaml)).outputs.p).toEqual(value);
  expect(changesOf(await stack.preview(yaml))).toEqual([]);
});

test("an invoke's result is known in a preview, and follows its arguments", async () => {
  const yaml = program("['${found.names[1]}', '${found.owner.id}']");
  const stack = await deploy(yaml);
  expect(stack.resource("user").inputs.p).toEqual([text, text]);
  expect(changesOf(await stack.preview(yaml))).toEqual([]);
  expect(changesOf(await stack.preview(yaml.replace("filter: a", "filter: b")))).toEqual(["update user"]);
});

test("a stand-in has the type that its user's schema asks for, through a component too", async () => {
  const stack = await deploy(`name: p
components:
  Front:
    inputs: { source: {} }
    resources:
      lb: { type: demo:LoadBalancer, properties: { port: "\${source.port}", tags: "\${source.labels}" } }
resources:
  r: { type: x:y:Z }
  front: { type: p:Front, properties: { source: "\${r.details}" } }`);
  expect(stack.resource("front-lb").inputs).toMatchObject({ port: expect.any(Number), tags: {} });
});

test("with real providers nothing is made up", async () => {
  const stack = await deploy(program("['${r.arn}']"), { real: true });
  expect(stack.resource("user").inputs.p).toEqual([null]);
});

test("a made-up output stays known through an update, and is unknown again for a replacement", async () => {
  const yaml = program("'${r.arn}'");
  const stack = await deploy(yaml);
  expect(changesOf(await stack.preview(yaml.replace("a: b", "a: c")))).toEqual(["update r"]);
  const replace = [stack.resource("r").urn];
  expect(changesOf(await stack.preview(yaml, { replace }))).toEqual(["replace r", "update user"]);
});
