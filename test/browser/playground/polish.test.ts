import { expect, test } from "vitest";
import { program, setUpPlayground, site } from "./driver.ts";

const { visit, deployed } = setUpPlayground();
const PHONE = { viewport: { width: 375, height: 740 } };

test("Enter after a key indents", async () => {
  const app = await visit();
  await app.type("resources:");
  await app.page.keyboard.type("\nx1: # ours\nx2: 'a: b'\nx3:\n- x4: 1\nx5: |\n1");
  await expect
    .poll(app.text)
    .toBe("resources:\n  x1: # ours\n    x2: 'a: b'\n    x3:\n      - x4: 1\n        x5: |\n          1");
});

test("long names can be read and told apart", async () => {
  const app = await visit(PHONE);
  const project = "the-shop-of-the-northern-warehouse-and-its-many-outlets";
  const names = ["a", "b"].map((zone) => `production-network-private-subnet-in-the-zone-${zone}`);
  await app.start(
    project,
    program(project, `resources:\n${names.map((name) => `  ${name}: { type: demo:Bucket }\n`).join("")}`),
  );
  await app.setConfig("size", "large");
  const isWhole = (locator) =>
    locator.evaluate((it) => it.scrollWidth <= it.clientWidth && it.getBoundingClientRect().right <= innerWidth);
  const value = app.page.getByRole("list", { name: "Config" }).getByText('"large"');
  await expect.poll(async () => (await value.boundingBox()).height).toBeLessThan(25);
  await expect.poll(() => isWhole(app.results.getByText("the-zone-b", { exact: true }))).toBe(true);
  await app.tab("Options");
  await expect.poll(() => isWhole(app.page.locator("options-panel").getByText(names[1]))).toBe(true);
});

test("messages have neither backticks nor URNs, and what they offer is there", async () => {
  const app = await deployed("site", site().replace("demo:Bucket", "demo:Bucket\n    options: { protect: true }"));
  await app.type(site().replace("demo:Bucket", "demo:Buckt"));
  await app.sees("did you mean");
  await expect.poll(() => app.results.locator(".messages").innerText()).not.toContain("`");
  await app.tab("State");
  await app.results.getByRole("button", { name: /^logs/ }).click();
  await app.button("Forget…").click();
  await app.answer("Forget");
  await expect.poll(() => app.dialog.getByRole("alert").innerText()).toMatch(/Protected: logs\. .*force it/);
  await app.answer("Forget", { "Force it": true });
  await app.results.getByRole("button", { name: /^logs/ }).waitFor({ state: "detached" });
});

test("on a phone, neither a message nor the run bar covers a control", async () => {
  const app = await visit(PHONE);
  await app.drop({ "bad.json": '{"version": 3, "deployment": {' });
  await app.answer("Replace");
  await app.sees("Could not open bad.json");
  const bottomOf = (selector) => app.page.locator(selector).evaluate((it) => it.getBoundingClientRect().bottom);
  const topOf = (selector) => app.page.locator(selector).evaluate((it) => it.getBoundingClientRect().top);
  await expect.poll(async () => (await topOf(".toasts")) - (await bottomOf("main"))).toBeGreaterThanOrEqual(0);
  await app.button("Copy as Markdown").focus();
  await expect
    .poll(async () => (await topOf("run-bar")) - (await bottomOf(".plan-tools button")))
    .toBeGreaterThanOrEqual(0);
  await app.page.getByRole("link", { name: "Learn" }).click();
  await app.page.getByText("Could not open bad.json").waitFor({ state: "detached" });
});
