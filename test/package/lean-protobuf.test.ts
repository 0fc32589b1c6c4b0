import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { expect, it } from "vitest";
import { leanProtobuf } from "../../scripts/build/lean-protobuf.ts";
import { filesUnder, root } from "../../scripts/project.ts";

const files = filesUnder("src/rpc/gen", /_pb\.ts$/);

/** What the runtime reads of a descriptor, with other descriptors by name. */
const LINKS = new Set(["parent", "file", "message", "enum", "oneof", "input", "output", "extendee", "dependencies"]);
const describe = (file) =>
  JSON.stringify(file, (key, value) => (key === "proto" ? undefined : LINKS.has(key) ? String(value) : value), 1);

it("gives every generated file the descriptors that the library gives it", async () => {
  const dir = join(root, "test-results/lean-protobuf");
  const input = Object.fromEntries(files.map((file, i) => [`file${i}`, file]));
  await build({ cwd: root, input, plugins: [leanProtobuf], output: { dir, cleanDir: true } });

  expect(files.length).toBeGreaterThan(3);
  for (const [name, file] of Object.entries(input)) {
    const lean = await import(pathToFileURL(join(dir, `${name}.js`)).href);
    const whole = await import(pathToFileURL(join(root, file)).href);
    const key = Object.keys(whole).find((key) => key.startsWith("file_"));
    expect(lean[key].proto).not.toHaveProperty("weakDependency");
    expect(describe(lean[key])).toBe(describe(whole[key]));
  }
});
