import { expect, test } from "vitest";
import { StackstepError } from "../../src/model/errors.ts";
import { EMPTY_SNAPSHOT } from "../../src/model/resource.ts";
import { GroupJournal } from "../../src/stack/runs/journal.ts";

test("entries share commits, and after a failed commit every append fails", async () => {
  const commits: number[] = [];
  const journal = new GroupJournal({
    before: { snapshot: EMPTY_SNAPSHOT, revision: "0" },
    async write(entries) {
      if (commits.push(entries.length) === 2) throw new StackstepError("storage-failed", "disk full");
      return String(commits.length);
    },
  });
  const append = () => journal.append({ kind: "outcome", edits: [] });
  await Promise.all([append(), append(), append()]);
  await expect(append()).rejects.toThrow("disk full");
  await expect(append()).rejects.toMatchObject({ code: "storage-failed" });
  expect(commits).toEqual([3, 1]);
});
