import { expect, onTestFinished, test, vi } from "vitest";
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

test("events join a commit once they have waited, and get their own only when none comes", async () => {
  vi.useFakeTimers({ toFake: ["performance", "setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const commits = [];
  const journal = new GroupJournal({
    before: { snapshot: EMPTY_SNAPSHOT, revision: "0" },
    write: async (entries, events) => String(commits.push([entries.length, events.length])),
  });
  const addEvent = () => journal.addEvent({ kind: "stdout", message: "", sequence: 0, timestamp: 0 });
  for (let round = 0; round < 4; round++) {
    addEvent();
    vi.advanceTimersByTime(80);
    await journal.append({ kind: "outcome", edits: [] });
  }
  addEvent();
  vi.advanceTimersByTime(250);
  await expect.poll(() => commits.join(" ")).toBe("1,0 1,2 1,0 1,2 0,1");
});
