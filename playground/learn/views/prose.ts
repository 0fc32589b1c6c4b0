// A lesson's text. It knows paragraphs, lists, fenced code, `code` and **bold**. All else is shown as written.
import { html } from "lit";

export const inline = (text: string) =>
  text.split(/(`[^`]+`|\*\*[^*]+\*\*)/).map((part, i) => {
    if (i % 2 === 0) return part;
    return part.startsWith("`") ? html`<code>${part.slice(1, -1)}</code>` : html`<strong>${part.slice(2, -2)}</strong>`;
  });

function block(text: string) {
  if (!text.startsWith("- ")) return html`<p>${inline(text)}</p>`;
  return html`<ul>${text
    .slice(2)
    .split("\n- ")
    .map((item) => html`<li>${inline(item)}</li>`)}</ul>`;
}

export const prose = (text: string) =>
  text.split(/^```.*$/m).map((part, i) =>
    i % 2 === 1
      ? html`<pre>${part.replace(/^\n/, "").trimEnd()}</pre>`
      : part
          .split(/\n[ \t]*\n/)
          .map((piece) => piece.trim())
          .filter(Boolean)
          .map(block),
  );
