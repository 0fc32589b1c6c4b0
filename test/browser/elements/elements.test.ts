import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { change, largePlan, urn } from "../../elements/changes.ts";
import { END, failed, outputs, pre, state, step } from "../../events/steps.ts";
import { launchChromium, type Site, servePage } from "../support/index.ts";
import { expectAccessible } from "./axe.ts";
import { HOSTILE, SAMPLE } from "./sample.ts";

let site: Site;
let browser: Browser;
let page: Page;
let problems: string[];

beforeAll(async () => {
  site = await servePage("test/browser/elements/page", {
    headers: { "content-security-policy": "default-src 'self'" },
  });
  browser = await launchChromium();
});
afterAll(() => Promise.all([browser?.close(), site?.close()]));

beforeEach(async () => {
  page = await browser.newPage({ viewport: { width: 800, height: 800 } });
  problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  await page.goto(site.url);
});
// A breach of the content security policy is a console error.
afterEach(async () => {
  await page.close();
  expect(problems).toEqual([]);
});

const show = (tag, properties) =>
  page.evaluate(
    ([tag, json]) => {
      let element = document.querySelector(tag);
      if (!element) {
        element = document.querySelector("main").appendChild(document.createElement(tag));
        element.style.height = "700px";
        globalThis.heard = [];
        for (const type of ["stackstep-select", "stackstep-alias"])
          element.addEventListener(type, ({ detail }) => heard.push([type, detail.change?.name, detail.alias]));
      }
      return Object.assign(element, JSON.parse(json)).updateComplete;
    },
    [tag, JSON.stringify(properties)],
  );
const heard = () => page.evaluate(() => globalThis.heard);
const namesHeard = async () => (await heard()).map(([, name]) => name);
const text = async (locator) => (await locator.innerText()).replaceAll(/\s+/g, " ").trim();
const row = (name) =>
  page.getByRole("treeitem").filter({ has: page.locator(".name").getByText(name, { exact: true }) });
