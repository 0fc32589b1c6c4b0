// What the adapter makes of a provider's plans, states and errors.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { isSecret, secret, UNKNOWN } from "../../src/model/values.ts";
import { failureOf, PATIENT } from "../gateway/support.ts";
import { CHANGE, openNotes, providerUrn, urn } from "./support.ts";

const applies = (standIn, errors) => (standIn.before = (call) => (call === "applyResourceChange" ? errors : undefined));

describe.each([5, 6])("over protocol %i", (protocol) => {
  test("values reach the provider in its own form, and come back unchanged", async () => {
    const { standIn, provider, make } = await openNotes(protocol);
    const news = {
      text: "雲".repeat(300),
      size: "9007199254740993",
      tags: ["b", "a", "b"],
      labels: { keep_Case: 1 },
      extra: { snake_key: [true, null, { camelKey: "x" }] },
      style: { fontName: "serif" },
      rules: [{ port: 443 }, { port: "80" }],
    };
    const { outputs, edited } = await make(news);
    expect(standIn.callsOf("applyResourceChange")[0].config).toMatchObject({
      size: "9007199254740993",
      tag: ["a", "b"],
      labels: { keep_Case: "1" },
      style: [{ font_name: "serif" }],
      rule: [{ port: 443n }, { port: 80n }],
      timeouts: null,
    });
    const rules = [443, 80].map((port) => ({ port, ruleId: expect.any(String) }));
    expect(outputs).toMatchObject({ ...news, tags: ["a", "b"], labels: { keep_Case: "1" }, rules });
    expect((await provider.diff(edited({ tags: ["a", "b"], rules: news.rules.toReversed() }))).changes).toBe("none");
    expect((await provider.diff(edited({ size: "9007199254740992" }))).diffs).toEqual(["size"]);
  });

  test("a write-only input is sent and kept secret, and is no output", async () => {
    const { standIn, provider, make } = await openNotes(protocol);
    const { inputs, outputs, edited } = await make({ passwordWo: "hunter2" });
    expect(standIn.callsOf("validateResourceTypeConfig")[0].abilities.writeOnly).toBe(true);
    expect(standIn.callsOf("applyResourceChange")[0].config.password_wo).toBe("hunter2");
    expect(inputs.passwordWo).toEqual(secret("hunter2"));
    expect(JSON.stringify(outputs)).not.toContain("hunter2");
    expect([outputs.token, outputs.__meta].map(isSecret)).toEqual([true, true]);
    expect((await provider.diff(edited({ passwordWo: "other" }))).changes).toBe("none");
    expect((await provider.diff(edited({ passwordWo: "rotated" }))).replaces).toEqual(["passwordWo"]);
  });

  test("a stop reaches the provider, and a create that it cuts short stays pending", async () => {
    const { standIn, provider, make } = await openNotes(protocol);
    let onStop = (_errors) => {};
    const stopped = new Promise((resolve) => (onStop = resolve));
    standIn.before = (call) => (call === "stop" ? onStop(["Refused"]) : call === "applyResourceChange" ? stopped : []);
    const making = failureOf(make({}));
    await expect.poll(() => standIn.callsOf("applyResourceChange"), PATIENT).toHaveLength(1);
    await provider.cancel();
    expect((await making).code).toBe("outcome-unknown");
  });
});

test("failures and warnings name the property as the program does", async () => {
  const { check, logged } = await openNotes();
  const failuresOf = async (news) =>
    (await check({ title: "a", ...news })).failures.map(({ property, reason }) => `${property}: ${reason}`);
  expect(await failuresOf({ name_prefix: "x", token: "t", size: "many", style: [{}], rules: [{}, null] })).toEqual([
    "name_prefix: there is no such property. Its name here is namePrefix",
    "size: it must be a number",
    "token: it is an output, which only the provider sets",
    "style: it must be an object",
    "rules[0].port: it is required",
    "rules[1]: it must be an object",
  ]);
  expect(await failuresOf({ style: { fontName: "" } })).toEqual(["style.fontName: It is empty"]);
  const { failures } = await check({ title: "a" }, {}, { urn: urn.replace(/one$/, "bad") });
  expect(failures[0].reason).toBe("It is reserved. This name was made from the resource's own: set `name`");
  expect([await failuresOf({ title: "old" }), await failuresOf({ title: "old" })]).toEqual([[], []]);
  await failuresOf({ passwordWo: "weak-hunter2" });
  expect(logged).toEqual(
    ["title: That title is dated", "passwordWo: [secret] is weak"].map((message) => ({
      severity: "warning",
      urn,
      message,
    })),
  );
});

