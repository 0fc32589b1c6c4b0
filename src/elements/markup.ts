// Sentences and values as markup.
import { html } from "lit";
import type { Piece } from "./diff/value-text.ts";

/** A sentence whose names stand in backticks. */
export const prose = (text: string) =>
  text.split(/`([^`]*)`/).map((part, i) => (i % 2 === 1 ? html`<code>${part}</code>` : part));

const TITLES = {
  unknown: "Not known until the update runs",
  secret: "A secret value",
  hidden: "The resource hides this value from diffs",
};

export const showPieces = (pieces: readonly Piece[]) =>
  pieces.map((piece) =>
    typeof piece === "string" ? piece : html`<span class="token" title=${TITLES[piece.token]}>${piece.token}</span>`,
  );
