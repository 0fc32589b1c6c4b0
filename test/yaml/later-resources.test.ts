// What Pulumi YAML has gained or mended since 1.9.1 in its resources, invokes, packages and components.
import { expect, onTestFinished, test } from "vitest";
import { createEngine } from "../../src/entries/engine.ts";
import { nameOf, providerUrnOf } from "../../src/model/urn.ts";
import { secret } from "../../src/model/values.ts";
import { standIns } from "./conformance/providers.ts";
import { changesOf, deploy, problemsOf } from "./support.ts";

/** A real stack on the conformance suite's stand-ins. */
async function realStack() {
  const { host } = standIns(".");
  const invokes = [];
  async function load(plugin) {
    const provider = await host.load(plugin);
    let urn: string;
    const configure = (request) => {
      urn = request.urn;
      return provider.configure(request);
    };
    const invoke = (request) => invokes.push(nameOf(urn)) && provider.invoke(request);
    return { ...provider, configure, invoke };
  }
  const engine = await createEngine({ storage: "memory", host: { load } });
  onTestFinished(() => engine.close());
  const stack = await engine.selectStack({ project: "shop", stack: "dev" });
  async function up(yaml, files) {
    const result = await stack.up({ program: { yaml, files }, showSecrets: true });
    const { resources } = await stack.snapshot({ showSecrets: true });
    const named = (name) => resources.find(({ urn }) => nameOf(urn) === name);
    const providerOf = (name) => resources.find(({ urn }) => urn === providerUrnOf(named(name).provider));
    return { result, outputs: result.outputs, resources, named, providerOf };
  }
  return { up, invokes, preview: (program) => stack.preview({ program }) };
}
const run = async (yaml, files) => (await realStack()).up(yaml, files);
const simple = (options = "{}") => `{ type: simple:Resource, properties: { value: true }, options: ${options} }`;

test("the later options reach the state", async () => {
  const options = `{ replaceWith: ["\${a}"], hideDiffs: [value], replacementTrigger: "\${a.value}",
      customTimeouts: { read: 2m, create: "\${wait}" } }`;
  const { named } = await run(`config: { wait: 1h }\nresources:\n  a: ${simple()}\n  b: ${simple(options)}`);
  expect(named("b")).toMatchObject({
    replaceWith: [named("a").urn],
    hideDiff: ["value"],
    replacementTrigger: true,
    customTimeouts: { read: 120, create: 3600 },
  });
});

test("an alias may be made of parts, and a schema's replaceOnChanges replaces", async () => {
  const stack = await realStack();
  const a = (on) => `type: replaceonchanges:ResourceA, properties: { value: true, replaceProp: ${on} }`;
  await stack.up(`resources: { p: ${simple()}, old: { ${a(true)} } }`);
  const moved = (on) =>
    `resources: { p: ${simple()}, new: { ${a(on)}, options: { parent: "\${p}", aliases: [{ name: old, noParent: true }] } } }`;
  expect(changesOf((await stack.up(moved(true))).result)).toEqual([]);
  expect(changesOf((await stack.up(moved(false))).result)).toEqual(["replace new"]);
});

test("each version and download URL has a provider of its own, and a later defaultProvider serves", async () => {
  const { providerOf } = await run(`resources:
  a: ${simple("{ version: 1.0.0 }")}
  b: ${simple("{ version: 3.0.0 }")}
  c: ${simple("{ version: 2.0.0, pluginDownloadURL: 'https://example.com/c' }")}
  d: ${simple("{ version: 2.0.0, pluginDownloadURL: 'https://example.com/d' }")}
  early: { type: alpha:Resource, properties: { value: true } }
  late: { type: pulumi:providers:alpha, defaultProvider: true }`);
  expect(new Set(["a", "b", "c", "d"].map(providerOf)).size).toBe(4);
  expect(nameOf(providerOf("early").urn)).toBe("late");
});

test("a provider keeps its variable mappings, which are only a warning on another resource", async () => {
  const options = "{ envVarMappings: { SECOND_KEY: CLOUD_KEY } }";
  const { named, result } = await run(
    `resources:\n  p: { type: pulumi:providers:simple, options: ${options} }\n  a: ${simple(options)}`,
  );
  expect(named("p").inputs).toEqual({ __internal: { envVarMappings: { SECOND_KEY: "CLOUD_KEY" } } });
  expect(problemsOf(result, "warning")).toEqual([expect.stringMatching(/^3:.*no effect but on a provider/)]);
});

test("what a schema calls secret is secret, for a provider and in properties that come from a variable", async () => {
  const { named } = await run(`variables: { settings: { secretString1: hush, string1: aloud } }
resources: { p: { type: pulumi:providers:config-grpc, properties: "\${settings}" } }`);
  expect(named("p").inputs).toEqual({ secretString1: secret("hush"), string1: "aloud" });
});

test("an invoke may return a bare value or one of any type, and depends on what it is told to", async () => {
  const { outputs, named } = await run(`variables:
  length: { fn::invoke: { function: scalar-returns:invokeSecret, arguments: { value: abc }, options: { dependsOn: ["\${a}"] } } }
  loose: { fn::any-type-function:dynListToDyn: {} }
resources:
  a: ${simple()}
  b: { type: any-handled:Resource, properties: { value: [{ n: "\${length}" }] } }
outputs: { n: "\${b.value[0].n}", text: "\${loose.result.resultProperty}" }`);
  expect(outputs).toEqual({ n: secret(3), text: "resultValue" });
  expect(named("b").dependencies).toEqual([named("a").urn]);
});

