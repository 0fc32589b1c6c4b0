// One lesson: its text and its task, beside the stack that it works on.
import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { describeRule } from "../../policies/rules.ts";
import { compact } from "../../routes.ts";
import { LightElement } from "../../ui/element.ts";
import { icon } from "../../ui/icons.ts";
import { attempt, dismissToast, messageView, notice } from "../../ui/notices.ts";
import { action } from "../../ui/section.ts";
import { plural } from "../../ui/values.ts";
import { play, startLesson } from "../lesson/actions.ts";
import { LESSONS } from "../lesson/catalogue.ts";
import { evidenceOf, judge, type Standing, standingIn, type Verdict } from "../lesson/check.ts";
import type { Guess, Lesson } from "../lesson/format.ts";
import { OWN, type Progress, recordProgress } from "../lesson/progress.ts";
import "./guide.css";
import { backLink, focusHeading, pageActions, problemPage, waiting } from "./page.ts";
import { predictionForm, verdictsView } from "./prediction.ts";
import { progressBadges } from "./progress-badges.ts";
import { inline, prose } from "./prose.ts";
import { Sandbox } from "./sandbox.ts";
import "./work-bench.ts";

/** A longer address would crowd the storage that progress is kept in. */
const LONGEST_KEPT_ROUTE = 20_000;

class LessonPage extends LightElement {
  static override properties = { lesson: { attribute: false }, name: {}, findings: { attribute: false } };
  declare lesson: Lesson;
  /** Its key in the learner's progress. */
  declare name: string;
  /** Of a teacher's lesson: what is wrong with its file. */
  declare findings: readonly string[] | "checking" | undefined;

  readonly #sandbox = new Sandbox(this, (engine) => startLesson(engine, this.lesson));
  #verdicts: readonly Verdict[] | undefined;
  #standing: Standing | undefined;
  #solution: "unused" | "playing" | "played" = "unused";

  protected override firstUpdated() {
    focusHeading(this);
  }

  protected override willUpdate() {
    const { recorder } = this.#sandbox;
    if (!recorder?.session.settled || this.#standing?.passed) return;
    this.#standing = standingIn(this.lesson, evidenceOf(recorder), this.#standing);
    if (this.#standing.passed) this.#record({ task: this.#solution === "unused" ? "done" : "shown" });
  }

  #record(progress: Progress) {
    const route = location.hash.replace("#/learn", "");
    const isKept = this.name.startsWith(OWN) && route.length <= LONGEST_KEPT_ROUTE;
    recordProgress(this.name, { ...progress, ...(isKept && { route }) });
  }

  protected override updated() {
    const outcome = this.querySelector<HTMLElement>(".outcome");
    if (!outcome || outcome.dataset.seen) return;
    outcome.dataset.seen = "true";
    // Only the guide's own column moves. Where it has none, the learner's place in the page is left alone.
    const guide = this.querySelector(".guide") as HTMLElement;
    guide.scrollTop = outcome.offsetTop + outcome.offsetHeight - guide.clientHeight + 16;
  }

  #reset() {
    dismissToast();
    this.#standing = undefined;
    this.#solution = "unused";
    return this.#sandbox.reset();
  }

  async #playSolution() {
    const recorder = await this.#reset();
    if (!recorder) return;
    this.#solution = "playing";
    await attempt(() =>
      play(recorder, this.lesson.solution.actions, ["solution", "actions"]).catch((error) => {
        if (recorder === this.#sandbox.recorder) throw error;
      }),
    );
    if (recorder === this.#sandbox.recorder) this.#solution = "played";
    this.requestUpdate();
  }

  #predict = async (guesses: Map<string, Guess>) => {
    this.#verdicts = judge(guesses, this.#sandbox.recorder?.session.planner.result?.changes ?? []);
    this.#record({ predicted: [this.#verdicts.filter(({ right }) => right).length, guesses.size] });
    this.requestUpdate();
    await this.updateComplete;
    this.querySelector<HTMLElement>(".verdicts")?.focus();
  };

