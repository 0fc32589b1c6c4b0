import { expect, test } from "vitest";
import { restoreSecrets } from "../../src/engine/providers/conversions.ts";
import { secret as hide } from "../../src/entries/program.ts";
import { BLINDED, reveal, secret } from "../../src/model/values.ts";
import { openStack } from "../functions/support.ts";
import { failure, program, realStack, things } from "../stack/support.ts";

const HIDDEN = "hunter2";
const S = secret(HIDDEN);

test.each([
  ["at its place, however short", { a: { b: secret(1), c: 2 } }, { a: { b: 1, c: 2 } }, { a: { b: secret(1), c: 2 } }],
  ["under another name", { a: S }, { b: [{ c: HIDDEN }], d: "open" }, { b: [{ c: S }], d: "open" }],
  ["within a text", { a: S }, { url: `db://${HIDDEN}@host` }, { url: secret(`db://${HIDDEN}@host`) }],
  ["as a key", { a: S }, { users: { [HIDDEN]: 1 } }, { users: secret({ [HIDDEN]: 1 }) }],
  ["in a list that lost a mark", { a: [secret(1), secret(2)] }, { a: [2, secret(1)] }, { a: secret([2, secret(1)]) }],
  ["only where it is, in a list that kept its marks", { a: [S, 1] }, { a: [1, S] }, { a: [1, S] }],
  ["but not where the program sent it in the clear", { a: S, b: HIDDEN }, { b: HIDDEN }, { b: HIDDEN }],
])("an answer has a secret marked %s", (_, sent, answer, marked) => {
  expect(restoreSecrets(answer, sent)).toEqual(marked);
});

const unmarking = { around: async (_call, act) => reveal((await act()) ?? null) };
const outputsOf = async (stack) => things(await stack.snapshot({ showSecrets: true }))[0].outputs;

test("a provider that claims to take secrets, and unmarks them, unmarks none in the state", async () => {
  const { stack } = await realStack({ provider: unmarking });
  await stack.up({ program: program({ a: { tags: { pin: secret(1) } } }) });
  await stack.refresh();
  expect((await outputsOf(stack)).tags).toEqual({ pin: secret(1) });
});

test("a value that the program no longer marks ceases to be secret", async () => {
  const { stack } = await realStack({ provider: unmarking });
  await stack.up({ program: program({ a: { v: S } }) });
  await stack.up({ program: program({ a: { v: HIDDEN } }) });
  expect((await outputsOf(stack)).v).toBe(HIDDEN);
});

test("a value that becomes secret is marked in the outputs though the provider sees no change", async () => {
  const around = ({ method }, act) => (method === "diff" ? { changes: "none" } : act());
  const { stack } = await realStack({ provider: { around } });
  await stack.up({ program: program({ a: { tags: { k: HIDDEN } } }) });
  await stack.up({ program: program({ a: { tags: { k: S } } }) });
  expect((await outputsOf(stack)).tags).toEqual({ k: S });
});

test("one resource's secret is marked where another's answer has it", async () => {
  const around = ({ method, name }, act) =>
    method === "create" && name === "b" ? { id: "b", outputs: { seen: HIDDEN } } : act();
  const { stack } = await realStack({ provider: { around } });
  await stack.up({ program: program({ a: { v: S }, b: { after: "a" } }) });
  expect(things(await stack.snapshot())[1].outputs).toEqual({ seen: BLINDED });
});

test("an ID that holds a secret gives one warning, and is kept whole but not shown", async () => {
  const around = ({ method }, act) => (method === "create" ? { ...act(), id: `user/${HIDDEN}` } : act());
  const { stack } = await realStack({ provider: { around } });
  const events = [];
  const result = await stack.up({ program: program({ a: { v: S } }), onEvent: (event) => events.push(event) });
  expect(result.diagnostics).toMatchObject([
    { severity: "warning", message: expect.stringMatching(/ID of .*::a contains/) },
  ]);
  expect(JSON.stringify([result, events])).not.toContain(HIDDEN);
  expect(things(await stack.snapshot())[0].id).toBe(`user/${HIDDEN}`);
});

const SCHEMA = JSON.stringify({
  name: "x",
  provider: { inputProperties: { token: { type: "string", secret: true } } },
  resources: {
    "x:index:R": {
      inputProperties: {
        v: { $ref: "pulumi.json#/Any" },
        kind: { $ref: "#/types/x:index:Kind" },
        rule: { $ref: "#/types/x:index:Rule" },
      },
    },
  },
  types: {
    "x:index:Kind": { type: "string", enum: [{ value: "hunter3" }, { value: "other" }] },
    "x:index:Rule": { type: "object", properties: { port: { type: "number" } } },
  },
});
const using = (properties) => `resources: { a: { type: "x:index:R", properties: ${properties} } }`;
const USES = using('{ v: "${s}" }');

