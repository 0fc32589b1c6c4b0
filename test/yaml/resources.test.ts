import { expect, test } from "vitest";
import { makeUrn, nameOf } from "../../src/model/urn.ts";
import { secret } from "../../src/model/values.ts";
import { virtualFolder, yamlProgram } from "../../src/program/yaml/program.ts";
import { changesOf, deploy, errorsOf } from "./support.ts";

/** What a program asks of a monitor that answers at once, or when `answer` resolves. */
async function requestsOf(yaml, { files, answer, invoke = async () => ({ outputs: { a: "A" } }) } = {}) {
  const requests = { invokes: [], packages: [], logs: [] };
  const register = async (request) => {
    requests[request.name] = request;
    await answer?.(request);
    const urn = makeUrn("dev", "shop", request.type, request.name);
    return { urn, id: `${request.name}-id`, outputs: request.inputs ?? {}, settled: true };
  };
  const monitor = {
    registerResource: register,
    readResource: register,
    registerResourceOutputs: async () => {},
    registerPackage: async (plugin) => `ref-${requests.packages.push(plugin)}`,
    invoke: (request) => requests.invokes.push(request) && invoke(request),
    log: ({ message }) => requests.logs.push(message),
  };
  const program = yamlProgram({ yaml, ...virtualFolder(files) }, { schema: async () => undefined });
  await program(monitor, { project: "shop", stack: "dev", config: {}, preview: false }, new AbortController().signal);
  return requests;
}
const urn = (name, type = "x:y:Z") => makeUrn("dev", "shop", type, name);

test("passes on every option", async () => {
  const { renamed } = await requestsOf(`config: { keep: true }
resources:
  a: { type: x:y:Z }
  p: { type: pulumi:providers:x }
  r:
    type: x:Thing
    name: renamed
    options:
      additionalSecretOutputs: [key]
      aliases: ["${urn("old")}", { name: older, parent: "\${a}" }, { noParent: true }]
      customTimeouts: { create: 5m }
      deleteBeforeReplace: true
      deletedWith: \${a}
      dependsOn: ["\${a}"]
      hideDiffs: [body]
      ignoreChanges: ['tags["a.b"]']
      import: 0123
      parent: \${a}
      pluginDownloadURL: https://example.com
      protect: \${keep}
      provider: \${p}
      replaceOnChanges: ["*"]
      replaceWith: ["\${a}"]
      replacementTrigger: [1]
      retainOnDelete: true
      version: v4.10`);
  expect(renamed).toMatchObject({
    type: "x:index:Thing",
    custom: true,
    additionalSecretOutputs: ["key"],
    aliases: [{ urn: urn("old") }, { name: "older", parent: urn("a") }, { noParent: true }],
    customTimeouts: { create: "5m" },
    deleteBeforeReplace: true,
    deletedWith: urn("a"),
    dependencies: [urn("a")],
    hideDiffs: ["body"],
    ignoreChanges: ['tags["a.b"]'],
    import: "0123",
    parent: urn("a"),
    pluginDownloadURL: "https://example.com",
    protect: true,
    provider: `${urn("p", "pulumi:providers:x")}::p-id`,
    replaceOnChanges: ["*"],
    replaceWith: [urn("a")],
    replacementTrigger: [1],
    retainOnDelete: true,
    version: "4.10.0",
  });
});

test("tracks what each property reads, through variables and invokes, and where it is written", async () => {
  const { r } = await requestsOf(`variables:
  whole: \${a}
  found: { fn::x:get: { by: "\${b.zone}" } }
resources:
  a: { type: x:y:Z }
  b: { type: x:y:Z }
  r:
    type: x:y:Z
    properties:
      both: ["\${a.id}", "\${b.id}", "\${a.id}"]
      indirect: \${found.a}
      plain: 1
      resource: \${whole.id}
`);
  expect(r.propertyDependencies).toEqual({
    both: [urn("a"), urn("b")],
    indirect: [urn("b")],
    plain: [],
    resource: [urn("a")],
  });
  expect(r.reads.indirect).toEqual([{ urn: urn("b"), output: "zone" }]);
  expect(r.dependencies).toEqual([urn("a"), urn("b")]);
  expect(r.source.range).toMatchObject({ start: { line: 7, column: 3 }, end: { line: 13, column: 28 } });
  expect(r.source.properties.plain).toMatchObject({ start: { line: 12, column: 7 }, end: { line: 12, column: 15 } });
});

