// From a key press in the playground's editor to the new plan in its page.
import { servePlayground } from "../browser/support/index.ts";
import { yamlTree } from "./workloads.ts";

const WARM_UP = 5;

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

export async function timeTyping(context, count, keys) {
  const site = await servePlayground();
  const page = await context.newPage();
  const button = (name) => page.getByRole("button", { name, exact: true });
  const status = (text) => page.locator("run-bar .status", { hasText: text }).waitFor();
  await page.goto(site.url);
  await status("to replace");
  await page.locator(".stack-button").click();
  await button("New stack…").click();
  await page.getByRole("dialog").last().getByLabel("Project").fill("proj");
  await page.getByRole("dialog").last().getByLabel("Start from").selectOption("empty");
  await button("Create").click();
  await page.locator(".stack-button", { hasText: "proj" }).waitFor();
  const editor = page.getByRole("textbox", { name: "Program", exact: true });
  await editor.click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(yamlTree(count));
  await status(`${count + 1} to create`);
  await button("Deploy").click();
  await status("No changes");
  await editor.click();
  await page.keyboard.press("ControlOrMeta+End");

  const times = [];
  for (let typed = 1; typed <= WARM_UP + keys; typed++) {
    await page.evaluate(`void (window.stopwatch = ${stopwatch(`v${"x".repeat(typed)}`)})`);
    await page.waitForTimeout(150);
    await page.keyboard.press("x");
    times.push(await page.evaluate("window.stopwatch"));
  }
  await page.close();
  await site.close();
  return times.slice(WARM_UP);
}