  protected override render() {
    const { lesson } = this;
    const { recorder, problem } = this.#sandbox;
    if (problem) return problemPage(lesson.title, problem, this.#findings());
    const predict = this.#verdicts ? undefined : lesson.predict;
    const number = [...LESSONS.keys()].indexOf(this.name) + 1;
    return html`
      <section class="guide column" aria-label="Lesson" tabindex="0">
        <div class="row spread" ?hidden=${compact}>
          ${backLink}
          <span class="note">${number > 0 ? `${number} of ${LESSONS.size}` : "A teacher's lesson"}</span>
        </div>
        <h1 tabindex="-1">${lesson.title}</h1>
        <div class="row progress">${progressBadges(this.name)}</div>
        ${this.#findings()} ${prose(lesson.text)} ${this.#policies()}
        ${this.#verdicts ? verdictsView(this.#verdicts) : nothing}
        ${predict ? predictionForm(predict, recorder?.session.settled === true, this.#predict) : this.#task()}
        <div class="row">${pageActions(lesson.title, () => this.#reset())}</div>
      </section>
      ${
        recorder
          ? html`<work-bench class="stacked" .session=${recorder.session} .recorder=${recorder} .concealed=${predict !== undefined}
              .locked=${this.#solution === "playing"} .tally=${predict ? undefined : this.#tally()}></work-bench>`
          : waiting("Setting the scene…")
      }`;
  }

  #tally(): string {
    const { met = [], passed, mistake } = this.#standing ?? {};
    if (passed) return "Task done";
    return mistake?.final ? "Task: reset needed" : `Task: ${met.filter(Boolean).length} of ${this.lesson.check.length}`;
  }

  #findings() {
    const { findings } = this;
    if (!findings) return nothing;
    if (findings === "checking")
      return html`<p class="note line findings" role="status">${icon("spinner")}Checking the lesson…</p>`;
    if (findings.length === 0)
      return html`<p class="note findings" role="status">Checked: its task is open at the start, and its solution passes.</p>`;
    const body = html`<strong>This lesson's file has ${plural(findings.length, "problem")}:</strong>
      <ul>${findings.map((finding) => html`<li>${messageView(finding)}</li>`)}</ul>`;
    return html`<div class="findings" role="alert">${notice("warn", body)}</div>`;
  }

  #policies() {
    const rules = this.lesson.policies?.map(
      (rule) =>
        html`<li><span class="badge">${rule.level}</span> <code>${rule.type}</code>: ${describeRule(rule)}</li>`,
    );
    return rules ? html`<ul class="rules" aria-label="Policies">${rules}</ul>` : nothing;
  }

  #task() {
    const { task, check, hint, solution } = this.lesson;
    const { met = [], passed, mistake } = this.#standing ?? {};
    const item = ({ say }: Lesson["check"][number], i: number) =>
      html`<li class=${met[i] ? "met" : ""}>
        ${met[i] ? icon("check") : html`<span class="unmet"></span>`}
        <span><span class="sr-only">${met[i] ? "Done:" : "To do:"}</span> ${inline(say)}</span>
      </li>`;
    return html`
      <div class="guide-part card column">
        <h2>Your task</h2>
        ${prose(task)}
        <ul class="checklist task">${check.map(item)}</ul>
      </div>
      <div role="status" class="outcome-place">${passed ? this.#outcome() : mistake && this.#mistake(mistake)}</div>
      <details><summary>Hint</summary><div class="column">${prose(hint)}</div></details>
      <details>
        <summary>Solution</summary>
        <div class="column">
          ${prose(solution.text)}
          <div><button class="small" @click=${() => this.#playSolution()}>${icon("play")}Reset and play it</button></div>
        </div>
      </details>`;
  }

  #mistake({ say, final }: NonNullable<Standing["mistake"]>) {
    const body = html`${final ? html`<strong>This task can no longer be finished.</strong> ` : nothing}${inline(say)}`;
    const again = action("Reset the lesson", () => this.#reset(), "refresh");
    return keyed(say, html`<div class="outcome mistake">${notice("warn", body, final ? again : nothing)}</div>`);
  }

  #outcome() {
    const all = [...LESSONS];
    const at = all.findIndex(([name]) => name === this.name);
    const [name, next] = (at >= 0 && !compact && all[at + 1]) || [];
    const body = html`<div class="column">
      <strong>${this.#solution === "unused" ? "Well done." : "That is the solution."}</strong>
      ${prose(this.lesson.takeaway ?? "")}
      ${next && html`<div><a class="learn-go" href="#/learn/${name}">Next: ${next.title}${icon("next")}</a></div>`}
    </div>`;
    return html`<div class="outcome">${notice("good", body)}</div>`;
  }
}

customElements.define("lesson-page", LessonPage);
