import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { expectAccessible } from "../elements/axe.ts";
import { type App, EXAMPLE_PLAN, program, setUpPlayground } from "../playground/driver.ts";
import { repository, type Site, serveFolder } from "../support/index.ts";
import { holdTimers } from "../support/timers.ts";

/** How long Play stays at each moment. */
const PLAY_MS = 700;
const FIXTURES = join(repository, "test/learn/fixtures");
const OWN = readFileSync(join(FIXTURES, "format-1.yaml"), "utf8");

const playground = setUpPlayground();
let app: App;
let page: Page;
let site: Site;

beforeEach(async () => {
  app = await playground.open("about:blank");
  page = app.page;
  site = playground.site();
});

const button = (name) => app.button(name);
const pane = (name) => page.getByRole("region", { name, exact: true });
const listed = (name) => pane(name).locator(".list .name").allInnerTexts();
const narration = () => page.locator(".narration").innerText();
const row = (name) => app.row(name);
const passes = (words = "Well done.") => page.getByText(words).waitFor();
const ends = (words) => page.locator(".narration", { hasText: words }).waitFor();

async function open(route) {
  await page.goto(`${site.url}#/learn/${route}`);
  await page.locator("work-bench").waitFor();
}

async function predict(guesses) {
  for (const [name, op] of Object.entries(guesses)) await page.getByLabel(`Step for ${name}`).selectOption(op);
  await button("Show the plan").click();
}

/** Presses a button of the stepper until it stops at these words. */
async function advance(name, words) {
  const place = () => page.getByRole("slider").getAttribute("aria-valuetext");
  await page.getByText("Paused", { exact: true }).waitFor();
  while (!(await narration()).includes(words)) {
    const before = await place();
    await button(name).click();
    await expect.poll(place).not.toBe(before);
    await page.getByText("Paused", { exact: true }).waitFor();
  }
}

async function edit(find, replace) {
  const text = await page.locator("program-editor").evaluate((editor) => editor.value);
  await app.type(text.replace(find, replace));
}

async function openFile(text) {
  await page.goto(`${site.url}#/learn`);
  await page
    .getByLabel("Lesson file")
    .setInputFiles({ name: "mine.yaml", mimeType: "text/yaml", buffer: Buffer.from(text) });
}

test("a deployment is stepped and scrubbed, its task is checked, and progress survives a reload", async () => {
  await page.goto(`${site.url}#/learn`);
  await page.getByText("0 of").waitFor();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Start" }).click();
  await page.getByLabel("Step through").check();
  await button("Deploy").click();
  await advance("Next call", "net now exists in the cloud");
  await expect.poll(() => listed("Simulated cloud")).toEqual(["net"]);
  await expect.poll(() => listed("State")).not.toContain("net");
  await expectAccessible(page);
  await advance("Next step", "net enters the state");
  await expect.poll(() => listed("State")).toContain("net");
  await button("Finish").click();
  await ends("The run succeeded");

  await page.getByRole("slider").press("Home");
  await expect.poll(() => Promise.all([listed("State"), listed("Simulated cloud")])).toEqual([[], []]);
  await expect.poll(narration).toContain("before the run");
  const ticks = await holdTimers(page, "setInterval", PLAY_MS);
  await button("Play").click();
  await ticks.release();
  await expect.poll(narration).not.toContain("before the run");
  await button("Pause").click();
  await page.getByRole("slider").press("End");
  await expect.poll(() => listed("Simulated cloud")).toEqual(["net", "web"]);

  await edit("resources:\n", "resources:\n  files:\n    type: demo:Bucket\n");
  await row("files").waitFor();
  await page.getByLabel("Step through").uncheck();
  await button("Deploy").click();
  await passes();
  await page.getByRole("link", { name: "All lessons" }).click();
  await page.reload();
  await expect.poll(() => page.getByRole("link", { name: /Your first deployment/ }).innerText()).toContain("Done");
});

test("the plug is pulled mid-step, and the object is adopted", async () => {
  await open("recovery");
  await page.getByLabel("Step through").check();
  await button("Deploy").click();
  await advance("Next call", "db now exists in the cloud");
  await button("Pull the plug").click();
  await button("Adopt it").waitFor();
  const styleOf = (locator, name) => locator.evaluate((it, name) => getComputedStyle(it)[name], name);
  const plainColour = await styleOf(button("Refresh"), "color");
  await expect.poll(() => styleOf(button("Destroy"), "color")).toBe(plainColour);
  await expect.poll(() => styleOf(page.getByRole("form", { name: "Recover db" }), "gap")).toBe("8px");
  await expect.poll(() => row("db").innerText()).toContain("create interrupted");
  await expectAccessible(page);
  await page.getByLabel("Step through").uncheck();
  await button("Adopt it").click();
  await ends("The run succeeded");
  await button("Deploy").click();
  await passes();
});

