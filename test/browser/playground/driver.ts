// Uses the playground as a person does: by roles and labels.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { unpack } from "../../../playground/scene/packing.ts";
import { launchChromium, type Site, servePlayground } from "../support/index.ts";

const TIMEOUT_MS = 60_000;
// With no graphics card, a turning spinner takes CPU from the run that it waits for.
const WINDOW = { viewport: { width: 1360, height: 900 }, reducedMotion: "reduce" } as const;
const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

export function drive(page: Page) {
  page.setDefaultTimeout(TIMEOUT_MS);
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true });
  const dialog = page.getByRole("dialog").last();
  const stackButton = page.locator(".stack-button");
  const status = page.locator("run-bar .status");
  const editor = page.getByRole("textbox", { name: "Program", exact: true }).first();

  const app = {
    page,
    errors,
    button,
    dialog,
    editor,
    results: page.locator("result-pane"),
    async tab(label: string) {
      const name = new RegExp(`^\\s*${label}\\s*\\d*\\s*$`);
      await page.getByRole("tab", { name }).click();
      await page.getByRole("tab", { name, selected: true }).waitFor();
    },
    row: (name: string) =>
      page.getByRole("treeitem").filter({ has: page.locator(".name").getByText(name, { exact: true }) }),
    openStacks: () => stackButton.click(),
    stackName: () => stackButton.innerText().then((text) => text.replaceAll(/\s+/g, " ").trim()),

    /** Waits until nothing is running and the bar sums the plan up so. */
    async plans(summary: string) {
      const now = () => status.evaluate((bar) => (bar.ariaBusy === "true" ? "busy" : bar.textContent.trim()));
      await expect.poll(now, { timeout: TIMEOUT_MS }).toBe(summary);
    },
    sees: (text: string | RegExp) => page.getByText(text).first().waitFor(),

    /** The editor's text. */
    text: () =>
      page
        .locator("program-editor")
        .first()
        .evaluate((it) => it.value),

    /** The text of what has the focus, inside shadow roots too, or `undefined` if nothing has. */
    focused: () =>
      page.evaluate(() => {
        let focused = document.activeElement;
        while (focused.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
        return focused === document.body ? undefined : (focused.ariaLabel ?? focused.textContent.trim());
      }),

    async setConfig(key: string, value: string, secret = false) {
      await app.tab("Config");
      await button("Add a value…").click();
      await app.answer("Save", { Key: key, Value: value, Secret: secret });
      await dialog.waitFor({ state: "detached" });
    },

    async addRule(type: string, property: string, test: string, value: string) {
      await app.tab("Policies");
      await button("Add a rule…").click();
      await app.answer("Add", { "Resource type": type, Property: property, Test: { choose: test }, Value: value });
    },

    async type(program: string) {
      await editor.click();
      await page.keyboard.press("ControlOrMeta+a");
      await page.keyboard.insertText(program);
    },

    /** Fills in the open dialog, by label, and confirms it. */
    async answer(confirm: string, fields: Record<string, string | boolean | { choose: string }> = {}) {
      for (const [label, value] of Object.entries(fields)) {
        const control = dialog.getByLabel(new RegExp(`^\\s*${label}\\b`)).first();
        if (typeof value === "string") await control.fill(value);
        else if (typeof value === "boolean") await control.setChecked(value);
        else await control.selectOption(value.choose);
      }
      await dialog.getByRole("button", { name: confirm, exact: true }).click();
    },

    /** Leaves the worked example for an empty stack that holds this program. */
    async start(project: string, program: string) {
      await app.openStacks();
      await button("New stack…").click();
      await app.answer("Create", { Project: project, Stack: "dev", "Start from": { choose: "empty" } });
      await expect.poll(app.stackName).toBe(`${project}/dev Simulated`);
      await app.type(program);
    },

    async run(name: "Deploy" | "Refresh" | "Destroy", outcome: string | RegExp) {
      await button(name).click();
      await app.sees(outcome);
    },

    /** Opens the Share dialog. Resolves to its link, and to the scene in the link as JSON. */
    async share() {
      await button("Share").click();
      const field = dialog.getByLabel("Link", { exact: true });
      await expect.poll(() => field.inputValue()).toContain("#/scene/");
      const link = await field.inputValue();
      return { link, scene: JSON.stringify(await unpack(link.split("#/scene/")[1])) };
    },

    async drop(files: Record<string, string | Uint8Array>) {
      const entries = Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]] as const);
      await editor.evaluate((target, dropped) => {
        const dataTransfer = new DataTransfer();
        for (const [name, bytes] of dropped) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      }, entries);
    },

    /** What axe rates serious or critical. */
    async seriousFindings(): Promise<string[]> {
      if (!(await page.evaluate("'axe' in window"))) await page.evaluate(AXE);
      return page.evaluate(`axe.run({ resultTypes: ["violations"] }).then(({ violations }) => violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map(({ target }) => id + " at " + target)))`);
    },
  };
  return app;
}

