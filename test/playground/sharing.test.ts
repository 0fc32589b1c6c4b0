// A link hides every secret, and opens with the plan of the stack that it was made from.
import { createEngine } from "stackstep/engine";
import { expect, onTestFinished, test } from "vitest";
import { programOf } from "../../playground/scene/draft.ts";
import { loadScene } from "../../playground/scene/scene.ts";
import { planDifference, sceneToShare } from "../../playground/scene/sharing.ts";
import { Session } from "../../playground/session/session.ts";

async function newEngine() {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  return engine;
}

const stepsOf = ({ changes }) =>
  Object.fromEntries(
    changes.filter(({ op, stateDiff }) => op !== "same" || stateDiff).map(({ name, op }) => [name, op]),
  );

/** Deploys each version but the last, which is the editor's. A version is a draft with its config. */
async function sessionAfter(...versions) {
  const engine = await newEngine();
  const stack = await engine.createStack({ project: "shop", stack: "dev", mode: "simulated" });
  for (const [i, version] of versions.entries()) {
    for (const [key, value] of Object.entries(version.config ?? {})) await stack.setConfig(key, value);
    for (const [key, value] of Object.entries(version.secrets ?? {}))
      await stack.setConfig(key, value, { secret: true });
    if (i < versions.length - 1) await stack.up({ program: programOf(version) });
  }
  return Session.open(engine, stack, versions.at(-1), { practice: true });
}

const newTools = async () => ({ scratch: await newEngine(), literalsOf: async () => undefined });

async function share(...versions) {
  const [session, tools] = [await sessionAfter(...versions), await newTools()];
  const { scene } = await sceneToShare(session, tools);
  const copy = await loadScene(await newEngine(), scene);
  const steps = stepsOf(await copy.preview({ program: programOf(scene) }));
  const difference = (changes = {}) => planDifference(session, tools, { ...scene, ...changes });
  expect(await difference()).toBeUndefined();
  const text = JSON.stringify([scene, Object.values(scene.files ?? {}).map(atob)]);
  return { scene, text, steps, difference };
}

const server = (env, top = "", more = "") => ({
  yaml: `name: shop\nruntime: yaml\n${top}\nresources:\n  web:\n    type: demo:Server\n    properties:\n      env: ${env}\n${more}`,
});

test.each([
  ["a named value", (key) => server(`{ API_KEY: ${key} }`)],
  ["a header", (key) => server(`{ x-api-key: ${key} }`)],
  ["a marked value", (key) => server(`{ A: { fn::secret: ${key} } }`)],
  ["a part of a value", (key) => server('{ A: "Bearer ${apiKey}" }', `variables: { apiKey: ${key} }`)],
  ["a URL's password", (key) => server(`{ A: "https://ada:${key}@example.com/" }`)],
  ["a value in base64", (key) => server('{ A: { fn::toBase64: "${apiKey}" } }', `variables: { apiKey: ${key} }`)],
  ["plain config", (apiKey) => ({ ...server('{ A: "k=${apiKey}" }', "config: { apiKey: {} }"), config: { apiKey } })],
  [
    "secret config in a URL",
    (word) => ({ ...server('{ A: "postgres://ada:${word}@db/shop" }', "config: { word: {} }"), secrets: { word } }),
  ],
])("%s is hidden, old and new, and is a change only if it changed", async (_kind, version) => {
  for (const [old, next] of [
    ["hush-old-value", "hush-new-value"],
    ["hush1", "hush2"],
  ]) {
    const [changed, same] = [await share(version(old), version(next)), await share(version(old), version(old))];
    expect([changed.steps, same.steps]).toEqual([{ web: "update" }, {}]);
    expect(changed.text + same.text).not.toMatch(/hush|aHVza/);
  }
});

test("a secret that the program has dropped is hidden where the state still has it", async () => {
  const { text, steps } = await share(
    server('{ A: "Bearer ${token}" }', "variables: { token: hush-dropped }"),
    server("{}"),
  );
  expect([steps, /hush/.test(text)]).toEqual([{ web: "update" }, false]);
});

