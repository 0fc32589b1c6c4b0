// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the patterns' own syntax.
import { expect, test } from "vitest";
import { isSecret, reveal, secret } from "../../src/model/values.ts";
import { explainer } from "../../src/plan/explain.ts";
import { Stack } from "../engine/support.ts";
import { openStack } from "../functions/support.ts";

const BUCKET = "demo:index:Bucket";
const yaml = (properties = {}, config) =>
  JSON.stringify({ name: "shop", runtime: "yaml", config, resources: { files: { type: BUCKET, properties } } });

async function named(autonaming, config = {}) {
  const opened = await openStack();
  for (const [key, value] of Object.entries({ ...config, "pulumi:autonaming": autonaming }))
    await opened.stack.setConfig(key, value);
  return { ...opened, name: async () => (await opened.state()).files.inputs.name };
}

test.each([
  [{ mode: "default" }, /^files-[\da-f]{7}$/],
  [{ mode: "verbatim" }, /^files$/],
  ['{"mode":"verbatim"}', /^files$/],
  [
    { pattern: "${organization}-${project}-${stack}-${name}-${config.team}-${config.site.zones[1]}" },
    /^organization-shop-dev-files-blue-2$/,
  ],
  [
    { pattern: "${hex(5)}.${alphanum(4)}.${string(3)}.${num(2)}.${uuid}" },
    /^[\da-f]{5}\.[a-z\d]{4}\.[a-z]{3}\.\d\d\.[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/,
  ],
  [{ mode: "disabled", providers: { demo: { pattern: "p-${name}" } } }, /^p-files$/],
  [{ mode: "verbatim", providers: { demo: {}, acme: { mode: "disabled" } } }, /^files$/],
  [
    { providers: { demo: { mode: "disabled", resources: { [BUCKET]: { pattern: "r-${name}", enforce: true } } } } },
    /^r-files$/,
  ],
])("the simulation names a bucket by %j", async (autonaming, expected) => {
  const { stack, name } = await named(autonaming, { team: "blue", site: { zones: [1, 2] } });
  await stack.up({ program: yaml() });
  expect(await name()).toMatch(expected);
});

test.each([{ mode: "verbatim" }, { value: { mode: "verbatim" } }])(
  "a project's config can set it, as %j",
  async (given) => {
    const { stack, state } = await openStack();
    await stack.up({ program: yaml({}, { "pulumi:autonaming": given }) });
    expect((await state()).files.inputs.name).toBe("files");
  },
);

test("an approved name is the one that is made, stays when the pattern changes, and differs in a replacement", async () => {
  const { stack, state, name } = await named({ pattern: "${name}-${hex(16)}" });
  const shown = [];
  await stack.up({ program: yaml(), approve: (preview) => shown.push(preview.changes) > 0 });
  const first = await name();
  expect(JSON.stringify(shown)).toContain(first);
  await stack.setConfig("pulumi:autonaming", { pattern: "new-${hex(16)}" });
  expect((await stack.up({ program: yaml() })).counts).toEqual({ same: 2 });
  const { changes } = await stack.up({ program: yaml(), replace: [(await state()).files.urn] });
  expect(changes.find(({ name }) => name === "files").deleteFirst).toBe(false);
  expect(await name()).toMatch(/^new-/);
});

test("a name with nothing random in it makes a replacement delete first, and says so", async () => {
  const { stack, state } = await named({ mode: "verbatim" });
  await stack.up({ program: yaml() });
  const { urn } = (await state()).files;
  const { changes } = await stack.up({ program: yaml(), replace: [urn] });
  expect(changes.find((change) => change.urn === urn).steps).toEqual([
    "delete-replaced",
    "replace",
    "create-replacement",
  ]);
  expect(explainer(changes)(urn)[0].text).toContain("`pulumi:autonaming` leaves nothing random");
});

test("with names turned off, the program must give one", async () => {
  const { stack } = await named({ mode: "disabled" });
  await expect(stack.preview({ program: yaml() })).rejects.toThrow("property name has a problem: it must be given");
  await stack.up({ program: yaml({ name: "mine" }) });
});

test("a name that is made of a secret is one", async () => {
  const { stack, name } = await named({ pattern: "${name}-${config.code}" }, { code: secret("open-sesame") });
  const seen = [];
  const note = (thing) => void seen.push(thing);
  await stack.up({ program: yaml(), onEvent: note, inspect: note });
  expect([isSecret(await name()), reveal(await name())]).toEqual([true, "files-open-sesame"]);
  expect(JSON.stringify(seen)).not.toContain("open-sesame");
});

test.each([
  ["verbatim", "pulumi:autonaming: it must be a map"],
  [{ mood: "x" }, 'there is no setting "mood"'],
  [{ mode: "loud" }, "must be default, verbatim or disabled"],
  [{ mode: "verbatim", pattern: "x" }, "and not both"],
  [{ enforce: true }, "it needs a pattern"],
  [{ pattern: "${config.absent}" }, "the config has no value for absent"],
  [{ pattern: "${hex(99999999999)}" }, "at most 1000"],
  [
    { providers: { demo: { resources: { [BUCKET]: {} } } } },
    `providers.demo.resources.${BUCKET}: it needs a mode or a pattern`,
  ],
])("%j is refused before anything is made", async (autonaming, message) => {
  const { stack, state } = await named(autonaming);
  await expect(stack.up({ program: yaml() })).rejects.toThrow(message);
  expect(await state()).toEqual({});
});

test.each([
  [{ mode: "verbatim" }, 0],
  [{ pattern: "x", enforce: true }, 1],
  [{ providers: { legacy: { mode: "verbatim" } } }, 1],
])("a provider that does not take %j is not told, with %i warnings", async (autonaming, warnings) => {
  const stack = new Stack();
  const { diagnostics } = await stack.up([{ name: "a", type: "legacy:index:Thing" }], {
    config: { "pulumi:autonaming": autonaming },
  });
  expect([stack.get("a").inputs.name, diagnostics.length]).toEqual(["a-v1", warnings]);
});

test("a component has no name to collide, and is replaced in the usual order", async () => {
  const [program, config] = [
    [{ name: "g", kind: "component", type: "my:index:Group" }],
    { "pulumi:autonaming": { mode: "verbatim" } },
  ];
  const stack = await Stack.with(program, { config });
  expect((await stack.up(program, { config, options: { replace: ["**::g"] } })).change("g").deleteFirst).toBe(false);
});
