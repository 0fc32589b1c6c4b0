import fc from "fast-check";
import { expect, test } from "vitest";
import { reparse } from "../../src/program/yaml/reparse.ts";
import { parseSyntax } from "../../src/program/yaml/syntax.ts";
import { deploy, errorsOf, openStack } from "./support.ts";

test.each([
  ["yes", "yes"],
  ["off", "off"],
  ["True", true],
  ["0755", 493],
  ["0o17", 15],
  ["089", 89],
  ["-0x1F", -31],
  ["0b101", 5],
  ["1_000", 1000],
  ["1e3", 1000],
  [".5", 0.5],
  ["1.10", 1.1],
  ["1.2.3", "1.2.3"],
  ["12:30", "12:30"],
  ["2012-10-17", "2012-10-17"],
  ["1e999", "1e999"],
  ["'12'", "12"],
  ["!!str 12", "12"],
  ["!!int '12'", 12],
  ["!Ref 12", "12"],
  ["&anchor 3", 3],
  ["[~, null]", [null, null]],
  ["[-, a, -]", ["-", "a", "-"]],
  ['"a"# note', "a"],
  ["[\n1,\n  { a: b\n}\n]\n  w: |\n    text", [1, { a: "b" }]],
  ["'{\n\"a\": 1\n}'\n  w: 1", '{ "a": 1 }'],
  ['\n  - "a\nb"\n  - c\n    d', ["a b", "c d"]],
])("reads the scalar %s as Pulumi does", async (written, value) => {
  expect((await deploy(`outputs:\n  v: ${written}`)).outputs.v).toEqual(value);
});

const CLEAN = "outputs:\n  a: é\n  b: |\n    x\n    y\n";
test.each([
  ["a byte order mark", `\uFEFF${CLEAN}`],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["CR", CLEAN.replaceAll("\n", "\r")],
  ["UTF-16", new Uint8Array(Buffer.from(`\uFEFF${CLEAN}`, "utf16le"))],
  ["document markers", `---\n${CLEAN}---\n`],
  ["JSON with tabs", JSON.stringify({ outputs: { a: "é", b: "x\ny\n" } }, null, "\t")],
])("a file with %s reads as a clean one", async (_, yaml) => {
  expect((await deploy(yaml)).outputs).toEqual({ a: "é", b: "x\ny\n" });
});

