// The draft of a team's stack, as teammates deploy.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createEngine } from "stackstep/engine";
import { defineProgram } from "stackstep/program";
import { expect, onTestFinished, test, vi } from "vitest";
import { readDraft, writeDraft } from "../../playground/session/drafts.ts";
import { Session } from "../../playground/session/session.ts";

vi.mock("../../playground/ui/notices.ts", async (original) => ({ ...(await original()), notify() {} }));

const dev = { project: "shop", stack: "dev" };
const passphrase = "barley";
const buckets = (...names) => `resources:\n${names.map((name) => `  ${name}: { type: demo:Bucket }\n`).join("")}`;

async function team() {
  const folder = mkdtempSync(join(tmpdir(), "stackstep-draft-"));
  const backend = pathToFileURL(folder).href;
  const [mine, theirs] = [await createEngine({ backend }), await createEngine({ backend })];
  const teammate = await theirs.createStack({ ...dev, mode: "simulated", passphrase });
  const sessions = [];
  onTestFinished(async () => {
    await Promise.all(sessions.map((session) => session.close()));
    await Promise.all([mine.close(), theirs.close()]);
    rmSync(folder, { recursive: true });
  });
  async function open() {
    await sessions.at(-1)?.close();
    const draft = (await readDraft(mine, { ...dev, backend })) ?? { yaml: "" };
    sessions.push(await Session.open(mine, await mine.selectStack({ ...dev, passphrase }), draft, { backend }));
    return sessions.at(-1);
  }
  return { mine, teammate, open };
}

test("it starts as the last program, with its files, and apart from the browser's stack of that name", async () => {
  const { mine, teammate, open } = await team();
  await writeDraft(mine, dev, { yaml: "mine" });
  await teammate.up({ program: buckets("a") });
  await teammate.up({ program: { yaml: buckets("a", "b"), files: { "note.txt": "hi" } } });
  await teammate.refresh();
  const session = await open();
  expect(session.draft).toMatchObject({ yaml: buckets("a", "b"), files: { "note.txt": "aGk=" } });
  await session.close();
  expect(await readDraft(mine, dev)).toEqual({ yaml: "mine" });
});

test("it follows teammates until it is edited, and again once it is deployed", async () => {
  const { teammate, open } = await team();
  await teammate.up({ program: buckets("a") });
  await open();
  await teammate.up({ program: buckets("a", "b") });
  let session = await open();
  expect([session.draft.yaml, session.newer]).toEqual([buckets("a", "b"), undefined]);

  session.edit({ yaml: buckets("mine") });
  await teammate.up({ program: buckets("theirs") });
  session = await open();
  expect([session.draft.yaml, session.newer.program.yaml]).toEqual([buckets("mine"), buckets("theirs")]);

  await session.start("deploy");
  expect(session.newer).toBeUndefined();
  await teammate.up({ program: buckets("mine", "c") });
  await session.reload();
  await expect.poll(() => session.draft.yaml).toBe(buckets("mine", "c"));
});

test("an older program is not taken when history lacks the last one", async () => {
  const { teammate, open } = await team();
  await teammate.up({ program: buckets("a") });
  await teammate.up({ program: defineProgram(({ resource }) => void resource("demo:index:Bucket", "b", {})) });
  const session = await open();
  expect([session.lacksProgram, session.planner.busy]).toEqual([true, false]);
});
