import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { cleanPath } from "../../playground/files/folder.ts";
import { sniff } from "../../playground/files/sniff.ts";
import { packagesIn, projectIn } from "../../playground/scene/program-text.ts";

const STATE = '{"version": 3, "deployment": {"resources": [{"urn": "urn:pulumi:prod::shop::a:b:C::x"';

const SAMPLES = [
  ["program", "Pulumi.yaml", "# mine\nname: shop\nruntime: yaml\n"],
  ["program", "Main.json", '{"resources": {"a": {"type": "a:b:C", "properties": {"deployment": 1, "meta": 2}}}}'],
  ["config", "Pulumi.dev.yaml", "config:\n  shop:size: small\n"],
  ["state", "anything.txt", STATE],
  ["state", "dev.json", '{"Stack": "dev", "Latest": {"resources": []}}'],
  ["schema", "acme.json", '{"name": "acme", "resources": {"acme:index:Disk": {"inputProperties": {}}}}'],
  ["events", "up.log", '{"sequence": 0, "timestamp": 1, "preludeEvent": {"config": {}}}\n{"sequence": 1'],
  ["file", "index.html", "<h1>resources:</h1>"],
  ["file", "policy.json", '{"Version": "2012-10-17", "Statement": [{"resources": "*"}]}'],
];

test.each(SAMPLES)("a %s is known in %s, however it was saved", async (kind, name, text) => {
  const windows = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  for (const bytes of [text, windows, Buffer.from(windows, "utf16le"), Buffer.from(windows, "utf16le").swap16()]) {
    expect((await sniff(new File([bytes], name))).kind).toBe(kind);
  }
});

test("a state names its stack, and any other gzipped file is a schema unless it is an archive", async () => {
  expect((await sniff(new File([STATE], "a.json"))).stack).toEqual({ project: "shop", stack: "prod" });
  expect((await sniff(new File([gzipSync("{}")], "aws.json.gz"))).kind).toBe("schema");
  expect((await sniff(new File([gzipSync("")], "site.tar.gz"))).kind).toBe("file");
});

test("a state is known with any line endings and indentation", async () => {
  for (const space of ["\r", "\r\n\t", "\n", ""]) {
    const text = ["", "{", '"version":3,', '"deployment":{', "}", "}"].join(space);
    expect((await sniff(new File([text], "a.json"))).kind).toBe("state");
  }
});

test("a gzipped state is known for a state, however long it is", async () => {
  for (const text of [STATE, `${STATE}, "id": "${"é".repeat(2 ** 20)}"}]}}`]) {
    const sniffed = await sniff(new File([gzipSync(text)], "prod.json.gz"));
    expect(sniffed).toEqual({ kind: "state", stack: { project: "shop", stack: "prod" } });
  }
});

test("a file that cannot be read still goes to the reader that says why", async () => {
  const kindOf = async (bytes) => (await sniff(new File([bytes], "a.json"))).kind;
  expect(await kindOf(Buffer.from(`${STATE}, "id": "café"`, "latin1"))).toBe("state");
  expect(await kindOf(`{"deployment": ${"[".repeat(10_000)}`)).toBe("state");
  expect(await kindOf(gzipSync(STATE).subarray(0, 11))).toBe("schema");
});

test("paths are kept as a program reads them", () => {
  expect(["./www//a.html", "www\\img\\..\\a.html", "../a", "."].map(cleanPath)).toEqual([
    "www/a.html",
    "www/a.html",
    "../a",
    "",
  ]);
});

test("a program's project and packages are seen in YAML and in JSON", () => {
  const yaml = `name: "shop" # mine\r\nresources:\n  a:\n    name: other\n    type: aws:s3:Bucket
  p:\n    type: pulumi:providers:gcp\n  s:\n    type: pulumi:pulumi:StackReference
variables:\n  v:\n    fn::azure-native:resources:getGroup: {}\n  w:\n    fn::join: [a, b]\n`;
  expect([projectIn(yaml), packagesIn({ yaml })]).toEqual(["shop", ["aws", "gcp", "azure-native"]]);
  const json = JSON.stringify({ name: "shop", resources: { a: { type: "tls:PrivateKey" } } }, null, 2);
  expect([projectIn(json), packagesIn({ yaml: json })]).toEqual(["shop", ["tls"]]);
});
