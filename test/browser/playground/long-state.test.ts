import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { setUpPlayground } from "./driver.ts";

const { visit } = setUpPlayground();

test("a gzipped state opens, and its long list grows a page at a time", async () => {
  const app = await visit();
  const type = "acme:index:Group";
  const resources = Array.from({ length: 250 }, (_, i) => ({ urn: `urn:pulumi:dev::big::${type}::g${i}`, type }));
  await app.drop({ "dev.json.gz": gzipSync(JSON.stringify({ version: 3, deployment: { resources } })) });
  await app.dialog.getByText("Real providers made this state").waitFor();
  await app.answer("Close");
  await expect.poll(app.stackName).toBe("big/dev Simulated");
  await app.tab("State");

  const rows = app.page.getByRole("list", { name: "Resources in the state" }).locator("> li");
  await expect.poll(() => rows.count()).toBe(100);
  await app.button("Show more (150 left)").click();
  await rows.nth(199).getByRole("button").click();
  await app.button("Show more (50 left)").click();
  await expect.poll(() => rows.count()).toBe(250);
  await app.button(/Show more/).waitFor({ state: "detached" });
});
