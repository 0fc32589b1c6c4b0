// A teacher's lesson, from `packed` (its text, in the link) or from `address` (a URL, escaped).
import { html } from "lit";
import { LightElement } from "../../ui/element.ts";
import { messageOf } from "../../ui/notices.ts";
import type { Lesson } from "../lesson/format.ts";
import { lessonAddress, lessonAt, lessonInLink } from "../lesson/own.ts";
import { backLink, problemPage, waiting } from "./page.ts";

export class OwnLesson extends LightElement {
  static override properties = {
    packed: {},
    address: {},
    lesson: { state: true },
    problem: { state: true },
    foreign: { state: true },
  };
  declare packed: string | undefined;
  declare address: string | undefined;
  declare private lesson: Lesson | undefined;
  declare private problem: string | undefined;
  /** An address on another site. A link alone must not make this browser call a server. */
  declare private foreign: URL | undefined;

  override connectedCallback() {
    super.connectedCallback();
    void this.load(async () => {
      if (this.address === undefined) return lessonInLink(this.packed ?? "");
      const url = lessonAddress(decodeURIComponent(this.address));
      if (url.origin === location.origin) return lessonAt(url);
      this.foreign = url;
      return undefined;
    });
  }

  private async load(read: () => Promise<Lesson | undefined>) {
    this.foreign = undefined;
    try {
      this.lesson = await read();
    } catch (error) {
      this.problem = messageOf(error);
    }
  }

  protected override render() {
    const { lesson, problem, foreign } = this;
    if (problem) return problemPage("This lesson cannot be opened", problem);
    if (lesson) return html`<lesson-page .lesson=${lesson} .name=${`own/${lesson.title}`}></lesson-page>`;
    if (!foreign) return waiting("Opening the lesson…");
    return html`<div class="learn-sheet column">
      ${backLink}
      <h1>A lesson from ${foreign.host}</h1>
      <p>This link points to <code>${foreign.href}</code>. A lesson is only data, and runs against a simulated cloud.</p>
      <div><button class="primary" @click=${() => this.load(() => lessonAt(foreign))}>Fetch the lesson</button></div>
    </div>`;
  }
}

customElements.define("own-lesson", OwnLesson);
