import { html, nothing } from "lit";
import { readScene } from "../../scene/link.ts";
import { loadScene } from "../../scene/scene.ts";
import { LightElement } from "../../ui/element.ts";
import { icon } from "../../ui/icons.ts";
import { Workshop } from "../workshop/workshop.ts";
import { focusHeading, problemPage, waiting } from "./page.ts";
import { Sandbox } from "./sandbox.ts";
import { offerLinks } from "./share.ts";
import "./work-bench.ts";

/** The stepper, on a copy of a scene from the playground. */
export class ScenePage extends LightElement {
  static override properties = { packed: {}, compact: { type: Boolean } };
  declare packed: string;
  declare compact: boolean | undefined;

  readonly #sandbox = new Sandbox(this, async (engine) => {
    const scene = await readScene(this.packed);
    const workshop = new Workshop(await loadScene(engine, scene), scene);
    await workshop.sync();
    return workshop;
  });

  protected override firstUpdated() {
    focusHeading(this);
  }

  protected override render() {
    const { workshop, engine, problem } = this.#sandbox;
    if (problem) return problemPage("This scene cannot be opened", problem);
    const share = () => offerLinks("A deployment, step by step");
    return html`
      <div class="scene-head row">
        <h1 tabindex="-1">Step through</h1>
        <span class="muted grow">A copy of the scene. Nothing here changes a stack.</span>
        <button class="small" @click=${() => this.#sandbox.reset()}>${icon("refresh")}Reset</button>
        ${this.compact ? nothing : html`<button class="small" @click=${share}>${icon("link")}Share or embed…</button>`}
      </div>
      ${
        workshop
          ? html`<work-bench .workshop=${workshop} .engine=${engine} .compact=${this.compact} stepping></work-bench>`
          : waiting("Setting the scene…")
      }`;
  }
}

customElements.define("scene-page", ScenePage);
