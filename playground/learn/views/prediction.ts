// Asks the learner to predict a plan, and shows how they did.
import { html, nothing } from "lit";
import { icon } from "../../ui/icons.ts";
import type { Verdict } from "../lesson/check.ts";
import { type Guess, type Lesson, PREDICTABLE } from "../lesson/format.ts";
import { inline, prose } from "./prose.ts";

const wordOf = (op: string | undefined) => (op === "same" ? "no change" : (op ?? "no step"));

export function predictionForm(
  { question, resources }: NonNullable<Lesson["predict"]>,
  ready: boolean,
  submit: (guesses: Map<string, Guess>) => void,
) {
  const onSubmit = (event: SubmitEvent) => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    submit(new Map(resources.map((name, i) => [name, form.get(`guess-${i}`) as Guess])));
  };
  const row = (name: string, i: number) =>
    html`<label class="guess line spread"><code>${name}</code>
      <select name="guess-${i}" aria-label="Step for ${name}" required>
        <option value="">Choose…</option>
        ${PREDICTABLE.map((op) => html`<option value=${op}>${wordOf(op)}</option>`)}
      </select>
    </label>`;
  return html`<form class="guide-part card column" @submit=${onSubmit}>
    <h2>Predict</h2>
    ${prose(question)} ${resources.map(row)}
    <div><button class="primary" ?disabled=${!ready}>Show the plan</button></div>
  </form>`;
}

/** A wrong guess is given the engine's reasons and, with `allReasons`, a right one too. */
export function verdictsView(verdicts: readonly Verdict[], allReasons = false) {
  const line = ({ resource, guess, actual, right, why }: Verdict) =>
    html`<li class=${right ? "met" : "missed"}>
      ${icon(right ? "check" : "close")}
      <span>
        <span class="sr-only">${right ? "Right:" : "Wrong:"}</span>
        <code>${resource}</code>: ${actual?.certainty === "may" ? "may " : ""}${wordOf(actual?.op)}
        ${right ? nothing : html`<span class="muted">(you said ${wordOf(guess)})</span>`}
        ${right && !allReasons ? nothing : html`<small>${inline(why.join(" "))}</small>`}
      </span>
    </li>`;
  return html`<div class="guide-part card column verdicts" tabindex="-1">
    <h2>You predicted ${verdicts.filter(({ right }) => right).length} of ${verdicts.length}</h2>
    <ul class="checklist">${verdicts.map(line)}</ul>
    ${allReasons ? nothing : html`<p class="muted">Select a resource in the plan to read the engine's reasons.</p>`}
  </div>`;
}
