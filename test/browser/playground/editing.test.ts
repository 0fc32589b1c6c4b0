import { describe, expect, test } from "vitest";
import { fillDisk, freeSpace } from "../support/full-disk.ts";
import { EXAMPLE_PLAN, program, setUpPlayground, site, wholeLife } from "./driver.ts";

const { visit } = setUpPlayground();

const ONE_DISK = program("site", "resources:\n  disk:\n    type: acme:store:Disk\n");

async function onSite() {
  const app = await visit();
  await app.start("site", site());
  await app.plans("4 to create");
  return app;
}

test("a program's whole life on the embedded simulation", async () => {
  await wholeLife(await visit());
});

test("the worked example explains its cascade, and offers an alias for its rename", async () => {
  const app = await visit();
  await expect.poll(app.stackName).toBe("shop/dev Simulated");
  const why = () => app.page.getByRole("group", { name: "Details of app-user" }).innerText();
  await expect.poll(why).toMatch(/app-user[\s\S]*database[\s\S]*engine/);

  await app.row("media").click();
  await app.button("Add alias").click();
  await app.plans("1 to update, 2 to replace, 1 to change in the state only");
  await expect.poll(() => app.editor.innerText()).toMatch(/aliases:[\s\S]*uploads/);

  await app.editor.press("ControlOrMeta+z");
  await app.plans(EXAMPLE_PLAN);
});

test("steps and lines point at each other", async () => {
  const app = await visit();
  await app.row("web").click();
  await expect.poll(() => app.page.locator(".cm-activeLine").innerText()).toBe("  web:");

  await app.page.locator('.step-mark[title="database: replace"]').click();
  await expect.poll(() => app.row("database").getAttribute("aria-selected")).toBe("true");
  await app.editor.getByText("cidr").click();
  await expect.poll(() => app.row("network").getAttribute("aria-selected")).toBe("true");

  await app.tab("Graph");
  await app.page.locator("stackstep-graph").getByText("www", { exact: true }).first().click();
  await expect.poll(() => app.page.locator(".cm-activeLine").innerText()).toBe("  www:");
});

test("errors are marked in place, and change nothing", async () => {
  const app = await onSite();
  await app.type(site().replace("${web.ip}", "${wbe.ip}"));
  await app.plans("1 error");
  await expect.poll(() => app.page.locator(".cm-lintRange-error").innerText()).toContain("wbe");
  await app.sees(/line 15:.*did you mean web\b/i);
  await app.sees("These steps are from before the errors.");

  await app.run("Deploy", "Failed.");
  await app.tab("Cloud");
  await app.sees("The cloud is empty.");
});

