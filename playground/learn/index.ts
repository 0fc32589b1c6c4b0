// The lessons and the stepper. The shell loads this for routes under `#/learn`.
import { html } from "lit";
import { keyed } from "lit/directives/keyed.js";
import "stackstep/elements";
import { LightElement } from "../ui/element.ts";
import "./drill/drill-page.ts";
import "./learn.css";
import { LESSONS } from "./lesson/catalogue.ts";
import "./views/lesson-index.ts";
import "./views/lesson-page.ts";
import "./views/own-lesson.ts";
import { problemPage } from "./views/page.ts";
import "./views/scene-page.ts";

class LearnView extends LightElement {
  static override properties = { route: {} };
  /** What follows `#/learn`. */
  declare route: string | undefined;

  protected override render() {
    return keyed(this.route, this.#page());
  }

  #page() {
    const [, name = "", rest = ""] = /^\/?([^/]*)\/?(.*)$/s.exec(this.route ?? "") ?? [];
    const lesson = LESSONS.get(name);
    if (lesson) return html`<lesson-page .lesson=${lesson} .name=${name}></lesson-page>`;
    if (name === "") return html`<lesson-index></lesson-index>`;
    if (name === "drill") return html`<drill-page .seed=${rest}></drill-page>`;
    if (name === "own") return html`<own-lesson .packed=${rest}></own-lesson>`;
    if (name === "from") return html`<own-lesson .address=${rest}></own-lesson>`;
    if (name === "scene") return html`<scene-page .packed=${rest}></scene-page>`;
    return problemPage("No such lesson", `There is no lesson called “${name}”.`);
  }
}

customElements.define("learn-view", LearnView);
