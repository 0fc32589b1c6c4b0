// A preview after an edit plans only a part of the program. It must be the preview of the whole.
import fc from "fast-check";
import { expect, test } from "vitest";
import { dev, profile, unordered } from "./support.ts";

/** The inputs of each type that take text, and its outputs. Some replace it, and some of those delete it first. */
const KINDS = [
  {
    type: "test:index:Thing",
    inputs: ["size", "name", "zone", "note"],
    outputs: ["arn", "id", "size", "more.deep", "list[1]"],
  },
  { type: "demo:Server", inputs: ["image", "name"], outputs: ["ip", "id", "image"] },
  { type: "demo:Bucket", inputs: ["name"], outputs: ["url", "name"] },
  { type: "aws:sqs:Queue", inputs: ["name", "policy", "kmsMasterKeyId"], outputs: ["arn", "policy"] },
  { type: "demo:Database", inputs: ["version", "password", "name"], outputs: ["host", "connectionString"] },
  { type: "demo:Website", inputs: ["domain", "html"], outputs: ["url"], required: true },
  { type: "shop:Pair", inputs: ["label"], outputs: ["arn"], required: true },
];
const HEAD = `name: shop
runtime: yaml
config:
  word: { type: string, default: plain }
components:
  Pair:
    inputs: { label: { type: string } }
    resources:
      half: { type: test:index:Thing, properties: { name: "\${label}", note: same } }
    outputs: { arn: "\${half.arn}" }
`;
const WORDS = [
  "alpha",
  "alphabet",
  "beta",
  "gamma-ray",
  "",
  "7",
  "|\n        two\n        lines",
  "[1]",
  "a # why",
  "${word}",
];
const OPTIONS = [
  ...["deleteBeforeReplace: true", "protect: true", "ignoreChanges: [size]", 'replaceOnChanges: ["*"]'],
  ...["parent: @", "dependsOn: [@]", "deletedWith: @", "replaceWith: [@]", "aliases: [{ name: former }]"],
];
const FORMS = ["@", "@", "pre-@", '{ fn::toJSON: { a: "@", b: WORD } }', "{ fn::secret: WORD }", "VARIABLE", "WHOLE"];

const sometimes = (weight, arbitrary) => fc.oneof({ weight, arbitrary: fc.constant(undefined) }, arbitrary);
const resource = fc.record({
  kind: fc.constantFrom(0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 3, 4, 5, 6),
  word: fc.nat(3),
  use: sometimes(1, fc.record({ of: fc.nat(), output: fc.nat(), input: fc.nat(), form: fc.constantFrom(...FORMS) })),
  option: sometimes(5, fc.record({ of: fc.nat(), text: fc.constantFrom(...OPTIONS) })),
  /** How the deployed program differs from the one that is edited. */
  deployed: sometimes(14, fc.constantFrom("lacks it", "had another name", "had another value")),
});
const edit = fc.oneof(
  { weight: 14, arbitrary: fc.record({ at: fc.nat(), input: fc.nat(), word: fc.constantFrom(...WORDS) }) },
  fc.record({ at: fc.nat(), becomes: resource }),
  fc.record({ outside: fc.constantFrom("drift", "config", "deploy", "schema"), at: fc.nat() }),
);

function programOf(resources, { asDeployed = false } = {}) {
  const variables = [];
  const declarations = resources.flatMap(({ kind, word, use, option, deployed, values, isUsed }, i) => {
    const { type, inputs, required } = KINDS[kind];
    const was = asDeployed && !isUsed ? deployed : undefined;
    const text = (input) =>
      `${was === "had another value" ? "old" : WORDS[word]}${input === "name" || required ? i : ""}`;
    const properties = { [inputs[0]]: text(inputs[0]), ...values };
    if (use && i > 0) {
      const { outputs } = KINDS[resources[use.of % i].kind];
      const [used, output] = [`r${use.of % i}`, outputs[use.output % outputs.length]];
      if (use.form === "VARIABLE") variables.push(`v${i}: \${${used}.${output}}`);
      if (use.form === "WHOLE") variables.push(`v${i}: \${${used}}`);
      const forms = { VARIABLE: `\${v${i}}`, WHOLE: `\${v${i}.${output}}` };
      properties[inputs[use.input % inputs.length]] =
        forms[use.form] ?? use.form.replace("@", () => `\${${used}.${output}}`).replace("WORD", `word${i}-${word}`);
    }
    const lines = Object.entries(properties).map(([key, value]) => `      ${key}: ${value}\n`);
    const chosen =
      option && i > 0 && option.text.replace("@", () => `"\${r${option.of % i}}"`).replace("former", `former${i}`);
    const name = was === "had another name" ? `former${i}` : `r${i}`;
    const options = chosen ? `    options:\n      ${chosen}\n` : "";
    return was === "lacks it" ? [] : `  ${name}:\n    type: ${type}\n    properties:\n${lines.join("")}${options}`;
  });
  const declared = variables.map((variable) => `  ${variable}\n`).join("");
  return `${HEAD}variables:\n${declared}resources:\n${declarations.join("")}outputs:\n  second: \${r1.urn}\n`;
}

