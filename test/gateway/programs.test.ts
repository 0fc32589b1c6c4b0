// Node programs and components against the real engine, without a browser.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { hashOf } from "../../src/model/assets.ts";
import { ARCHIVE, ASSET, SIGNATURE } from "../../src/model/values.ts";
import { withFileHashes } from "../../src/node/plugins/local-assets.ts";
import { readNodeProject } from "../../src/node/plugins/node-sdk.ts";
import { createEngine } from "../../src/stack/engine.ts";
import { failureOf, fixture, isAlive, PATIENT, stubGateway, tempFolder } from "./support.ts";

async function stackOn(folder) {
  const { endpoint, calls } = await stubGateway({ program: fixture(folder) });
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  return {
    calls,
    stack: await engine.selectStack({ project: "shop", stack: "dev", connection: { gateway: endpoint } }),
  };
}

const program = { gateway: true };

test("a program's options reach the state, and an alias keeps the object", async () => {
  const { stack, calls } = await stackOn("options-program");
  await stack.up({ program });
  const named = async (name) => (await stack.snapshot()).resources.find(({ urn }) => urn.endsWith(`::${name}`));
  const [base, first] = [await named("base"), await named("first")];
  expect(first).toMatchObject({
    parent: (await named("group")).urn,
    provider: expect.stringContaining("::east::"),
    dependencies: [base.urn],
    propertyDependencies: { upstream: [base.urn] },
    protect: true,
    retainOnDelete: true,
    deletedWith: base.urn,
    ignoreChanges: ["tags"],
    additionalSecretOutputs: ["upstream"],
    customTimeouts: { create: 90 },
  });
  expect(await named("found")).toMatchObject({ id: "elsewhere", external: true });

  await stack.setConfig("name", "second");
  await stack.up({ program });
  expect((await named("second")).id).toBe(first.id);
  expect(calls("create")).toHaveLength(2);
});

test("cancelling a run ends a program that would not end", async () => {
  const { stack } = await stackOn("options-program");
  await stack.setConfig("linger", true);
  const stop = new AbortController();
  let pid = 0;
  const onEvent = (event) => {
    pid ||= Number(/^pid (\d+)/.exec(event.message ?? "")?.[1] ?? 0);
    if (pid) stop.abort();
  };
  expect(await failureOf(stack.preview({ program, onEvent, signal: stop.signal }))).toMatchObject({
    code: "cancelled",
  });
  await expect.poll(() => isAlive(pid), PATIENT).toBe(false);
});

test("a folder's archive hashes as the same files given inline do", async () => {
  const root = tempFolder();
  mkdirSync(join(root, "site/deep"), { recursive: true });
  writeFileSync(join(root, "site/b"), "two");
  writeFileSync(join(root, "site/deep/a"), "one");
  const text = (text) => ({ [SIGNATURE]: ASSET, text });
  const inline = await hashOf({ [SIGNATURE]: ARCHIVE, assets: { b: text("two"), "deep/a": text("one") } });
  expect(await withFileHashes({ [SIGNATURE]: ARCHIVE, path: "site" }, root)).toMatchObject({ hash: inline });
  await expect(withFileHashes({ [SIGNATURE]: ASSET, path: "missing" }, root)).rejects.toThrow(/missing: ENOENT/);
});

test("a project file reads the same however it was saved, and a wrong one says why", () => {
  const folder = tempFolder();
  const read = (contents) => {
    writeFileSync(join(folder, "Pulumi.yaml"), contents);
    return readNodeProject(folder, "Pulumi");
  };
  const text = "name: café\nmain: app/\nruntime:\n  name: nodejs\n  options:\n    nodeargs: --require './a b.js'\n";
  const windows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  for (const contents of [text, windows, Buffer.from(windows, "utf16le")]) {
    expect(read(contents)).toMatchObject({ name: "café", main: "app/", nodeArgs: ["--require", "./a b.js"] });
  }
  expect(() => read("runtime: python")).toThrow("the runtime is python, and must be nodejs");
  expect(() => read("name: [")).toThrow(/Pulumi\.yaml:1:8: /);
});

test("a gateway hosts several programs by name, each with plugins in its own folder", async () => {
  const programs = { options: fixture("options-program"), notes: fixture("dynamic-program") };
  const { endpoint, folder } = await stubGateway({
    programs,
    allow: ["pulumi-nodejs"],
    backend: `file://${tempFolder()}`,
  });
  const engine = await createEngine({ backend: endpoint });
  onTestFinished(() => engine.close());
  const stack = await engine.selectStack({ project: "shop", stack: "dev", mode: "real", passphrase: "open sesame" });
  const file = relative(programs.notes, join(folder, "note"));
  await stack.setConfig("file", file);
  await stack.setConfig("text", "hello");
  await stack.up({ program: { gateway: "notes" } });
  expect(readFileSync(join(folder, "note"), "utf8")).toBe("hello");

  for (const gateway of [true, "absent", "toString"]) {
    expect((await failureOf(stack.preview({ program: { gateway } }))).message).toContain(
      "programs are: options, notes",
    );
  }
});