test("settings come as text, and what is sensitive among them is secret", async () => {
  const { provider, standIn } = await openNotes();
  const checked = (news) => provider.checkConfig({ urn: providerUrn, olds: {}, news, randomSeed: "" });
  const news = { version: "1.2.3", retries: "3", apiKey: "k", endpoints: '[{"baseUrl":"u"}]' };
  const { inputs, failures } = await checked(news);
  expect([inputs, failures]).toEqual([{ ...news, apiKey: secret("k") }, []]);
  await provider.configure({ urn: providerUrn, id: "1", args: inputs });
  expect(standIn.calls.at(-1).config).toEqual({ retries: 3n, api_key: "k", endpoint: [{ base_url: "u" }] });
  expect((await checked({ retries: "-1" })).failures).toEqual([{ property: "retries", reason: "It is negative" }]);
});

test("a replacement deletes first, unless the new object has another name", async () => {
  const { provider, make, check } = await openNotes();
  const deletesFirst = async (news, edits) =>
    (await provider.diff((await make(news)).edited({ title: "b", ...edits }))).deleteBeforeReplace;
  expect(await deletesFirst({ name: "fixed" })).toBe(true);
  expect(await deletesFirst({ name: "fixed" }, { name: "other" })).toBe(false);
  expect(await deletesFirst({})).toBe(false);
  expect(await deletesFirst({ namePrefix: "x-" })).toBe(false);

  const nameOf = async (...args) => (await check(...args)).inputs.name;
  expect(await nameOf({ title: "a" })).toMatch(/^one-[\da-f]{7}$/);
  expect(await nameOf({ title: "a" }, { name: "kept" })).toBe("kept");
  expect(await nameOf({ title: "a", namePrefix: "x-" })).toBeUndefined();
  expect(await nameOf({ title: "a" }, {}, { autonaming: { mode: "enforce", proposedName: "p" } })).toBe("p");
  expect(await nameOf({ title: "a" }, {}, { autonaming: { mode: "disable", proposedName: "" } })).toBeUndefined();
});

test("an object with no ID goes by its name, unless that is secret", async () => {
  const { provider } = await openNotes();
  const draft = { ...CHANGE, urn: "urn:pulumi:dev::shop::notes:index/draft:Draft::one" };
  const idOf = async (name) => (await provider.create({ ...draft, inputs: { name } })).id;
  expect([await idOf("n"), await idOf(secret("n")), await idOf(null)]).toEqual(["n", "missing ID", "missing ID"]);
});

test("a diff has the program's changes by path, and not what the provider will compute", async () => {
  const { provider, make } = await openNotes();
  const { edited } = await make({ text: "t", style: { fontName: "a" }, labels: { "a.b": "1" }, rules: [{ port: 1 }] });
  const edits = { title: UNKNOWN, text: null, size: 1.5, style: { fontName: "b" }, labels: {}, rules: [{ port: 2 }] };
  expect((await provider.diff(edited(edits))).detailedDiff).toEqual({
    title: { kind: "update-replace" },
    text: { kind: "delete" },
    size: { kind: "add" },
    "style.fontName": { kind: "update" },
    'labels["a.b"]': { kind: "delete" },
    rules: { kind: "update" },
  });
});

test("an item of a set keeps what was computed for it, and a preview has unknowns for the rest", async () => {
  const { provider, make } = await openNotes();
  const { outputs, edited } = await make({ rules: [{ port: 1 }, { port: 2 }] });
  const planned = await provider.update({ ...edited({ rules: [{ port: 3 }, { port: 2 }] }), preview: true });
  expect(planned.outputs.rules).toEqual([outputs.rules[1], { port: 3, ruleId: UNKNOWN, remark: null }]);
});