test("a resource waits only for what it needs", async () => {
  let release = () => {};
  const slow = new Promise((resolve) => (release = resolve));
  const answer = ({ name }) => (name === "slow" ? slow : name === "second" && release());
  const yaml = `resources:
  slow: { type: x:y:Z }
  after: { type: x:y:Z, properties: { p: "\${slow.id}" } }
  second: { type: x:y:Z, properties: { p: "\${first.id}" } }
  first: { type: x:y:Z }`;
  expect(Object.keys(await requestsOf(yaml, { answer })).slice(-4)).toEqual(["slow", "first", "second", "after"]);
});

test("chains of 10,000 variables and resources, written last first, run", { timeout: 120_000 }, async () => {
  const chain = (line) => Array.from({ length: 10_000 }, (_, i) => line(10_000 - i)).join("\n");
  const requests = await requestsOf(`variables:
${chain((i) => `  v${i}: { k: "\${v${i - 1}.k}" }`)}
  v0: { k: start }
resources:
${chain((i) => `  r${i}: { type: x:y:Z, properties: { p: "\${r${i - 1}.p}" } }`)}
  r0: { type: x:y:Z, properties: { p: "\${v10000.k}" } }`);
  expect([requests.r10000.inputs, requests.r10000.dependencies]).toEqual([{ p: "start" }, [urn("r9999")]]);
});

test("providers come from the option, the defaultProvider, then the parent, and protect is inherited", async () => {
  const requests = await requestsOf(`variables:
  found: { fn::x:get: {} }
resources:
  plain: { type: x:y:Z }
  named: { type: x:y:Z, options: { provider: "\${other}" } }
  main: { type: pulumi:providers:x, defaultProvider: true }
  other: { type: pulumi:providers:x }
  k: { type: pulumi:providers:k }
  parent: { type: k:y:Z, options: { provider: "\${k}", protect: true } }
  child: { type: k:y:Z, options: { parent: "\${parent}" } }
  orphan: { type: k:y:Z }`);
  const providerOf = ({ provider }) => provider?.split("::").at(-1);
  const { plain, named, child, orphan, invokes } = requests;
  expect([plain, named, child, orphan, invokes[0]].map(providerOf)).toEqual([
    "main-id",
    "other-id",
    "k-id",
    undefined,
    "main-id",
  ]);
  expect([child.protect, orphan.protect]).toEqual([true, undefined]);
});

test("declared packages are registered once", async () => {
  const declaration =
    "packageDeclarationVersion: 1\nname: bridge\nversion: 1.0.0\nparameterization: { name: x, version: 2.0.0, value: e30= }";
  const yaml = "packages: { k: k@v3.1.0 }\nresources: { a: { type: x:y:Z }, b: { type: x:y:Z }, c: { type: k:y:Z } }";
  const { packages, a, b, c } = await requestsOf(yaml, { files: { "sdks/x/x.yaml": declaration } });
  expect(packages).toEqual([
    { name: "bridge", version: "1.0.0", parameterization: { name: "x", version: "2.0.0", value: "e30=" } },
  ]);
  expect([a.packageRef, b.packageRef, c.version]).toEqual(["ref-1", "ref-1", "3.1.0"]);
});

test("a program that names a version for only some uses of a package is stable", async () => {
  const yaml = `variables: { v: { fn::x:get: {} } }
resources:
  a: { type: x:y:Z }
  b: { type: x:y:Z, options: { version: 5.10.0 } }
  c: { type: x:y:Z, options: { version: 5.4.0, pluginDownloadURL: "https://example.com" } }
  p: { type: pulumi:providers:x }`;
  const stack = await deploy(yaml);
  expect(stack.resource("a").provider).toBe(stack.resource("b").provider);
  expect((await stack.preview(yaml)).changes.filter(({ op }) => op !== "same")).toEqual([]);
});

test("an invoke's secrets make its result secret, and stay out of its errors", async () => {
  const yaml = `variables:
  v: { fn::invoke: { function: x:get, arguments: { key: { fn::secret: hunter2 } }, return: a } }
resources: { r: { type: x:y:Z, properties: { p: "\${v}" } } }`;
  const { r, invokes } = await requestsOf(yaml);
  expect([r.inputs.p, invokes[0].args]).toEqual([secret("A"), { key: secret("hunter2") }]);
  const failed = await requestsOf(yaml, { invoke: () => Promise.reject(new Error("bad key hunter2")) });
  expect([failed.logs, failed.r]).toEqual([["`x:index:get` failed: bad key [secret]"], undefined]);
  const empty = await requestsOf(yaml, { invoke: async () => ({ outputs: {} }) });
  expect(empty.logs).toEqual(["The result of `x:index:get` has no field `a`"]);
});

test("get reads an object without managing it", async () => {
  const yaml = `resources:
  net: { type: demo:Network, properties: { cidr: 10.0.0.0/16 } }
  seen: { type: demo:Network, get: { id: "\${net.id}" } }
outputs: { cidr: "\${seen.cidr}" }`;
  const stack = await deploy(yaml);
  expect(stack.outputs.cidr).toBe("10.0.0.0/16");
  expect(stack.resource("seen")).toMatchObject({ external: true, dependencies: [stack.resource("net").urn] });
});