export type App = ReturnType<typeof drive>;

/** How long a call that "is slow" takes. */
export const SLOW_MS = 2000;

export async function addFault(app: App, method: string, effect: string, resource = "", times = "1") {
  await app.tab("Cloud");
  await app.button("Add a fault…").click();
  const choices = { Call: { choose: method }, "What happens": { choose: effect }, "How often": { choose: times } };
  await app.answer("Add", { ...choices, Resource: resource });
  await app.page.getByRole("list", { name: "Faults" }).waitFor();
}

export const EXAMPLE_PLAN = "1 to create, 1 to update, 2 to replace, 1 to delete";

/** One browser and one site for a test file, and a profile of its own for each visit. No page may throw. */
export function setUpPlayground(launch: () => Promise<Browser> = launchChromium) {
  let browser: Browser;
  let site: Site;
  const apps: App[] = [];
  beforeAll(async () => {
    site = await servePlayground();
    browser = await launch();
  });
  afterEach(async () => {
    const errors = apps.splice(0).flatMap((app) => app.errors);
    for (const context of browser.contexts()) await context.close();
    expect(errors).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    await site?.close();
  });

  async function open(address = "", options: BrowserContextOptions & { beside?: App } = {}) {
    const { beside, ...rest } = options;
    const context = beside?.page.context() ?? (await browser.newContext({ ...WINDOW, ...rest }));
    const app = drive(await context.newPage());
    apps.push(app);
    await app.page.goto(new URL(address, site.url).href);
    return app;
  }
  return {
    open,
    site: () => site,
    /** A first visit, and then a stack of the program `yaml`, deployed. */
    async deployed(project: string, yaml: string, options: BrowserContextOptions = {}) {
      const app = await open("", options);
      await app.plans(EXAMPLE_PLAN);
      await app.start(project, yaml);
      await app.run("Deploy", "Deployed:");
      return app;
    },
    async visit(options: BrowserContextOptions = {}) {
      const app = await open("", options);
      await app.plans(EXAMPLE_PLAN);
      return app;
    },
  };
}

export const program = (name: string, body: string) => `name: ${name}\nruntime: yaml\n${body.replace(/^\n/, "")}`;

export const site = (size = "small", image = "linux-12") =>
  program(
    "site",
    `
resources:
  web:
    type: demo:Server
    properties:
      size: ${size}
  worker:
    type: demo:Server
    properties:
      image: ${image}
  logs:
    type: demo:Bucket
outputs:
  address: \${web.ip}
`,
  );

/** Types a program, sees the plan, deploys, reloads, edits, deploys and destroys, all under simulation. */
export async function wholeLife(app: App) {
  await app.start("site", site());
  await app.plans("4 to create");
  await app.run("Deploy", "4 created");

  await app.page.reload();
  await app.plans("No changes");
  await expect.poll(app.stackName).toBe("site/dev Simulated");
  await app.tab("State");
  await expect.poll(() => app.results.locator(".outputs").innerText()).toMatch(/address\s+"\d+\.\d+\.\d+\.\d+"/);
  await app.tab("Plan");

  await app.type(site("large", "linux-13"));
  await app.plans("1 to update, 1 to replace");
  await expect.poll(() => app.row("web").innerText()).toMatch(/size "small" → "large"/);
  await expect.poll(() => app.row("worker").innerText()).toMatch(/will replace/);
  await app.run("Deploy", "1 updated, 1 replaced");
  await app.run("Destroy", "4 deleted");
  await app.tab("Cloud");
  await app.sees("The cloud is empty.");
}
