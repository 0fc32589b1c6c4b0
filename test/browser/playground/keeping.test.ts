// Nothing that the user has made is written over without a word.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../gateway/support.ts";
import { type App, program, setUpPlayground, site } from "./driver.ts";

const { visit, open, deployed } = setUpPlayground();

const refusal = (app: App) => app.dialog.getByRole("alert").innerText();
const listed = (app: App, list: string) => app.page.getByRole("list", { name: list }).locator(".name").allInnerTexts();

async function newFile(app: App, path: string, content: string) {
  await app.tab("Files");
  await app.button("New…").click();
  await app.answer("Save", { Path: path, Content: content });
}

test("an idle tab follows another's program, files, policies, config and cloud", async () => {
  const first = await deployed("site", site());
  const second = await open("", { beside: first });
  await second.plans("No changes");
  const more = site().replace("  logs:", "  spare:\n    type: demo:Bucket\n  logs:");
  await first.type(more);
  await first.run("Deploy", "1 created");
  await newFile(first, "note.txt", "Hello");
  await first.addRule("demo:Server", "size", "is-not", "large");
  await first.setConfig("colour", "red");
  await first.tab("Cloud");
  await first.results.getByRole("button", { name: /^logs/ }).click();
  await first.button("Delete").click();

  await second.tab("Config");
  await second.sees('"red"');
  await second.tab("Cloud");
  await second.sees("In the state, but not in the cloud");
  await second.tab("Options");
  await second.page.getByLabel("Continue on error").check();
  await second.run("Deploy", "nothing changed");
  for (const app of [first, second]) {
    await app.page.reload();
    await expect.poll(app.text).toBe(more);
    for (const name of ["Files 1", "Policies 1", "Options 1"]) await app.page.getByRole("tab", { name }).waitFor();
  }
});

test("two tabs that edit one text at once are asked whose to keep", async () => {
  const first = await deployed("site", site());
  const second = await open("", { beside: first });
  await second.plans("No changes");
  // As a tab that the browser has frozen, it hears nothing.
  await first.page.evaluate(() => {
    BroadcastChannel.prototype.postMessage = () => {};
  });
  await first.type(site("large"));
  await first.run("Deploy", "1 updated");
  await second.type(site("medium"));
  await second.sees("Another tab has also changed");
  await second.run("Deploy", "Choose between this tab's edits and the other's first");
  await second.button("Take theirs").click();
  await second.plans("No changes");
  await second.page.reload();
  await expect.poll(second.text).toBe(site("large"));
});

test("a file's dialog does not write over what another tab has saved meanwhile, unasked", async () => {
  const first = await visit();
  await newFile(first, "note.txt", "1");
  const second = await open("", { beside: first });
  await second.tab("Files");
  await second.button("Edit note.txt").click();
  await first.button("Edit note.txt").click();
  await first.answer("Save", { Content: "22" });
  await second.page.locator("files-panel").getByText("2 bytes").waitFor();
  await second.answer("Save", { Content: "333" });
  await expect.poll(() => refusal(second)).toContain("changed elsewhere");
  await second.answer("Save");
  await first.sees("3 bytes");
});

test("config and files are not replaced by mistake", async () => {
  const app = await visit();
  await app.setConfig("token", "hunter2", true);
  await app.button("Set shop:token").click();
  await app.answer("Save");
  await expect.poll(() => refusal(app)).toContain("keep the secret");
  await app.answer("Cancel");
  await app.button("Add a value…").click();
  await app.answer("Save", { Key: "shop:token", Value: "other" });
  await expect.poll(() => refusal(app)).toContain("has a value already");
  await app.answer("Cancel");

  await newFile(app, "www/a.txt", "first");
  await newFile(app, "./www/a.txt", "second");
  await expect.poll(() => refusal(app)).toContain("www/a.txt exists already");
  await app.answer("Save", { Path: "b.txt" });
  await app.tab("Program");
  await app.drop({ "b.txt": "a third text" });
  await app.dialog.getByText("Replace b.txt?").waitFor();
  await app.answer("Cancel");
  await app.drop({ "Pulumi.dev.yaml": "config:\n  token: plain\n" });
  await app.dialog.getByText("Replace this config?").waitFor();
  await app.answer("Cancel");

  await app.page.reload();
  await app.tab("Files");
  await expect.poll(() => app.page.getByRole("list", { name: "Files" }).innerText()).toMatch(/6 bytes.*5 bytes/s);
  await app.tab("Config");
  await app.page.getByRole("list", { name: "Config" }).getByText("secret").waitFor();
});

test("a program that is given its own stack takes its config and files, even after a reload", async () => {
  const app = await deployed("site", site());
  const body = "config: { word: { secret: true } }\noutputs: { word: '${word}', note: { fn::readFile: note.txt } }";
  await app.type(program("notes", body));
  await app.setConfig("word", "sesame", true);
  await newFile(app, "note.txt", "Hello");
  await app.page.getByRole("tab", { name: "Files 1" }).waitFor();
  await app.plans("3 to delete");
  await app.page.reload();
  await app.button("Give it its own stack").click();
  await expect.poll(app.stackName).toBe("notes/dev Simulated");
  await app.run("Deploy", "1 created");
  await app.tab("State");
  await app.button("Show secrets").click();
  await expect.poll(() => app.results.locator(".outputs").innerText()).toMatch(/"sesame".*"Hello"|"Hello".*"sesame"/s);

  await app.page.reload();
  await app.openStacks();
  await app.button(/^site\/dev/).click();
  await app.plans("No changes");
  await expect.poll(app.text).toBe(site());
});

test("the Files tab knows what a program names through config, and where a folder belongs", async () => {
  const app = await visit();
  const body = `config: { page: { default: pages/home.html } }
outputs:
  page: { fn::readFile: "\${page}" }
  site: { fn::fileArchive: www }`;
  await app.start("files", program("files", body));
  await app.tab("Files");
  await expect.poll(() => listed(app, "Files")).toEqual(["pages/home.html", "www/"]);
  await app.sees("missing folder");

  async function choose(button: string, name: string, path: string) {
    const folder = join(tempFolder(), name);
    mkdirSync(join(folder, path, ".."), { recursive: true });
    writeFileSync(join(folder, path), "Hello");
    const chooser = app.page.waitForEvent("filechooser");
    await app.button(button).click();
    await (await chooser).setFiles(folder);
  }
  await choose("Choose a folder for www/", "build", "index.html");
  await expect.poll(() => listed(app, "Files")).toEqual(["pages/home.html", "www/index.html"]);
  await choose("Add a folder…", "my-project", "pages/home.html");
  await expect.poll(() => app.page.getByRole("list", { name: "Files" }).getByText("missing").count()).toBe(0);
  await choose("Add a folder…", "www", "more.html");
  await expect.poll(() => listed(app, "Files")).toEqual(["pages/home.html", "www/index.html", "www/more.html"]);
});
