import { expect, test } from "vitest";
import { holdSlowCalls } from "../support/timers.ts";
import { type App, addFault, EXAMPLE_PLAN, SLOW_MS, setUpPlayground, site } from "./driver.ts";

const { visit, open } = setUpPlayground();

async function started() {
  const app = await visit();
  await app.start("site", site());
  await app.plans("4 to create");
  return app;
}

async function deployed() {
  const app = await started();
  await app.run("Deploy", "4 created");
  return app;
}

const entry = (app: App, name: string) => app.results.getByRole("button", { name: new RegExp(`^${name}\\b`) });

test("a refresh finds what was changed and deleted behind the engine's back", async () => {
  const app = await deployed();
  await app.tab("Cloud");
  await entry(app, "web").click();
  await app.button("Change…").click();
  await app.answer("Change", { size: "large" });
  await app.sees('the state has "small"');
  await entry(app, "logs").click();
  await app.button("Delete").click();
  await app.sees("In the state, but not in the cloud");
  await app.plans("No changes");

  await app.run("Refresh", "1 had drifted, 1 had gone");
  await app.plans("1 to create, 1 to update");
});

test("a failed call keeps what was done, and the next run finishes", async () => {
  const app = await started();
  await addFault(app, "create", "error", "logs");
  await app.tab("Options");
  await app.page.getByLabel("Continue on error").check();
  await app.run("Deploy", "The state keeps all that was done: 3 created.");
  await app.plans("1 to create");
  await app.run("Deploy", "1 created");
});

test("a create whose answer was lost is adopted, even after a reload", async () => {
  const app = await started();
  await addFault(app, "create", "lost", "web");
  await app.run("Deploy", "1 operation was interrupted.");
  await app.page.reload();
  await app.button("Adopt it").click();
  await app.sees("nothing is pending");
  await app.tab("Cloud");
  await expect.poll(() => entry(app, "web").allInnerTexts()).toEqual([expect.not.stringContaining("not in the state")]);
});

test("a run shows its progress, also in another tab, and can be cancelled", async () => {
  const app = await started();
  await addFault(app, "create", "slow", "", "always");
  await app.tab("Options");
  await app.page.getByLabel("One step at a time").check();
  const other = await open("", { beside: app });
  await other.plans("4 to create");

  await app.page.bringToFront();
  await app.plans("4 to create");
  const slowCalls = await holdSlowCalls(app.page, SLOW_MS);
  await app.button("Deploy").click();
  await app.sees(/^\s*creating\s*$/);
  await slowCalls.reached();
  await other.sees("Running in another tab");
  await app.button("Cancel").click();
  await app.sees("Cancelling: running calls finish first");
  await slowCalls.release();
  await app.sees(/Cancelled.*[23] created/);
  await other.sees(/^[12] to create$/);
});

test("pulling the plug leaves operations pending, and recovery settles them", async () => {
  const app = await deployed();
  await addFault(app, "update", "slow");
  await app.type(site("large"));
  await app.plans("1 to update");
  const slowCalls = await holdSlowCalls(app.page, SLOW_MS);
  await app.button("Deploy").click();
  await app.sees(/^\s*updating\s*$/);
  await slowCalls.reached();
  await app.button("Pull the plug").click();
  await app.sees("You pulled the plug.");
  await expect.poll(() => app.row("web").innerText()).toContain("update interrupted");
  await app.row("web").getByText("update interrupted").waitFor();
  await app.button("Read and settle").click();
  await app.sees("nothing is pending");
});

test("history shows steps, compares states, and restores one", async () => {
  const app = await deployed();
  await app.type(site("large"));
  await app.plans("1 to update");
  await app.run("Deploy", "1 updated");

  await app.tab("History");
  await app.button(/^#1 Deploy/).click();
  await expect.poll(() => app.row("web").innerText()).toContain("created");
  await app.tab("Compare");
  await app.sees('"small" → "large"');
  await app.tab("Program then");
  await app.results.getByText("size: small").waitFor();
  await app.button("Restore this state…").click();
  await app.answer("Restore");
  await app.button(/^#3 Restore/).waitFor();
  await app.plans("1 to update");
});

test("the state can be edited, and an object imported by its ID", async () => {
  const app = await deployed();
  await app.tab("State");
  await entry(app, "logs").click();
  await app.button("Protect").click();
  await app.button("Unprotect").waitFor();
  await app.run("Destroy", /logs.*protect/);

  await app.tab("State");
  await entry(app, "web").click();
  await app.button("Taint").click();
  // The program does not protect `logs`.
  await app.plans("1 to replace, 1 to change in the state only");
  const id = JSON.parse(await app.results.locator("dt:text-is('ID') + dd").innerText());
  await app.button("Forget…").click();
  await app.answer("Forget");
  await app.plans("1 to create, 1 to change in the state only");
  await app.button("Import by ID…").click();
  await app.answer("Import", { Type: "demo:index:Server", Name: "web", ID: id });
  await entry(app, "web").waitFor();
});

test("an import adds its YAML to the program, without its secret, and then nothing is to change", async () => {
  const app = await visit();
  const bucket = "resources:\n  db: { type: demo:Bucket }\n";
  const properties = "{ password: hunter-two, tags: { home: '$${HOME}' } }";
  await app.start("site", `${bucket}  old: { type: demo:Database, properties: ${properties} }\n`);
  await app.plans("3 to create");
  await app.run("Deploy", "3 created");
  await app.tab("State");
  await entry(app, "old").click();
  const id = JSON.parse(await app.results.locator("dt:text-is('ID') + dd").innerText());
  await app.button("Forget…").click();
  await app.answer("Forget");
  await app.plans("1 to create");
  await app.type(bucket);
  await app.plans("No changes");

  await app.tab("State");
  await app.button("Import by ID…").click();
  await app.answer("Import", { Type: "demo:index:Database", Name: "db", ID: id });
  const shown = () => app.page.getByLabel("Its YAML").inputValue();
  await expect.poll(shown).toMatch(/^(?!.*hunter)(?=.*db-2:)(?=.*password: null)(?=.*home: \$\$\{HOME)/s);
  await app.plans("1 to delete");
  await app.answer("Add to the program");
  await app.plans("No changes");
});

test("stacks keep their own drafts, and can be renamed and removed", async () => {
  const app = await deployed();
  await app.openStacks();
  await app.button("Rename site/dev").click();
  await app.answer("Rename", { Stack: "test" });
  await expect.poll(app.stackName).toBe("site/test Simulated");
  await app.plans("No changes");

  await app.openStacks();
  await app.button(/^shop\/dev/).click();
  await app.plans(EXAMPLE_PLAN);
  await app.type(site());
  await app.button("Give it its own stack").click();
  await expect.poll(app.stackName).toBe("site/dev Simulated");

  await app.openStacks();
  await app.button("Remove site/dev").click();
  await app.answer("Remove");
  await expect.poll(app.stackName).toBe("shop/dev Simulated");
  await app.plans(EXAMPLE_PLAN);
});
