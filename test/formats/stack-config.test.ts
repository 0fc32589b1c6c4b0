// The numbers in Pulumi.<stack>.yaml. What Pulumi reads was taken from `pulumi config --json` of 3.125.0.
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { readStackConfig, writeStackConfig } from "../../src/formats/stack-config.ts";
import { toGoJson } from "../../src/model/json.ts";
import { isExact, roundsNumbers } from "../../src/model/numbers.ts";
import { realStack } from "../stack/support.ts";

const read = (text) => readStackConfig(text, "shop");
const rewrite = (original, change) =>
  writeStackConfig({ ...read(original).values, ...change }, { project: "shop", original });

it.each([
  ["0755", 493, 1],
  ["098765432109", 98765432109, 1],
  ["1.10", 1.1, 1],
  ["0x1F", 31, 0],
  ["0b11", 3, 0],
  ["1_000", 1000, 0],
  ["1e3", 1000, 0],
  ["'0755'", "0755", 0],
  ["12:30", "12:30", 0],
  ["yes", "yes", 0],
  ["9007199254740991", 9007199254740991, 0],
  ["-9007199254740993", "-9007199254740993", 1],
  ["0x20000000000001", "9007199254740993", 1],
  ["0.1234567890123456789012", "0.1234567890123456789012", 1],
  [".inf", ".inf", 0],
])("reads %s alike at every depth, and writes it back as it was", async (written, value, warnings) => {
  const text = `config:\n  top: ${written}\n  deep:\n    list:\n      - ${written}\n    other: a # why\n`;
  expect(read(text).values).toEqual({ "shop:top": value, "shop:deep": { list: [value], other: "a" } });
  expect(read(text).warnings).toHaveLength(2 * warnings);
  expect(await rewrite(text, { "shop:deep": { list: [value], other: "b" } })).toBe(text.replace("a #", "b #"));
});

it("gives a provider the JSON that Pulumi gives it", () => {
  const { values } = read('config:\n  o: {z: 0755, 10: a, 9: b, 0755: k, n: ~, s: "<a>"}\n');
  expect(toGoJson(values["shop:o"])).toBe('{"10":"a","493":"k","9":"b","n":null,"s":"\\u003ca\\u003e","z":493}');
});

it("tells the numbers that would be rounded", () => {
  for (const text of ["0", "-0.0", "1.50", "0.30000000000000004", "1e21", "12e-3"]) expect(isExact(text)).toBe(true);
  for (const text of ["9007199254740992", "1e-400", "1e400", "9007199254740993.0"]) expect(isExact(text)).toBe(false);
  expect(roundsNumbers('{"a\\"": [1, "9007199254740993", "\\\\", true]}')).toBe(false);
  expect(roundsNumbers('{"a\\\\": [{"b": -9007199254740993}]}')).toBe(true);
});

const ANCHORED = `config:
  base: &base {size: 0755, tags: &tags [a, b]}
  copy: *base
  more:
    <<: *base
    extra: *tags
  empty:
`;

it("changes one use of an anchor, and no other", async () => {
  expect(read(ANCHORED).values["shop:more"]).toEqual({ size: 493, tags: ["a", "b"], extra: ["a", "b"] });
  expect(await rewrite(ANCHORED, { "shop:note": "hi" })).toContain("  copy: *base\n  more:\n    <<: *base\n");
  const leaf = fc.oneof(fc.constantFrom(493, "a", "0755", "1e3", "null", "", "<<", null, true, 1e-7), fc.string());
  const value = fc.oneof(leaf, fc.array(leaf), fc.dictionary(fc.constantFrom("size", "tags", "<<", "1"), leaf));
  const key = fc.constantFrom("shop:base", "shop:copy", "shop:more", "shop:empty", "shop:new");
  const law = fc.asyncProperty(
    fc.dictionary(
      key,
      value.filter((each) => each !== null),
    ),
    key,
    async (change, gone) => {
      const { [gone]: _, ...next } = { ...read(ANCHORED).values, ...change };
      expect(read(await writeStackConfig(next, { project: "shop", original: ANCHORED })).values).toEqual(next);
    },
  );
  await fc.assert(law, { seed: 1, numRuns: 300 });
});

it.each([
  ["config:\n  a:\n    b:\u00a0c\n", /:3:7: This is a no-break/],
  ["config:\n  a:\n  \u00a0\u00a0b: c\n", /:3:3: This is a no-break/],
  ["```yaml\nconfig:\n  a: b\n```\n", /:1:1: This is a Markdown code fence/],
])("names what pasting did to %j", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

it("refuses aliases that multiply, or hold themselves", () => {
  const lines = Array.from({ length: 40 }, (_, i) => `  k${i + 1}: &k${i + 1} [*k${i}, *k${i}]\n`);
  expect(() => read(`config:\n  k0: &k0 x\n${lines.join("")}`)).toThrow(/aliases repeat too much/);
  expect(() => read("config:\n  a: &a [*a]\n")).toThrow(/:2:10: this alias/);
  expect(() => read("config:\n  a: {b: 1, b: 2}\n")).toThrow(/:2:13: b is given twice/);
});

it("stores keys that are set together in one write, and refuses a number that may have been rounded", async () => {
  const around = vi.fn((_, commit) => commit());
  const { stack } = await realStack({ tab: { around } });
  around.mockClear();
  await Promise.all(Array.from({ length: 500 }, (_, i) => stack.setConfig(`k${i % 400}`, i)));
  expect(around).toHaveBeenCalledTimes(1);
  const values = Object.values(await stack.getConfig());
  expect([values.length, Math.min(...values)]).toEqual([400, 100]);
  await expect(stack.setConfig("ids", { list: [2 ** 60] })).rejects.toThrow(/more digits/);
});

it("reads a key with no value as empty text, with a warning, and keeps a null within a map", () => {
  expect(read("config:\n  a:\n  b: null\n  c: ''\n  d: { e: null }\n")).toMatchObject({
    values: { "shop:a": "", "shop:b": "", "shop:c": "", "shop:d": { e: null } },
    warnings: ["The stack's file gives no value for shop:a, shop:b, which is read as empty text."],
  });
});
