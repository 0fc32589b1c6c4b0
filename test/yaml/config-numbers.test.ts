// A number in config reaches a program or a provider exactly, or is refused.
import { expect, it } from "vitest";
import { secret } from "../../src/model/values.ts";
import { configOf } from "../../src/program/functions/config.ts";
import { deploy, errorsOf, problemsOf } from "./support.ts";

const BIG = "9007199254740993";
const reading = (declaration, use = "${n}") => `name: shop\nconfig:\n  n: ${declaration}\noutputs:\n  o: ${use}\n`;

it.each([
  ["{type: integer}", BIG],
  ["{type: number}", secret(` ${BIG} `)],
  ["{type: number}", "0.12345678901234567890123"],
  ["{type: object}", `{"a": [${BIG}]}`],
  ["{type: array, items: {type: integer}}", [BIG]],
  ["{type: array, items: {type: integer}}", `["${BIG}"]`],
  ["{default: 1}", BIG],
  [`{type: integer, default: ${BIG}}`, undefined],
])("refuses %s where it would round %j", async (declaration, value) => {
  const errors = await errorsOf(reading(declaration), { config: value && { "shop:n": value } });
  expect(errors).toEqual([expect.stringMatching(/^3:3 .*`shop:n` has more digits than a number can keep/)]);
});

it("keeps every digit as text where no number is asked for", async () => {
  expect((await deploy(reading("{}", "id-${n}"), { config: { "shop:n": BIG } })).outputs.o).toBe(`id-${BIG}`);
  const { outputs, result } = await deploy(reading(`{type: object, default: {ids: [${BIG}, 0755]}}`));
  expect(outputs.o).toEqual({ ids: [BIG, 493] });
  expect(problemsOf(result, "warning")).toEqual([expect.stringContaining("read as text")]);
});

it("refuses such an integer in the program itself", async () => {
  expect(await errorsOf(`outputs:\n  o: [1e30, ${BIG}]\n`)).toEqual([
    expect.stringMatching(/^2:13 .*put it in quotes/),
  ]);
});

it("gives a default provider sorted JSON, so that the order of keys is no change", async () => {
  const yaml = "resources:\n  a: {type: box:Box}\n";
  const stack = await deploy(yaml, { config: { "box:tags": { b: 1, 9: 2, 10: 3, a: "&" } } });
  expect(stack.resource("default").inputs.tags).toBe('{"10":3,"9":2,"a":"\\u0026","b":1}');
});

it("refuses to round for a function program", () => {
  const config = configOf("shop", { "shop:n": BIG, "shop:o": `{"n": ${BIG}}` });
  expect(config.get("n")).toBe(BIG);
  expect(() => config.getNumber("n")).toThrow(/exact/);
  expect(() => config.getObject("o")).toThrow(/exact/);
});