const names = () => page.locator(".row .name").allInnerTexts();
const press = async (...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

describe("the plan", () => {
  test("shows a provider's latest status in its resource's row, until the step ends", async () => {
    const making = step("create", undefined, state("web"));
    const status = (message) => ({ kind: "diagnostic", severity: "info", ephemeral: true, urn: making.urn, message });
    const events = [pre(making), status("Waiting for pods (0/3)"), status("Waiting for pods (2/3)")];
    await show("stackstep-plan", { events, selected: making.urn });
    await expect.poll(() => text(row("web"))).toMatch(/creating Waiting for pods \(2\/3\)$/);
    await expect.poll(() => text(page.locator(".details"))).toContain("Waiting for pods (2/3)");
    await expect.poll(() => page.locator(".notices").count()).toBe(0);
    await show("stackstep-plan", { events: [...events, outputs(making)] });
    await expect.poll(() => page.getByText("Waiting").count()).toBe(0);
  });

  test("says each step in words, and shows names as text", async () => {
    await show("stackstep-plan", { changes: SAMPLE });
    await expect
      .poll(() => text(row("web")))
      .toMatch(/will replace ~ image "linux-12" → "linux-13" replaces ~ env.TOKEN secret → secret/);
    await expect.poll(() => text(row("dns"))).toMatch(/may replace .* → unknown replaces/);
    await expect.poll(() => text(row("cache"))).toContain("cache is skipped because");
    await expect.poll(() => row("net").getByRole("img", { name: "protected" }).count()).toBe(1);
    await expect.poll(() => row("uploads").getAttribute("aria-level")).toBe("3");
    await row(HOSTILE).click();
    await expect.poll(() => text(page.locator("stackstep-diff li"))).toContain(HOSTILE);
    await expect.poll(() => page.locator("img").count()).toBe(0);
    await expectAccessible(page);
  });

  test("filters by its counts and by a search", async () => {
    await show("stackstep-plan", { changes: SAMPLE });
    await page.getByRole("button", { name: "2 replace" }).click();
    await expect.poll(names).toEqual(["shop-dev", "web", "dns"]);
    await page.getByRole("searchbox").fill("image");
    await expect.poll(names).toEqual(["shop-dev", "web"]);
    await page.getByRole("searchbox").fill("nothing");
    await expect.poll(() => text(page.getByRole("status"))).toBe("No resource matches.");
  });

  test("follows a chain of reasons, and offers an alias", async () => {
    await show("stackstep-plan", { changes: SAMPLE, selected: urn("monitor") });
    await expect
      .poll(() => text(page.locator(".chain")))
      .toMatch(/^monitor is updated.* dns may be replaced.* you changed image/);
    await page.getByRole("button", { name: "Show web" }).click();
    await row("uploads").click();
    await page.getByRole("group", { name: "Details of uploads" }).waitFor();
    await expect.poll(() => page.getByRole("button", { name: "Add alias" }).count()).toBe(0);
    await show("stackstep-plan", { editable: true });
    await page.getByRole("button", { name: "Add alias" }).click();
    await expect.poll(heard).toEqual([
      ["stackstep-select", "web", undefined],
      ["stackstep-select", "uploads", undefined],
      ["stackstep-alias", "uploads", { name: "files" }],
    ]);
  });

  test("works by keyboard alone", async () => {
    await show("stackstep-plan", { changes: SAMPLE, selected: urn("monitor") });
    await page.getByRole("tree").focus();
    await press("ArrowDown", "ArrowRight", "ArrowLeft", "ArrowLeft");
    await expect.poll(() => row("site").getAttribute("aria-expanded")).toBe("false");
    await expect.poll(names).not.toContain("uploads");
    await press("End", "Escape");
    await expect.poll(namesHeard).toEqual(["site", "uploads", "site", "files", undefined]);
  });

  test("keeps only the rows in sight of 5,000, and starts with the changes", async () => {
    await show("stackstep-plan", { changes: largePlan(5000) });
    await expect.poll(async () => (await names())[0]).toBe("r99");
    await page.getByLabel("Changes only").uncheck();
    await page.getByRole("tree").evaluate((tree) => tree.scrollTo(0, tree.scrollHeight / 2));
    await expect.poll(names).toContain("r2505");
    await page.getByRole("tree").press("End");
    await expect.poll(names).toContain("r4995");
    await expect.poll(async () => (await names()).length).toBeLessThan(60);
  });

  test("shows a run's progress and its failure", async () => {
    const [a, b] = ["a", "b"].map((name) => step("create", undefined, state(name)));
    const events = [pre(a), outputs(a), pre(b)];
    const steps = () =>
      page
        .locator(".row .step")
        .allInnerTexts()
        .then((all) => all.map((step) => step.trim()));
    await show("stackstep-plan", { changes: ["a", "b", "c"].map((name) => change(name, "create")), events });
    await expect.poll(steps).toEqual(["created", "creating", "create"]);
    await expect.poll(() => text(page.locator(".progress"))).toBe("1 of 3 done");
    const error = { kind: "diagnostic", severity: "error", urn: b.urn, message: `${b.urn}: No room` };
    await show("stackstep-plan", { events: [...events, error, failed(b), END] });
    await expect.poll(steps).toEqual(["created", "create failed", "skipped"]);
    await expect.poll(() => text(row("b"))).toMatch(/create failed No room$/);
    await expectAccessible(page);
  });

  test("catches up with a flood of events pushed to one array", async () => {
    const events = Array.from({ length: 2000 }, (_, i) => pre(step("create", undefined, state(`r${i}`))));
    await show("stackstep-plan", {});
    await page.locator("stackstep-plan").evaluate(async (plan, json) => {
      const seen = [];
      for (const event of JSON.parse(json)) {
        seen.push(event);
        plan.events = seen;
        await plan.updateComplete;
      }
    }, JSON.stringify(events));
    await page.getByRole("button", { name: "2,000 create" }).waitFor();
  });

  test("reads a log of the Pulumi CLI, and says what it cannot read", async () => {
    const side = (size) => ({
      urn: urn("web"),
      type: "demo:index:Server",
      custom: true,
      id: "1",
      inputs: { size },
      outputs: { size },
    });
    const detailedDiff = { size: { diffKind: "update", inputDiff: false } };
    const metadata = {
      op: "update",
      urn: urn("web"),
      type: "demo:index:Server",
      old: side(1),
      new: side(2),
      detailedDiff,
    };
    const lines = [{ resourcePreEvent: { metadata } }, { somethingNewEvent: {} }];
    const log = lines.map((body, sequence) => JSON.stringify({ sequence, timestamp: 1, ...body })).join("\r\n");
    await show("stackstep-plan", { log: `\uFEFF${log}` });
    await expect.poll(() => text(row("web"))).toContain("update interrupted ~ size 1 → 2");
    await expect.poll(() => text(page.locator("summary"))).toBe("1 warning");
    await show("stackstep-plan", { log: "not a log" });
    await expect.poll(() => text(page.locator(".notices"))).toMatch(/1 error.*The log:1/);
  });

  test("takes its colours from the page", async () => {
    await show("stackstep-plan", { changes: SAMPLE });
    await page.evaluate(() => document.body.style.setProperty("--stackstep-delete", "rgb(1, 2, 3)"));
    await expect
      .poll(() =>
        row("files")
          .locator(".glyph")
          .evaluate((glyph) => getComputedStyle(glyph).color),
      )
      .toBe("rgb(1, 2, 3)");
  });
});

test("a diff pages many changes and shortens a long value", async () => {
  const diff = Array.from({ length: 150 }, (_, i) => ({ path: `p${i}`, kind: "add", replaces: false, after: i }));
  diff.push({ path: "script", kind: "update", replaces: true, before: "a", after: `${"x".repeat(5000)}end` });
  await show("stackstep-diff", { diff });
  const first = page.getByRole("listitem").first();
  await expect.poll(() => text(first)).toMatch(/script.*x… forces replacement/);
  await page.getByRole("button", { name: "Show whole value" }).click();
  await expect.poll(() => text(first)).toContain("xend");
  await page.getByRole("button", { name: "Show more (51 left)" }).click();
  await expect.poll(() => page.getByRole("listitem").count()).toBe(151);
});

describe("the graph", () => {
  const node = (name) => page.getByRole("option", { name: new RegExp(`^${name},`) });
  const roles = (role) => page.locator(`.node.${role} .name`).allTextContents();
  const transform = () => page.locator(".picture").getAttribute("transform");

  test("loads on demand, and lights up a cause and what it affects", async () => {
    const loaded = () =>
      page.evaluate(() => performance.getEntriesByType("resource").some(({ name }) => name.includes("graph-view")));
    await show("stackstep-plan", { changes: [] });
    await expect.poll(loaded).toBe(false);
    await show("stackstep-graph", { changes: SAMPLE });
    await node("dns").click();
    await expect.poll(loaded).toBe(true);
    await expect.poll(() => Promise.all([roles("cause"), roles("affected")])).toEqual([["web"], ["monitor"]]);
    await expect.poll(() => page.locator(".edge.lit text").allTextContents()).toEqual(["target", "host"]);
    await expect.poll(() => page.locator("img").count()).toBe(0);
    await expectAccessible(page);
  });

  test("pans and zooms by pointer and by keyboard, and a drag selects nothing", async () => {
    await show("stackstep-graph", { changes: SAMPLE });
    await node("web").hover();
    const seen = [await transform()];
    const movesBy = async (act) => {
      await act();
      await expect.poll(transform).not.toBeOneOf(seen);
      seen.push(await transform());
    };
    await movesBy(async () => {
      await page.mouse.down();
      await page.mouse.move(100, 300, { steps: 3 });
      await page.mouse.up();
    });
    await movesBy(() => page.mouse.wheel(0, 200));
    await movesBy(() => press("+"));
    await movesBy(() => press("Shift+ArrowLeft"));
    await press("0");
    await expect.poll(transform).toBe(seen[0]);
    await show("stackstep-graph", { selected: urn("dns") });
    await press("ArrowDown", "ArrowUp", "ArrowUp", "Escape");
    await expect.poll(namesHeard).toEqual(["monitor", "dns", "web", undefined]);
  });

  test("zooms by a pinch, and a tap selects", async () => {
    const device = await page.context().newCDPSession(page);
    await device.send("Emulation.setTouchEmulationEnabled", { enabled: true, maxTouchPoints: 2 });
    const touch = (type, ...touchPoints) => device.send("Input.dispatchTouchEvent", { type, touchPoints });
    const width = async () => (await node("web").boundingBox()).width;
    await show("stackstep-graph", { changes: SAMPLE });
    await node("web").hover();
    const box = await node("web").boundingBox();
    await touch("touchStart", { x: box.x + box.width / 2, y: box.y + box.height / 2 });
    await touch("touchEnd");
    await expect.poll(namesHeard).toEqual(["web"]);
    const before = await width();
    await touch("touchStart", { x: 350, y: 300 }, { x: 450, y: 300 });
    await touch("touchMove", { x: 300, y: 300 }, { x: 500, y: 300 });
    await touch("touchEnd");
    await expect.poll(width).toBeCloseTo(2 * before, 0);
    await expect.poll(namesHeard).toEqual(["web"]);
  });

  test("of 1,000 resources is whole, and folded by component", async () => {
    await show("stackstep-graph", { changes: largePlan(1000) });
    await expect.poll(() => page.getByRole("option").count()).toBe(1000);
    const inComponent = (it, i) => (i < 20 ? { ...it, custom: false } : { ...it, parent: urn(`r${i % 20}`) });
    await show("stackstep-graph", { changes: largePlan(1000).map(inComponent) });
    await expect.poll(() => page.getByRole("option").count()).toBe(20);
    await page.getByRole("option", { name: /^r19,.*49 resources folded, 10 update/ }).click();
    await press("Enter");
    await expect.poll(() => page.getByRole("option").count()).toBe(69);
    await page.getByRole("button", { name: "Fold", exact: true }).click();
    await page.getByRole("searchbox").fill("r998");
    await press("Enter");
    await expect.poll(() => roles("selected")).toEqual(["r998"]);
  });

  test("unfolds the component that is double-clicked, though the first click zooms in", async () => {
    const inComponent = (it, i) => (i < 100 ? { ...it, custom: false } : { ...it, parent: urn(`r${i % 100}`) });
    await show("stackstep-graph", { changes: largePlan(1000).map(inComponent) });
    await page.getByRole("option", { name: /^r97,.*9 resources folded/ }).dblclick({ delay: 50 });
    await expect.poll(() => page.getByRole("option").count()).toBe(109);
    await expect.poll(() => roles("selected")).toEqual(["r97"]);
  });

  test("of 5,000 resources shows a part, and finds any other", async () => {
    await show("stackstep-graph", { changes: largePlan(5000) });
    await expect.poll(() => text(page.getByRole("status"))).toMatch(/Showing \d+ of 5,000/);
    await page.getByRole("searchbox").fill("r1000");
    await press("Enter");
    await expect.poll(() => roles("affected")).toEqual(expect.arrayContaining(["r4001", "r4004"]));
  });
});