test.each([
  ["variables:\n  a: &x 1\n  b: *x", /^3:6 YAML aliases are not supported/],
  ["variables:\n  a: [1,\n", /^\d+:\d+ Invalid YAML/],
  ["variables:\n\ta: 1", /^2:1 Invalid YAML: Tabs/],
  ["variables:\n  80: a", /^2:3 A key must be a string/],
  ["variables:\n  a: 1\n  a: 2", /^3:3 `a` is given twice/],
  ["variables:\n  a: .inf", /^2:6 A number must be finite/],
  ["name: a\n---\nname: b", /^3:1 A program is one YAML document/],
  ["variables:\n  a: b\u0002", /^2:7 Invalid YAML: this is a control character/],
  ["```yaml\nname: a\n```", /^1:1 This is a Markdown code fence/],
  ["name:\u00a0a\nruntime: yaml", /^1:6 This is a no-break/],
  ["resources:\n\u00a0 a:\n    type: a:b:C", /^2:1 This is a no-break/],
  ["variables:\n  a:\n    b:\u00a0c", /^3:7 This is a no-break/],
  ['// note\n{\n"name": "a"\n}', /^1:1 A comment starts with #/],
  ['{\n  // note\n  "name": "a"\n}', /^2:3 A comment starts with #/],
  ["# nothing", /The program is empty/],
  ["- a", /not a Pulumi YAML program/],
  ["apiVersion: v1\nkind: Pod", /not a Pulumi YAML program/],
  ["name: a\nresouces: {}", /^2:1 .*did you mean `resources`/],
  ["resources:\nweb:\n  type: a:b:C", /^2:1 .*indent it under `resources`/],
  ["name: a\nruntime: nodejs", /^2:10 This is a `nodejs` project/],
])("refuses %j", async (yaml, message) => {
  expect((await errorsOf(yaml))[0]).toMatch(message);
});

test("a syntax error does not quote the text", async () => {
  for (const value of ['"hunter\\q2"', "|hunter2", "@hunter2", '"a" hunter2', "[a] hunter2", "!a!hunter2 x"]) {
    const errors = await errorsOf(`variables:\n  a:\n    fn::secret: ${value}`);
    expect(errors).not.toEqual([]);
    expect(errors.join()).not.toMatch(/hunter|q2/);
  }
});

const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i + 1)).join("\n");
test.each([
  ["deep brackets", `variables:\n  a: ${"[".repeat(100_000)}`],
  ["deep items", `variables:\n  a:\n    ${"- ".repeat(100_000)}x`],
  ["a long file", `# ${"x".repeat(17 * 1024 * 1024)}`],
  ["lists that double", `variables:\n  v0: x\n${lines(80, (i) => `  v${i}: ["\${v${i - 1}}", "\${v${i - 1}}"]`)}`],
  ["text that doubles", `variables:\n  v0: x\n${lines(80, (i) => `  v${i}: \${v${i - 1}}\${v${i - 1}}`)}`],
  ["variables that nest", `variables:\n  v0: x\n${lines(300, (i) => `  v${i}: ["\${v${i - 1}}"]`)}`],
  [
    "components that double",
    `name: p\nresources: { r: { type: "p:C30" } }\ncomponents:\n  C0: {}\n${lines(30, (i) => `  C${i}: { resources: { a: { type: "p:C${i - 1}" }, b: { type: "p:C${i - 1}" } } }`)}`,
  ],
])("refuses %s as past a limit", async (_, yaml) => {
  const { diagnostics } = await (await openStack()).preview(yaml);
  expect(diagnostics.map(({ code }) => code)).toEqual(["limit-exceeded"]);
});

const PROGRAM = `name: shop
variables:
  text: |+
    one

  # a comment
  list: [a, "b
    c"]
resources:
  a:
    type: x:y:Z
    properties:
      items:
      - one: 1
        two: >
          folded
      empty:

  "b": { type: x:y:Z }
  c:
    type: x:y:Z
outputs:
  o: \${a.id}
`;

test("parsing only what an edit touched gives the tree of a whole parse", () => {
  const pieces = [
    "\n",
    "  ",
    " ",
    "k: v",
    "\n  k: v",
    ":",
    "- ",
    "#",
    '"',
    "[",
    "]",
    "|",
    "x",
    "---",
    "\t",
    "? ",
    "&a ",
    "\r\n",
  ];
  const insertion = fc.array(fc.constantFrom(...pieces), { maxLength: 3 });
  let [partial, faulty] = [0, 0];
  const check = (old, at, cut, inserted) => {
    const text = old.slice(0, at) + inserted.join("") + old.slice(at + cut);
    const syntax = reparse({ text: old, syntax: parseSyntax(old) }, text);
    if (!syntax) return;
    expect({ ...syntax, lenient: undefined }).toEqual({ ...parseSyntax(text), lenient: undefined });
    partial++;
    if (syntax.faults.length > 0) faulty++;
  };
  const programs = fc.constantFrom(PROGRAM, PROGRAM.replaceAll("\n", "\r\n"));
  const numRuns = Number(process.env.FUZZ_RUNS ?? 600);
  fc.assert(fc.property(programs, fc.nat(PROGRAM.length), fc.nat(12), insertion, check), { seed: 5, numRuns });
  expect(partial).toBeGreaterThan(numRuns / 10);
  expect(faulty).toBeGreaterThan(numRuns / 200);
});

test("a line break in a quoted key is left to the whole parse, whose fault depends on the lines before it", () => {
  const old = 'resources:\n  a:\n    properties:\n      empty:\n\n  "b": { type: x }\n  c: 1\n';
  expect(reparse({ text: old, syntax: parseSyntax(old) }, old.replace('"b"', '"\n    b"'))).toBeUndefined();
});