const keyed = (env, key = "hush-old-value") => server(env, `variables: { apiKey: ${key} }`);
const ENCODED = '{ A: { fn::toBase64: "${apiKey}" } }';
const adding = ({ yaml }, text) => ({ yaml: yaml + text });
const EMPTY = { yaml: "name: shop\nruntime: yaml\n" };

test.each([
  ["is dropped", { web: "update" }, keyed(ENCODED), keyed("{}")],
  ["holds a short secret, and is dropped", { web: "delete" }, keyed('{ A: "k=${apiKey}" }', "hush1"), EMPTY],
  [
    "is changed in a resource that is renamed",
    { web: "delete", api: "create" },
    keyed(ENCODED),
    { yaml: keyed(ENCODED, "hush-new-value").yaml.replace("web:", "api:") },
  ],
  [
    "is in an object that was retained",
    {},
    adding(keyed('{ A: "k=${apiKey}" }'), "    options: { retainOnDelete: true }\n"),
    EMPTY,
    EMPTY,
  ],
  [
    "came from config that has changed, and is dropped",
    { web: "update" },
    { ...server(ENCODED, "config: { apiKey: {} }"), config: { apiKey: "hush-old-value" } },
    { ...server("{}"), config: { apiKey: "hush-new-value" } },
  ],
])("what was computed from a secret is hidden when it %s", async (_kind, plan, ...versions) => {
  const { text, steps } = await share(...versions);
  expect(steps).toEqual(plan);
  expect(text).not.toMatch(/hush|aHVza/);
});

