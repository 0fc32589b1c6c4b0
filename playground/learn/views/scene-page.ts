// The stepper, on a copy of a scene from the playground.
import { html } from "lit";
import { type Engine, openEngine } from "stackstep";
import { compact } from "../../routes.ts";
import { draftOf } from "../../scene/draft.ts";
import { readScene } from "../../scene/link.ts";
import { packagesIn } from "../../scene/program-text.ts";
import { loadScene } from "../../scene/scene.ts";
import { Session } from "../../session/session.ts";
import { LightElement } from "../../ui/element.ts";
import { Recorder } from "../stepper/recorder.ts";
import { focusHeading, pageActions, problemPage, waiting } from "./page.ts";
import { Sandbox } from "./sandbox.ts";
import "./work-bench.ts";

/** With the schemas that the user has added to the playground, the copy plans as the original does. */
async function copySchemas(to: Engine, packages: readonly string[]): Promise<void> {
  const builtIn = new Set((await to.listSchemas()).map(({ name }) => name));
  const wanted = packages.filter((name) => !builtIn.has(name));
  // Where storage is not available, the playground has no schemas either.
  const stored = wanted.length > 0 ? await openEngine().catch(() => undefined) : undefined;
  if (!stored) return;
  try {
    for (const name of wanted) {
      const file = await stored.exportSchema(name);
      if (file !== undefined) await to.addSchema({ file });
    }
  } finally {
    await stored.close();
  }
}

class ScenePage extends LightElement {
  static override properties = { packed: {} };
  declare packed: string;

  readonly #sandbox = new Sandbox(this, async (engine) => {
    const scene = await readScene(this.packed);
    // A frame belongs to another site, and gets nothing that this browser holds.
    if (!compact) await copySchemas(engine, packagesIn(scene));
    const session = await Session.open(engine, await loadScene(engine, scene), draftOf(scene), { practice: true });
    await session.planned();
    const recorder = new Recorder(session);
    recorder.stepping = true;
    return recorder;
  });

  protected override firstUpdated() {
    focusHeading(this);
  }

  protected override render() {
    const { recorder, problem } = this.#sandbox;
    if (problem) return problemPage("This scene cannot be opened", problem);
    return html`
      <div class="scene-head row">
        <h1 tabindex="-1">Step through</h1>
        <span class="muted grow">A copy of the scene. Nothing here changes a stack.</span>
        ${pageActions("A deployment, step by step", () => this.#sandbox.reset())}
      </div>
      ${recorder ? html`<work-bench class="stacked" .session=${recorder.session} .recorder=${recorder}></work-bench>` : waiting("Setting the scene…")}`;
  }
}

customElements.define("scene-page", ScenePage);
