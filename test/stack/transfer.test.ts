import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { secret } from "../../src/model/values.ts";
import { dev, failure, namesIn, program, realStack, things } from "./support.ts";

const chain = program({ a: {}, b: { after: "a" } });
const withSecret = program({ a: { word: secret("sesame") } });
const codeOf = async (promise) => (await failure(promise)).code;

async function deployed(source = chain, options = {}) {
  const setUp = await realStack(options);
  await setUp.stack.up({ program: source });
  return setUp;
}

test("a state makes the round trip with the fields that we do not know, as text, bytes, gzip or a Blob", async () => {
  const { stack, reopen } = await deployed();
  const file = JSON.parse(await stack.export());
  file.future = 1;
  file.deployment.metadata = { future: 2 };
  file.deployment.resources[2].future = 3;
  const text = JSON.stringify(file);
  for (const input of [text, Buffer.from(`\ufeff${text}`, "utf16le"), gzipSync(text), new Blob([text])]) {
    expect(await stack.import(input)).toEqual({ warnings: [] });
    expect(JSON.parse(await (await reopen()).export())).toEqual(file);
  }
});

test("a bad file, or a revision that is no longer current, leaves the stack as it was", async () => {
  const { stack } = await deployed();
  const [file, { revision }] = [await stack.export(), await stack.info()];
  await stack.up({ program: program({ a: {} }) });
  const before = await stack.info();
  expect(await codeOf(stack.import(file.slice(0, 200)))).toBe("invalid-file");
  expect(await codeOf(stack.import(JSON.parse(file)))).toBe("invalid-argument");
  expect(await codeOf(stack.import(file, { revision }))).toBe("conflict");
  expect(await stack.info()).toEqual(before);
  await stack.import(file, { revision: before.revision });
  expect(await namesIn(stack)).toEqual(["a", "b"]);
});

test("a broken state is imported as it is, refused by runs, and repaired only when asked", async () => {
  const { stack, cloud, reopen } = await deployed();
  const file = JSON.parse(await stack.export());
  file.deployment.resources.reverse();
  expect((await stack.import(JSON.stringify(file))).warnings.at(-1)).toContain("must be repaired");
  const calls = cloud.calls.length;
  for (const run of [stack.destroy, stack.refresh, () => stack.preview({ program: chain })])
    expect(await codeOf(run())).toBe("integrity");
  const proposal = await stack.repair();
  expect(proposal.fixes.length).toBeGreaterThan(0);
  expect([JSON.parse(await (await reopen()).export()), cloud.calls.length]).toEqual([file, calls]);

  expect(await stack.repair({ apply: true })).toEqual(proposal);
  expect((await (await reopen()).up({ program: chain })).counts).toEqual({ same: 3 });
});

test("another stack's state keeps its names until a run moves it, which replaces nothing", async () => {
  const { stack, engine, cloud } = await deployed();
  const prod = await engine.selectStack({ project: "store", stack: "prod" });
  const file = await stack.export();
  expect((await prod.import(file)).warnings).toEqual([expect.stringContaining("that of shop/dev")]);
  expect((await prod.preview({ program: chain })).counts).toEqual({ same: 3 });
  expect(JSON.parse(await prod.export())).toEqual(JSON.parse(file));
  await prod.up({ program: chain });
  expect(cloud.changes()).toEqual(["create a", "create b"]);
  expect(await prod.export()).not.toContain("urn:pulumi:dev");
});

test("secrets leave under a passphrase, and come in with it, unopened, or as plaintext", async () => {
  const { stack } = await deployed(withSecret);
  expect(await codeOf(stack.export())).toBe("passphrase-required");
  const file = await stack.export({ passphrase: "right" });
  const to = (await realStack()).stack;
  const wordIn = async () => things(await to.snapshot({ showSecrets: true }))[0].inputs.word;
  expect(await codeOf(to.import(file))).toBe("passphrase-required");
  expect(await codeOf(to.import(file, { passphrase: "wrong" }))).toBe("wrong-passphrase");
  const foreign = file.replace('"type": "passphrase"', '"type": "awskms"');
  expect((await failure(to.import(foreign, { passphrase: "right" }))).message).toContain("--show-secrets");

  await to.import(file, { keepSealed: true });
  expect(JSON.parse(await to.export())).toEqual(JSON.parse(file));
  expect(await codeOf(to.preview({ program: withSecret }))).toBe("passphrase-required");

  await to.import(file, { passphrase: "right" });
  expect(await wordIn()).toEqual(secret("sesame"));
  expect(JSON.parse(await to.export({ passphrase: "right" }))).toEqual(JSON.parse(file));

  await to.import(await stack.export({ showSecrets: true }));
  expect(await wordIn()).toEqual(secret("sesame"));
});

test("a passphrase, given at any time, is then needed to open the stack but not to list or remove it", async () => {
  const { engine, browser, reopen } = await deployed(withSecret);
  await engine.selectStack({ ...dev, passphrase: "right" });
  // What is left must open without the namespace's key.
  browser.records.delete("key");
  expect(await codeOf(engine.selectStack(dev))).toBe("passphrase-required");
  expect(await codeOf(reopen({ passphrase: "wrong" }))).toBe("wrong-passphrase");
  const stack = await reopen({ passphrase: "right" });
  expect((await stack.preview({ program: withSecret })).counts).toEqual({ same: 2 });
  expect(await stack.export()).toContain('"ciphertext": "v1:');

  const stranger = browser.tab();
  expect(await stranger.listStacks()).toMatchObject([{ hasPassphrase: true, resources: 3 }]);
  expect(await codeOf(stranger.renameStack(dev, { ...dev, stack: "prod" }))).toBe("passphrase-required");
  await stranger.removeStack(dev, { force: true });
  expect(browser.records.size).toBe(0);
});

test("an import names the objects that it forgets, and says that it was made if the hook then rejects", async () => {
  const { stack, reopen } = await deployed(program({ a: {} }));
  const earlier = await stack.export();
  await stack.up({ program: chain });
  const later = await stack.export();
  expect((await stack.import(earlier)).warnings).toEqual([expect.stringMatching(/::b is forgotten/)]);
  expect((await stack.import(later.replaceAll("::b", "::renamed"))).warnings).toEqual([]);
  expect((await stack.import(later)).warnings).toEqual([]);

  const mirrored = await reopen({ onCheckpoint: () => Promise.reject(new Error("offline")) });
  expect((await failure(mirrored.import(earlier))).message).toMatch(/offline.*was replaced.*::b is forgotten/);
  expect(await namesIn(stack)).toEqual(["a"]);
});

test.each([
  [
    "type",
    (resource) => ({ ...resource, type: `${resource.type}Policy`, urn: resource.urn.replace(/::a$/, "Policy::b") }),
  ],
  ["name", (resource) => ({ ...resource, urn: resource.urn.replace(/::a$/, "::b") })],
])("an import names a forgotten object whose ID is also that of one with another %s", async (_, other) => {
  const { stack } = await deployed(program({ a: {} }));
  const earlier = await stack.export();
  const file = JSON.parse(earlier);
  const kept = file.deployment.resources.pop();
  file.deployment.resources.push(other(kept), kept);
  await stack.import(JSON.stringify(file));
  expect((await stack.import(earlier)).warnings).toEqual([expect.stringMatching(/::b is forgotten/)]);
});
