// A run's errors, warnings and other messages, as lists.
import { html, nothing } from "lit";
import type { Diagnostic } from "../../model/source.ts";
import { icon } from "../icons.ts";
import { prose } from "../markup.ts";
import { count, plural, shortName } from "../wording.ts";

const MOST_MESSAGES = 200;
const LONGEST_MESSAGE = 10_000;

const levelOf = ({ severity }: Diagnostic) => (severity === "error" || severity === "warning" ? severity : "info");
const LEVELS = ["error", "warning", "info"] as const;

/** One with a code is the engine's, whose names stand in backticks. A program's own text is shown as it is. */
export function messageText({ message, code }: Diagnostic, most: number) {
  const text = message.length > most ? `${message.slice(0, most)}…` : message.trim();
  return code ? prose(text) : text;
}

/** Errors first, so that the limit never hides one behind chatter. */
export function messageList(messages: readonly Diagnostic[], named: boolean) {
  const sorted = LEVELS.flatMap((level) => messages.filter((message) => levelOf(message) === level));
  const rest = sorted.length - MOST_MESSAGES;
  return html`<ul class="messages">
    ${sorted.slice(0, MOST_MESSAGES).map((diagnostic) => {
      const { urn, range } = diagnostic;
      const file = range?.file !== "Pulumi.yaml" && range?.file;
      const place = [named && urn && shortName(urn), file, range && `line ${range.start.line}`]
        .filter(Boolean)
        .join(", ");
      const text = messageText(diagnostic, LONGEST_MESSAGE);
      return html`<li>
        <span class="tag ${levelOf(diagnostic)}">${levelOf(diagnostic)}</span>
        <span class="text">${place ? html`<b>${place}: </b>` : nothing}${text}</span>
      </li>`;
    })}
    ${rest > 0 ? html`<li class="muted">and ${count(rest)} more</li>` : nothing}
  </ul>`;
}

/** All of a run's messages, open if one is an error. */
export function messagesView(messages: readonly Diagnostic[]) {
  if (messages.length === 0) return nothing;
  const totals = LEVELS.map((level) => ({ level, n: messages.filter((message) => levelOf(message) === level).length }));
  const present = totals.filter(({ n }) => n > 0);
  const worst = present[0]?.level;
  return html`<details class="notices" ?open=${worst === "error"}>
    <summary class=${worst ?? ""}>
      ${worst === "info" ? nothing : icon("alert")}
      ${present.map(({ level, n }) => plural(n, level === "info" ? "message" : level)).join(", ")}
    </summary>
    <div class="scroll" tabindex="0" role="group" aria-label="Messages">${messageList(messages, true)}</div>
  </details>`;
}
