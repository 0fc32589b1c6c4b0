// Each fixture is every record of a database in one format. It never changes: each later release must open it.
import "fake-indexeddb/auto";
import { readFileSync } from "node:fs";
import { openDB } from "idb";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Engine } from "../../src/api/engine.ts";
import { secret } from "../../src/model/values.ts";
import { createEngine } from "../../src/stack/engine.ts";

const bytes = (base64) => new Uint8Array(Buffer.from(base64, "base64"));
const revive = (_, value) =>
  value?.Uint8Array ? bytes(value.Uint8Array) : value?.ArrayBuffer ? bytes(value.ArrayBuffer).buffer : value;

async function engineOnFixture(version) {
  globalThis.indexedDB = new IDBFactory();
  const records = JSON.parse(readFileSync(new URL(`fixtures/format-${version}.json`, import.meta.url), "utf8"), revive);
  const database = await openDB("stackstep", version, { upgrade: (fresh) => fresh.createObjectStore("records") });
  for (const [key, value] of Object.entries(records)) {
    const secretKey =
      value.CryptoKey &&
      crypto.subtle.importKey("raw", bytes(value.CryptoKey), "AES-GCM", false, ["encrypt", "decrypt"]);
    await database.put("records", (await secretKey) ?? value, key);
  }
  database.close();
  return createEngine();
}

let engine: Engine;
beforeAll(async () => {
  engine = await engineOnFixture(1);
});
afterAll(() => engine.close());

test("its drafts, schemas and list of stacks open", async () => {
  expect(await engine.getDraft("program")).toBe("A draft");
  expect((await engine.getSchema("tiny")).version).toBe("1.0.0");
  expect(await engine.listStacks()).toMatchObject([
    { stack: "dev", mode: "simulated", tags: { team: "web" }, resources: 3, pending: 1, hasPassphrase: false },
    { stack: "prod", mode: "real", resources: 0, hasPassphrase: true },
  ]);
});

test("a stack with a passphrase opens", async () => {
  const stack = await engine.selectStack({ project: "shop", stack: "prod", passphrase: "passphrase" });
  expect(await stack.getConfig({ showSecrets: true })).toEqual({ "shop:word": secret("barley") });
});

test("a stack opens with its history, cloud and interrupted update, and runs on", async () => {
  const stack = await engine.selectStack({ project: "shop", stack: "dev" });
  expect((await stack.history()).map(({ kind, status }) => `${kind} ${status}`)).toEqual([
    "update interrupted",
    "edit succeeded",
    "restore succeeded",
    "update succeeded",
  ]);
  expect(await stack.outputs({ showSecrets: true })).toEqual({ word: secret("sesame") });
  expect(await stack.cloud.list()).toMatchObject([{ inputs: { name: "files" } }]);
  expect((await stack.diff(1, 3)).at(-1)).toMatchObject({ name: "files", protect: true, op: "update" });
  const { program, events } = await stack.getUpdate(1);
  expect([program.files["logo.png"], events.at(-1).kind]).toEqual([new Uint8Array([0, 255]), "cancel"]);

  await stack.recover([{ operation: (await stack.snapshot()).pending[0].id, action: "drop" }]);
  expect((await stack.up({ program })).counts).toEqual({ same: 2 });
});

test("a database of format 2 opens, with its gzipped journal, events and draft", async () => {
  const second = await engineOnFixture(2);
  const stack = await second.selectStack({ project: "shop", stack: "dev" });
  const { program, events } = await stack.getUpdate(1);
  expect([await second.getDraft("long"), events.length]).toEqual(["word ".repeat(1000), 30]);
  expect((await stack.up({ program })).counts).toEqual({ same: 12 });
  await second.close();
});
