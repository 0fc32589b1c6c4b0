import { readFileSync } from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { MAX_LESSON_BYTES, parseLesson } from "../../playground/learn/lesson/parse.ts";

const FIXTURE = readFileSync(new URL("fixtures/format-1.yaml", import.meta.url), "utf8");

test("a lesson reads the same however it was saved", () => {
  const lesson = parseLesson(FIXTURE);
  expect(lesson.title).toBe("Resize a server");
  const windows = `\uFEFF${FIXTURE.replaceAll("\n", "\r\n")}`;
  const pasted = `\`\`\`yaml\n${FIXTURE.replaceAll(/^ +|^\w+: /gm, (start) => start.replaceAll(" ", "\u00A0"))}\`\`\`\n`;
  for (const input of [
    pasted,
    FIXTURE.replaceAll("\n", "\r"),
    windows,
    Buffer.from(windows, "utf16le"),
    JSON.stringify(lesson, null, "\t"),
  ])
    expect(parseLesson(input)).toEqual(lesson);
});

test.each([
  ["title: Resize a server", "title: [a]", /^a.yaml, line 2: title: it must be text/],
  ["hint: Edit `size`.\n", "", /hint: it is missing/],
  ["object: kept", "objet: kept", /line 19: check\[0\].state.objet: there is no such field/],
  ["- run: deploy", "- run: up", /line 15: setup\[0\].run: it must be .*"deploy"/],
  ["- run: deploy", "- { run: deploy, remove: web }", /setup\[0\]: it needs exactly one of/],
  ["{ size: large }", '{ "a[": 1 }', /line 18: check\[0\]: "a\[" is not a property path/],
  ["format: 1", "format: 2", /needs a newer release/],
  ["format: 1", "name: shop", /this is not a lesson/],
  ["title: Resize a server", "title: &a [*a]", /anchors/],
  ["task: Make", "task: a: Make", /line 16: /],
])("a mistake in %j is placed and explained", (right, wrong, message) => {
  expect(() => parseLesson(FIXTURE.replace(right, wrong), "a.yaml")).toThrow(message);
});

test("an empty file and an oversized one are refused", () => {
  expect(() => parseLesson("")).toThrow(/not a lesson/);
  expect(() => parseLesson(" ".repeat(MAX_LESSON_BYTES + 1))).toThrow(/larger than the 1 MB/);
});

describe("progress", () => {
  afterEach(() => vi.unstubAllGlobals());

  async function withStored(text) {
    const storage = {
      text,
      getItem: () => storage.text,
      setItem: (_key, value) => Object.assign(storage, { text: value }),
    };
    vi.stubGlobal("localStorage", storage);
    vi.resetModules();
    return { storage, ...(await import("../../playground/learn/lesson/progress.ts")) };
  }

  test("of version 1 opens, and only ever improves", async () => {
    const { storage, recordProgress } = await withStored(
      '{"version":1,"lessons":{"drift":{"task":"shown","predicted":[1,2]}}}',
    );
    recordProgress("drift", { task: "done", predicted: [2, 2] });
    recordProgress("drift", { task: "shown" });
    expect(JSON.parse(storage.text)).toEqual({ version: 1, lessons: { drift: { task: "done", predicted: [1, 2] } } });
  });

  test("of a newer version is left as it is", async () => {
    const { storage, recordProgress, progressOf } = await withStored('{"version":2}');
    recordProgress("drift", { task: "done" });
    expect([storage.text, progressOf("drift")]).toEqual(['{"version":2}', { task: "done" }]);
  });

  test.each(["{", "null", '{"version":1,"lessons":{"drift":7}}'])(
    "that is damaged (%s) counts as none",
    async (text) => {
      expect((await withStored(text)).progressOf("drift")).toEqual({});
    },
  );
});
