import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUpPlayground } from "../playground/driver.ts";
import { repository } from "../support/index.ts";

const playground = setUpPlayground();
const FOLDER = join(repository, "playground/lessons");
const FILES = readdirSync(FOLDER);

test.each(FILES)("%s opens at its own address undone, and its solution plays", async (file) => {
  const { page, button, sees } = await playground.open(`#/learn/${file.replace(/^\d+-|\.yaml$/g, "")}`);
  await page.locator("work-bench").waitFor();
  const guesses = await page.locator(".guess select").all();
  for (const guess of guesses) await guess.selectOption("same");
  if (guesses.length > 0) await button("Show the plan").click();
  await page.locator(".task .unmet").first().waitFor();
  await page.getByText("Solution", { exact: true }).click();
  await button("Reset and play it").click();
  await sees("That is the solution.");
});

// A teacher's file is played through as it opens, wrong answers and all.
test.each(FILES.filter((file) => /^files:/m.test(readFileSync(join(FOLDER, file), "utf8"))))(
  "%s refuses each wrong answer with its own words",
  async (file) => {
    const { page } = await playground.open("#/learn");
    await page.getByLabel("Lesson file").setInputFiles(join(FOLDER, file));
    const findings = page.locator(".findings").filter({ hasNotText: "Checking" });
    await findings.waitFor({ timeout: 150_000 });
    await expect.poll(() => findings.innerText(), { timeout: 1000 }).toMatch(/^Checked/);
  },
);
