// The command line runs a `nodejs` project with the SDK in its own node_modules.
import { rmSync, symlinkSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { cli, project } from "./support.ts";

const MODULES = fileURLToPath(new URL("../../node_modules", import.meta.url));
const PROJECT = "name: shop\nruntime: { name: nodejs, options: { typescript: false } }\n";

function nodeProject(code, files = {}) {
  const made = project({
    "Pulumi.yaml": PROJECT,
    "index.js": `const pulumi = require("@pulumi/pulumi");\n${code}`,
    ...files,
  });
  symlinkSync(MODULES, made.path("node_modules"), "junction");
  return made;
}

test("on the simulation, with the project's config, and again in a destroy that asks for it", async () => {
  const code = `const config = new pulumi.Config();
    console.log("ran for " + config.require("owner"));
    const thing = new pulumi.CustomResource("acme:index:Thing", "thing", { size: config.require("size"), endpoint: undefined });
    exports.host = thing.endpoint.apply((endpoint) => endpoint.hosts[0].toUpperCase());
    exports.size = thing.size;`;
  const { args, deployment } = nodeProject(code, {
    "Pulumi.yaml": `${PROJECT}stackConfigDir: stacks\nconfig: { "acme:region": { value: north } }\n`,
    "stacks/Pulumi.dev.yaml": "config: { shop:owner: us }",
  });
  const up = await cli(["up", ...args, "--placeholders"]);
  expect(up).toMatchObject({ status: 0, err: expect.stringContaining("`shop:size` is missing, so a placeholder") });
  expect(up.err).not.toContain("stackConfigDir");
  const [root, provider] = deployment().resources;
  expect(root.outputs).toEqual({ host: expect.stringMatching(/\.EXAMPLE\.COM$/), size: "placeholder-size" });
  expect(provider.inputs.region).toBe("north");

  const destroy = await cli(["destroy", ...args, "--run-program", "--config", "size=small"]);
  expect(destroy).toMatchObject({ status: 0, err: expect.stringContaining("ran for us") });
  expect(deployment().resources ?? []).toEqual([]);
});

test.each([
  { "package.json": '{ "type": "module", "main": "src/start.js" }' },
  { "package.json": '{ "type": "module", "exports": { ".": "./src/start.js" } }' },
])("from the file that package.json names, whose reads are found: %o", async (manifest) => {
  const start = `import pulumi from "@pulumi/pulumi";
    const thing = new pulumi.CustomResource("acme:index:Thing", "thing", { endpoint: undefined });
    export const host = thing.endpoint.apply((endpoint) => endpoint.host);`;
  const { args, deployment } = nodeProject("throw new Error('not this one')", { ...manifest, "src/start.js": start });
  expect(await cli(["up", ...args])).toMatchObject({ status: 0 });
  expect(deployment().resources[0].outputs).toEqual({ host: expect.stringMatching(/\.example\.com$/) });
});

test("which sends no debug message and takes no trace for a property, and keeps its errors' traces", async () => {
  const code = `const channel = require("@pulumi/pulumi/runtime/settings").getEngine().getChannel();
    const [createCall, prepare] = [channel.createCall, Error.prepareStackTrace];
    let [sent, frames] = [0, 0];
    channel.createCall = (path, ...rest) => ((sent += path.endsWith("/Log")), createCall.call(channel, path, ...rest));
    Error.prepareStackTrace = (error, sites) => {
      frames += sites.filter((site) => site.getFunctionName() === "debuggablePromise").length;
      return prepare(error, sites);
    };
    const thing = new pulumi.CustomResource("acme:index:Thing", "thing", { size: 1 });
    // A message is sent after all earlier ones.
    exports.seen = thing.id.apply(async () => {
      await pulumi.log.info("heard");
      return { sent, frames, traced: new Error().stack.includes("index.js") };
    });`;
  const { args, deployment } = nodeProject(code);
  expect(await cli(["up", ...args])).toMatchObject({ status: 0, err: expect.stringContaining("heard") });
  expect(deployment().resources[0].outputs.seen).toEqual({ sent: 1, frames: 0, traced: true });
});

test("whose `log.debug` keeps the SDK's own text, which a closure that captures it is serialised with", async () => {
  const { args, deployment } = nodeProject("exports.text = String(pulumi.log.debug);");
  expect(await cli(["up", ...args])).toMatchObject({ status: 0 });
  expect(deployment().resources[0].outputs.text).toContain("getEngine");
});

test("whose project file is Pulumi.json", async () => {
  const { args, path, deployment } = nodeProject("exports.project = pulumi.getProject();", {
    "Pulumi.json": JSON.stringify({ name: "shop", runtime: { name: "nodejs", options: { typescript: false } } }),
  });
  rmSync(path("Pulumi.yaml"));
  expect(await cli(["up", ...args])).toMatchObject({ status: 0 });
  expect(deployment().resources[0].outputs).toEqual({ project: "shop" });
});

test("on a real plugin, where nothing stands in", async () => {
  const plugin = fileURLToPath(new URL("../../examples/files-provider/index.js", import.meta.url));
  const code = `const file = new pulumi.CustomResource("files:index:File", "note", { path: "note.txt", content: "hello", extra: undefined });
    exports.hasExtra = file.extra.apply((extra) => extra !== undefined);`;
  const { args, folder, read, deployment } = nodeProject(code);
  vi.stubEnv("FILES_ROOT", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await cli(["up", ...args, "--plugin", `files=${plugin}`])).toMatchObject({ status: 0 });
  expect(read("note.txt")).toBe("hello");
  expect(deployment().resources[0].outputs).toEqual({ hasExtra: false });
});

test("a failure shows the program's line, and none of our patches' text", async () => {
  const { folder } = nodeProject('require("node:fs").readFileSync("absent.txt");');
  const { status, err } = await cli(["preview", folder]);
  expect([status, err]).toEqual([1, expect.stringMatching(/ENOENT.*index\.js:2/s)]);
  expect(err).not.toContain("data:text");
});

test("a project that is not installed is told to be", async () => {
  const { status, err } = await cli(["preview", project({ "Pulumi.yaml": PROJECT, "index.js": "" }).folder]);
  expect([status, err]).toEqual([1, expect.stringContaining("Run npm install")]);
});

test("a script is not taken for YAML, and an import's YAML is not offered for pasting", async () => {
  const { args, path } = nodeProject("");
  const script = await cli(["preview", path("index.js")]);
  expect([script.status, script.err]).toEqual([2, expect.stringContaining("Name its project's folder")]);
  const imported = await cli(["import", "acme:index:Thing", "old", "old-1", ...args]);
  expect([imported.status, imported.out]).toEqual([0, expect.stringContaining("Declare in the program's code")]);
});