test("the editor completes types, properties, options and references, and shows their docs", async () => {
  const app = await visit();
  const { keyboard } = app.page;
  const pick = async (typed: string, label: string) => {
    await keyboard.type(typed);
    await app.page
      .getByRole("option", { name: new RegExp(`^${label}`) })
      .first()
      .click();
  };
  await app.type(program("shop", "resources:\n  net:\n    type: "));
  await pick("demo:Netw", "demo:(index:)?Network");
  await keyboard.insertText("\n    properties:\n      ");
  await pick("cid", "cidr");
  await keyboard.insertText("10.0.0.0/16\n    options:\n      ");
  await pick("prot", "protect");
  await keyboard.insertText("true\noutputs:\n  door: ");
  await pick("${net.gate", "gateway");
  await expect
    .poll(() => app.editor.innerText())
    .toMatch(/Network\s+properties:\s+cidr: 10.*\s+options:\s+protect: true[\s\S]*\$\{net.gateway/);

  await app.editor.getByText("cidr").hover();
  await app.sees("Its range of addresses");
});

test("missing config is asked for, or filled with placeholders; a secret stays hidden", async () => {
  const app = await visit();
  const body = `
config:
  password:
    type: string
    secret: true
resources:
  db:
    type: demo:Database
    properties:
      password: \${password}
outputs:
  password: \${db.password}
`;
  await app.start("vault", program("vault", body));
  await app.button("Use placeholders").click();
  await app.plans("2 to create");

  await app.tab("Config");
  await app.page.getByLabel("Fill missing config").uncheck();
  await app.plans("1 error");
  await app.button("Set vault:password").click();
  await app.answer("Save", { Value: "correct-horse" });
  await app.plans("2 to create");
  await app.run("Deploy", "2 created");
  for (const tab of ["State", "Cloud"]) {
    await app.tab(tab);
    await app.results.getByRole("button", { name: /^db\b/ }).click();
    await expect.poll(() => app.page.locator("main").innerText()).toMatch(/password\s+secret/);
    const markup = await app.page.content();
    expect(markup).not.toContain("correct-horse");
  }
  await app.tab("State");
  await app.button("Show secrets").click();
  await app.sees('"correct-horse"');
});

test("a missing file is a warning until it is written, and files survive a reload", async () => {
  const app = await visit();
  const body = `
resources:
  page:
    type: acme:web:Page
    properties:
      source:
        fn::fileAsset: ./www/index.html
`;
  await app.start("pages", program("pages", body));
  await app.plans("2 to create");
  await app.sees("1 warning");
  await app.run("Deploy", "2 created");

  await app.tab("Files");
  await app.button("Edit www/index.html").click();
  await app.answer("Save", { Content: "<h1>Hi</h1>" });
  await app.plans("1 to update");
  await app.page.reload();
  await app.plans("1 to update");
  await app.tab("Files");
  await app.sees("11 bytes");
});

test("a page whose edit is planned and not yet saved is busy, and asks before it closes, also if the save fails", async () => {
  const app = await onSite();
  await app.page.evaluate(() => {
    const request = navigator.locks.request.bind(navigator.locks);
    const released = new Promise((release) => Object.assign(window, { release }));
    navigator.locks.request = (...args) => released.then(() => request(...args));
  });
  const asks = () => app.page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await app.type(ONE_DISK);
  await app.page.locator("run-bar .status[aria-busy=true]", { hasText: "2 to create" }).waitFor();
  await expect.poll(asks).toBe(true);

  await app.page.evaluate("release()");
  await app.plans("2 to create");
  await expect.poll(asks).toBe(false);
  await app.page.reload();
  await app.plans("2 to create");

  await app.page.evaluate(() => {
    navigator.locks.request = () => Promise.reject(new Error("The disk is full"));
  });
  await app.type(site());
  await app.sees("The disk is full");
  await app.plans("4 to create");
  await expect.poll(asks).toBe(true);
});

describe("leaving a stack whose edit could not be saved", () => {
  async function choose(app, name) {
    await app.openStacks();
    await app.dialog.locator("button.summary", { hasText: name }).click();
  }
  async function failToSave(app) {
    await fillDisk(app.page);
    await app.type(ONE_DISK);
    await app.plans("2 to create");
  }
  async function keepsEditOnceItCan(app) {
    await freeSpace(app.page);
    await choose(app, "shop/dev");
    await app.plans(EXAMPLE_PLAN);
    await choose(app, "site/dev");
    await app.plans("2 to create");
  }

  test("asks first, and saves the edit once it can", async () => {
    const app = await onSite();
    await failToSave(app);
    await choose(app, "shop/dev");
    await app.dialog.getByText("The last edit of site/dev is not saved").waitFor();
    await app.answer("Cancel");
    await app.sees("site/dev stays open");

    await keepsEditOnceItCan(app);
  });

  test("asks only once if the edit is dropped", async () => {
    const app = await onSite();
    await failToSave(app);
    await choose(app, "shop/dev");
    await app.answer("Drop the edit");
    await app.plans(EXAMPLE_PLAN);
    await freeSpace(app.page);
    await choose(app, "site/dev");
    await app.plans("4 to create");
  });

  test("still saves an edit that was dropped for a stack which then did not open", async () => {
    const app = await onSite();
    await failToSave(app);
    await app.openStacks();
    await app.button("New stack…").click();
    await app.answer("Create", { Project: "shop", Stack: "dev" });
    await app.answer("Drop the edit");
    await app.sees("already exists");
    await app.answer("Cancel");

    await keepsEditOnceItCan(app);
  });
});

test("a guess at what replaces can be corrected for its type", async () => {
  const app = await visit();
  const disk = (kind: string) =>
    program("disks", `resources:\n  disk:\n    type: acme:store:Disk\n    properties:\n      medium: ${kind}\n`);
  await app.start("disks", disk("tape"));
  await app.plans("2 to create");
  await app.run("Deploy", "2 created");
  await app.type(disk("flash"));
  await app.plans("1 to update");

  await app.row("disk").click();
  await app.button("Correct the guess…").click();
  await app.button(/^Set what replaces acme:store/).click();
  await app.answer("Save", { Properties: "medium" });
  await app.plans("1 to replace");
});

test("targets, forced replacement and policies shape the plan", async () => {
  const app = await onSite();
  await app.tab("Options");
  const options = app.page.locator("options-panel");
  await options.getByRole("button", { name: "Target web" }).click();
  await app.plans("2 to create");
  await app.button("Clear").click();
  await app.plans("4 to create");
  await app.run("Deploy", "4 created");

  await options.getByRole("button", { name: "Replace logs" }).click();
  await app.plans("1 to replace");
  await app.run("Deploy", "1 replaced");
  await app.plans("No changes");

  const addRule = async (level: string) => {
    await app.button("Add a rule…").click();
    const rule = { "Resource type": "demo:Bucket", Property: "versioning", Value: "true" };
    await app.answer("Add", { ...rule, "When it is broken": { choose: level } });
  };
  await app.tab("Policies");
  await addRule("mandatory");
  await app.sees(/versioning must be true.*logs breaks this rule|logs breaks this rule.*versioning must be true/);
  await app.button("Remove: versioning must be true").click();
  await addRule("remediate");
  await app.plans("1 to update");
});

test("a name that looks like markup is text everywhere", async () => {
  const app = await visit();
  const name = "<img src=x onerror=alert(1)>";
  await app.start("markup", program("markup", `resources:\n  "${name}":\n    type: acme:web:Page\n`));
  await app.plans("2 to create");
  await app.row(name).click();
  await app.run("Deploy", "2 created");
  await app.tab("Options");
  for (const tab of ["Plan", "Graph", "State", "Cloud"]) {
    await app.tab(tab);
    await app.results.getByText("<img src=x").first().waitFor({ state: "attached" });
    await expect.poll(() => app.page.locator("img").count()).toBe(0);
  }
});

test("lists of thousands render only what is in view", async () => {
  const app = await visit();
  const resources = Array.from({ length: 2000 }, (_, i) => `  r${i}:\n    type: acme:web:Page\n`);
  await app.drop({ "Pulumi.yaml": program("many", `resources:\n${resources.join("")}`) });
  await app.plans("2,001 to create");
  await app.row("r0").waitFor();
  await expect.poll(() => app.page.getByRole("treeitem").count()).toBeLessThan(100);
  await app.run("Deploy", "2,001 created");
  await app.tab("State");
  await app.results.getByRole("listitem").first().waitFor();
  await expect.poll(() => app.results.getByRole("listitem").count()).toBeLessThan(150);
  await app.page.getByLabel("Search the state").fill("r1999");
  await app.results.getByRole("button", { name: /^r1999/ }).waitFor();
});
