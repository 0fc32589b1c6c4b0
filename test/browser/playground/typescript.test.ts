import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { decode } from "js-base64";
import { packTar } from "modern-tar";
import { expect, onTestFinished, test } from "vitest";
import { startCommand } from "../support/servers.ts";
import { type App, EXAMPLE_PLAN, setUpPlayground } from "./driver.ts";

const { visit, open } = setUpPlayground();

const LINK = readFileSync(new URL("../../playground/fixtures/typescript-scene-v1.txt", import.meta.url), "utf8").trim();
const SLOW = { timeout: 60_000 };

/** As a person drags it from their file manager. */
async function dropFolder({ page }: App, files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), "stackstep-project-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const browser = await page.context().newCDPSession(page);
  const drag = { x: 200, y: 300, data: { items: [], files: [folder], dragOperationsMask: 1 } };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await browser.send("Input.dispatchDragEvent", { type, ...drag });
}

async function tarballOf(name: string, value: string) {
  const files = {
    "package.json": JSON.stringify({ name, version: "1.0.0" }),
    "index.js": `exports.value = "${value}";`,
    "index.d.ts": "export declare const value: string;",
  };
  const entries = Object.entries(files).map(([path, body]) => ({
    header: { name: `package/${path}`, size: body.length },
    body,
  }));
  return gzipSync(await packTar(entries));
}

test("a pasted index.ts is planned, checked and completed, and its endless loop leaves the page usable", async () => {
  const app = await open();
  const { page } = app;
  await app.plans(EXAMPLE_PLAN);
  const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  expect(loaded.filter((url) => /sandbox|typescript|language|client/.test(url))).toEqual([]);

  const pet = (args: string) =>
    `import * as random from "@pulumi/random";\n\nconst pet = new random.RandomPet("pet", ${args});\n`;
  await app.type(pet('{ length: "two" }'));
  await expect.poll(app.stackName).toBe("typescript/dev Simulated");
  await expect.poll(() => page.locator(".cm-lintRange-error").allInnerTexts(), SLOW).toContain("length");

  await app.type(`${pet("{}")}while (true) {}`);
  await page.locator("iframe").first().waitFor({ state: "attached" });
  await app.type(`${pet("{}")}export const name = pet.`);
  await page.keyboard.type("separ");
  await page.getByRole("option", { name: /separator/ }).click();
  await app.plans("2 to create");
  await page.getByTitle("pet: create").waitFor();
  await page.locator(".cm-line").getByText("RandomPet").hover();
  await app.sees(/generates random pet names/);
  await expect.poll(app.seriousFindings, SLOW).toEqual([]);
});

