import { describe, expect, test } from "vitest";
import { launchFirefox } from "../support/index.ts";
import { setUpPlayground, wholeLife } from "./driver.ts";

describe("in Chromium", () => {
  const { visit } = setUpPlayground();

  test.each([
    ["light", 1360],
    ["dark", 390],
  ] as const)("axe finds nothing serious in any view, %s at %i px", async (colorScheme, width) => {
    const app = await visit({ colorScheme, viewport: { width, height: 860 } });
    const found: string[] = [];
    const audit = async (view: string) => {
      for (const finding of await app.seriousFindings()) found.push(`${view}: ${finding}`);
      if (await app.page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
        found.push(`${view}: too wide`);
    };
    await audit("first visit");
    const views = [
      ["Config", "Graph", "database"],
      ["Files", "State", "database"],
      ["Options", "Cloud", "database"],
      ["Policies", "History", "#1"],
      ["Schemas", "Plan", "database"],
    ];
    for (const [left, right, shown] of views) {
      await app.tab(left);
      await app.tab(right);
      await app.results.getByText(shown).filter({ visible: true }).first().waitFor();
      await audit(`${left} and ${right}`);
    }
    for (const name of [/^shop\/dev/, "Connect", "Download", "Share"]) {
      await app.button(name).click();
      await app.dialog.waitFor();
      await audit(`the dialog ${name}`);
      await app.page.keyboard.press("Escape");
      await app.dialog.waitFor({ state: "hidden" });
    }
    await app.run("Deploy", "Deployed:");
    await audit("after a run");
    await app.tab("History");
    await app.button(/^#2 Deploy/).click();
    await app.row("web").waitFor();
    await audit("an update");
    expect(found).toEqual([]);
  });

  test("the keyboard alone leaves the editor, reads the plan and deploys", async () => {
    const app = await visit();
    const { keyboard } = app.page;
    const tabTo = async (selector: string) => {
      for (let i = 0; i < 40 && !(await app.page.locator(`${selector}:focus`).count()); i++)
        await keyboard.press("Tab");
      await expect.poll(() => app.page.locator(`${selector}:focus`).count()).toBe(1);
    };
    await tabTo(".cm-content");
    await keyboard.press("Escape");
    await tabTo("result-pane [role=tab]");
    await keyboard.press("End");
    await app.button(/^#1 Deploy/).waitFor();
    await keyboard.press("Home");
    await app.row("database").waitFor();
    await tabTo("[role=tree]");
    await keyboard.press("ArrowUp");
    await app.page.getByRole("group", { name: "Details of database" }).waitFor();
    await keyboard.press("ControlOrMeta+Enter");
    await app.sees("Deployed:");
  });

  test("the chosen theme is kept", async () => {
    const app = await visit({ colorScheme: "light" });
    await app.button("Use the dark theme").click();
    await app.page.reload();
    await app.button("Use the light theme").waitFor();
    await expect
      .poll(() => app.page.evaluate(() => getComputedStyle(document.body).backgroundColor))
      .toBe("rgb(17, 19, 23)");
  });
});

describe("in Firefox", () => {
  const { visit } = setUpPlayground(launchFirefox);

  test("a program's whole life on the embedded simulation", async () => {
    await wholeLife(await visit());
  });
});
