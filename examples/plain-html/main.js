import { openEngine, RunError } from "stackstep";
import "stackstep/elements";

const form = document.querySelector("form");
const fields = document.querySelector("fieldset");
const status = document.querySelector("#status");
const plan = document.querySelector("stackstep-plan");

const engine = await openEngine({ namespace: "plain-html-example" });
const stack = await engine.selectStack({ project: "site", stack: "dev" });

const operations = {
  preview: (program) => stack.preview({ program }),
  up: (program) => stack.up({ program }),
  destroy: () => stack.destroy(),
};

async function showState(outcome) {
  const { resources } = await stack.info();
  const { url = "" } = await stack.outputs();
  status.textContent = `${outcome} The stack has ${resources} resources. ${url}`;
  fields.disabled = false;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  fields.disabled = true;
  try {
    const result = await operations[event.submitter.value](form.elements.program.value);
    Object.assign(plan, { changes: result.changes, diagnostics: result.diagnostics });
    await showState(result.preview ? "Previewed." : "Done.");
  } catch (error) {
    const result = error instanceof RunError ? error.result : undefined;
    Object.assign(plan, { changes: result?.changes, diagnostics: result?.diagnostics });
    await showState(`Failed: ${error.message}.`);
  }
});

await showState("Ready.");
