import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { KNOWN_DIFFERENCES } from "./known-differences.ts";
import { playCase } from "./play.ts";

const folder = join(import.meta.dirname, "cases");
const read = (name) => JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8"));
const names = readdirSync(folder).map((file) => file.replace(/\.json$/, ""));
const known = KNOWN_DIFFERENCES.flatMap(({ cases }) => cases);

test.each(names.filter((name) => !known.includes(name)))("%s goes as it did on Pulumi", async (name) => {
  expect(await playCase(read(name))).toEqual({ differences: [], faults: [] });
});

test.each(known)("%s is still a known difference, and breaks no invariant", async (name) => {
  const { differences, faults } = await playCase(read(name));
  expect(differences).not.toEqual([]);
  expect(faults).toEqual([]);
});

test("a run with no recording fails", async () => {
  const { differences } = await playCase({ runs: [{ op: "up", program: [] }] });
  expect(differences).toEqual(["run 1 (up): it has no `expect`"]);
});

test.each(["ok", "steps", "changes", "calls", "state"])("a recording with other %s fails", async (field) => {
  const scenario = read("basic-life");
  delete scenario.runs.find(({ op }) => op === "up").expect[field];
  expect((await playCase(scenario)).differences).not.toEqual([]);
});