test("stack references, in both forms", async () => {
  const yaml = `resources:
  base: { type: pulumi:pulumi:StackReference, properties: { name: acme/base/dev } }
outputs:
  a: \${base.outputs["vpc"]}
  b: { fn::stackReference: [acme/base/dev, key] }
  absent: \${base.outputs.other}`;
  const stacks = { "acme/base/dev": { vpc: "vpc-1", key: secret("k") } };
  expect((await deploy(yaml, { stacks })).outputs).toEqual({ a: "vpc-1", b: secret("k") });
  expect(Object.keys((await deploy(yaml, { placeholders: true })).outputs)).toEqual(["a", "b", "absent"]);
});

test.each([
  ["options: { dependsOn: [a] }", "must be a resource, not a string: refer to it as ${name}"],
  ["options: { dependsOn: '${a}' }", "must be a list of resource, not a resource"],
  ["options: { provider: '${a}' }", "`provider` must be a resource of a type"],
  ["options: { protect: yes }", "`protect` must be a boolean, not a string"],
  ["options: { aliases: [old] }", "An alias is a whole URN"],
  ["options: { ignoreChanges: ['a['] }", "is not a property path"],
  ["options: { version: latest }", "is not a version"],
  ["options: { import: '${a.id}' }", "not known yet"],
  ["options: { parent: '${r}' }", "Circular dependency: `r` needs `r`"],
  ["defaultProvider: true", "Only a provider"],
  ["get: { id: a }, properties: { b: c }", "either read or managed"],
  ["name: a", "Another resource of this type is named `a`"],
  ["properties: [a]", "must be an object, not a list"],
])("%s is an error", async (field, message) => {
  const errors = await errorsOf(`resources:\n  a: { type: x:y:Z }\n  r: { type: x:y:Z, ${field} }`);
  expect(errors).toEqual([expect.stringMatching(/^3:/)]);
  expect(errors[0]).toContain(message);
});

const COMPONENTS = `components:
  Site:
    inputs:
      networkId: { type: string }
      size: { type: string, default: small }
    resources:
      web: { type: demo:Server, properties: { networkId: "\${networkId}", size: "\${size}" } }
    outputs: { ip: "\${web.ip}" }
`;
const USING = `resources:
  net: { type: demo:Network, properties: { cidr: 10.0.0.0/16 } }
  blue: { type: parts:Site, properties: { networkId: "\${net.id}" } }
  green: { type: parts:index:Site, properties: { networkId: "\${net.id}", size: large } }
  dns: { type: demo:DnsRecord, properties: { name: www, target: "\${green.ip}" } }
`;

test.each([
  ["the program", `name: parts\n${COMPONENTS}${USING}`, {}],
  [
    "a plugin folder",
    `packages: { parts: ./lib }\n${USING}`,
    { "lib/PulumiPlugin.yaml": "name: parts\nruntime: yaml", "lib/site.yaml": COMPONENTS },
  ],
])("components from %s", async (_, yaml, files) => {
  const stack = await deploy(yaml, { files });
  const web = stack.resource("green-web");
  expect(stack.resource("green")).toMatchObject({ custom: false, outputs: { ip: web.outputs.ip } });
  expect([nameOf(web.parent), web.inputs.size, web.dependencies.map(nameOf)]).toEqual(["green", "large", ["net"]]);
  expect(stack.resource("dns").dependencies.map(nameOf).sort()).toEqual(["green", "green-web"]);
  expect(changesOf(await stack.preview(yaml))).toEqual([]);
  expect((await stack.destroy()).status).toBe("succeeded");
});

test("a component's inputs, outputs and nesting are checked", async () => {
  const wrong = `resources:\n  a: { type: parts:Site, properties: { sise: x } }\n  b: { type: parts:Sight }\noutputs: { v: "\${a.url}" }`;
  expect((await errorsOf(`name: parts\n${COMPONENTS}${wrong}`)).map((error) => error.replace(/\S+ /, ""))).toEqual([
    "`parts:Site` has no property `sise`: did you mean `size`?",
    "`parts:Site` needs the property `networkId`",
    "The package `parts` has no resource type `parts:Sight`: did you mean `parts:Site`?",
    "`a` has no output `url`: did you mean `urn`?",
  ]);
  const loop = "name: p\ncomponents: { A: { resources: { a: { type: 'p:A' } } } }\nresources: { r: { type: 'p:A' } }";
  expect(await errorsOf(loop)).toEqual([expect.stringContaining("contains itself")]);
});