/** The resources that were not planned again. */
function reused(before, { changes }) {
  const known = new Set(before.changes.flatMap(({ dependencies }) => dependencies));
  return changes.filter(({ dependencies }) => known.has(dependencies[0]));
}

async function changeOutside(engine, stack, { outside, at }, program) {
  const inputProperties = { size: { type: "string", willReplaceOnChanges: true }, name: {}, zone: {}, note: {} };
  const properties = { ...inputProperties, arn: {}, more: {}, list: {} };
  const objects = await stack.cloud.list();
  if (outside === "config") await stack.setConfig("word", `word${at % 3}`, { secret: at % 2 === 0 });
  if (outside === "deploy") await stack.up({ program }).catch(() => {});
  if (outside === "drift" && objects.length > 0)
    await stack.cloud.remove(objects[at % objects.length].id).catch(() => {});
  if (outside === "schema")
    await engine.addSchema({
      file: JSON.stringify({ name: "test", resources: { "test:index:Thing": { inputProperties, properties } } }),
    });
}

test("after any edits, the preview equals that of the whole program", { timeout: 0 }, async () => {
  const counts = { previews: 0, partial: 0 };
  const drawn = [fc.array(resource, { minLength: 30, maxLength: 40 }), fc.array(edit, { minLength: 8 }), fc.nat(3)];
  const property = fc.asyncProperty(...drawn, async (given, edits, deploys) => {
    const resources = structuredClone(given);
    resources[1].isUsed = true;
    for (const [i, { use, option }] of resources.entries())
      for (const link of [use, option]) if (link && i > 0) resources[link.of % i].isUsed = true;
    const engine = profile().tab();
    const stack = await engine.selectStack(dev);
    // A listener needs the events of every resource.
    const whole = { onEvent() {} };
    const preview = (more) => stack.preview({ program: programOf(resources), ...more }).catch(({ result }) => result);
    if (deploys) await stack.up({ program: programOf(resources, { asDeployed: true }) }).catch(() => {});
    await preview();
    let before = await preview();
    for (const { at, input, word, becomes, outside } of edits) {
      const i = at % resources.length;
      const old = resources[i];
      const { inputs } = KINDS[old.kind];
      if (outside) await changeOutside(engine, stack, { outside, at }, programOf(resources));
      else resources[i] = becomes ?? { ...old, values: { ...old.values, [inputs[input % inputs.length]]: word } };
      const result = await preview();
      counts.previews++;
      if (reused(before, result).length > 0) counts.partial++;
      expect(unordered(result)).toEqual(unordered(await preview(whole)));
      if (result.status === "succeeded") before = result;
      else resources[i] = old;
    }
    await engine.close();
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 19),
    numRuns: Number(process.env.RUNS ?? 10),
    endOnFailure: true,
  });
  if (process.env.RUNS) console.log(counts);
  expect(counts.partial).toBeGreaterThan(counts.previews / 10);
});

test.each([100, 1000])("an edit among %i resources plans it, its users and what they need", async (count) => {
  const declaration = (i) =>
    `  r${i}:\n    type: test:index:Thing\n    properties:\n      size: s${i}\n${i ? `      note: \${r${(i - 1) >> 2}.arn}\n` : ""}`;
  const program = `name: shop\nresources:\n${Array.from({ length: count }, (_, i) => declaration(i)).join("")}`;
  const stack = await profile().tab().selectStack(dev);
  await stack.up({ program });
  const before = await stack.preview({ program });
  const after = await stack.preview({ program: program.replace("s5\n", "large\n") });
  const kept = new Set(reused(before, after));
  expect(after.counts).toEqual({ same: count, update: 1 });
  const planned = after.changes.filter((change) => !kept.has(change)).map(({ name }) => name);
  expect(planned).toEqual(["shop-dev", "r0", "r1", "r5", "r21", "r22", "r23", "r24"]);
});
