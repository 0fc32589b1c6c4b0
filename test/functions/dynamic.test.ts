import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { defineDynamicProvider, secret } from "../../src/entries/program.ts";
import { StackstepError } from "../../src/model/errors.ts";
import { secret as envelope, isSecret, reveal } from "../../src/model/values.ts";
import { openStack, opsOf, stackOn } from "./support.ts";

const create = (inputs) => ({ id: "id-1", outs: inputs });
const define = (methods = {}, identity = {}) =>
  defineDynamicProvider({ name: "notes", version: "1", ...identity }, { create, ...methods });
const declaring = (provider, inputs, options) => (context) => void context.dynamic(provider, "note", inputs, options);

test("with only create, the rest have Pulumi's defaults", async () => {
  const notes = define();
  const { up, preview, stack, state } = await openStack({ dynamicProviders: [notes] });
  await up(declaring(notes, { text: "a" }));
  expect((await state()).note).toMatchObject({
    type: "pulumi-nodejs:dynamic:Resource",
    id: "id-1",
    outputs: { text: "a" },
  });
  expect([opsOf(await preview(declaring(notes, { text: "a" }))), opsOf(await stack.refresh())]).toEqual([{}, {}]);
  expect(opsOf(await up(declaring(notes, { text: "b" })))).toEqual({ note: "update" });
  expect(Object.keys((await state()).note.outputs)).toEqual(["__provider"]);
  expect(opsOf(await stack.destroy())).toEqual({ note: "delete" });
});

