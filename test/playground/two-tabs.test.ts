import { createEngine } from "stackstep/engine";
import { expect, onTestFinished, test, vi } from "vitest";
import { readDraft, writeDraft } from "../../playground/session/drafts.ts";
import { Session } from "../../playground/session/session.ts";
import * as notices from "../../playground/ui/notices.ts";
import { giveOwnStack } from "../../playground/workspace/own-stack.ts";
import { Workspace } from "../../playground/workspace/workspace.ts";

const program = (...names) =>
  `name: shop\nresources:\n${names.map((name) => `  ${name}: { type: demo:Bucket }\n`).join("")}`;

/** Two tabs that are never told of each other, as if each slept through the other's work. */
async function twoTabs() {
  const engine = await createEngine({ storage: "memory" });
  const stack = await engine.createStack({ project: "shop", stack: "dev", mode: "simulated" });
  const draft = { yaml: program("a"), files: { "a.txt": "YQ==", "b.txt": "Yg==" } };
  await writeDraft(engine, stack, draft);
  const tabs = [await Session.open(engine, stack, draft), await Session.open(engine, stack, draft)];
  onTestFinished(async () => {
    await Promise.all(tabs.map((tab) => tab.close()));
    await engine.close();
  });
  const edit = async (tab, change) => {
    tab.edit(change);
    await tab.keeper.idle;
  };
  return { tabs, edit, stack, stored: () => readDraft(engine, stack) };
}

test("edits of different parts are all kept", async () => {
  const { tabs, edit, stored } = await twoTabs();
  const policies = [{ type: "*", property: "name", test: "set", level: "advisory" }];
  await edit(tabs[0], {
    yaml: program("a", "b"),
    policies,
    files: { "a.txt": "YQ==", "c.txt": "Yw==" },
    options: { parallel: 1 },
  });
  await edit(tabs[1], { files: { "a.txt": "QQ==", "b.txt": "Yg==" }, options: { refresh: true } });
  await tabs[0].keeper.sync();
  const files = { "a.txt": "QQ==", "c.txt": "Yw==" };
  const whole = { yaml: program("a", "b"), policies, files, options: { parallel: 1, refresh: true } };
  expect([await stored(), ...tabs.map(({ draft }) => draft)]).toEqual([whole, whole, whole]);
});

test.each([
  ["mine", "c"],
  ["theirs", "b"],
])("two edits of one text wait for a choice, such as %s", async (choice, name) => {
  const { tabs, edit, stored } = await twoTabs();
  await edit(tabs[0], { yaml: program("b") });
  await edit(tabs[1], { yaml: program("c"), options: { refresh: true } });
  expect([tabs[1].keeper.conflict.parts, (await stored()).yaml]).toEqual([["Pulumi.yaml"], program("b")]);
  expect((await tabs[1].start("deploy")).result.diagnostics).toMatchObject([{ code: "conflict" }]);
  expect(tabs[1].unsaved).toBe(true);
  tabs[1].settle(choice);
  expect(tabs[1].unsaved).toBe(true);
  await tabs[1].keeper.idle;
  expect(tabs.map(({ unsaved }) => unsaved)).toEqual([false, false]);
  expect(await stored()).toMatchObject({ yaml: program(name), options: { refresh: true } });
});

const [OPEN, NEXT] = ["open", "next"].map((stack) => ({ project: "shop", stack }));

/** `before` puts something ahead of one of the engine's methods. */
async function withTwoStacks() {
  const engine = await createEngine({ storage: "memory" });
  const watched = { ...engine };
  const workspace = new Workspace(watched, false);
  onTestFinished(() => workspace.close());
  for (const key of [NEXT, OPEN]) await workspace.add(key, { yaml: program("a") });
  const before = (method, act) => Object.assign(watched, { [method]: (to) => act().then(() => engine[method](to)) });
  const editThere = () => writeDraft(engine, OPEN, { yaml: program("theirs") });
  return { workspace, before, editThere };
}

test.each([NEXT, OPEN])("an edit that meets another tab's while $stack opens stays on the page", async (key) => {
  const { workspace, before, editThere } = await withTwoStacks();
  const { session } = workspace;
  before("selectStack", () => editThere().then(() => session.edit({ yaml: program("mine") })));
  await expect(workspace.select(key)).rejects.toMatchObject({ code: "conflict" });
  expect([workspace.session === session, session.closed, session.draft.yaml]).toEqual([true, false, program("mine")]);
});

test("a stack is not said to have its own program back if another tab's edit is in the way", async () => {
  const { workspace, before, editThere } = await withTwoStacks();
  before("createStack", editThere);
  const notify = vi.spyOn(notices, "notify").mockImplementation(() => {});
  onTestFinished(() => notify.mockRestore());
  await giveOwnStack(workspace, workspace.session, "other");
  expect(notify.mock.calls).toEqual([["This is other/dev. shop/open keeps another tab's edit."]]);
});

test("a tab that slept does not deploy its old program", async () => {
  const { tabs, edit, stack } = await twoTabs();
  await edit(tabs[0], { yaml: program("a", "b") });
  await tabs[0].start("deploy");
  expect((await tabs[1].start("deploy")).result.diagnostics).toMatchObject([{ code: "conflict" }]);
  expect([tabs[1].draft.yaml, (await stack.cloud.list()).length]).toEqual([program("a", "b"), 2]);
});