test("an object that is deleted under a paused run fails the next call", async () => {
  await open("first-create");
  await page.getByLabel("Step through").check();
  await button("Deploy").click();
  await advance("Next step", "net enters the state");
  await pane("Simulated cloud").getByRole("button", { name: /^net/ }).click();
  await button("Delete").click();
  await expect.poll(() => listed("Simulated cloud")).toEqual([]);
  await button("Finish").click();
  await ends("The run failed");
  await expect.poll(() => row("web").innerText()).toContain("There is no network");
  await button("Reset").click();
  await page.getByText("The state is empty.").waitFor();
});

test("a fault fails a call until it is removed", async () => {
  await open("failure");
  await button("Deploy").click();
  await ends("The run failed");
  await page.getByRole("button", { name: /^Remove: Create of web/ }).click();
  await page.getByRole("button", { name: /^Remove: Create of web/ }).waitFor({ state: "detached" });
  await button("Deploy").click();
  await passes();
});

test("a prediction comes before the plan, and the alias is one click", async () => {
  await open("aliases");
  await page.getByLabel("Step for orders").waitFor();
  await expect.poll(() => page.locator("stackstep-plan").count()).toBe(0);
  await expectAccessible(page);
  await predict({ orders: "same", db: "delete" });
  await expect
    .poll(() => page.locator(".verdicts").innerText())
    .toMatch(/1 of 2.*orders: create \(you said no change\)/s);
  await row("orders").click();
  await button("Add alias").click();
  await row("db").waitFor({ state: "detached" });
  await button("Deploy").click();
  await passes();
});

test("a resource is targeted from the plan, at a phone's width", async () => {
  await page.setViewportSize({ width: 375, height: 740 });
  await open("targets");
  await page.getByRole("tab", { name: "Plan" }).click();
  await row("web").click();
  await button("Target").click();
  await row("db").getByText("skipped", { exact: true }).waitFor();
  await button("Deploy").click();
  await page.getByText("Task done").waitFor();
  await expect.poll(() => page.locator("learn-view").evaluate((view) => view.scrollWidth - view.clientWidth)).toBe(0);
  await expectAccessible(page);
});

test("a wrong answer is explained, and a lost task offers a reset", async () => {
  await open("secrets");
  await edit("token: pay-4242-example", "token: ${db.password}");
  await button("Deploy").click();
  await app.sees("It still needs it to take payments.");
  await open("targets");
  await row("db").waitFor();
  await button("Deploy").click();
  await app.sees("This task can no longer be finished.");
  await button("Reset the lesson").click();
  await row("web").click();
  await button("Target").click();
  await button("Deploy").click();
  await passes();
  await page.reload();
  await pane("Lesson").getByText("Done", { exact: true }).waitFor();
});

test("while looking back, every view shows that moment, and nothing can run", async () => {
  await open("failure");
  await button("Deploy").click();
  await ends("The run failed");
  await page.getByRole("button", { name: /^Remove: Create of web/ }).click();
  await edit("name: www", "name: shop");
  await page.getByRole("slider").press("Home");
  await expect.poll(app.text).toContain("name: www");
  await page.getByRole("button", { name: /^Remove: Create of web/, disabled: true }).waitFor();
  await page.getByRole("button", { name: "Deploy", disabled: true }).waitFor();
  await app.tab("Plan");
  await row("net").getByText("create", { exact: true }).waitFor();
  await app.tab("Graph");
  await page.getByRole("option", { name: /^net,.*, create$/ }).waitFor();
  await page.getByRole("slider").press("End");
  await page.getByRole("option", { name: /^net,.*unchanged/ }).waitFor();
});

test("the drill asks for a plan, gives the engine's reasons, and goes on", async () => {
  await page.goto(`${site.url}#/learn`);
  await page.getByRole("link", { name: "Open the drill" }).click();
  await page.locator("work-bench").waitFor();
  const [address, program] = [page.url(), await app.text()];
  await page.reload();
  await expect.poll(app.text).toBe(program);
  for (const guess of await page.locator(".guess select").all()) await guess.selectOption("same");
  await button("Show the plan").click();
  await page.locator(".verdicts small").first().waitFor();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Next stack" }).click();
  await button("Show the plan").waitFor();
  expect(page.url()).not.toBe(address);
});

