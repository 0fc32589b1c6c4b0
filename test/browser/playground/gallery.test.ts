import { expect, test } from "vitest";
import { setUpPlayground } from "./driver.ts";

const { visit } = setUpPlayground();

const PLANS = {
  "A database on RDS": "2 to update, 1 to replace",
  "A website on S3": "5 to replace",
  "A network in two zones": "2 to replace, 3 to delete",
  "A queue, a function and a table": "2 to update, 1 to replace",
  "A service on Cloud Run": "1 to update, 2 to replace",
  "Events on Pub/Sub": "1 to create, 2 to replace, 1 to delete",
  "A deployment and its settings": "1 to update, 1 to replace",
  "Two services from one component": "2 to update, 2 to replace",
};

test.each(Object.entries(PLANS))("%s opens deployed, and its edit plans %s", async (title, plan) => {
  const app = await visit();
  await app.button("Gallery").click();
  await expect.poll(() => app.dialog.getByRole("listitem").count()).toBe(Object.keys(PLANS).length);
  await app.dialog.getByRole("button", { name: title }).click();
  await app.dialog.waitFor({ state: "detached" });
  await app.page.reload();
  await app.plans(plan);
  await expect.poll(() => app.results.locator(".notices").allInnerTexts()).toEqual([]);
  await expect.poll(() => app.results.getByText("a guess").count()).toBe(0);
  await app.run("Deploy", "Deployed:");
  await app.plans("No changes");
});