test.each(["gcp:projects:IAMMember", "gcp:PROJECTS:iammember"])("%s is found in any case", async (type) => {
  const schemas = [{ name: "gcp", resources: { "gcp:projects/iAMMember:IAMMember": {} } }];
  const stack = await deploy(`resources: { a: { type: "${type}" } }`, { schemas });
  expect(stack.resource("a").type).toBe("gcp:projects/iAMMember:IAMMember");
});

test("what an update has yet to compute is unknown in its preview, and never the old value", async () => {
  const yaml = (n) => `resources:
  a: { type: output:Resource, properties: { value: ${n} } }
  b: ${simple('{ replacementTrigger: "${a.output}" }')}`;
  const stack = await realStack();
  await stack.up(yaml(1));
  expect(changesOf(await stack.preview(yaml(2)))).toEqual(["replace b", "update a"]);
});

test("an output that refers to a resource brings in the built-in provider", async () => {
  const { resources } =
    await run(`resources: { a: { type: component:ComponentCustomRefOutput, properties: { value: v } } }
outputs: { ref: "\${a.ref}" }`);
  expect(resources.map(({ type }) => type)).toContain("pulumi:providers:pulumi");
});

const declaration = (name, more) => `packageDeclarationVersion: 1\nname: ${name}\nversion: 1.2.3\n${more}`;
const GREETER = declaration(
  "parameterized",
  `parameterization: { name: greeter, version: 2.0.0, value: ${btoa("Hi")} }`,
);

test("a parameterized package has explicit providers, whatever else lies under sdks", async () => {
  const yaml = `resources:
  p: { type: pulumi:providers:greeter, properties: { text: there } }
  a: { type: greeter:Hi, options: { provider: "\${p}" } }`;
  const files = {
    "sdks/greeter.yaml": GREETER,
    "sdks/broken.yaml": "{ [",
    "sdks/binary.yaml": new Uint8Array([255, 0, 200]),
  };
  expect((await run(yaml, files)).named("a").outputs).toEqual({ parameterValue: "Hi there" });
});

test("an extension is warned of, and its base package still serves", async () => {
  const files = { "sdks/more.yaml": declaration("extbase", "extension: { name: more, version: 2.0.0, value: AA== }") };
  const { result, named } = await run("resources: { a: { type: extbase:Base } }", files);
  expect(named("a").outputs).toEqual({ baseValue: "base" });
  expect(problemsOf(result, "warning")).toEqual([expect.stringContaining("Extension parameterizations are not")]);
});

const parts = (body) => ({
  "parts/PulumiPlugin.yaml": `name: parts\nnamespace: acme\nruntime: yaml\ncomponents:\n  Part: ${body}`,
});
const using = (resources) => `packages: { parts: ./parts }\nresources: { ${resources} }`;

test("a plugin's components use the packages that it declares, and know of the stack", async () => {
  const part = parts(
    "{ resources: { hi: { type: greeter:Hi } }, outputs: { at: '${pulumi.organization}/${pulumi.project}/${pulumi.stack}' } }",
  );
  const { named, result } = await run(using("a: { type: parts:Part }, b: { type: parts:Part }"), {
    ...part,
    "parts/sdks/g.yaml": GREETER,
  });
  expect(["a-hi", "b-hi"].map((name) => named(name).outputs.parameterValue)).toEqual(["Hi", "Hi"]);
  expect([named("a").outputs, problemsOf(result, "warning")]).toEqual([{ at: "organization/shop/dev" }, []]);
});

test("an invoke inside a component goes to the component's provider", async () => {
  const stack = await realStack();
  const resources =
    "p: { type: pulumi:providers:simple-invoke }, a: { type: parts:Part, options: { providers: ['${p}'] } }";
  await stack.up(using(resources), parts("{ outputs: { it: { fn::simple-invoke:unit: {} } } }"));
  expect(stack.invokes).toEqual(["p"]);
});

test("an invoke that depends on a component is not called before that one's resources are made", async () => {
  const stack = await realStack();
  const call = "{ fn::invoke: { function: simple-invoke:unit, options: { dependsOn: ['${a}'] } } }";
  const yaml = `${using("a: { type: parts:Part }")}\noutputs: { it: ${call} }`;
  const files = parts(`{ resources: { inner: ${simple()} } }`);
  await stack.preview({ yaml, files });
  expect(stack.invokes).toEqual([]);
  expect((await stack.up(yaml, files)).outputs).toEqual({ it: { result: "Hello world" } });
});

test("a component's resource that has its unprefixed name in the state is kept", async () => {
  const stack = await deploy(using("a: { type: parts:Part }"), {
    files: parts("{ resources: { web: { type: x:y:Z } } }"),
  });
  const { id } = stack.resource("a-web");
  const resources = stack.snapshot.resources.map((each) => ({ ...each, urn: each.urn.replace("::a-web", "::web") }));
  stack.snapshot = { ...stack.snapshot, resources };
  expect(changesOf(await stack.up(using("a: { type: parts:Part }")))).toEqual([]);
  expect(stack.resource("a-web").id).toBe(id);
});
