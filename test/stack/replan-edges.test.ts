// Edits after which a part of the program would not plan as the whole does, if it were run without care.
import { expect, test } from "vitest";
import { dev, profile, TYPE, unordered } from "./support.ts";

const thing = (name, properties = "size: s", options = "") =>
  `  ${name}: { type: ${TYPE}, properties: { ${properties} }, options: { ${options} } }\n`;
const programOf = (top, ...resources) =>
  `name: shop\nruntime: yaml\n${top}\nresources:\n${thing("first")}${thing("edited", "size: one")}${resources.join("")}`;

/** The preview of `after` when it follows one of `before`, which must equal that of the whole program. */
async function previewAfterEdit({ before, after, deployed = before, between = (_) => {} }) {
  const stack = await profile().tab().selectStack(dev);
  await stack.up({ program: deployed });
  await stack.preview({ program: before });
  between(await stack.preview({ program: before }));
  const part = await stack.preview({ program: after });
  expect(unordered(part)).toEqual(unordered(await stack.preview({ program: after, onEvent() {} })));
  return part;
}

const SECRET = "hunter2-hunter2";
const idle = Array.from({ length: 100 }, (_, i) => thing(`idle${i}`)).join("");

test.each([
  ["an ignored input", thing("holder"), thing("holder", 'size: s, note: "${password}"', "ignoreChanges: [note]")],
  ["a trigger", "", thing("holder", "size: s", 'replacementTrigger: "${password}"')],
  ["a resource that waits for another", "", thing("holder", 'note: "${first.arn}", key: "${password}"')],
])("a secret in %s is hidden in the old value of an edited resource", async (_, was, is) => {
  const text = (holder, size) =>
    programOf(`variables: { password: { fn::secret: ${SECRET} } }`, holder, idle, thing("leaky", `size: ${size}`));
  const result = await previewAfterEdit({
    deployed: text(was, SECRET),
    before: text(is, SECRET),
    after: text(is, "gone"),
  });
  expect(JSON.stringify(result)).not.toContain(SECRET);
});

test.each([
  ["|", "hello", "hello "],
  ["|+", "hello\n", "hello\n\n"],
])("white space at the end of the last %s scalar is an edit", async (style, was, is) => {
  const text = (end) =>
    programOf("", `  last:\n    type: ${TYPE}\n    properties:\n      size: ${style}\n        ${end}`);
  expect((await previewAfterEdit({ before: text(was), after: text(is) })).counts.update).toBe(1);
});

test("a warning about a resource's input stays when it is shown in a variable", async () => {
  const yaml = programOf(
    "variables: { given: { enabeld: true } }\npackages: { parts: ./parts }",
    "  queue: { type: aws:sqs:Queue }\n  box: { type: parts:Box }\n",
    '  handler: { type: aws:lambda:Function, properties: { role: r, environment: "${given}" } }\n',
  );
  // Its resource covers the same offsets as the variable, in another file.
  const plugin = `components: { Box: { resources: { ${thing("inner", `size: ${"s".repeat(99)}`).trim()} } } }\nruntime: yaml\nname: parts`;
  const files = { "parts/PulumiPlugin.yaml": plugin };
  const after = { yaml: yaml.replace("size: one", "size: two"), files };
  const { diagnostics } = await previewAfterEdit({ before: { yaml, files }, after });
  expect(JSON.stringify(diagnostics)).toContain("enabeld");
});

test("a reference that a duplicate key had hidden comes to count", async () => {
  const before = programOf("", thing("used"), thing("user", 'note: "${used.arn}", note: plain'));
  expect((await previewAfterEdit({ before, after: before.replace("note: plain", "notes: plain") })).counts.update).toBe(
    1,
  );
});

test("a child inherits an option that is computed from the edit", async () => {
  const before = programOf(
    "",
    thing("flags", "keep: false"),
    thing("parent", "size: s", 'retainOnDelete: "${flags.keep}"'),
    thing("child", "size: s", 'parent: "${parent}"'),
  );
  const { changes } = await previewAfterEdit({ before, after: before.replace("keep: false", "keep: true") });
  expect(changes.find(({ name }) => name === "child").stateDiff).toHaveLength(1);
});

test("a component's file changes how it uses an input, and so what is made up for it", async () => {
  const top = "packages: { parts: ./parts }";
  const yaml = programOf(top, thing("source"), '  box: { type: parts:Box, properties: { given: "${source.made}" } }\n');
  const using = (use) => ({
    yaml,
    files: {
      "parts/PulumiPlugin.yaml": `runtime: yaml\nname: parts\ncomponents:\n  Box:\n    inputs: { given: {} }\n    resources:\n    ${thing("inner", `note: "${use}"`)}`,
    },
  });
  const deployed = programOf("", thing("source"));
  const { changes } = await previewAfterEdit({ deployed, before: using("${given[0]}"), after: using("${given}") });
  expect(changes.find(({ name }) => name === "box-inner").op).toBe("create");
});

test("the same text in another folder has another pulumi.cwd", async () => {
  const yaml = programOf("", thing("other", 'size: "${pulumi.cwd}"'));
  const at = (path) => ({
    yaml,
    folder: { readFile: async () => {}, listFolder: async () => {}, absolute: () => path },
  });
  expect((await previewAfterEdit({ before: at("/a"), after: at("/b") })).counts.update).toBe(1);
});

test("what a caller does to a result does not reach the next", async () => {
  const before = programOf("", thing("other"));
  const between = ({ changes }) => changes.map((change) => Object.assign(change, { name: "spoiled" }).steps.pop());
  expect(JSON.stringify(await previewAfterEdit({ before, after: before, between }))).not.toContain("spoiled");
});
