// Each key of Pulumi.yaml is followed, or refused or warned of by name.
import { symlinkSync } from "node:fs";
import { expect, it } from "vitest";
import { openProgramFolder } from "../../src/node/disk/program-folder.ts";
import { workingFolder } from "../../src/node/plugins/node-sdk.ts";
import { checkNodeProject } from "../../src/program/yaml/project.ts";
import { deploy, errorsOf, problemsOf } from "../yaml/support.ts";
import { boxes, chain, cli, project } from "./support.ts";

const HEAD = "name: shop\nruntime: yaml\n";
const SHOWS_SIZE = "outputs: { size: 'is ${size}' }\n";

it.each(["stackConfigDir: stacks", "config: stacks/"])("reads the stack's file where `%s` says", async (line) => {
  const site = project({
    "Pulumi.yaml": `${HEAD}${line}\n${SHOWS_SIZE}`,
    "Pulumi.dev.yaml": "config: { size: wrong }",
    "Pulumi.prod.yaml": "config: { size: wrong }",
    "stacks/Pulumi.dev.yaml": "config: { size: large }",
  });
  const { out, err } = await cli(["preview", site.folder]);
  expect(out).toContain("is large");
  expect(out + err).not.toContain("not followed");
  const stray = await cli(["preview", site.folder, "--stack", "prod"]);
  expect(stray).toMatchObject({ status: 1, err: expect.stringContaining("Pulumi.prod.yaml is not read") });
});

it.each(["infra", "./infra/", "infra/Main.yaml"])("runs plugins in the folder of `main: %s`", async (main) => {
  const site = project({
    "Pulumi.yaml": `${HEAD}main: ${main}\n`,
    "infra/Main.yaml": "resources: { a: { type: box:index:Box } }",
    "plugin.mjs": "import { writeFileSync } from 'node:fs'; writeFileSync('started-here', '');",
  });
  await cli(["preview", site.folder, "--plugin", `box=${site.path("plugin.mjs")}`]);
  expect(site.read("infra/started-here")).toBe("");
});

it.each([
  ["", "."],
  ["main: bin", "bin"],
  ["main: bin/index.js", "bin"],
])("runs a Node project with `%s` in %s", (line, folder) => {
  const site = project({ "Pulumi.yaml": `name: shop\nruntime: nodejs\n${line}`, "bin/index.js": "" });
  expect(workingFolder(site.folder)).toBe(site.path(folder));
});

it("refreshes first if the project says always", async () => {
  const provider = await boxes();
  const site = project({
    "Pulumi.yaml": JSON.stringify({ ...JSON.parse(chain(["a"])), options: { refresh: "always" } }),
  });
  await cli(["up", ...site.args, ...provider.flags]);
  provider.objects.clear();
  await cli(["up", ...site.args, ...provider.flags]);
  expect(provider.objects.size).toBe(1);
  provider.objects.clear();
  const { out } = await cli(["destroy", ...site.args, ...provider.flags, "--json"]);
  expect(out).toContain('"op":"refresh"');
});

it.each([
  ["main: elsewhere", "main"],
  ["stackConfigDir: stacks", "stackConfigDir"],
  ["backend: { url: 's3://states' }", "backend"],
  ["requiredPulumiVersion: '>=4'", "requiredPulumiVersion"],
  ["pulumi: { requiredVersion: '>=4' }", "pulumi.requiredVersion"],
  ["options: { parallel: 2 }", "parallel"],
  ["plugins: { providers: [{ name: box, path: ./bin }] }", "plugins.providers"],
  ["plugins: { analyzers: [{ name: a, path: ./a }] }", "plugins.analyzers"],
  ["plugins: { languages: [{ name: yaml, path: ./a }] }", "plugins.languages"],
  ["packages: { box: ./bin/box }", "packages.box"],
  ["packages: { box: example.com/org/box@1.0.0 }", "packages.box"],
  ["packages: { box: { source: terraform-module, parameters: [org/box] } }", "packages.box"],
  ["packages: { box: { source: box, checksums: { linux-amd64: AA== } } }", "packages.box.checksums"],
  ["packages: { box: { source: box, extensions: [a] } }", "packages.box.extensions"],
  ["colour: blue", "colour"],
])("warns of `%s`", async (line, key) => {
  const { result } = await deploy(`${HEAD}${line}\noutputs: {}`);
  expect(problemsOf(result, "warning")).toEqual([expect.stringContaining(`\`${key}\` is not `)]);
});

it("is silent on the keys that describe, and refuses values that Pulumi refuses", async () => {
  const lines = "description: a\nauthor: a\nwebsite: a\nlicense: a\ntemplate: {}\n";
  const packages = "packages: { box: { source: box, pluginDownloadURL: 'https://example.com' } }\n";
  const stack = await deploy(`${HEAD}${lines}${packages}resources: { a: { type: box:Box } }`);
  expect(problemsOf(stack.result, "warning")).toEqual([]);
  expect(JSON.stringify(stack.snapshot)).toContain('"pluginDownloadURL":"https://example.com"');
  for (const line of ["options: { refresh: true }", "stackConfigDir: [a]", "config: a\nstackConfigDir: b"])
    expect(await errorsOf(`${HEAD}${line}\noutputs: {}`)).toHaveLength(1);
});

it("warns of the keys of a Node project that a gateway does not follow", () => {
  const messages = [];
  const text = "runtime: { name: nodejs, options: { typescript: false, x: 1 } }\noptions: { refresh: always }\ny: 1";
  expect(checkNodeProject(text, ({ message }) => messages.push(message.split(" ")[0]))).toBe(true);
  expect(messages).toEqual(["`runtime.options.x`", "`options.refresh`", "`y`"]);
});

it("leaves linked folders out of an archive, and keeps linked files", async () => {
  const site = project({ "app/Pulumi.yaml": HEAD, "app/www/sub/a": "a", "app/lib/b": "b", "outside/c": "c" });
  symlinkSync("../lib", site.path("app/www/lib"));
  symlinkSync("../../outside", site.path("app/www/outside"));
  symlinkSync("../lib/b", site.path("app/www/b"));
  const { folder } = await openProgramFolder(site.path("app"), []);
  expect(await folder.listFolder("www")).toEqual(["b", "sub/a"]);
});
