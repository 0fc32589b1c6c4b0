import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { openBucket } from "../../src/node/blobs/open.ts";
import { blobContract, refusesEscapes } from "./blobs.ts";
import { bytes, increment, keysIn, textAt } from "./blobs-helpers.ts";
import { memoryBlobs } from "./memory-blobs.ts";

function scratch(onFinished = onTestFinished) {
  const outside = mkdtempSync(join(tmpdir(), "stackstep-blobs-"));
  onFinished(() => rmSync(outside, { recursive: true, force: true }));
  const root = join(outside, "root");
  mkdirSync(root);
  return { outside, root, connect: async () => (await openBucket(`file://${root}`)).blobs };
}

describe("a folder", () => {
  blobContract(() => scratch().connect);
  refusesEscapes(() => scratch().connect);
});

describe("the tests' store in memory", () => {
  blobContract(() => {
    const { connect } = memoryBlobs();
    return () => connect();
  });
});

describe("a folder's URL", () => {
  test("may be relative, begin at home, be escaped, or ask for the folder to be made", async () => {
    const { outside } = scratch();
    const folder = join(outside, "a b");
    await (await openBucket(`file://${folder}?create_dir=true`)).blobs.put("k", bytes("1"));
    for (const path of [relative(".", folder), `./${relative(".", folder)}/`, "~/a%20b?no_tmp_dir=true"])
      expect(await keysIn((await openBucket(`file://${path}`, { HOME: outside })).blobs)).toEqual(["k"]);
    expect(await keysIn((await openBucket("file://~", { HOME: folder })).blobs)).toEqual(["k"]);
  });

  test("is refused if it is wrong, and nothing is made", async () => {
    const { root } = scratch();
    writeFileSync(join(root, "file"), "");
    const faults = {
      [`file://${root}/missing`]: /missing does not exist.*create_dir/,
      [`file://${root}/file`]: /is not a folder/,
      [`file://${root}?region=r`]: /the parameter "region"/,
      "file://~ada/state": /your own home/,
      "gs://bucket": /must begin with file:\/\/ or s3:\/\//,
      [root]: /must begin with/,
    };
    for (const [url, fault] of Object.entries(faults)) await expect(openBucket(url)).rejects.toThrow(fault);
    expect(readdirSync(root)).toEqual(["file"]);
  });
});

describe("a folder that others use", () => {
  test("hides Pulumi's attributes and unfinished files, and sees its writes", async () => {
    const { root, connect } = scratch();
    const store = await connect();
    const etag = await store.put("dev.json", bytes("1"));
    for (const name of ["dev.json", "dev.json.attrs", "dev.json.18a4c3f09b7d2e61.tmp"])
      writeFileSync(join(root, name), "2");
    expect(await keysIn(store)).toEqual(["dev.json"]);
    expect(await store.put("dev.json", bytes("3"), { ifMatch: etag })).toBeUndefined();
    await store.put("dev.json", bytes("3"), { ifMatch: (await store.list("dev")).blobs[0].etag });
    expect(existsSync(join(root, "dev.json.attrs"))).toBe(false);
    await expect(store.put("dev.json.attrs", bytes("4"))).rejects.toThrow(/reserved/);
  });

  test("follows no link out of the folder", async () => {
    const { root, outside, connect } = scratch();
    const store = await connect();
    writeFileSync(join(outside, "secret"), "theirs");
    await store.put("real", bytes("ours"));
    const links = { up: outside, file: join(outside, "secret"), within: "real", dangling: join(outside, "new") };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
    for (const key of ["up/secret", "up/new/deep", "file"]) {
      for (const call of [() => store.get(key), () => store.put(key, bytes("x")), () => store.remove(key)])
        await expect(call()).rejects.toThrow(/through a link/);
    }
    await expect(store.list("up/")).rejects.toThrow(/through a link/);
    await expect(store.put("dangling/k", bytes("x"))).rejects.toMatchObject({ code: "storage-failed" });
    expect(await keysIn(store)).toEqual(["real", "within"]);
    await store.put("dangling", bytes("x"));
    expect([readdirSync(outside), readFileSync(join(outside, "secret"), "utf8")]).toEqual([
      ["root", "secret"],
      "theirs",
    ]);
  });

  test("is not taken for empty, or made again, once it has gone", async () => {
    const { root, connect } = scratch();
    const store = await connect();
    rmSync(root, { recursive: true });
    for (const call of [() => store.get("k"), () => store.list(""), () => store.put("k", bytes("1"))])
      await expect(call()).rejects.toMatchObject({ code: "storage-unavailable" });
    expect(existsSync(root)).toBe(false);
  });

  test("leaves no empty folder of a run's behind", async () => {
    const { root, connect } = scratch();
    const store = await connect();
    await store.put(".pulumi/stackstep/p/s/runs/1/0", bytes("1"));
    await store.remove(".pulumi/stackstep/p/s/runs/1/0");
    expect(readdirSync(join(root, ".pulumi"), { recursive: true })).toEqual(["stackstep", "stackstep-writes"]);
  });
});

describe.concurrent("a folder's writers in several processes", () => {
  function writer(context, ...args) {
    const script = fileURLToPath(new URL("blobs-writer.ts", import.meta.url));
    const child = spawn(process.execPath, ["--import", "tsx", script, ...args], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    context.onTestFinished(() => void child.kill("SIGKILL"));
    return { child, exited: once(child, "exit") };
  }

  test("lose no write", async (context) => {
    const { root, connect } = scratch(context.onTestFinished);
    await Promise.all([1, 2, 3].map(() => writer(context, root, "60").exited));
    expect(await textAt(await connect(), "count")).toBe("180");
  });

  test("go on when one is killed between its check and its write", async (context) => {
    const { root, connect } = scratch(context.onTestFinished);
    expect(await writer(context, root, "1", "SIGKILL").exited).toEqual([null, "SIGKILL"]);
    const store = await connect();
    await increment(store, "count");
    expect([await textAt(store, "count"), await keysIn(store)]).toEqual(["1", ["count"]]);
  });

  test("lose no write to one that was frozen there", async (context) => {
    const { root, connect } = scratch(context.onTestFinished);
    const { child, exited } = writer(context, root, "1", "SIGSTOP");
    await once(child.stdout, "data");
    const store = await connect();
    await increment(store, "count");
    await increment(store, "count");
    child.kill("SIGCONT");
    await exited;
    expect(await textAt(store, "count")).toBe("3");
  });
});