describe("a teacher's lesson", () => {
  test("opens from a file, as text, and its link works in an iframe elsewhere", async () => {
    const title = "<img src=x onerror=alert(1)>";
    await openFile(OWN.replace("Resize a server", title).replace("in place", title));
    await page.getByRole("heading", { name: title }).waitFor();
    await expect.poll(() => page.locator("learn-view img").count()).toBe(0);
    await button("Share or embed…").click();
    await expect.poll(() => page.getByLabel("Iframe").inputValue()).toContain("<iframe");
    const tag = await page.getByLabel("Iframe").inputValue();

    const elsewhere = await serveFolder(FIXTURES);
    onTestFinished(() => elsewhere.close());
    await page.goto(`${elsewhere.url}format-1.yaml`);
    await page.setContent(tag);
    const frame = page.frameLocator("iframe");
    await frame.getByRole("tab", { name: "Program" }).waitFor();
    await expect.poll(() => frame.getByRole("banner").count()).toBe(0);
    await frame.getByText("Solution", { exact: true }).click();
    await frame.getByRole("button", { name: "Reset and play it" }).click();
    await frame.getByText("That is the solution.").waitFor();
  });

  test("is checked as it opens, and is listed once it is done", async () => {
    await openFile(OWN.replace("replace: large", "replace: medium"));
    await page.getByText(/line 18: check\[0\]: it does not hold after the solution/).waitFor();
    await edit("small", "large");
    await button("Deploy").click();
    await passes();
    await page.getByRole("link", { name: "All lessons" }).click();
    await page.reload();
    await page.getByRole("link", { name: /Resize a server\s+Done/ }).click();
    await pane("Lesson").getByText("Done", { exact: true }).waitFor();
  });

  test("on another site is fetched only when the learner says so", async () => {
    const school = await serveFolder(FIXTURES, { headers: { "access-control-allow-origin": "*" } });
    onTestFinished(() => school.close());
    await page.goto(`${site.url}#/learn/from/${encodeURIComponent(`${school.url}format-1.yaml`)}`);
    await button("Fetch the lesson").waitFor();
    expect(school.requests).toEqual([]);
    await button("Fetch the lesson").click();
    await row("web").waitFor();
  });

  test("with a mistake, or in a damaged link, says what is wrong", async () => {
    await openFile(OWN.replace("object: kept", "objet: kept"));
    await page.getByText("mine.yaml, line 19: check[0].state.objet: there is no such field").waitFor();
    await page.goto(`${site.url}#/learn/own/AAAA`);
    await page.getByText("This link is damaged").waitFor();
    await page.goto(`${site.url}#/learn/constructor`);
    await page.getByText("There is no lesson called").waitFor();
  });
});

test("the playground's own scene opens in the stepper, and the stack is left as it was", async () => {
  await page.goto(site.url);
  const counts = () => page.getByRole("group", { name: "Counts and filters" }).innerText();
  await app.plans(EXAMPLE_PLAN);
  await page.getByRole("treeitem").first().waitFor();
  const planned = await counts();
  await page.getByRole("button", { name: /Step through/ }).click();
  await page.locator("work-bench").waitFor();
  await expect.poll(counts).toBe(planned);
  await button("Deploy").click();
  await advance("Next call", "needs a new object");
  await expectAccessible(page);
  await button("Finish").click();
  await ends("The run succeeded");
  await page.goBack();
  await page.locator("prototype-view").waitFor();
  await expect.poll(counts).toBe(planned);
});

test("the stepper plans by the schemas that the playground holds", async () => {
  await page.goto(site.url);
  await app.plans(EXAMPLE_PLAN);
  await app.start("disks", program("disks", "resources:\n  disk:\n    type: acme:Disk\n"));
  const disk = { inputProperties: { speed: { type: "string", default: "medium" } } };
  await app.drop({ "acme.json": JSON.stringify({ name: "acme", resources: { "acme:index:Disk": disk } }) });
  await app.sees("Added the schema of acme");
  await page.getByRole("button", { name: /Step through/ }).click();
  await page.locator("work-bench").waitFor();
  await row("disk").click();
  await expect.poll(() => page.locator("stackstep-diff ul").innerText()).toContain("medium");
});
