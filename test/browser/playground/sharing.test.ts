import { readFileSync } from "node:fs";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { EXAMPLE_PLAN, program, setUpPlayground } from "./driver.ts";

const playground = setUpPlayground();
const { visit, open } = playground;

const FIRST_LINK = readFileSync(new URL("../../playground/fixtures/scene-v1.txt", import.meta.url), "utf8").trim();

const VAULT = program(
  "vault",
  `
resources:
  db:
    type: demo:Database
    properties:
      password:
        fn::secret: correct-horse
  user:
    type: demo:DatabaseUser
    properties:
      databaseId: \${db.id}
      password: battery-staple
`,
);

async function deployedVault() {
  const app = await visit();
  await app.start("vault", VAULT);
  await app.plans("3 to create");
  await app.run("Deploy", "3 created");
  return app;
}

test("a link carries the scene without its secrets, overwrites nothing and calls no server", async () => {
  const author = await deployedVault();
  const { link, scene } = await author.share();
  await author.sees("2 secrets in the program became placeholders");
  expect(scene).not.toMatch(/correct-horse|battery-staple/);

  const reader = await visit();
  const requested: string[] = [];
  reader.page.context().on("request", (request) => requested.push(`${request.method()} ${request.url()}`));
  await reader.page.goto(link);
  await reader.sees("A shared scene.");
  await reader.plans("No changes");
  await reader.run("Refresh", "the state matches the cloud");
  await reader.run("Destroy", "3 deleted");
  expect(requested.filter((line) => !line.startsWith(`GET ${playground.site().url}`))).toEqual([]);

  await reader.page.getByRole("link", { name: "Go to my stacks" }).click();
  await reader.plans(EXAMPLE_PLAN);
  await reader.openStacks();
  await expect.poll(() => reader.dialog.getByRole("listitem").count()).toBe(1);
});

test("a link of format 1 opens, and a copy of it is kept beside a stack of the same name", async () => {
  const app = await visit();
  await app.page.goto(`${playground.site().url}#/scene/${FIRST_LINK}`);
  await app.sees("A shared scene.");
  await app.plans("1 to update");
  await app.button("Keep a copy").click();
  await app.sees("Kept as shop/dev-2.");
  await app.page.reload();
  await app.plans("1 to update");
  await expect.poll(app.stackName).toBe("shop/dev-2 Simulated");
});

test("a link that was cut short says so", async () => {
  const app = await open(`#/scene/${FIRST_LINK.slice(0, 200)}`);
  await app.sees("It may have been cut short");
});

test("a scene in a frame is compact, deploys, and stores nothing", async () => {
  const app = await visit();
  await app.share();
  const markup = await app.dialog.getByLabel("To embed it in a page").inputValue();
  const host = await open("?embed#/scene/none");
  await host.page.setContent(markup);
  const frame = host.page.frameLocator("iframe");
  await frame.getByText(EXAMPLE_PLAN).waitFor();
  await expect.poll(() => frame.getByRole("navigation").count()).toBe(0);
  await frame.getByRole("button", { name: "Deploy" }).click();
  await frame.getByText("Deployed:").waitFor();
  const databases = await host.page.evaluate(() => indexedDB.databases());
  expect(databases).toEqual([]);
});

test("Step through opens the scene in the stepper, and the way back finds it unchanged", async () => {
  const app = await visit();
  await app.button("Step through").click();
  await app.page.locator("learn-view").getByText("was mysql").waitFor();
  await app.page.getByRole("link", { name: "Prototype" }).click();
  await app.plans(EXAMPLE_PLAN);
});

test("a downloaded project opens in another browser, with its passphrase", async () => {
  const author = await deployedVault();
  await author.button("Download").click();
  await author.answer("Download");
  await author.answer("Continue", { "New passphrase": "open sesame", "Once more": "open seesame" });
  await author.sees("The two passphrases differ.");
  const download = author.page.waitForEvent("download");
  await author.answer("Continue", { "Once more": "open sesame" });
  const zipped = readFileSync(await (await download).path());
  const zip = unzipSync(zipped);
  expect(Object.keys(zip).sort()).toEqual(["vault/Pulumi.dev.yaml", "vault/Pulumi.yaml", "vault/dev.state.json"]);
  expect(strFromU8(zip["vault/Pulumi.yaml"])).toBe(VAULT);
  expect(strFromU8(zip["vault/dev.state.json"])).not.toContain("correct-horse");

  const reader = await visit();
  await reader.drop({ "vault-dev.zip": zipped });
  await reader.answer("Continue", { Passphrase: "wrong" });
  await reader.dialog
    .getByRole("alert")
    .getByText(/passphrase/)
    .waitFor();
  await reader.answer("Continue", { Passphrase: "open sesame" });
  await reader.sees("Read Pulumi.dev.yaml into this stack's config.");
  await reader.plans("No changes");
});

test("a dropped program, schema, config and event log each find their place", async () => {
  const app = await visit();
  const yaml = program("disks", "config:\n  gb:\n    type: string\nresources:\n  disk:\n    type: acme:Disk\n");
  const utf16 = Buffer.from(`\uFEFF${yaml.replaceAll("\n", "\r\n")}`, "utf16le");
  await app.drop({ "Pulumi.yaml": utf16, "Pulumi.dev.yaml": "config:\n  disks:gb: '8'\n" });
  await app.plans("2 to create");
  await expect.poll(app.stackName).toBe("disks/dev Simulated");

  const disk = { inputProperties: { medium: { type: "string" } }, requiredInputs: ["medium"] };
  await app.drop({ "acme.json": JSON.stringify({ name: "acme", resources: { "acme:index:Disk": disk } }) });
  await app.sees("Added the schema of acme");
  await app.results
    .getByText(/medium/)
    .first()
    .waitFor();

  const metadata = { op: "create", urn: "urn:pulumi:prod::far::acme:index:Disk::elsewhere", type: "acme:index:Disk" };
  await app.drop({ "up.jsonl": `${JSON.stringify({ sequence: 0, timestamp: 1, resourcePreEvent: { metadata } })}\n` });
  await app.row("elsewhere").waitFor();
  await app.button("Back to the plan").click();
  await app.plans("1 error");
});

test("a broken state is refused, and one that fails the integrity check is repaired", async () => {
  const app = await visit();
  const urn = (type: string, name: string) => `urn:pulumi:dev::old::${type}::${name}`;
  const root = { urn: urn("pulumi:pulumi:Stack", "old-dev"), type: "pulumi:pulumi:Stack", custom: false };
  const child = { urn: urn("acme:index:Group", "team"), type: "acme:index:Group", custom: false, parent: root.urn };
  const state = JSON.stringify({ version: 3, deployment: { resources: [child, root] } }, null, 2);

  await app.drop({ "old.json": state.slice(0, -20) });
  await app.sees(/Could not open old.json.*:\d+:\d+: .*cut short/);
  await expect.poll(app.stackName).toBe("shop/dev Simulated");

  await app.drop({ "old.json": state });
  await app.dialog.getByText("fails the integrity check").waitFor();
  await app.answer("Close");
  await app.button("Repair…").click();
  await expect.poll(() => app.dialog.innerText()).toMatch(/1 fault[\s\S]*team/);
  await app.answer("Repair");
  await app.plans("1 to create, 1 to delete");
});
