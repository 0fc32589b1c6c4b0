// The lessons and the stepper. The shell loads this for routes under `#/learn`.
import { html } from "lit";
import { keyed } from "lit/directives/keyed.js";
import "stackstep/elements";
import { LightElement } from "../ui/element.ts";
import "./learn.css";
import { LESSONS } from "./lesson/catalogue.ts";
import "./views/lesson-index.ts";
import "./views/lesson-page.ts";
import "./views/own-lesson.ts";
import { problemPage } from "./views/page.ts";
import "./views/scene-page.ts";

export class LearnView extends LightElement {
  static override properties = { route: {}, compact: { type: Boolean, reflect: true } };
  /** What follows `#/learn`. */
  declare route: string | undefined;
  /** The form for an iframe. */
  declare compact: boolean | undefined;

  protected override render() {
    return keyed(this.route, this.#page());
  }

  #page() {
    const [, name = "", rest = ""] = /^\/?([^/]*)\/?(.*)$/s.exec(this.route ?? "") ?? [];
    const { compact } = this;
    const lesson = LESSONS.get(name);
    if (lesson) return html`<lesson-page .lesson=${lesson} .name=${name} .compact=${compact}></lesson-page>`;
    if (name === "") return html`<lesson-index></lesson-index>`;
    if (name === "own") return html`<own-lesson .packed=${rest} .compact=${compact}></own-lesson>`;
    if (name === "from") return html`<own-lesson .address=${rest} .compact=${compact}></own-lesson>`;
    if (name === "scene") return html`<scene-page .packed=${rest} .compact=${compact}></scene-page>`;
    return problemPage("No such lesson", `There is no lesson called “${name}”.`);
  }
}

customElements.define("learn-view", LearnView);