test("nested attributes have their own names and secrets", async () => {
  const { standIn, make } = await openNotes(6);
  const { inputs, outputs } = await make({ owners: { first_one: { fullName: "n", passCode: "p" } } });
  expect(standIn.notes.get("note-1").owners).toEqual({ first_one: { full_name: "n", pass_code: "p" } });
  for (const { owners } of [inputs, outputs])
    expect(owners).toEqual({ first_one: { fullName: "n", passCode: secret("p") } });
});

test("drift shows in a refresh, and an ignored path keeps the object's value", async () => {
  const { standIn, provider, make } = await openNotes();
  const { id, inputs, outputs, edited } = await make({ text: "mine", tags: ["b", "a"] });
  Object.assign(standIn.notes.get(id), { text: "theirs", labels: {} });
  const found = await provider.read({ urn, id, inputs, outputs });
  expect(Buffer.from(standIn.calls.at(-1).private).toString()).toBe("private to note-1");
  expect(found.inputs).toEqual({ ...inputs, text: "theirs" });
  expect(found.outputs).toEqual({ ...outputs, text: "theirs" });
  const drifted = (ignored) => ({ ...edited({ size: 1 }, ignored), oldOutputs: found.outputs });
  expect((await provider.diff(drifted([]))).diffs).toEqual(["size", "text"]);
  await provider.update(drifted(["text"]));
  expect(standIn.notes.get(id)).toMatchObject({ text: "theirs", size: 1n });
});

test("what was never set and is read as empty is no drift, in the items of a set too", async () => {
  const { standIn, provider, make } = await openNotes();
  const { id, inputs, outputs } = await make({ rules: [{ port: 1 }, { port: 2 }, { port: 3, remark: "r" }] });
  const { rule } = standIn.notes.get(id);
  for (const item of rule) item.remark ??= "";
  expect(await provider.read({ urn, id, inputs, outputs })).toEqual({ id, inputs, outputs });
  rule[2].remark = "";
  const { rules } = (await provider.read({ urn, id, inputs, outputs })).outputs;
  expect(rules.map(({ remark }) => remark)).toEqual([null, null, ""]);
});

test("what was never set and is planned as empty is no change, unless the program sets it so", async () => {
  const { provider, make } = await openNotes();
  const { edited } = await make({ title: "padded" });
  expect((await provider.diff(edited())).changes).toBe("none");
  expect((await provider.diff(edited({ labels: {} }))).diffs).toEqual(["labels"]);
});

test("an unknown in a dynamic value goes as text, and a provider that cannot plan with one fails no run", async () => {
  const { standIn, provider, make, logged } = await openNotes();
  const { edited } = await make({ extra: { a: "x" } });
  await provider.diff(edited({ extra: { a: UNKNOWN } }));
  expect(JSON.parse(Buffer.from(standIn.calls.at(-1).config.extra[0]))).toEqual(["object", { a: "string" }]);
  expect(await provider.diff(edited({ extra: UNKNOWN }))).toMatchObject({ diffs: ["extra"], replaces: [] });
  const { outputs } = await provider.update({ ...edited({ extra: UNKNOWN }), preview: true });
  expect(outputs).toMatchObject({ title: "a", extra: UNKNOWN, listed: UNKNOWN });
  expect(logged).toMatchObject([{ severity: "warning", message: expect.stringMatching(/are known.*It has no type/) }]);
});

test("an import gives inputs that pass Check and change nothing", async () => {
  const { standIn, provider, make, check } = await openNotes();
  const { id } = await make({ namePrefix: "x-", listed: false, rules: [{ port: 0 }] });
  const { inputs, outputs } = await provider.read({ urn, id });
  expect(inputs).toEqual({ title: "a", namePrefix: "x-", listed: false, rules: [{ port: 0 }] });
  const checked = await check(inputs, inputs);
  expect(checked.failures).toEqual([]);
  const request = { urn, id, oldInputs: inputs, oldOutputs: outputs, news: checked.inputs, ignoreChanges: [] };
  expect((await provider.diff(request)).changes).toBe("none");
  expect(await provider.read({ urn, id: "nothing" })).toBeUndefined();

  standIn.before = (call) => (call === "importResourceState" ? ["No importer"] : undefined);
  await expect(provider.read({ urn, id })).rejects.toThrow("No importer");
  const known = { title: "a" };
  expect((await provider.read({ urn, id, inputs: known, outputs: known })).outputs.listed).toBe(false);
});

