import { readFileSync } from "node:fs";
import { fromUint8Array } from "js-base64";
import { createEngine, secret } from "stackstep/engine";
import { SECRET_PLACEHOLDER } from "stackstep/yaml";
import { expect, onTestFinished, test } from "vitest";
import { programOf } from "../../playground/scene/draft.ts";
import { readScene, writeScene } from "../../playground/scene/link.ts";
import { MAX_UNPACKED_BYTES, pack, unpack } from "../../playground/scene/packing.ts";
import { captureScene, loadScene, renameScene } from "../../playground/scene/scene.ts";
import { withoutSecrets } from "../../playground/scene/secrets.ts";

const FIRST_LINK = readFileSync(new URL("fixtures/scene-v1.txt", import.meta.url), "utf8").trim();
const bare = { project: "shop", stack: "dev", yaml: "name: shop\n" };

async function newEngine() {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  return engine;
}

test.each(["dev", "copy"])("a link of format 1 opens whole, as the stack %s", async (name) => {
  const scene = renameScene(await readScene(FIRST_LINK), name);
  const stack = await loadScene(await newEngine(), scene);
  expect((await stack.refresh()).changes.filter(({ op }) => op !== "same")).toEqual([]);
  const { changes } = await stack.preview({ program: programOf(scene) });
  expect(changes.filter(({ op }) => op !== "same").map(({ urn, diff }) => [urn, diff.map(({ path }) => path)])).toEqual(
    [[`urn:pulumi:${name}::shop::demo:index:Server::web`, ["size"]]],
  );
  expect(await stack.cloud.settings()).toMatchObject({
    faults: [{ method: "delete", resource: "db", fail: "error" }],
    replaceOn: { "acme:store:Disk": ["medium"] },
  });
  expect(scene).toMatchObject({ options: { continueOnError: true }, policies: [{ property: "size" }] });
});

test("loading a scene never overwrites a stack, and a bad one leaves none behind", async () => {
  const engine = await newEngine();
  await expect(loadScene(engine, { ...bare, state: { version: 3, deployment: { resources: 1 } } })).rejects.toThrow();
  expect(await engine.listStacks()).toEqual([]);
  await loadScene(engine, bare);
  await expect(loadScene(engine, bare)).rejects.toMatchObject({ code: "already-exists" });
  expect(await engine.listStacks()).toHaveLength(1);
});

test("only a scene's own fields go into a link, or come out of one", async () => {
  const extra = { endpoints: { gateway: "http://127.0.0.1:1" }, options: { refresh: true, showSecrets: true } };
  expect(await unpack(await writeScene({ ...bare, ...extra }))).toEqual({
    version: 1,
    ...bare,
    options: { refresh: true },
  });
  expect(await readScene(await pack({ version: 1, ...bare, ...extra }))).toEqual({
    ...bare,
    options: { refresh: true },
  });
});

test.each([
  ["newer-format", /format version 2/, { ...bare, version: 2 }],
  ["invalid-file", /does not hold a scene/, [1]],
  ["invalid-file", /malformed yaml/, { ...bare, version: 1, yaml: 7 }],
  ["invalid-file", /malformed files/, { ...bare, version: 1, files: { a: "not base64!" } }],
  ["invalid-file", /malformed policies.0.type/, { ...bare, version: 1, policies: [{}] }],
])("a wrong link is refused: %s, %s", async (code, message, json) => {
  await expect(readScene(await pack(json))).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test("a damaged link, and one that inflates past the limit, are refused", async () => {
  for (const damaged of ["", "%%%", FIRST_LINK.slice(0, -12)]) await expect(unpack(damaged)).rejects.toThrow(/damaged/);
  const zeros = new Blob([new Uint8Array(MAX_UNPACKED_BYTES + 1)]).stream();
  const bomb = await new Response(zeros.pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  await expect(unpack(fromUint8Array(new Uint8Array(bomb)))).rejects.toMatchObject({ code: "limit-exceeded" });
});

test("a secret file that begins with a byte order mark is hidden", async () => {
  const yaml = "name: shop\nruntime: yaml\noutputs:\n  key: { fn::secret: { fn::readFile: key.pem } }\n";
  const draft = { yaml, files: { "key.pem": fromUint8Array(new TextEncoder().encode("\uFEFFhush-in-a-file")) } };
  const stack = await (await newEngine()).createStack(bare);
  await stack.up({ program: programOf(draft) });
  const { scene } = withoutSecrets(await captureScene(stack, draft));
  expect(scene.files).toEqual({ "key.pem": btoa(SECRET_PLACEHOLDER) });
});

test("a secret that only a preview knows of is hidden too, and an unreadable program is not shared", () => {
  const yaml = "resources:\n  db:\n    type: demo:Database\n    properties:\n      password: hush-planned\n";
  const shared = withoutSecrets({ ...bare, yaml }, { known: { diff: [{ after: secret("hush-planned") }] } });
  expect(shared).toMatchObject({ hidden: 1, scene: { yaml: yaml.replace("hush-planned", `"${SECRET_PLACEHOLDER}"`) } });
  expect(() => withoutSecrets({ ...bare, yaml: "a: [\nfn::secret: hush" })).toThrow();
});
