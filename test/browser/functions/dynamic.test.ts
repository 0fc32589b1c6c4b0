import { expect, onTestFinished, test } from "vitest";
import { launchChromium, launchFirefox, serveEnginePage } from "../support/index.ts";
import { serveNotes } from "./notes-api.ts";

const TOKEN = "a-token-for-the-notes";

/** Runs in the page: what a console's developer would write. It leaves its operations in the global `host`. */
async function openConsole({ url, registered }) {
  const { openEngine, defineDynamicProvider, defineProgram, interpolate } = globalThis.stackstep;

  const notes = defineDynamicProvider({ name: "notes", version: "1" }, (captured) => {
    let token = "";
    async function send(method, id, note) {
      const headers = { authorization: `Bearer ${token}` };
      const response = await fetch(`${captured.url}/${id}`, { method, headers, body: JSON.stringify(note) });
      if (!response.ok && response.status !== 404) throw new Error(`The notes API answered ${response.status}`);
      return response.json();
    }
    return {
      configure({ config }) {
        token = config.require("token");
      },
      diff: (_, olds, news) => ({
        changes: olds.folder !== news.folder || olds.text !== news.text,
        replaces: olds.folder === news.folder ? [] : ["folder"],
      }),
      create: (inputs) => send("POST", "", inputs).then(({ id, note }) => ({ id, outs: note })),
      read: (id) => send("GET", id).then(({ id, note }) => ({ id, props: note })),
      update: (id, _, news) => send("PUT", id, news).then(({ note }) => ({ outs: note })),
      delete: (id) => send("DELETE", id),
    };
  });

  const program = (inputs) =>
    defineProgram(({ dynamic }) => {
      if (!inputs) return {};
      const note = dynamic(notes.capturing({ url }), "note", inputs, { module: "notes", type: "Note" });
      return { path: interpolate`${note.folder}/${note.id}` };
    });

  const engine = await openEngine();
  const stack = await engine.selectStack({
    project: "office",
    stack: "dev",
    dynamicProviders: registered ? [notes] : [],
  });
  const summary = (run) =>
    run.then(
      ({ changes, outputs }) => ({ op: changes.find(({ name }) => name === "note")?.op, ...outputs }),
      ({ code }) => ({ code }),
    );
  globalThis.host = {
    setToken: (token) => stack.setConfig("token", token, { secret: true }),
    preview: (inputs) => summary(stack.preview({ program: program(inputs) })),
    up: (inputs) => summary(stack.up({ program: program(inputs) })),
    async adopt(id) {
      const [{ id: operation }] = (await stack.snapshot()).pending;
      await stack.recover([{ operation, action: "adopt", id }]);
    },
    refresh: () => summary(stack.refresh()),
  };
}

test("a dynamic resource is created, updated, replaced, found drifted and, after a reload, deleted", async () => {
  const [site, api, browser] = await Promise.all([serveEnginePage(), serveNotes(TOKEN), launchChromium()]);
  onTestFinished(async () => void (await Promise.all([browser.close(), site.close(), api.close()])));
  const page = await browser.newPage();
  const host = (method, argument?) =>
    page.evaluate(([name, value]) => globalThis.host[name](value), [method, argument]);
  async function load(registered) {
    await page.goto(site.url);
    await page.evaluate(openConsole, { url: api.url, registered });
  }

  await load(true);
  await host("setToken", TOKEN);
  expect(await host("preview", { folder: "a", text: "one" })).toMatchObject({ op: "create" });
  expect(api.changes).toEqual([]);
  expect(await host("up", { folder: "a", text: "one" })).toEqual({ op: "create", path: "a/n1" });
  expect(await host("up", { folder: "a", text: "two" })).toEqual({ op: "update", path: "a/n1" });
  const wanted = { folder: "b", text: "two" };
  expect(await host("up", wanted)).toEqual({ op: "replace", path: "b/n2" });
  expect(api.changes.splice(0)).toEqual(["POST n1", "PUT n1", "POST n2", "DELETE n1"]);

  api.notes.set("n2", { folder: "b", text: "edited by hand" });
  expect(await host("preview", wanted)).toMatchObject({ op: "same" });
  expect(await host("refresh")).toMatchObject({ op: "update" });
  expect(await host("up", wanted)).toMatchObject({ op: "update" });
  expect([...api.notes]).toEqual([["n2", wanted]]);

  await load(false);
  expect(await host("up")).toEqual({ code: "provider-missing" });
  await load(true);
  expect(await host("refresh")).toMatchObject({ op: "same" });
  expect(await host("up")).toEqual({ op: "delete" });
  expect([api.changes, api.notes.size]).toEqual([["PUT n2", "DELETE n2"], 0]);
});

test.each([
  ["Chromium", launchChromium],
  ["Firefox", launchFirefox],
])("in %s, a create whose answer is lost stays pending, and is not made twice", async (_, launch) => {
  const [site, api, browser] = await Promise.all([serveEnginePage(), serveNotes(TOKEN), launch()]);
  onTestFinished(async () => void (await Promise.all([browser.close(), site.close(), api.close()])));
  const page = await browser.newPage();
  const host = (method, argument?) =>
    page.evaluate(([name, value]) => globalThis.host[name](value), [method, argument]);
  await page.goto(site.url);
  await page.evaluate(openConsole, { url: api.url, registered: true });
  await host("setToken", TOKEN);

  for (const [i, lost] of (["answer", "body"] as const).entries()) {
    const [id, note] = [`n${i + 1}`, { folder: "a", text: lost }];
    api.lose(lost);
    expect(await host("up", note)).toEqual({ code: "outcome-unknown" });
    api.lose(undefined);
    expect(await host("up", note)).toEqual({ code: "pending-operation" });
    await host("adopt", id);
    expect(await host("up", note)).toEqual({ op: "same", path: `a/${id}` });
    await host("up");
    expect(api.changes.splice(0)).toEqual([`POST ${id}`, `DELETE ${id}`]);
  }
});
