// The plan says what will happen.
import { expect, test } from "vitest";
import { program, setUpPlayground, site } from "./driver.ts";

const { deployed, visit } = setUpPlayground();

const database = (more: string) => program("data", `resources:\n  db:\n    type: demo:Database\n${more}`);

test("a mandatory rule stops a deployment, with Continue on error and straight after an edit", async () => {
  const app = await deployed("data", database(""));
  await app.addRule("demo:Database", "version", "is-not", "15");
  await app.addRule("demo:Databse", "version", "is-not", "14");
  await app.page.getByRole("listitem").filter({ hasText: "demo:Databse" }).getByText("matches nothing").waitFor();
  await app.tab("Options");
  await app.page.getByLabel("Continue on error").check();
  await app.tab("Program");
  await app.type(database('    properties: { engine: mysql, version: "15" }\n'));
  await app.page.keyboard.press("ControlOrMeta+Enter");
  await app.sees("Its preview has errors, so nothing was changed.");
  await app.page.reload();
  await app.page.getByRole("tab", { name: "History 1" }).waitFor();
});

test("a change to the state alone is planned and reported as one", async () => {
  const app = await deployed("data", database(""));
  const kept = database("    options: { protect: true, retainOnDelete: true }\n");
  await app.type(kept);
  await app.plans("1 to change in the state only");
  await expect
    .poll(() => app.row("db").innerText())
    .toMatch(/state only.*\(protect\) false → true.*\(retainOnDelete\)/s);
  await app.run("Deploy", "1 changed in the state only");
  await app.type(`${kept}outputs: { size: 1 }\n`);
  await app.plans("1 output to change");
  await app.run("Deploy", "1 output changed");

  await app.type(`${kept}outputs: { size: 1 }\n`.replace("db:", "orders:"));
  await app.row("orders").click();
  await app.button("Add alias").press("Enter");
  await app.plans("1 to change in the state only");
  await expect.poll(app.focused).toBe("Resources");
  await expect.poll(() => app.row("orders").innerText()).toContain('(urn) "db" → "orders"');
});

test("a forced replacement outside the targets says so, and waits", async () => {
  const app = await deployed("site", site());
  await app.tab("Options");
  await app.button("Target web").click();
  await app.button("Replace logs").click();
  await app.sees("Left out of this run, and to be replaced by a later one: logs.");
  await app.run("Deploy", "nothing changed");
  await app.page.reload();
  await app.tab("Options");
  await app.button("Target web").click();
  await app.plans("1 to replace");
});

test("the graph says when its steps are from before the errors", async () => {
  const app = await visit();
  await app.tab("Graph");
  await app.type("resources: [");
  await app.sees("These steps are from before the errors.");
});

test("a plan is copied as Markdown, in which a name stays text", async () => {
  const app = await deployed("site", site(), { permissions: ["clipboard-read", "clipboard-write"] });
  await app.type(
    site("large").replace(
      "  logs:",
      '  "a```<b>":\n    type: demo:Network\n    properties: { cidr: 10.0.0.0/16 }\n  logs:',
    ),
  );
  await app.plans("1 to create, 1 to update");
  await app.button("Copy as Markdown").click();
  await app.sees("is on the clipboard");
  const markdown = await app.page.evaluate(() => navigator.clipboard.readText());
  expect(markdown).toMatch(/^### Plan for `site\/dev`\n\n\*\*1 to create, 1 to update\*\*\n\n````diff\n/);
  expect(markdown).toMatch(/^! update +web .*size: "small" => "large"/ms);
  expect(markdown).toMatch(/^\+ create +a```<b> /m);
});

test("a link hides an old key, and says that its plan is the same", async () => {
  const keyed = (key) =>
    program("keys", `resources:\n  web:\n    type: demo:Server\n    properties: { env: { API_KEY: ${key} } }\n`);
  const app = await deployed("keys", keyed("hush-old-key"));
  await app.type(keyed("hush-new-key"));
  await app.plans("1 to update");
  const { link, scene } = await app.share();
  await app.sees("Checked: the link opens with the plan that you see.");
  expect(scene).not.toContain("hush");
  await app.page.goto(link);
  await app.page.reload();
  await app.sees("A shared scene.");
  await app.plans("1 to update");
});
