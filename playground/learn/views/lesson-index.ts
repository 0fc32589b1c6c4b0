// The list of lessons, with the learner's progress.
import { html, nothing } from "lit";
import { ask } from "../../ui/dialog.ts";
import { LightElement } from "../../ui/element.ts";
import { field, text } from "../../ui/forms.ts";
import { icon } from "../../ui/icons.ts";
import { messageOf, notice } from "../../ui/notices.ts";
import { LESSONS } from "../lesson/catalogue.ts";
import type { Lesson } from "../lesson/format.ts";
import { lessonAddress, routeOfFile } from "../lesson/own.ts";
import { clearProgress, OWN, ownLessonIds, progressOf } from "../lesson/progress.ts";
import { focusHeading } from "./page.ts";
import { progressBadges } from "./progress-badges.ts";
import { inline } from "./prose.ts";

function card([name, lesson]: [string, Lesson], index: number) {
  return html`<li>
    <a class="card lesson-card" href="#/learn/${name}">
      <span class="lesson-number" aria-hidden="true">${index + 1}</span>
      <span class="column">
        <strong>${lesson.title}</strong>
        <span class="muted">${inline(lesson.summary ?? "")}</span>
        <span class="row">${lesson.files ? html`<span class="badge info">TypeScript</span>` : nothing}${progressBadges(name)}</span>
      </span>
    </a>
  </li>`;
}

function ownCard(id: string) {
  const { route } = progressOf(id);
  return html`<li>
    <a class="card lesson-card" href=${route ? `#/learn${route}` : nothing}>
      <span class="column"><strong>${id.slice(OWN.length)}</strong><span class="row">${progressBadges(id)}</span></span>
    </a>
  </li>`;
}

class LessonIndex extends LightElement {
  static override properties = { problem: { state: true } };
  declare private problem: string | undefined;

  protected override firstUpdated() {
    focusHeading(this);
  }

  protected override render() {
    const names = [...LESSONS.keys()];
    const done = names.filter((name) => progressOf(name).task === "done").length;
    const own = ownLessonIds();
    const begun = [...names, ...own].some((name) => Object.keys(progressOf(name)).length > 0);
    const next = names.find((name) => !progressOf(name).task);
    return html`<div class="learn-sheet wide column">
      <h1 tabindex="-1">Learn how the engine thinks</h1>
      <p class="learn-lead">
        Short lessons on what an infrastructure engine will do, and why. Each runs the real engine against a simulated
        cloud in this tab. You can stop it between any two calls, break things, and scrub back.
      </p>
      <div class="row">
        ${next && html`<a class="learn-go" href="#/learn/${next}">${begun ? "Continue" : "Start"}${icon("next")}</a>`}
        <span class="muted grow">${done} of ${names.length} done</span>
        ${begun ? html`<button class="quiet small" @click=${this.forget}>Clear progress…</button>` : nothing}
      </div>
      <ol class="lesson-cards">${[...LESSONS].map(card)}</ol>
      ${own.length > 0 ? html`<h2>Your teachers' lessons</h2><ul class="lesson-cards">${own.map(ownCard)}</ul>` : nothing}
      <h2>Practise</h2>
      <p class="muted">A new stack and a new edit each time. You predict the plan, and the engine gives its reasons.</p>
      <div><a class="learn-go" href="#/learn/drill">Open the drill${icon("next")}</a></div>
      <h2>Teach your own</h2>
      <p class="muted">A lesson is one YAML file. Open one to check it, try it, and get a link or an iframe for your class.</p>
      <div class="row">
        <button @click=${() => this.querySelector("input")?.click()}>${icon("upload")}Open a lesson file…</button>
        <button @click=${this.askAddress}>${icon("link")}Open from an address…</button>
        <input type="file" hidden aria-label="Lesson file" accept=".yaml,.yml,.json,.txt" @change=${this.openFile} />
      </div>
      <div role="alert">${this.problem && notice("error", this.problem)}</div>
    </div>`;
  }

  private async openFile(event: Event) {
    const input = event.target as HTMLInputElement;
    const [file] = input.files ?? [];
    try {
      if (file) location.hash = `#/learn${await routeOfFile(file)}`;
    } catch (error) {
      this.problem = messageOf(error);
    }
    // So that the same file, once fixed, can be chosen again.
    input.value = "";
  }

  private askAddress() {
    void ask({
      title: "Open a lesson from an address",
      body: field("Address of the lesson file", "address", { required: true, placeholder: "https://" }),
      confirm: "Open",
      submit(form) {
        location.hash = `#/learn/from/${encodeURIComponent(lessonAddress(text(form, "address")).href)}`;
      },
    });
  }

  private async forget() {
    const body = html`<p>Every lesson will show as not yet done.</p>`;
    await ask({ title: "Clear your progress?", body, confirm: "Clear", danger: true, submit: clearProgress });
    this.requestUpdate();
  }
}

customElements.define("lesson-index", LessonIndex);