test("a data source is a function", async () => {
  const { provider, make } = await openNotes();
  await make({ title: "found" });
  const search = (args) => provider.invoke({ token: "notes:index/getSearch:getSearch", args, preview: false });
  expect((await search({ title: "found" })).outputs).toEqual({ title: "found", ids: ["note-1"], key: null });
  expect((await search({ title: UNKNOWN })).unknown).toBe(true);
  expect((await search({})).failures).toEqual([{ property: "title", reason: "it is required" }]);
});

test("a half-made object is recorded as it is, and an update finishes it", async () => {
  const { standIn, provider, make } = await openNotes();
  applies(standIn, ["Refused"]);
  expect((await failureOf(make({}))).code).toBe("provider-failed");
  applies(standIn, ["Not ready"]);
  const { object, reasons } = await failureOf(make({ name: "n", text: "t" }));
  expect([object.id, object.outputs.text, reasons]).toEqual(["note-1", null, ["Not ready"]]);

  const news = { title: "a", name: "n", text: "t" };
  const request = { ...CHANGE, id: object.id, oldInputs: news, oldOutputs: object.outputs, news, ignoreChanges: [] };
  expect((await failureOf(provider.update(request))).code).toBe("provider-failed");
  applies(standIn, undefined);
  await provider.update(request);
  expect([...standIn.notes.values()]).toMatchObject([{ text: "t" }]);
});

test("customTimeouts reach the provider, and are no change afterwards", async () => {
  const { standIn, provider, make, logged } = await openNotes();
  const { edited } = await make({}, { timeout: 90 });
  expect(standIn.calls.at(-1).config.timeouts).toEqual({ create: "90s", delete: null });
  expect((await provider.diff(edited())).changes).toBe("none");
  await provider.update({ ...edited({ text: "t" }), timeout: 5 });
  expect(logged.map(({ message }) => message)).toEqual([expect.stringContaining("has no update timeout")]);
  await provider.delete({ ...edited(), timeout: 7 });
  expect(standIn.calls.at(-1).prior.timeouts.delete).toBe("7s");
});

describe("a stored object", () => {
  const stored = JSON.parse(readFileSync(new URL("fixtures/outputs-v1.json", import.meta.url), "utf8"));
  const news = { title: "a", name: "n", text: "old", style: { fontName: "serif" }, tags: ["x"], extra: { a_b: 1 } };
  const request = (oldOutputs) => ({ urn, id: "note-1", oldInputs: {}, oldOutputs, news, ignoreChanges: [] });

  test("is upgraded by a later provider, from the names and shapes of the earlier", async () => {
    const { standIn, provider } = await openNotes(5);
    expect((await provider.diff(request(stored))).changes).toBe("none");
    // A refresh asks with the inputs of that time.
    expect((await provider.diff({ ...request(stored), news: { ...news, body: "old" } })).changes).toBe("none");
    const [upgrade] = standIn.callsOf("upgradeResourceState");
    expect(upgrade.version).toBe(0n);
    expect(JSON.parse(Buffer.from(upgrade.stored.json))).toMatchObject({
      body: "old",
      style: [{ font_name: "serif" }],
    });
    expect(Buffer.from(standIn.calls.at(-1).private).toString()).toBe("private to note-1");
  });

  test("is of version 0 if the bridge left its version out, and of today's if a person wrote it", async () => {
    const { standIn, provider } = await openNotes();
    const { __meta, ...bridged } = stored;
    for (const outputs of [bridged, news]) await provider.diff(request(outputs));
    expect(standIn.callsOf("upgradeResourceState").map(({ version }) => version)).toEqual([0n, 1n]);
  });

  test("is read by the schema if it has no delta, and is refused by an earlier provider", async () => {
    const { __pulumi_raw_state_delta, ...outputs } = (await (await openNotes()).make(news)).outputs;
    expect((await (await openNotes()).provider.diff(request(outputs))).changes).toBe("none");
    const earlier = await openNotes(6, { version: 0 });
    await expect(earlier.provider.diff(request(outputs))).rejects.toThrow("A newer provider wrote this notes_note");
  });
});
