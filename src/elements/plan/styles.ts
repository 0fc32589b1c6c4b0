import { css } from "lit";
import { HEADING_HEIGHT, LINE_HEIGHT } from "./row.ts";

export const planStyles = css`
  :host { height: 28rem; background: var(--_background); }
  .frame { display: flex; flex-direction: column; height: 100%; container-type: inline-size; }

  .toolbar, .chips, .find, .progress { display: flex; gap: 0.4em; align-items: center; }
  .toolbar { flex-wrap: wrap; padding: 0.55em 0.75em; border-bottom: 1px solid var(--_border); }
  .chips { flex: 100 1 auto; flex-wrap: wrap; }
  .chip { display: flex; gap: 0.25em; align-items: center; padding: 0 0.7em 0 0.45em; border-radius: 1em; font-size: 0.93em; }
  .chip[aria-pressed="true"] { border-color: var(--_accent); background: var(--_selection); box-shadow: 0 0 0 1px var(--_accent); }
  .find { flex: 1 1 16em; gap: 0.6em; font-size: 0.93em; }
  .find > input { flex: 1; width: 6em; }
  .find label { display: flex; gap: 0.2em; align-items: center; min-height: 2em; color: var(--_muted); white-space: nowrap; }
  .progress { flex-basis: 100%; font-size: 0.93em; }
  progress { flex: 1; height: 0.7em; accent-color: var(--_accent); }

  .notices { flex: none; border-bottom: 1px solid var(--_border); background: var(--_surface); }
  summary { padding: 0.4em 0.75em; color: var(--_tone); cursor: pointer; }
  .scroll { max-height: 8em; padding: 0 0.75em 0.5em; overflow: auto; }
  .messages li { display: flex; gap: 0.5em; align-items: baseline; padding: 0.15em 0; }
  .text { min-width: 0; overflow-wrap: anywhere; white-space: pre-wrap; }

  .panes { display: flex; flex: 1; flex-direction: column; min-height: 0; }
  .tree { flex: 1 1 0; min-width: 0; min-height: 5em; overflow: hidden auto; }
  .rows { position: relative; }
  .row {
    position: absolute; inset-inline: 0; padding-inline: calc(0.3em + var(--depth) * 1em) 0.75em; overflow: hidden;
    border-bottom: 1px solid color-mix(in srgb, var(--_border) 55%, transparent); white-space: nowrap; cursor: pointer;
  }
  .row:hover { background: var(--_surface); }
  .row[aria-selected="true"] { background: var(--_selection); box-shadow: inset 3px 0 var(--_accent); }
  .heading, .line { display: flex; gap: 0.4em; align-items: center; }
  .heading { height: ${HEADING_HEIGHT}em; }
  .line { height: ${LINE_HEIGHT}em; padding-inline-start: 3em; }
  .line > * { font-size: 0.88em; }
  .twisty { display: grid; flex: none; place-items: center; width: 1.2em; height: 100%; color: var(--_muted); }
  [aria-expanded="true"] .icon-chevron { rotate: 90deg; }
  .name { font-weight: 600; }
  .heading .name, .type, .clip { min-width: 0; overflow: hidden; text-overflow: ellipsis; }
  .heading .name:has(.clip) { display: flex; align-items: baseline; white-space: pre; }
  .clip { padding-block: 2px; }
  .type { flex: 1 1 0; color: var(--_muted); font-size: 0.88em; }
  .row.same .name, .row.skipped .name { font-weight: 400; }
  .row .step.same { border-color: transparent; }
  .forces, .problem { color: var(--_tone); }
  .forces { flex: none; font-weight: 600; }
  @media (prefers-reduced-motion: no-preference) { .icon-running { animation: turn 1s linear infinite; } }
  @keyframes turn { to { rotate: 1turn; } }

  .details {
    display: grid; flex: 0 1 auto; gap: 0.7em; align-content: start; grid-template-columns: minmax(0, 1fr);
    max-height: 58%; padding: 0 0.9em 0.9em; overflow: auto; overflow-wrap: anywhere;
    border-top: 1px solid var(--_border); background: var(--_surface);
  }
  .title {
    position: sticky; top: 0; display: flex; gap: 0.5em; align-items: center; padding-top: 0.45em; background: inherit;
  }
  button.close { margin-inline: auto -0.6em; color: var(--_muted); }
  .label { display: block; color: var(--_muted); font-size: 0.8em; letter-spacing: 0.04em; text-transform: uppercase; }
  .chain li { position: relative; padding: 0.1em 0 0.1em 1.2em; }
  .chain li::before { position: absolute; left: 0; color: var(--_muted); content: "↳" / ""; }
  .chain li:first-child { padding-left: 0; &::before { content: none; } }
  .chain code, .offer code { font-weight: 600; }
  button.jump { min-height: 1.75em; padding: 0 0.3em; font-size: 0.93em; text-decoration: underline; }
  .offer {
    display: flex; flex-wrap: wrap; gap: 0.5em; align-items: center; padding: 0.6em 0.75em;
    border: 1px solid var(--_accent); border-radius: var(--_radius); background: var(--_background);
  }
  .offer p { flex: 1 1 16em; }

  @container (min-width: 60em) {
    .panes { flex-direction: row; }
    .details { flex: 0 0 45%; max-height: none; border-top: 0; border-inline-start: 1px solid var(--_border); }
  }
  @media (forced-colors: active) {
    .row[aria-selected="true"], .chip[aria-pressed="true"] { outline: 2px solid Highlight; outline-offset: -2px; }
  }
`;
