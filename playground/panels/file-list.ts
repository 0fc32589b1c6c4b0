// The list of a program's files, above an editor.
import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import type { Diagnostic } from "stackstep";
import { PROJECT_FILE } from "../editor/file-kinds.ts";
import type { Draft } from "../scene/draft.ts";
import { isTypeScript, sourcesOf } from "../scene/program-text.ts";
import { icon } from "../ui/icons.ts";
import { attempt } from "../ui/notices.ts";

/** More files than this are in a menu. */
const MAX_BUTTONS = 7;

export interface FileList {
  readonly file: string;
  readonly diagnostics?: readonly Diagnostic[] | undefined;
  choose(path: string): void;
  readonly addFile?: (() => unknown) | undefined;
}

/** The chosen file if the program has it, or else the one that the program starts in. */
export function fileToShow(draft: Draft, chosen: string | undefined): string {
  const sources = sourcesOf(draft);
  return sources.find((path) => path === chosen) ?? sources[0] ?? PROJECT_FILE;
}

export function fileList(draft: Draft, { file, diagnostics = [], choose, addFile }: FileList) {
  const paths = sourcesOf(draft);
  const hasScripts = isTypeScript(draft);
  if (paths.length === 1 && !hasScripts) return nothing;
  const faulty = new Set(diagnostics.map(({ severity, range }) => severity === "error" && range?.file));
  const button = (path: string) =>
    html`<button class="quiet small file" aria-pressed=${path === file} @click=${() => choose(path)}>
      ${faulty.has(path) ? html`${icon("error")}<span class="sr-only">Errors in</span>` : nothing}${path}
    </button>`;
  const menu = () =>
    html`<select class="small" aria-label="File" @change=${(event: Event) => choose((event.target as HTMLSelectElement).value)}>
        ${paths.map((path) => html`<option value=${path} .selected=${live(path === file)}>${path}</option>`)}
      </select>
      ${paths.filter((path) => faulty.has(path)).map(button)}`;
  return html`<div class="file-list" role="group" aria-label="The program's files">
    ${paths.length > MAX_BUTTONS ? menu() : paths.map(button)}
    ${
      addFile && hasScripts
        ? html`<button class="quiet small" aria-label="New file" title="New file" @click=${() => attempt(addFile)}>${icon("plus")}</button>`
        : nothing
    }
  </div>`;
}
