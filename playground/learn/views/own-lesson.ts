// A teacher's lesson, from `packed` (its text, in the link) or from `address` (a URL, escaped).
import { html } from "lit";
import { openEngine } from "stackstep";
import { compact } from "../../routes.ts";
import { LightElement } from "../../ui/element.ts";
import { messageOf } from "../../ui/notices.ts";
import { audit } from "../lesson/audit.ts";
import { lessonAddress, lessonAt, lessonInLink } from "../lesson/own.ts";
import type { LessonFile } from "../lesson/parse.ts";
import { OWN } from "../lesson/progress.ts";
import { backLink, problemPage, waiting } from "./page.ts";

class OwnLesson extends LightElement {
  static override properties = {
    packed: {},
    address: {},
    file: { state: true },
    findings: { state: true },
    problem: { state: true },
    foreign: { state: true },
  };
  declare packed: string | undefined;
  declare address: string | undefined;
  declare private file: LessonFile | undefined;
  /** What is wrong with the lesson, once it has been played through. It opens all the same. */
  declare private findings: readonly string[] | "checking" | undefined;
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

  private async load(read: () => Promise<LessonFile | undefined>) {
    this.foreign = undefined;
    try {
      this.file = await read();
      // A frame is for a class, who can mend nothing.
      if (!this.file || compact) return;
      this.findings = "checking";
      this.findings = await audit(this.file, () => openEngine({ storage: "memory" })).catch((error) => [
        messageOf(error),
      ]);
    } catch (error) {
      this.problem = messageOf(error);
    }
  }

  protected override render() {
    const { file, findings, problem, foreign } = this;
    if (problem) return problemPage("This lesson cannot be opened", problem);
    if (file)
      return html`<lesson-page .lesson=${file.lesson} .name=${OWN + file.lesson.title} .findings=${findings}></lesson-page>`;
    if (!foreign) return waiting("Opening the lesson…");
    return html`<div class="learn-sheet column">
      ${backLink}
      <h1>A lesson from ${foreign.host}</h1>
      <p>This link points to <code>${foreign.href}</code>. It runs against a simulated cloud, and any code in it is kept in a sandbox.</p>
      <div><button class="primary" @click=${() => this.load(() => lessonAt(foreign))}>Fetch the lesson</button></div>
    </div>`;
  }
}

customElements.define("own-lesson", OwnLesson);
