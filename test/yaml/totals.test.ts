// A short program cannot take much memory, however it multiplies its values.
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { resourceCodec } from "../../src/formats/resources.ts";
import { lengthInGraphemes } from "../../src/program/yaml/graphemes.ts";
import { deploy, openStack, problemsOf } from "./support.ts";

const times = (n, entry) => Object.fromEntries(Array.from({ length: n }, (_, i) => entry(i)));
const doubled = (seed, n, twice) => ({ v0: seed, ...times(n, (i) => [`v${i + 1}`, twice(`\${v${i}}`)]) });
const text = (n, seed = "abcdefgh") => doubled(seed, n, (half) => half + half);
const uses = (value) => times(300, (i) => [`w${i}`, value]);

async function refusal(program, options) {
  const stack = await openStack(options);
  const result = await stack.up(JSON.stringify({ name: "shop", ...program }));
  expect(result.diagnostics.map(({ code }) => code)).toEqual(["limit-exceeded"]);
  return { message: problemsOf(result)[0], resources: stack.snapshot.resources };
}

it.each([
  ["text", { variables: { ...text(21), ...uses("x${v21}") } }],
  ["lists", { variables: { ...text(18), ...uses({ "fn::split": ["", "${v18}"] }) } }],
  ["outputs", { variables: text(21), outputs: uses("${v21}") }],
  ["secrets", { variables: text(22), outputs: { a: { "fn::secret": "${v22}" } } }],
  ["files", { variables: uses({ "fn::readFile": "large" }) }],
  ["properties", { variables: text(21), resources: uses({ type: "a:B", properties: { x: "${v21}" } }) }],
])("refuses %s that are too large together, and says so once", async (_, program) => {
  const { message } = await refusal(program, { files: { large: new Uint8Array(2 ** 20) } });
  expect(message).toMatch(/^1:\d+ Together, the program's values are larger/);
});

it("refuses components that multiply their variables, before any step", async () => {
  const holding = (level) => ({ resources: times(10, (i) => [`r${i}`, { type: `shop:C${level}` }]) });
  const components = { C0: { variables: uses(1) }, ...times(4, (i) => [`C${i + 1}`, holding(i)]) };
  expect((await refusal({ components, resources: { top: { type: "shop:C4" } } })).resources).toEqual([]);
});

it("refuses an archive that repeats a file past its limit", async () => {
  const assets = times(1100, (i) => [`f${i}`, "${file}"]);
  const variables = { file: { "fn::fileAsset": "large" }, all: { "fn::assetArchive": assets } };
  const { message } = await refusal({ variables }, { files: { large: new Uint8Array(2 ** 20) } });
  expect(message).toContain("This archive is larger");
});

it("lets many variables share one large value", async () => {
  const program = { variables: { ...text(21), ...uses(["${v21}"]) }, outputs: { n: { "fn::length": "${w0}" } } };
  expect((await deploy(JSON.stringify(program))).outputs).toEqual({ n: 1 });
});

it("counts graphemes as the whole text would give them", () => {
  const piece = fc.constantFrom(
    "a",
    "é",
    "\u0301",
    "\r",
    "\n",
    "👩",
    "\u200d",
    "🇩",
    "🏽",
    "ᄀ",
    "ᅡ",
    "\u0600",
    "\ud83d",
  );
  const run = fc.tuple(piece, fc.oneof(fc.nat(3), fc.nat(600))).map(([each, count]) => each.repeat(count));
  const law = fc.property(fc.array(run), (runs) => {
    expect(lengthInGraphemes(runs.join(""))).toBe([...new Intl.Segmenter().segment(runs.join(""))].length);
  });
  fc.assert(law, { seed: 1, numRuns: 200 });
});

it("shows the segmenter little at a time, since it copies what it is shown for each segment", () => {
  const segment = vi.spyOn(Intl.Segmenter.prototype, "segment");
  expect(lengthInGraphemes("漢".repeat(10_000))).toBe(10_000);
  const lengths = segment.mock.calls.map(([shown]) => shown.length);
  segment.mockRestore();
  expect(Math.max(...lengths)).toBe(256);
  expect(lengths).toHaveLength(41);
});

it("keeps the timeout of a read, in the state and in its file", async () => {
  const stack = await deploy("resources: { a: { type: a:B, options: { customTimeouts: { read: 2m } } } }");
  expect(resourceCodec.read(resourceCodec.write(stack.resource("a"))).customTimeouts).toEqual({ read: 120 });
});
