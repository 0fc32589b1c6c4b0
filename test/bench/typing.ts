// From a key press in the playground's editor to the new plan in its page.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { viteBuild } from "../../scripts/build/vite.ts";
import { launchProfile, repository, serveFolder, servePlayground } from "../browser/support/index.ts";
import { PROJECT } from "../conformance/scripted/program.ts";
import { openInspectors } from "./inspectors.ts";
import { NO_PROFILER } from "./profile.ts";

const WARM_UP = 5;
/** Between one plan and the next key, by what the stack started from. */
const PAUSE_MS = { empty: 150, script: 1500 };

/** Runs in the page. It ends when the plan element has drawn a plan that holds the typed value. */
const stopwatch = (value) => `new Promise((resolve, reject) => {
  const { prototype } = customElements.get("stackstep-plan");
  const { updated } = prototype;
  let start;
  addEventListener("keydown", (event) => { start = event.timeStamp; }, { once: true, capture: true });
  setTimeout(() => reject(new Error("The typed value never reached the plan")), 10000);
  prototype.updated = function (changed) {
    updated.call(this, changed);
    if (!this.changes?.some(({ diff }) => diff.some(({ after }) => after === ${JSON.stringify(value)}))) return;
    prototype.updated = updated;
    resolve(performance.now() - start);
  };
})`;

async function servePlaygroundFor(profiler) {
  if (profiler === NO_PROFILER) return servePlayground();
  const folder = join(repository, "test-results/readable-playground");
  await viteBuild("--minify", "false", "--sourcemap", "true", "--outDir", folder);
  return serveFolder(folder);
}

/** `programs` has each one's label, text and number of resources. It is deployed, and then typed in. */
export async function timeTyping({ profiler, note }, programs, keys) {
  const site = await servePlaygroundFor(profiler);
  const profile = mkdtempSync(join(tmpdir(), "stackstep-bench-"));
  const context = await launchProfile(profile);
  const inspectors = openInspectors(await context.browser().newBrowserCDPSession());
  try {
    const page = await context.newPage();
    await page.goto(site.url);
    for (const program of programs) {
      await deploy(page, program);
      for (let typed = 1; typed <= WARM_UP + keys; typed++) {
        await page.evaluate(`void (window.stopwatch = ${stopwatch(`v${"x".repeat(typed)}`)})`);
        await page.waitForTimeout(PAUSE_MS[program.start]);
        const press = () => page.keyboard.press("x").then(() => page.evaluate("window.stopwatch"));
        if (typed <= WARM_UP) await press();
        else note(program.label, await profiler.during(program.label, inspectors, press));
      }
    }
  } finally {
    await context.close();
    await site.close();
    rmSync(profile, { recursive: true, force: true });
  }
}

/** Leaves the cursor after the program's last `v`. */
async function deploy(page, { label, text, count, start }) {
  page.setDefaultTimeout(30_000);
  const button = (name) => page.getByRole("button", { name, exact: true });
  const status = (text) => page.locator("run-bar .status", { hasText: text }).waitFor();
  const editor = page.getByRole("textbox", { name: "Program", exact: true });
  await status(/to replace|to update/);
  const stack = label.replaceAll(" ", "-");
  await page.locator(".stack-button").click();
  await button("New stack…").click();
  const dialog = page.getByRole("dialog").last();
  await dialog.getByLabel("Project").fill(PROJECT);
  await dialog.getByLabel("Stack", { exact: true }).fill(stack);
  await dialog.getByLabel("Start from").selectOption(start);
  await button("Create").click();
  await page.locator(".stack-button", { hasText: stack }).waitFor();
  await editor.click();
  await page.keyboard.press("ControlOrMeta+a");
  // Typed in, a long text would take the browser minutes.
  await editor.evaluate((element, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
  await status(`${(count + 1).toLocaleString("en")} to create`);
  await button("Deploy").click();
  await status("No changes");
  await editor.click();
  await page.keyboard.press("ControlOrMeta+End");
  for (const _ of text.slice(text.lastIndexOf("v") + 1)) await page.keyboard.press("ArrowLeft");
}