test("the methods see plain values, in order, and a preview changes nothing", async () => {
  const calls = [];
  class Notes {
    #token;
    configure({ config }) {
      this.#token = config.require("token");
      calls.push("configure");
    }
    check = (_, news) => ({ inputs: { colour: "red", ...news } });
    diff = (_, olds, news) => ({ replaces: olds.title === news.title ? [] : ["title"], deleteBeforeReplace: true });
    create(inputs) {
      calls.push(["create", inputs, this.#token]);
      return { id: inputs.title, outs: inputs };
    }
    delete = (id) => void calls.push(["delete", id]);
  }
  const notes = defineDynamicProvider({ name: "notes", version: "1" }, () => new Notes());
  const { up, preview, stack, state } = await openStack({ dynamicProviders: [notes] });
  await stack.setConfig("token", "t0ken", { secret: true });
  const program = (title) => declaring(notes, { title, text: secret("hush") }, { module: "office", type: "Note" });
  await preview(program("a"));
  expect(calls.splice(0)).toEqual(["configure"]);
  await up(program("a"));
  await up(program("b"));
  const created = (title) => ["create", { title, text: "hush", colour: "red" }, "t0ken"];
  expect(calls).toEqual(["configure", created("a"), "configure", ["delete", "a"], created("b")]);
  const { note } = await state();
  expect(note).toMatchObject({
    type: "pulumi-nodejs:dynamic/office:Note",
    inputs: { text: envelope("hush") },
    outputs: { text: envelope("hush") },
  });
});

test.each([
  [{}, { url: "u" }, true],
  [{ secret: false }, { url: "u" }, false],
  [{ secret: false }, { url: secret("u") }, true],
])("__provider holds the name, version and captured data (%#)", async (identity, captured, isHidden) => {
  const notes = define({ read: (id, props) => ({ id, props, inputs: props }) }, identity);
  const { up, stack, state } = await openStack({ dynamicProviders: [notes] });
  await up(declaring(notes.capturing(captured), {}));
  await stack.refresh();
  const { inputs, outputs } = (await state()).note;
  expect([isSecret(inputs.__provider), outputs.__provider]).toEqual([isHidden, inputs.__provider]);
  expect(reveal(inputs.__provider)).toBe('{"stackstep":1,"captured":{"url":"u"},"name":"notes","version":"1"}');
});

test("__provider changes only when the provider does", async () => {
  const [first, again, second] = [define(), define(), define({}, { version: "2" })];
  const { up, preview } = await openStack({ dynamicProviders: [first, second] });
  await up(declaring(first.capturing({ a: 1, b: 2 }), {}));
  const ops = async (provider) => opsOf(await preview(declaring(provider, {})));
  expect(await ops(again.capturing({ b: 2, a: 1 }))).toEqual({});
  expect(await ops(first.capturing({ a: 1, b: 3 }))).toEqual({ note: "update" });
  expect(await ops(second.capturing({ a: 1, b: 2 }))).toEqual({ note: "update" });
});

test("captured data may be unknown in a preview", async () => {
  const servers = define({ create: ({ url }) => ({ id: url }) }, { name: "servers" });
  const notes = defineDynamicProvider({ name: "notes", version: "1" }, (url) => ({
    create: () => ({ id: `${url}/1` }),
  }));
  const { up, preview, state } = await openStack({ dynamicProviders: [servers, notes] });
  const program =
    (url) =>
    ({ dynamic }) =>
      void dynamic(notes.capturing(dynamic(servers, "web", { url }, { replaceOnChanges: ["url"] }).id), "note", {});
  expect(opsOf(await preview(program("a")))).toEqual({ web: "create", note: "create" });
  await up(program("a"));
  expect((await state()).note.id).toBe("a/1");
  expect(opsOf(await preview(program("b")))).toEqual({ web: "replace", note: "update" });
});

test("a resource that has left the program needs its provider, and loses nothing without it", async () => {
  const deleted = [];
  const methods = ({ url }) => ({ create, delete: (id) => void deleted.push(`${url}/${id}`) });
  const notes = defineDynamicProvider({ name: "notes", version: "1" }, methods);
  const { engine, up, state } = await openStack({ dynamicProviders: [notes] });
  await up(declaring(notes.capturing({ url: "u" }), { text: "a" }));
  const { note } = await state();
  for (const dynamicProviders of [[], [define({}, { version: "2" })]]) {
    const bare = await stackOn(engine, { dynamicProviders });
    for (const act of [() => bare.stack.destroy(), () => bare.stack.refresh(), () => bare.up(() => {})]) {
      await expect(act()).rejects.toMatchObject({
        code: "provider-missing",
        message: expect.stringContaining('"notes", version 1'),
      });
    }
    expect([(await state()).note.outputs, (await bare.stack.info()).pending]).toEqual([note.outputs, 0]);
  }
  await (await stackOn(engine, { dynamicProviders: [notes] })).up(() => {});
  expect(deleted).toEqual(["u/id-1"]);
});

test.each([
  [{ check: () => ({ failures: [{ property: "text", reason: "is too dull" }] }) }, /is too dull/, undefined],
  [{ configure: ({ config }) => config.require("token") }, /shop:token is not set/, undefined],
  [{ create: undefined }, /no create method/, undefined],
  [{ create: () => Promise.reject(new Error("refused")) }, /refused/, undefined],
  [{ create: () => ({}) }, /ID/, undefined],
  [{ create: () => Promise.reject(Object.assign(new Error("sick"), { id: "made" })) }, /sick/, "made"],
  [{ create: () => ({ id: "made", outs: { size: 1n } }) }, /cannot be written as JSON/, "made"],
])("a failure is reported, and an object that was made is kept (%#)", async (methods, message, id) => {
  const notes = define(methods);
  const { up, state } = await openStack({ dynamicProviders: [notes] });
  await expect(up(declaring(notes, { text: "a" }))).rejects.toThrow(message);
  expect((await state()).note?.id).toBe(id);
});

test("a create whose answer never reaches the engine stays pending", async () => {
  const notes = define();
  const handle = (call) =>
    call.method === "create" ? Promise.reject(new Error("the page is gone")) : notes.handle(call);
  const { up, stack } = await openStack({ dynamicProviders: [{ ...notes, handle }] });
  await expect(up(declaring(notes, {}))).rejects.toThrow("did not answer");
  expect((await stack.info()).pending).toBe(1);
});

test("a program cannot set __provider", async () => {
  const { up } = await openStack();
  await expect(up(declaring(define(), { __provider: "code" }))).rejects.toThrow("reserved");
});

/** The error of a `fetch` whose server takes the request, and then hangs up before or within its answer. */
async function lostFetch(head: string) {
  const server = createServer((socket) => socket.once("data", () => socket.end(head))).listen(0, "127.0.0.1");
  await once(server, "listening");
  try {
    await (await fetch(`http://127.0.0.1:${(server.address() as { port: number }).port}`, { method: "POST" })).json();
  } finally {
    server.close();
  }
}

test.each([
  ["says so", () => Promise.reject(new StackstepError("outcome-unknown", "The answer was lost")), 1],
  ["loses its connection", () => lostFetch(""), 1],
  ["loses its answer's body", () => lostFetch("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{"), 1],
  ["wraps such an error", () => lostFetch("").catch((cause) => Promise.reject(new Error("No", { cause }))), 1],
  ["gives up waiting", () => Promise.reject(new DOMException("Too slow", "TimeoutError")), 1],
  ["has a bug", () => Promise.reject(new TypeError("note is not a function")), 0],
])("a create that %s is pending only if it may have made an object", async (_, fail, pending) => {
  let creates = 0;
  const notes = define({ create: (inputs) => (creates++ ? create(inputs) : fail()) });
  const { up, stack } = await openStack({ dynamicProviders: [notes] });
  await expect(up(declaring(notes, {}))).rejects.toMatchObject({
    code: pending ? "outcome-unknown" : "provider-failed",
  });
  expect((await stack.snapshot()).pending).toHaveLength(pending);
  await up(declaring(notes, {})).catch(() => {});
  expect(creates).toBe(2 - pending);
});
