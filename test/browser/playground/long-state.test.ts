import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { setUpPlayground } from "./driver.ts";

const { visit } = setUpPlayground();

test("a gzipped state opens, and one scroll reaches the last of its thousands of rows", async () => {
  const app = await visit();
  const type = "acme:index:Group";
  const resources = Array.from({ length: 2000 }, (_, i) => ({ urn: `urn:pulumi:dev::big::${type}::g${i}`, type }));
  await app.drop({ "dev.json.gz": gzipSync(JSON.stringify({ version: 3, deployment: { resources } })) });
  await app.dialog.getByText("Real providers made this state").waitFor();
  await app.answer("Close");
  await expect.poll(app.stackName).toBe("big/dev Simulated");
  await app.tab("State");

  const rows = app.results.locator(".list .summary");
  const scrollTo = (share: number) =>
    app.results.locator(".tab-panel").evaluate((panel, to) => panel.scrollTo(0, panel.scrollHeight * to), share);
  await expect.poll(() => rows.count()).toBe(100);
  await scrollTo(0.15);
  await expect.poll(() => rows.count()).toBe(400);
  await scrollTo(1);
  await expect.poll(() => rows.count()).toBe(2000);
  const last = rows.last();
  await expect.poll(() => last.evaluate((row) => row.getBoundingClientRect().bottom < innerHeight)).toBe(true);
  await last.click();
  await app.results.getByText(`urn:pulumi:dev::big::${type}::g1999`).waitFor();
});