test("a dropped folder is deployed, renamed, shared, stepped through and downloaded", async () => {
  const app = await visit();
  const database = (name: string) =>
    `import * as demo from "@pulumi/demo";\r\n\r\nexport const make = (engine: string) =>\r\n  new demo.Database("${name}", { engine, password: "correct-horse" });\r\n`;
  await dropFolder(app, {
    "Pulumi.yaml": "name: vault\nruntime:\n  name: nodejs\n",
    "Pulumi.prod.yaml": "config:\n  vault:engine: postgres\n",
    "index.ts":
      'import { Config } from "@pulumi/pulumi";\nimport { make } from "./lib/db";\nmake(new Config().require("engine"));\n',
    "lib/db.ts": database("db"),
    ".env": "TOKEN=battery-staple",
    "node_modules/left/index.js": "",
  });
  await app.sees("Read Pulumi.prod.yaml into this stack's config.");
  await app.plans("2 to create");
  await expect.poll(app.stackName).toBe("vault/prod Simulated");
  await app.row("db").click();
  await expect.poll(() => app.page.locator(".cm-activeLine").innerText()).toContain("new demo.Database");
  await app.run("Deploy", "2 created");

  await app.type(`${database("db")}throw new Error("Not yet");`);
  await app.sees(/lib\/db.ts, line 5:.*Not yet/);
  await app.type(database("store"));
  await app.plans("1 to create, 1 to delete");
  await app.row("store").click();
  await app.button("Add alias").click();
  await app.plans("1 to change in the state only");

  const { link, scene } = await app.share();
  const { files } = JSON.parse(scene);
  expect(Object.keys(files).sort()).toEqual(["index.ts", "lib/db.ts"]);
  expect(scene + Object.values(files).map(decode)).not.toMatch(/correct-horse|battery-staple/);
  await app.answer("Close");
  await (await open(link)).plans("1 to change in the state only");

  await app.page.reload();
  await app.tab("History");
  await app.results.getByRole("button", { name: /#1/ }).click();
  await app.tab("Program then");
  await app.results.getByRole("button", { name: "lib/db.ts" }).click();
  await expect.poll(() => app.results.locator(".cm-content").innerText()).toContain('Database("db"');

  await app.button("Download").click();
  const downloaded = app.page.waitForEvent("download");
  await app.answer("Download", { What: { choose: "program" } });
  const zip = unzipSync(readFileSync(await (await downloaded).path()));
  expect(Object.keys(zip).sort()).toEqual(
    [".env", "Pulumi.yaml", "index.ts", "lib/db.ts", "package.json"].map((path) => `vault/${path}`),
  );
  expect(JSON.parse(strFromU8(zip["vault/package.json"])).dependencies["@pulumi/pulumi"]).toMatch(/^\^3\./);

  await app.button("Step through").click();
  await app.page.getByRole("heading", { name: "Step through" }).waitFor();
  await app.button("lib/db.ts").click();
  await app.page.getByTitle("store: state only").waitFor();
});

test("a zip from a Mac, with delete hooks and config under a service's key, lives a whole life", async () => {
  const app = await visit();
  const index = (moment: string) => `import * as pulumi from "@pulumi/pulumi";
import * as demo from "@pulumi/demo";
// The name comes from "settings".
const bye = new pulumi.ResourceHook("bye", ({ name }) => void pulumi.log.warn("Goodbye, " + name));
new demo.Bucket(new pulumi.Config().require("name"), {}, { hooks: { ${moment}: [bye] } });
`;
  const files = {
    "My site/Pulumi.yaml": "name: site\nruntime: nodejs\n",
    "My site/Pulumi.dev.yaml": "config:\n  site:name: logs\n  site:key:\n    secure: AAABAKc2\n",
    "My site/index.ts": index("beforeDelete"),
    "My site/._index.ts": "\0\x05",
    "My site/node_modules/a/Pulumi.yaml": "name: a\n",
    "__MACOSX/My site/._Pulumi.yaml": "\0\x05",
  };
  const saved = Object.entries(files).map(([path, text]) => [path, strToU8(`\uFEFF${text.replaceAll("\n", "\r\n")}`)]);
  await app.drop({ "site.zip": zipSync(Object.fromEntries(saved)) });
  await app.sees(/were left out: site:key\./);
  await app.button("Dismiss").click();
  await app.plans("2 to create");
  await app.run("Deploy", "2 created");
  await app.run("Refresh", "the state matches the cloud");

  await app.tab("State");
  await app.button("Import by ID…").click();
  await app.answer("Import", { Type: "random:index/randomPet:RandomPet", Name: "old", ID: "old-1" });
  await app.answer("Add to the program");
  await app.sees('new random.RandomPet("old"');
  await app.plans("No changes");

  await app.button("Download").click();
  const downloaded = app.page.waitForEvent("download");
  await app.answer("Download", { What: { choose: "program" } });
  const zip = unzipSync(readFileSync(await (await downloaded).path()));
  expect(Object.keys(zip).sort()).toEqual(["site/Pulumi.yaml", "site/index.ts", "site/package.json"]);
  const { dependencies } = JSON.parse(strFromU8(zip["site/package.json"]));
  expect(Object.keys(dependencies)).toEqual(["@pulumi/pulumi", "@pulumi/demo", "@pulumi/random"]);

  await app.run("Destroy", "3 deleted");
  await app.page.getByText("Goodbye, logs").first().waitFor({ state: "attached" });

  // Other hooks have no part in a destroy, so a program that is broken does not stop it.
  await app.type(index("afterCreate"));
  await app.plans("2 to create");
  await app.run("Deploy", "2 created");
  await app.type("import {");
  await app.plans("1 error");
  await app.run("Destroy", "2 deleted");
});

test("a link's program waits to be allowed on a real stack, and a package to be agreed to", async () => {
  const provider = await startCommand(["serve", "--port", "0"], {}, /http:\/\/127\.0\.0\.1:\d+/);
  const app = await open(`#/scene/${LINK}`);
  await app.plans("2 to create");
  await app.page.evaluate(() => document.querySelector('meta[name="npm-registry"]').setAttribute("content", "/npm"));
  await app.button("Keep a copy").click();
  await app.button("Connect").click();
  await app.dialog.getByText("Or point a package").click();
  await app.answer("Connect", { "URL for demo": `${provider.url}/demo` });
  await app.sees("This program came from a link.");
  await app.button("Preview").click();
  await app.sees("This program may run only on a simulated stack");
  await app.button("Let it run on this stack").click();
  await app.button("Preview").click();
  await app.plans("2 to create");

  const [tarball, asked] = [await tarballOf("sizes", "large"), []];
  const dist = { tarball: "sizes.tgz", integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}` };
  await app.page.route("**/npm/*", (route) => {
    asked.push(route.request().url());
    return route.fulfill(
      asked.at(-1).endsWith(".tgz")
        ? { body: tarball }
        : { json: { "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": { dist } } } },
    );
  });
  await app.drop({ "names-1.0.0.tgz": await tarballOf("names", "named") });
  await app.sees("Added the package names.");
  await app.type(`import * as demo from "@pulumi/demo";\nimport * as names from "names";\nimport * as sizes from "sizes";
    new demo.Bucket(names.value + "-" + sizes.value);`);
  await app.button("Download the packages").waitFor();
  expect(asked).toEqual([]);
  await app.button("Download the packages").click();
  await app.button("Preview").click();
  await app.row("named-large").waitFor();
});

test("a deployment stops where its program leaves the preview, until the user lets it go on", async () => {
  const app = await visit();
  await app.type(`import * as demo from "@pulumi/demo";
new demo.Server("web").ip.apply((target) => new demo.DnsRecord("dns", { name: "www", target }));`);
  await app.plans("2 to create");
  await app.run("Deploy", "Stopped at a step that its preview did not show.");
  await app.button("Deploy anyway").click();
  await app.sees("Deployed: 1 created.");
  await app.page.reload();
  await app.plans("No changes");
});
