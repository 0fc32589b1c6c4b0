// A stack keeps its program when it is renamed, moved or connected, also if that fails.
import { createEngine } from "stackstep/engine";
import { expect, onTestFinished, test, vi } from "vitest";
import { readDraft, writeDraft } from "../../playground/session/drafts.ts";
import * as dialog from "../../playground/ui/dialog.ts";
import * as notices from "../../playground/ui/notices.ts";
import { Workspace } from "../../playground/workspace/workspace.ts";

const [OLD, NEW] = ["old", "new"].map((stack) => ({ project: "shop", stack }));
const DRAFT = { yaml: "name: shop\nresources:\n  logs: { type: demo:Bucket }\n", files: { "a.txt": "YQ==" } };
const OTHER = { yaml: "name: shop\n" };
/** Never called. */
const CONNECTION = { gateway: { url: "http://127.0.0.1:1" } };

/** The workspace's engine is `watched`, whose methods a test can replace. */
async function withStack() {
  const engine = await createEngine({ storage: "memory" });
  const watched = { ...engine };
  const workspace = new Workspace(watched, true);
  onTestFinished(() => workspace.close());
  await workspace.add(OLD, DRAFT);
  return { engine, watched, workspace };
}

vi.mock("../../playground/session/other-tabs.ts", () => ({ otherTabs: () => undefined }));

const moveToTeam = async (workspace) => {
  const engine = { ...(await createEngine({ storage: "memory" })), moveStack: () => expect.unreachable() };
  workspace.team = { backend: "file:///team", engine };
  return workspace.move(workspace.session, workspace.team);
};

test.each([
  ["rename", (workspace) => workspace.rename(OLD, NEW)],
  ["move", moveToTeam],
  ["connection", (workspace) => workspace.connect(NEW, CONNECTION, DRAFT)],
])("a %s on a full disk leaves the stack open, with its program", async (_, act) => {
  const { engine, watched, workspace } = await withStack();
  watched.setDraft = (key, text) => (text ? Promise.reject(new Error("No space")) : engine.setDraft(key, text));
  await expect(act(workspace)).rejects.toThrow("No space");
  expect(workspace.session).toMatchObject({ key: OLD, closed: false });
  expect(await workspace.find(OLD)).toMatchObject(OLD);
  expect(await readDraft(engine, OLD)).toEqual(DRAFT);
});

test("a rename leaves no copy of the draft behind", async () => {
  const { watched, engine, workspace } = await withStack();
  const setDraft = vi.spyOn(watched, "setDraft");
  await workspace.rename(OLD, NEW);
  const keys = [...new Set(setDraft.mock.calls.map(([key]) => key))];
  const texts = await Promise.all(keys.map((key) => engine.getDraft(key)));
  expect(keys.filter((_, i) => texts[i]?.includes("demo:Bucket"))).toEqual(["playground/draft/shop/new"]);
});

test("a new real stack takes no draft that was left under its name, and keeps its own when connected again", async () => {
  const { engine, workspace } = await withStack();
  vi.spyOn(workspace, "askToPersist").mockResolvedValue();
  await writeDraft(engine, NEW, DRAFT);
  await workspace.connect(NEW, CONNECTION, OTHER);
  expect(workspace.session.draft).toMatchObject({ ...OTHER, files: undefined });
  workspace.session.edit(DRAFT);
  await workspace.connect(NEW, CONNECTION, OTHER);
  expect(workspace.session.draft).toMatchObject(DRAFT);
});

test("connecting the open stack again asks once about an edit that is too large to save", async () => {
  const { engine, watched, workspace } = await withStack();
  const ask = vi.spyOn(dialog, "ask").mockResolvedValue(true);
  vi.spyOn(notices, "attempt").mockImplementation((action) => Promise.allSettled([action()]));
  vi.spyOn(workspace, "askToPersist").mockResolvedValue();
  onTestFinished(() => vi.restoreAllMocks());
  await workspace.connect(NEW, CONNECTION, DRAFT);
  watched.setDraft = (key, text) =>
    text?.length > 1000 ? Promise.reject(new Error("No space")) : engine.setDraft(key, text);
  workspace.session.edit({ yaml: "#".repeat(1000) });
  const url = "http://127.0.0.1:2";
  await workspace.connect(NEW, { gateway: { url } }, OTHER);
  expect(ask).toHaveBeenCalledOnce();
  expect(workspace.session.draft).toMatchObject({ ...DRAFT, endpoints: { gateway: url } });
});
