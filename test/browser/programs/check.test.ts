// `npm run programs` passes a project that is the same in Chromium and under Node, and no other.
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkProjects } from "../../programs/check.ts";
import { repository } from "../support/index.ts";

test("each project gets a verdict with its cause, and the last line counts them", async () => {
  const folders = ["shop", "restless", "two-faced", "absent"].map((name) =>
    join(repository, "test/programs/fixtures", name),
  );
  const lines = [];
  const options = {
    packages: join(tmpdir(), "unused"),
    offline: true,
    seconds: 170,
    print: (line) => lines.push(line.trim()),
  };
  expect(await checkProjects(folders, options)).toBe(false);
  expect(lines).toEqual([
    `ok   ${folders[0]}`,
    `FAIL ${folders[1]}`,
    expect.stringMatching(/^In the browser, second preview: update .*::clock planned$/),
    `FAIL ${folders[2]}`,
    expect.stringMatching(/::second inputs inBrowser: true in the browser, and false under Node$/),
    expect.stringMatching(/::second outputs inBrowser/),
    expect.stringMatching(/::second dependencies: nothing in the browser, and .*::first"\] under Node$/),
    `FAIL ${folders[3]}`,
    expect.stringContaining("There is no Pulumi.yaml"),
    "1 passed, 3 failed",
  ]);
});
