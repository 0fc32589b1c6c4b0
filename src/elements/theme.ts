import { css } from "lit";

/** The public properties, with defaults that follow the inherited `color-scheme`, and what the elements share. */
export const theme = css`
  :host {
    --_text: var(--stackstep-text, light-dark(#1d2430, #e4e8ee));
    --_muted: var(--stackstep-muted, light-dark(#566072, #a3adbd));
    --_background: var(--stackstep-background, light-dark(#ffffff, #171b22));
    --_surface: var(--stackstep-surface, light-dark(#f5f6f8, #1f242d));
    --_border: var(--stackstep-border, light-dark(#d9dde4, #353c49));
    --_accent: var(--stackstep-accent, light-dark(#3651c9, #9db1ff));
    --_selection: var(--stackstep-selection, light-dark(#ebefff, #252e4a));
    --_create: var(--stackstep-create, light-dark(#146c36, #6fd394));
    --_update: var(--stackstep-update, light-dark(#805400, #e8bd5a));
    --_replace: var(--stackstep-replace, light-dark(#8730ae, #d9a2f5));
    --_delete: var(--stackstep-delete, light-dark(#b3261e, #ff9a91));
    --_read: var(--stackstep-read, light-dark(#0b6483, #74c9e8));
    --_warning: var(--stackstep-warning, light-dark(#805400, #e8bd5a));
    --_radius: var(--stackstep-radius, 6px);
    --_mono: var(--stackstep-font-mono, ui-monospace, SFMono-Regular, Menlo, Consolas, monospace);
    --_tone: var(--_muted);
    display: block;
    color: var(--_text);
    font: var(--stackstep-font-size, 0.875rem) / 1.45 var(--stackstep-font, system-ui, sans-serif);
    text-align: start;
  }
  :host([hidden]) { display: none; }
  :host, * { box-sizing: border-box; }
  :focus-visible { outline: 2px solid var(--_accent); outline-offset: -2px; }

  .create, .add { --_tone: var(--_create); }
  .update { --_tone: var(--_update); }
  .replace { --_tone: var(--_replace); }
  .delete, .error, .failed { --_tone: var(--_delete); }
  .read, .import, .refresh, .state { --_tone: var(--_read); }
  .warning { --_tone: var(--_warning); }
  .same, .discard, .skipped, .info { --_tone: var(--_muted); }

  p, ol, ul, h3 { margin: 0; padding: 0; }
  ol, ul { list-style: none; }
  code { font: 0.93em var(--_mono); }
  .muted { color: var(--_muted); }
  .empty { margin: auto; padding: 2em 1em; color: var(--_muted); text-align: center; }
  .icon { flex: none; width: 1em; height: 1em; vertical-align: -0.14em; }
  .glyph { flex: none; width: 1.1em; color: var(--_tone); font: 700 1em var(--_mono); text-align: center; }
  .tag {
    flex: none; padding: 0 0.5em; border: 1px solid color-mix(in srgb, var(--_tone) 45%, transparent);
    border-radius: 1em; color: var(--_tone); font-size: 0.86em; white-space: nowrap;
  }
  .tag.may { border-style: dashed; border-color: var(--_tone); }
  .token {
    padding: 0 0.35em; border: 1px dashed var(--_muted); border-radius: 4px;
    color: var(--_muted); font-style: italic; white-space: nowrap;
  }

  button, input { color: inherit; font: inherit; }
  button, input[type="search"] {
    min-height: 2em; padding: 0.15em 0.7em; border: 1px solid var(--_border); border-radius: var(--_radius);
    background: var(--_background);
  }
  input::placeholder { color: var(--_muted); opacity: 1; }
  input[type="checkbox"] { accent-color: var(--_accent); }
  button { cursor: pointer; }
  button:hover { background: var(--_surface); }
  button.plain { border-color: transparent; background: none; color: var(--_accent); }
`;
