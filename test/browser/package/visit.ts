import type { Browser, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { type Site, serveFolder } from "../support/index.ts";

/** Serves a folder until the test ends. */
export async function serve(folder: string, headers?: Record<string, string>): Promise<Site> {
  const site = await serveFolder(folder, { headers });
  onTestFinished(site.close);
  return site;
}

/** Opens a page that agrees to every dialog. An uncaught error or a policy violation on it fails the test. */
export async function visit(browser: Browser, url: string): Promise<Page> {
  const page = await browser.newPage();
  const problems: string[] = [];
  page.setDefaultTimeout(90_000);
  page.on("dialog", (dialog) => dialog.accept());
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && problems.push(message.text()));
  onTestFinished(async () => {
    await page.context().close();
    expect(problems).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** Waits until the page's plan shows that this resource was created. */
export async function expectCreated(page: Page, name: string): Promise<void> {
  await page.waitForFunction(
    (name) => document.querySelector("stackstep-plan")?.changes?.some((it) => it.name === name && it.status === "done"),
    name,
  );
  await expect.poll(() => page.getByRole("treeitem").filter({ hasText: name }).innerText()).toMatch(/create/i);
}