async function simulated() {
  const { engine, stack } = await openStack();
  await engine.addSchema({ file: SCHEMA });
  return stack;
}

test.each([
  ["the program", "s", { yaml: `config: { s: { type: string, secret: true } }\n${USES}` }],
  ["a later declaration", "s", { yaml: `config: { s: {} }\nconfiguration: { s: { secret: true } }\n${USES}` }],
  ["a declaration of another name", "s", { yaml: `config: { s: {}, t: { name: s, secret: true } }\n${USES}` }],
  ["the template", "s", { yaml: `template: { config: { s: { secret: true } } }\n${USES}` }],
  [
    "Main.yaml",
    "s",
    { yaml: "runtime: yaml\nconfig: { s: {} }", files: { "Main.yaml": `config: { s: { secret: true } }\n${USES}` } },
  ],
  ["the program, for a provider", "x:key", { yaml: `config: { "x:key": { secret: true } }\n${using("{}")}` }],
  ["a provider's schema", "x:token", { yaml: using("{}") }],
])("config that the stack has in the clear is secret if %s says so", async (_, key, source) => {
  const stack = await simulated();
  await stack.setConfig(key, HIDDEN);
  const events = [];
  const onEvent = (event) => events.push(event);
  const shown = [
    await stack.up({ program: source, onEvent }),
    await stack.snapshot(),
    await stack.destroy({ onEvent }),
  ];
  expect(JSON.stringify([shown, events])).not.toContain(HIDDEN);
});

test.each([
  [
    "a property's name",
    `variables: { s: { fn::secret: hunter } }\n${using('{ "${s}": 1 }')}`,
    "name cannot be a secret",
  ],
  [
    "a property's name, by way of a variable",
    `variables: { s: { fn::secret: hunter }, m: { "\${s}": 1 } }\n${using('"${m}"')}`,
    "name cannot be a secret",
  ],
  [
    "the keys of a secret",
    `variables: { s: { fn::secret: { hunter: 1 } } }\n${using('{ v: "${s.hunted}" }')}`,
    "`hunted`",
  ],
  ["a key that is no property", using("{ rule: { fn::secret: { hunter: 1 } } }"), "no such property"],
  ["the value that is nearest to a secret", using("{ kind: { fn::secret: hunter2 } }"), "must be one of"],
])("an error neither quotes nor suggests %s", async (_, yaml, cause) => {
  const stack = await simulated();
  const { diagnostics } = await stack.preview({ program: yaml }).catch((error) => error.result);
  const text = diagnostics.map(({ message }) => message).join("\n");
  expect(text).toContain(cause);
  expect(text.replace("one of hunter3", "")).not.toMatch(/hunter|did you mean/);
});

test("an error that a callback throws loses the secret that the callback was given", async () => {
  const { up } = await openStack();
  const { message } = await failure(up(() => ({ parsed: hide(HIDDEN).apply(JSON.parse) })));
  expect(message).toContain('"[secret]" is not valid JSON');
});

test("no event shows the old value of a stack output that becomes secret", async () => {
  const { stack } = await realStack();
  await stack.up({ program: program({}, { key: HIDDEN, size: 1 }) });
  const events = [];
  await stack.up({ program: program({}, { key: S, size: 2 }), onEvent: (event) => events.push(event) });
  expect(JSON.stringify(events)).not.toContain(HIDDEN);
  expect(events.findLast(({ step }) => step).step.old.outputs).toEqual({ key: BLINDED, size: 1 });
});

test.each([true, false])(
  "what becomes secret is hidden in the replaced object's delete too (delete first: %s)",
  async (deleteBeforeReplace) => {
    const around = ({ method }, act) =>
      method === "diff" ? { changes: "some", replaces: ["v"], deleteBeforeReplace } : act();
    const { stack } = await realStack({ provider: { around } });
    await stack.up({ program: program({ a: { v: ["user", HIDDEN] } }) });
    const events = [];
    await stack.up({ program: program({ a: { v: secret(["user", HIDDEN]) } }), onEvent: (it) => events.push(it) });
    const deletes = events.filter(({ step }) => step?.op === "delete-replaced").map(({ step }) => step);
    expect(deletes.map((step) => [step.old.inputs.v, step.new])).toEqual(Array(2).fill([BLINDED, undefined]));
    expect(JSON.stringify(events)).not.toContain(HIDDEN);
  },
);
