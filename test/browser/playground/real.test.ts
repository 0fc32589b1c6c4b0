import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../../../src/entries/gateway.ts";
import { repository } from "../support/index.ts";
import { startCommand } from "../support/servers.ts";
import { type App, setUpPlayground, site } from "./driver.ts";

const { visit, open } = setUpPlayground();

/** The simulation, served over Connect by another process. */
async function startProvider() {
  const { url, stop } = await startCommand(["serve", "--port", "0"], {}, /http:\/\/127\.0\.0\.1:\d+/);
  return { url: `${url}/demo`, stop };
}

async function preview(app: App, summary: string) {
  await app.button("Preview").click();
  await app.plans(summary);
}

/** Starts a run, and agrees to it once the dialog asks `question`. Resolves to all that the dialog said. */
async function approve(app: App, verb: string, outcome: string, question?: RegExp) {
  await app.button(`${verb}…`).click();
  await app.dialog.getByRole("button", { name: verb, exact: true }).waitFor();
  if (question) await expect.poll(() => app.dialog.innerText()).toMatch(question);
  const said = await app.dialog.innerText();
  await app.answer(verb);
  await app.sees(outcome);
  return said;
}

test("a program's whole life against a provider in another process, over Connect", async () => {
  const provider = await startProvider();
  const app = await visit();
  const calls: string[] = [];
  app.page.context().on("request", (request) => request.url().startsWith(provider.url) && calls.push(request.url()));
  await app.start("site", site());
  await app.button("Connect").click();
  await app.dialog.getByText("Or point a package").click();
  await app.answer("Connect", { "URL for demo": provider.url, Authorization: "Bearer hush-hush" });
  await app.plans("Not previewed yet");
  await expect.poll(app.stackName).toBe("site/real Real");
  expect(calls).toEqual([]);

  await preview(app, "4 to create");
  const said = await approve(app, "Deploy", "4 created");
  expect(said).not.toContain("deleted or replaced");
  expect(calls.filter((url) => url.endsWith("/pulumirpc.ResourceProvider/Create")).length).toBeGreaterThanOrEqual(3);

  await app.page.reload();
  await preview(app, "No changes");
  await app.type(site("large", "linux-13"));
  await app.plans("Changed since this preview");
  await preview(app, "1 to update, 1 to replace");

  await app.button("Deploy…").click();
  await app.answer("Cancel");
  await preview(app, "1 to update, 1 to replace");
  await approve(app, "Deploy", "1 updated, 1 replaced", /deleted or replaced:\s+worker/);

  const { scene } = await app.share();
  expect(scene).not.toMatch(/127\.0\.0\.1|hush-hush|urn:pulumi/);
  await app.answer("Close");

  await approve(app, "Destroy", "4 deleted", /4 to delete(.*is deleted){3}.*has no object/s);

  await provider.stop();
  await app.button("Preview").click();
  await app.results.getByText(provider.url).first().waitFor();
  await expect.poll(() => app.results.getByRole("group", { name: "Messages" }).innerText()).toMatch(/demo[\s\S]*CORS/);
});

test("a gateway's link opens the playground connected, and deploying makes real files", async () => {
  const example = join(repository, "examples/files-provider");
  const folder = mkdtempSync(join(tmpdir(), "stackstep-playground-"));
  const gateway = await startGateway({
    env: { ...process.env, FILES_ROOT: folder },
    plugins: { files: example },
    yaml: readFileSync(join(example, "Pulumi.yaml"), "utf8"),
  });
  onTestFinished(async () => {
    await gateway.close();
    rmSync(folder, { recursive: true });
  });

  const app = await open(gateway.link());
  await expect.poll(app.stackName).toBe("files-example/dev Real");
  await expect.poll(() => app.page.url()).toBe(`${gateway.url}/#/`);
  await app.tab("Schemas");
  await app.button("Get it from the provider").click();
  await app.button("Remove files").waitFor();
  await approve(app, "Deploy", "Deployed:");
  expect(readFileSync(join(folder, "hello.txt"), "utf8")).toBe("Hello from a browser tab.");

  await app.button("Connection").click();
  await app.answer("Connect", { Token: "not-the-token-at-all" });
  await app.plans("Not previewed yet");
  await app.button("Preview").click();
  await app.results.getByText(/token/).first().waitFor();

  await app.button("Connection").click();
  await app.answer("Connect", { "Its link": gateway.link() });
  await app.plans("Not previewed yet");
  await app.page.reload();
  await approve(app, "Destroy", "Destroyed:");
  expect(existsSync(join(folder, "hello.txt"))).toBe(false);
});

/** A gateway for the example provider, which keeps its files in a folder of its own. */
function filesGateway() {
  const example = join(repository, "examples/files-provider");
  const folder = mkdtempSync(join(tmpdir(), "stackstep-playground-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const yaml = readFileSync(join(example, "Pulumi.yaml"), "utf8");
  return async (port?: number) => {
    const env = { ...process.env, FILES_ROOT: folder };
    const gateway = await startGateway({ env, plugins: { files: example }, yaml, port });
    onTestFinished(() => gateway.close());
    return gateway;
  };
}

test("a real stack marks its stale steps, and Destroy lists all that it counts", async () => {
  const app = await open((await filesGateway()()).link());
  await approve(app, "Deploy", "Deployed:");
  await preview(app, "No changes");
  await app.type((await app.text()).replace("Hello from", "Greetings from"));
  const note = app.results.getByText("These steps are from before the last change.");
  await note.waitFor();
  await app.tab("Graph");
  await note.waitFor();
  await app.button("Preview").click();
  await note.waitFor({ state: "detached" });

  await app.button("Destroy…").click();
  const items = app.dialog.getByRole("list", { name: "What is destroyed" }).getByRole("listitem");
  await items.first().waitFor();
  const listed = await items.allInnerTexts();
  await app.dialog.getByText(`${listed.length} to delete.`).waitFor();
  expect([listed[0], listed.at(-1)]).toEqual([
    expect.stringMatching(/is deleted$/),
    expect.stringMatching(/Stack\) has no object/),
  ]);
});

test("after a gateway has started again, every operation says to open its new link, which mends it", async () => {
  const start = filesGateway();
  const first = await start();
  const app = await open(first.link());
  await approve(app, "Deploy", "Deployed:");
  await first.close();
  const second = await start(Number(new URL(first.url).port));
  const advice = app.results.getByText("Open the new link that it printed");
  for (const name of ["Preview", "Deploy…", "Refresh", "Destroy…"]) {
    await app.button(name).click();
    // Its preview calls no provider.
    if (name === "Destroy…") await app.answer("Destroy");
    await advice.waitFor();
    await app.page.reload();
    await app.plans("Not previewed yet");
  }
  const linked = await open(second.link(), { beside: app });
  await preview(linked, "No changes");
  await expect.poll(linked.stackName).toBe("files-example/dev Real");
  await preview(app, "No changes");
});
