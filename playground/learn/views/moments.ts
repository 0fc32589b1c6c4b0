// The provider calls, their answers and the journal's entries, in the order in which they happened.
import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { empty } from "../../ui/section.ts";
import { propertiesView } from "../../ui/values.ts";
import { narrate } from "../stepper/narration.ts";
import type { Recording } from "../stepper/recorder.ts";
import "./moments.css";
import { inline } from "./prose.ts";

/** How many moments are listed on each side of the cursor. */
const REACH = 60;
const KINDS = { run: "run", call: "call →", answer: "← answer", journal: "journal" };
/** What a request carries for the engine's sake, and that would only distract. */
const PLUMBING = new Set(["urn", "randomSeed", "operationId", "timeout", "preview", "guessed"]);

export function momentsView(recording: Recording | undefined) {
  if (!recording) return empty("Each call to a provider, its answer, and each entry in the journal will show here.");
  const { timeline } = recording;
  const { cursor, moments } = timeline;
  const first = Math.max(0, cursor - REACH);
  const indexes = Array.from({ length: Math.min(moments.length, cursor + REACH) - first }, (_, i) => first + i);
  const item = (index: number) => {
    const { kind, title, failed, data } = narrate(recording, index);
    const shown = index === cursor ? Object.entries(data ?? {}).filter(([key]) => !PLUMBING.has(key)) : [];
    return html`<li class="${kind} ${index > cursor ? "ahead" : ""}">
      <button class="summary" tabindex=${index === cursor ? 0 : -1} aria-current=${index === cursor ? "step" : nothing} @click=${() => timeline.seek(index)}>
        <span class="badge ${failed ? "error" : kind === "journal" ? "info" : ""}">${KINDS[kind]}</span>
        <span>${inline(title)}</span>
      </button>
      ${shown.length > 0 ? propertiesView(Object.fromEntries(shown)) : nothing}
    </li>`;
  };
  return html`<ol class="moments" aria-label="Calls and journal entries">${repeat(indexes, (index) => index, item)}</ol>`;
}
