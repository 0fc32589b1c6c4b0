import { expect, test } from "vitest";
import { holdSlowCalls } from "../support/timers.ts";
import { type App, addFault, SLOW_MS, setUpPlayground, site } from "./driver.ts";

const { deployed } = setUpPlayground();

async function pullThePlugOn(app: App, name: string, program: string, plan: string) {
  await addFault(app, "create", "slow", name);
  await app.type(program);
  await app.plans(plan);
  const slowCalls = await holdSlowCalls(app.page, SLOW_MS);
  await app.button("Deploy").click();
  await slowCalls.reached();
  await app.button("Pull the plug").click();
  await app.sees("You pulled the plug.");
}

const objects = (app: App, name: string) => app.results.getByRole("button", { name: new RegExp(`^${name}\\b`) });

test("a create that lands after the plug is pulled is seen, and denying it is questioned", async () => {
  const app = await deployed("site", site());
  await pullThePlugOn(
    app,
    "spare",
    site().replace("  logs:", "  spare:\n    type: demo:Bucket\n  logs:"),
    "1 to create",
  );
  await app.sees("The cloud has an object made for it");
  await app.row("spare").getByText("create interrupted").waitFor();
  await expect.poll(() => app.results.locator(".icon-running").count()).toBe(0);
  await app.tab("Graph");
  await app.page.getByRole("option", { name: /^spare,.*create interrupted/ }).waitFor();
  await app.tab("Cloud");
  await expect.poll(() => objects(app, "spare").allInnerTexts()).toEqual([expect.stringContaining("not in the state")]);

  await app.page.reload();
  await app.plans("1 to create");
  await expect.poll(() => app.results.getByText(/interrupted/).count()).toBe(1);
  await app.run("Deploy", "Press “Adopt it” or “It was never made” first");
  await app.button("It was never made").click();
  await app.dialog.getByText("The cloud has an object for spare").waitFor();
  await app.answer("Cancel");
  await app.button("Adopt it").press("Enter");
  await app.plans("No changes");
  await expect.poll(app.focused).toBe("Deploy");
});

test("after an interrupted replacement, the new object is the one that is offered", async () => {
  const app = await deployed("site", site());
  await pullThePlugOn(app, "worker", site("small", "linux-13"), "1 to replace");
  await app.page.reload();
  await app.button("Adopt it").click();
  await app.plans("1 to delete");
  await app.button("Show the next plan").click();
  await app
    .row("worker")
    .getByText(/The old object of worker is deleted because/)
    .waitFor();
  await app.run("Deploy", "1 deleted");
  await app.tab("Cloud");
  await expect.poll(() => objects(app, "worker").count()).toBe(1);
});

test("the cloud is shown as a run changes it", async () => {
  const app = await deployed("site", site());
  await addFault(app, "create", "slow", "second");
  await app.type(
    site().replace("  logs:", "  first:\n    type: demo:Bucket\n  second:\n    type: demo:Bucket\n  logs:"),
  );
  await app.plans("2 to create");
  const slowCalls = await holdSlowCalls(app.page, SLOW_MS);
  await app.button("Deploy").click();
  await app.tab("Cloud");
  await objects(app, "first").waitFor();
  await expect.poll(() => objects(app, "second").count()).toBe(0);
  await slowCalls.release();
  await objects(app, "second").waitFor();
});
