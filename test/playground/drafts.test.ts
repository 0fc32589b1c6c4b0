// The fixture is the playground's drafts in format 1, by key. It never changes: each later release must open it.
import { readFileSync } from "node:fs";
import { createEngine } from "stackstep/engine";
import { expect, onTestFinished, test } from "vitest";
import { programOf, runOptionsOf } from "../../playground/scene/draft.ts";
import { readDraft, readLastStack } from "../../playground/session/drafts.ts";

const FIRST_DRAFTS = JSON.parse(readFileSync(new URL("fixtures/drafts-v1.json", import.meta.url), "utf8"));
const dev = { project: "shop", stack: "dev" };
const yaml = "name: shop\nruntime: yaml\n";

async function engineWith(drafts: Record<string, string>) {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  for (const [key, text] of Object.entries(drafts)) await engine.setDraft(key, text);
  return engine;
}

test("the last stack's draft of format 1 opens, with its files, options and rules", async () => {
  const engine = await engineWith(FIRST_DRAFTS);
  expect(await readLastStack(engine)).toEqual(dev);
  const draft = await readDraft(engine, dev);
  const files = { "www/index.html": new TextEncoder().encode("Hello") };
  expect(programOf(draft)).toEqual({ yaml, files, placeholders: true });
  const { policies, ...options } = runOptionsOf(draft);
  expect(options).toEqual({ targets: ["**::web"], targetDependents: true, refresh: true, parallel: 1 });
  const bucket = { type: "demo:index:Bucket", name: "files", properties: { public: true } };
  expect(await policies[0].analyze(bucket)).toMatchObject([{ level: "mandatory" }]);
});

test("a real stack's draft of format 1 opens, with its endpoints", async () => {
  expect(await readDraft(await engineWith(FIRST_DRAFTS), { ...dev, stack: "prod" })).toEqual({
    yaml,
    hosted: true,
    endpoints: { gateway: "http://127.0.0.1:7450", providers: { acme: "https://providers.example.com/acme" } },
  });
});

test("a draft of a newer format is refused", async () => {
  const engine = await engineWith({ "playground/draft/shop/dev": '{"version":2,"value":{}}' });
  await expect(readDraft(engine, dev)).rejects.toMatchObject({ code: "newer-format" });
});
