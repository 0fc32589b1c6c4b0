import { expect, test } from "vitest";
import { program, setUpPlayground } from "./driver.ts";

const { visit } = setUpPlayground();

const estate = (n: number) =>
  program(
    "estate",
    `
resources:
  db: { type: "aws:rds:Instance", properties: { instanceClass: db.t3.micro, username: user${n} } }
  net: { type: "gcp:compute:Subnetwork", properties: { network: main, ipCidrRange: 10.${n}.0.0/24 } }
  later: { type: "aws:sqs:Queue", properties: { delaySecond: ${n} } }
`,
  );

test("with no schema added, the big clouds are completed and checked, and a row says how sure its plan is", async () => {
  const app = await visit();
  await app.start("estate", program("estate", "resources:\n  db:\n    type: "));
  await app.page.keyboard.type("aws:rds:Instan");
  await app.page.getByRole("option").getByText("aws:rds:Instance", { exact: true }).click();
  await app.page.keyboard.insertText("\n    properties:\n      ");
  await app.page.keyboard.type("storageEnc");
  await app.page.getByRole("option", { name: /^storageEncrypted/ }).waitFor();

  await app.type(estate(1));
  await app.plans("4 to create");
  await expect.poll(() => app.page.locator(".cm-lintRange-warning").allInnerTexts()).toEqual(["delaySecond"]);
  await app.run("Deploy", "4 created");
  await app.type(estate(2));
  await app.plans("1 to update, 2 to replace");
  await expect.poll(() => app.row("db").innerText()).toMatch(/will replace/);
  await expect.poll(() => app.row("net").innerText()).toMatch(/may replace/);
  await expect.poll(() => app.row("later").innerText()).toMatch(/a guess/);
  await expect.poll(() => app.results.getByText("a guess", { exact: true }).count()).toBe(1);
});
