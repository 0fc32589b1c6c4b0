// Growth is guarded by counting commits, records and bytes, never by timing.
import { createHash } from "node:crypto";
import { expect, test, vi } from "vitest";
import { secret } from "../../src/model/values.ts";
import { bytesOf, dev, program, realStack, things, urnOf } from "./support.ts";

/** Each resource uses the one a quarter of the way back, so the graph is shallow and wide. */
const tree = (count, inputs = (_i) => ({})) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, i) => [
      `r${i}`,
      { ...inputs(i), ...(i > 0 && { after: `r${(i - 1) >> 2}`, as: "up" }) },
    ]),
  );

async function metered(options = {}) {
  let commits = [];
  const around = (writes, commit) => {
    commits.push(writes.filter((write) => "key" in write));
    return commit();
  };
  const setUp = await realStack({ ...options, tab: { around, ...options.tab } });
  async function measure(work) {
    commits = [];
    await work();
    const journal = commits
      .map((writes) => writes.filter(({ key }) => key.includes("/journal/")))
      .filter((writes) => writes.length);
    const bytes = (batches) => bytesOf(batches.flat().map(({ value }) => value));
    return {
      commits,
      journal,
      bytes: bytes(commits),
      largest: (batches) => Math.max(...batches.map((writes) => bytes([writes]))),
    };
  }
  return { ...setUp, measure };
}

async function bytesToOpen(browser) {
  let bytes = 0;
  const onScan = (found) => {
    bytes += bytesOf(found.map(([, value]) => value));
  };
  const stack = await browser.tab({ onScan }).selectStack(dev);
  const snapshot = await stack.snapshot();
  const opened = bytes;
  await stack.outputs();
  expect(bytes, "the open state is cached").toBe(opened);
  return { bytes, snapshot };
}

test("concurrent steps share commits of one journal record each", async () => {
  const { stack, measure } = await metered();
  const { journal } = await measure(() => stack.up({ program: program(tree(1000)) }));
  // At parallelism 32 no schedule needs fewer than 35. A slow machine makes the engine pause, which splits some.
  expect(journal.length).toBeLessThanOrEqual(70);
  expect(new Set(journal.map((writes) => writes.length))).toEqual(new Set([1]));
});

test("a create writes less than twice the exported state, even of values that do not compress", async () => {
  const { stack, measure } = await metered();
  const random = (i) => createHash("sha512").update(String(i)).digest("base64");
  const { bytes } = await measure(() =>
    stack.up({ program: program(tree(1000, (i) => ({ tags: [0, 1, 2, 3, 4].map((n) => random(`${i} ${n}`)) }))) }),
  );
  const ratio = bytes / JSON.stringify(JSON.parse(await stack.export())).length;
  expect(ratio).toBeLessThan(2);
});

test("a step, and an edit, write as much in a stack of 10 as in one of 10,000", async () => {
  const costs = [];
  for (const count of [10, 10_000]) {
    const { stack, measure, browser } = await metered();
    await stack.up({ program: program(tree(count)) });
    const edit = await measure(() => stack.edit({ kind: "protect", urn: urnOf("r1") }));
    const step = await measure(() => stack.destroy({ targets: [urnOf(`r${count - 1}`)] }));
    costs.push({ edit: edit.bytes, step: step.largest(step.journal) });
    expect(things((await bytesToOpen(browser)).snapshot)).toHaveLength(count - 1);
  }
  const [small, large] = costs;
  expect(large.edit).toBeLessThan(small.edit * 1.2);
  expect(large.step).toBeLessThan(small.step * 1.2);
}, 180_000);

test("an update that changes nothing writes a few bytes for each resource", async () => {
  const { stack, measure } = await metered();
  const goal = program(tree(500, () => ({ text: "x".repeat(400) })));
  await stack.up({ program: goal });
  expect((await measure(() => stack.up({ program: goal }))).bytes / 500).toBeLessThan(100);
  expect((await measure(() => stack.refresh())).bytes / 500).toBeLessThan(100);
});

test("secrets cost no encryption of their own, and bytes grow in line with resources", async () => {
  const encrypt = vi.spyOn(crypto.subtle, "encrypt");
  const bytes = [];
  for (const count of [200, 2000]) {
    const { stack, measure } = await metered();
    encrypt.mockClear();
    const run = await measure(() =>
      stack.up({ program: program(tree(count, (i) => ({ word: secret(`word ${i}`) }))) }),
    );
    expect(encrypt.mock.calls.length).toBeLessThanOrEqual(run.commits.flat().length);
    bytes.push(run.bytes);
  }
  encrypt.mockRestore();
  expect(bytes[1] / bytes[0]).toBeLessThan(11);
});

test("the checkpoint hook is handed bytes in line with the stack's size", async () => {
  let handed = 0;
  const onCheckpoint = ({ state }) => {
    handed += state.length;
  };
  const { stack } = await realStack({ onCheckpoint });
  await stack.up({ program: program(tree(2000)) });
  expect(handed / (await stack.export()).length).toBeLessThan(15);
});

test("a checkpoint is split into records of bounded size", async () => {
  const { stack, measure, browser } = await metered();
  await stack.up({ program: program(tree(2500)) });
  const file = await stack.export();
  const { commits } = await measure(() => stack.import(file));
  expect(commits.flat().filter(({ key }) => key.includes("/snapshot/"))).toHaveLength(4);
  expect(things((await bytesToOpen(browser)).snapshot)).toHaveLength(2500);
});

test("storage and opening are no larger after 1,000 updates than after 200", async () => {
  const { stack, browser } = await realStack();
  const peaks = [];
  for (let version = 1; version <= 1000; version++) {
    await stack.up({ program: program(tree(3, (i) => ({ size: i === 2 ? version : 0 }))) });
    if (version % 800 !== 199) continue;
    peaks.push([browser.records.size, bytesOf(browser.records.values()), (await bytesToOpen(browser)).bytes]);
  }
  const [early, late] = peaks;
  for (const [i, measure] of late.entries()) expect(measure).toBeLessThan(early[i] * 1.1);
  expect(await stack.history()).toHaveLength(100);
}, 180_000);
