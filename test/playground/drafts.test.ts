// The fixtures are the playground's drafts in format 1, by key. They never change: each later release must open them.
import { readFileSync } from "node:fs";
import { createEngine } from "stackstep/engine";
import { expect, onTestFinished, test } from "vitest";
import { programOf, runOptionsOf } from "../../playground/scene/draft.ts";
import { readDraft, readLastStack, readTeam } from "../../playground/session/drafts.ts";

const fixture = (name: string) => JSON.parse(readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8"));
const FIRST_DRAFTS = fixture("drafts-v1.json");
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

test("a team's backend and its drafts of format 1 open, and are not taken for this browser's", async () => {
  const engine = await engineWith(fixture("team-drafts-v1.json"));
  const [team, last] = [await readTeam(engine), await readLastStack(engine)];
  expect(team).toMatchObject({ backend: last.backend, gateway: { token: "a-made-up-token-for-tests" }, user: "alice" });
  expect(await readDraft(engine, last)).toEqual({
    yaml,
    files: { "note.txt": "aGk=" },
    hosted: true,
    hostedName: "site",
    base: "2026-01-02T03:04:05.000Z",
    edited: true,
  });
  expect(await readDraft(engine, dev)).toBeUndefined();
});

test("a draft of a newer format is refused", async () => {
  const engine = await engineWith({ "playground/draft/shop/dev": '{"version":2,"value":{}}' });
  await expect(readDraft(engine, dev)).rejects.toMatchObject({ code: "newer-format" });
});
