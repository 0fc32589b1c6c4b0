import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { lessonAt } from "../../playground/learn/lesson/own.ts";
import { MAX_LESSON_BYTES } from "../../playground/learn/lesson/parse.ts";

const lesson = readFileSync(new URL("fixtures/format-1.yaml", import.meta.url));

function addressOf(size) {
  const padded = Buffer.concat([lesson, Buffer.alloc(size - lesson.length, "#")]);
  return new URL(`data:text/yaml;base64,${padded.toString("base64")}`);
}

test("a lesson is fetched up to its limit, and refused one byte beyond", async () => {
  expect((await lessonAt(addressOf(MAX_LESSON_BYTES))).lesson.title).toBe("Resize a server");
  await expect(lessonAt(addressOf(MAX_LESSON_BYTES + 1))).rejects.toMatchObject({ code: "limit-exceeded" });
});