test("a secret in a comment is hidden, and the rest of the comment stays", async () => {
  const env = '{ A: "${apiKey}", B: "# open" }';
  const { scene, text } = await share(keyed(env), keyed(env, "hush-new-value } # was hush-old-value {"));
  expect(text).not.toContain("hush");
  expect(scene.yaml).toMatch(/# was secret-placeholder-2.*"# open"/s);
});

test("a program with an error is shared without what was computed from its secrets", async () => {
  const session = await sessionAfter(keyed(ENCODED), adding(keyed(ENCODED), "outputs: { size: '${nothing}' }"));
  const { scene } = await sceneToShare(session, await newTools());
  expect(JSON.stringify(scene)).not.toMatch(/hush|aHVza/);
});

test("a secret number stays a number, and another one another", async () => {
  const version = (pin) => ({
    yaml: "name: shop\nconfig: { pin: { type: integer } }\nresources:\n  lb: { type: demo:LoadBalancer, properties: { port: '${pin}' } }",
    secrets: { pin },
  });
  const { text, steps } = await share(version("48151"), version("62342"));
  expect([steps, /48151|62342/.test(text)]).toEqual([{ lb: "update" }, false]);
});

test("no secret survives, wherever it was written, and the shared scene plans no change", async () => {
  const user = (name: string, password: string) =>
    `  ${name}:\n    type: demo:DatabaseUser\n    properties:\n      databaseId: \${db.id}\n      password: ${password}\n`;
  const yaml = [
    "name: shop\nruntime: yaml\nconfig:\n  token: { type: string, secret: true }\n",
    "outputs: { url: '${db.connectionString}?user=${marked.password}' }\nresources:\n",
    "  db:\n    type: demo:Database\n    properties: { password: 'hush-in-flow' } # a comment\n",
    user("marked", "{ fn::secret: hush-marked }"),
    user("block", "|\n        hush-in-\n        a-block"),
    user("configured", "${token}"),
    "  api:\n    type: acme:web:Api\n    properties:\n      apiKey: hush-by-name\n      header: Bearer hush-by-name\n",
    user("filed", "{ fn::secret: { fn::readFile: key.pem } }"),
  ].join("");
  // Only the program says that this config is a secret.
  const files = { "key.pem": btoa("hush-in-a-file"), "open.txt": btoa("welcome") };
  const version = { yaml, files, config: { token: "hush-configured" } };
  const { scene, text, steps, difference } = await share(version, { ...version });
  expect(text).not.toMatch(/hush|a-block/);
  expect([steps, scene.yaml.includes("# a comment"), scene.files["open.txt"]]).toEqual([{}, true, files["open.txt"]]);
  expect(await difference({ files: undefined })).toBe("It differs for `filed`.");
});

test("a scene that came in a link is shared again with its plan", async () => {
  const version = (more) => server(`{ API_KEY: secret-placeholder, TOKEN: ${more} }`);
  expect((await share(version("secret-placeholder-2"), version("hush-later"))).steps).toEqual({ web: "update" });
});

const api = (properties, options = "{}") => ({
  yaml: `name: shop\nresources:\n  api: { type: acme:Api, properties: ${properties}, options: ${options} }\n`,
});

const KEYED = "variables: { apiKey: hush-real-key }";

test.each([
  ["a key", server("{ hush-key-1: a, TOKEN: hush-key-1 }")],
  ["a short key", server('{ "hush-1": a, TOKEN: hush-1 }')],
  ["the key of a computed value", server('{ hush-key-1: { fn::toBase64: "${apiKey}" }, TOKEN: hush-key-1 }', KEYED)],
  ["a word in keys", server('{ DB_PASSWORD: postgres, postgres_auth: { fn::toBase64: "${apiKey}" } }', KEYED)],
  [
    "a field's own name",
    {
      yaml: '{"name": "shop", "resources": {"db": {"type": "demo:Database", "properties": {"password": "password"}}}}',
    },
  ],
  [
    "a config key's name",
    { ...server('{ A: "${password}" }', "config: { password: {} }"), secrets: { password: "password" } },
  ],
  [
    "a path",
    {
      yaml: `name: shop
resources:
  b: { type: demo:Bucket }
  api: { type: acme:Api, properties: { token: hush-key-1, hush-key-1: "\${b.id}" }, options: { ignoreChanges: [hush-key-1] } }`,
    },
  ],
  ["a URL's password in a key", server('{ "https://ada:hush1@example.com/": a, PASSWORD: hush1 }')],
  ["a plain word in a key's URL", server('{ "https://ada:hushhushhush@example.com/": a }')],
  ["a key of a property named resources", api("{ token: hush-key-1, resources: { hush-key-1: a } }")],
  ["a variable's name", server('{ A: "${hush1}", PASSWORD: hush1 }', "variables: { hush1: x }")],
  ["a member", server('{ A: "${m.hush1}", PASSWORD: hush1 }', "variables: { m: { hush1: x } }")],
  ["a quoted member", server(`{ A: '\${m["hush-1"]}', PASSWORD: hush-1 }`, "variables: { m: { hush-1: x } }")],
  [
    "the name of plain config",
    { ...server('{ A: "${hush1}", PASSWORD: hush1 }', "config: { hush1: {} }"), config: { hush1: "x" } },
  ],
  [
    "a resource's name",
    server('{ A: "${shop-data.id}", PASSWORD: shop-data }', "", "  shop-data: { type: demo:Bucket }\n"),
  ],
  [
    "a quoted step of a path",
    api("{ token: hush.key.1, m: { hush.key.1: a } }", `{ ignoreChanges: ['m["hush.key.1"]'] }`),
  ],
  [
    "a default that looks like a reference",
    {
      ...server('{ A: "${word}" }', 'config: { word: { default: "hush${a}hush" } }'),
      secrets: { word: "hush${a}hush" },
    },
  ],
  ["a step with a dollar sign", api("{ token: hush$key1, m: { hush$key1: a } }", '{ ignoreChanges: ["m.hush$key1"] }')],
  ["under a property named options", api("{ token: hushhushhush, options: { ignoreChanges: [hushhushhush] } }")],
])("a secret that is also %s is hidden, and the plan stays", async (_place, version) => {
  const { text, steps } = await share(version, { ...version });
  expect(steps).toEqual({});
  expect(text).not.toMatch(/hush|aHVza/);
});

test.each([
  ["hush-1", "hush-1"],
  ["postgres", "postgres_x"],
])("with the secret %s, a change to the ignored key %s stays ignored", async (token, key) => {
  const version = (value) => api(`{ token: ${token}, m: { ${key}: ${value} } }`, `{ ignoreChanges: [m.${key}] }`);
  const { text, steps } = await share(version("a"), version("b"));
  expect(steps).toEqual({});
  expect(text).not.toMatch(/hush/);
});
