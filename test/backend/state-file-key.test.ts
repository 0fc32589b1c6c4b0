// A state file's passphrase is changed in several files, and a crash may come between any two.
import { cpSync, readdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { openBackend } from "../../src/backend/handle.ts";
import { secret } from "../../src/model/values.ts";
import { stateFile } from "../../src/node/state-file/backend.ts";
import { PassphraseKeys } from "../../src/secrets/keys.ts";
import { project } from "../cli/support.ts";
import { dev, failure, TYPE, urnOf } from "../stack/support.ts";

const disk = vi.hoisted(() => ({ afterWrite() {} }));
vi.mock("../../src/node/disk/files.ts", async (original) => {
  const real = await original();
  return { ...real, writeAtomically: (...args) => real.writeAtomically(...args).then(() => disk.afterWrite()) };
});

const keys = new PassphraseKeys();
const connect = async ({ state }) => openBackend(await stateFile(state), { keys, historyLimit: 10 });
const word = { word: secret("sesame") };

async function record(stack, end) {
  const lock = await stack.lock("edit", {});
  const update = await stack.begin({ summary: { kind: "edit", started: lock.running.since } });
  await update.finish({ status: "succeeded", counts: {}, events: [], state: update.before, ...end });
  await lock.release();
}

test("after a crash at any write, one passphrase opens everything and the other nothing", async () => {
  const site = project();
  const stack = await (await connect(site)).create(dev, { mode: "simulated", passphrase: "old" });
  const resource = { key: 0, urn: urnOf("a"), type: TYPE, custom: false, inputs: word, outputs: {} };
  await record(stack, { state: { snapshot: { resources: [resource], pending: [] } } });
  await stack.changeSettings(() => ({ config: word }));
  const cloud = stack.cloud();
  await cloud.load();
  await cloud.write(new Map([["a", word]]));

  const crashes = [];
  disk.afterWrite = () => {
    crashes.push(project());
    cpSync(site.folder, crashes.at(-1).folder, { recursive: true, filter: (path) => !path.endsWith(".lock") });
  };
  await record(stack, { passphrase: "new" });
  disk.afterWrite = () => {};

  expect(crashes.length).toBeGreaterThan(5);
  for (const [i, crashed] of crashes.entries()) {
    const [right, wrong] = i === 0 ? ["old", "new"] : ["new", "old"];
    const open = async (passphrase) => (await connect(crashed)).open(dev, { passphrase });
    expect((await failure(open(wrong))).code).toBe("wrong-passphrase");
    const opened = await open(right);
    const everything = async () => [
      (await opened.load(1)).snapshot.resources[0].inputs,
      (await opened.settings()).config,
      new Map(await opened.cloud().load()).get("a"),
    ];
    expect(await everything()).toEqual([word, word, word]);
    await record(opened, i === 0 ? { passphrase: "new" } : {});
    expect(readdirSync(crashed.folder).sort()).toEqual(["s.json", "s.json.cloud", "s.json.stack"]);
    expect(await everything()).toEqual([word, word, word]);
  }
});
