import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { findPlugin } from "../../src/node/plugins/find.ts";
import { tempFolder } from "./support.ts";

function machine(...files) {
  const root = tempFolder();
  for (const file of files) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), "", { mode: 0o755 });
  }
  const find = (plugin, { env, ...search } = {}) => {
    const everywhere = { allow: ["*"], cwd: root, env: { HOME: root, PATH: join(root, "bin"), ...env }, ...search };
    return relative(root, findPlugin(plugin, everywhere).file);
  };
  return { root, find };
}

const cached = (version, name = "aws") => `.pulumi/plugins/resource-${name}-v${version}/pulumi-resource-${name}`;

test("takes the exact version, or else the newest release", () => {
  const versions = ["6.9.0", "6.10.0", "7.0.0-alpha.1", "6.11.0"].map((version) => cached(version));
  const { find } = machine(...versions, ".pulumi/plugins/resource-aws-v6.11.0.partial", cached("9.0.0", "aws-native"));
  expect(find({ name: "aws" })).toBe(cached("6.10.0"));
  expect(find({ name: "aws", version: "6.9.0" })).toBe(cached("6.9.0"));
  expect(find({ name: "aws", version: "7.0.0-alpha.1+abc" })).toBe(cached("7.0.0-alpha.1"));
});

test("finds a version with leading zeros, and no plugin whose name only goes on like a version", () => {
  const { find } = machine(cached("2024.01.05"), ".pulumi/plugins/resource-aws-v9999-v1.0.0/pulumi-resource-aws");
  expect(find({ name: "aws" })).toBe(cached("2024.01.05"));
  expect(find({ name: "aws", version: "2024.01.05" })).toBe(cached("2024.01.05"));
});

test("a given path comes before PATH, and PATH before the home folder", () => {
  const { root, find } = machine(
    cached("1.0.0"),
    "bin/pulumi-resource-aws",
    "own/pulumi-resource-aws",
    "home/plugins/resource-aws-v2.0.0/pulumi-resource-aws",
  );
  const ignoringPath = { PULUMI_IGNORE_AMBIENT_PLUGINS: "true" };
  expect(find({ name: "aws" }, { paths: { aws: join(root, "own") }, allow: [] })).toBe("own/pulumi-resource-aws");
  expect(find({ name: "aws", version: "1.0.0" })).toBe("bin/pulumi-resource-aws");
  expect(find({ name: "aws" }, { env: ignoringPath })).toBe(cached("1.0.0"));
  expect(find({ name: "aws" }, { env: { ...ignoringPath, PULUMI_HOME: join(root, "home") } })).toContain("v2.0.0");
});

test("a missing plugin's error gives the install command", () => {
  const { find } = machine(cached("1.0.0"));
  expect(() => find({ name: "aws", version: "2.0.0", pluginDownloadURL: "https://example.com/plugins" })).toThrow(
    "The plugin aws 2.0.0 is not installed (found 1.0.0). Run: pulumi plugin install resource aws 2.0.0 --server https://example.com/plugins",
  );
  expect(() => find({ name: "gcp", pluginDownloadURL: "x; echo hello" })).toThrow(/install resource gcp$/);
});

test("only allowed plugins are found", () => {
  const { find } = machine("bin/pulumi-resource-aws", "bin/pulumi-resource-command");
  expect(() => find({ name: "aws" }, { allow: undefined })).toThrow("--allow aws");
  expect(() => find({ name: "aws" }, { allow: ["gcp"] })).toThrow("--allow aws");
  expect(() => find({ name: "command" })).toThrow("--allow command");
  expect(find({ name: "command" }, { allow: ["command"] })).toBe("bin/pulumi-resource-command");
});

test.each(["../aws", "a/b", "a\\b", "/aws", "..", "", "aws\n", "-x"])("%j is not a name", (name) => {
  expect(() => machine().find({ name }, { allow: "all" })).toThrow("is not a plugin's name");
});

test("a version is not a path", () => {
  expect(() => machine().find({ name: "aws", version: "1.0.0/../x" })).toThrow("is not a version");
});
