// How completion and hover look and are used, in any language.
import { acceptCompletion, autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { type EditorState, type Extension, Prec } from "@codemirror/state";
import { hoverTooltip, keymap } from "@codemirror/view";
import type { Hover } from "stackstep/yaml";

export function docs(text: string, title?: string): HTMLElement {
  const box = Object.assign(document.createElement("div"), { className: "editor-docs" });
  if (title) box.append(Object.assign(document.createElement("code"), { textContent: title }));
  box.append(text);
  return box;
}

export const assistance = (
  completions: CompletionSource,
  hover: (state: EditorState, pos: number) => Promise<Hover | undefined>,
): Extension => [
  autocompletion({ override: [completions], icons: false }),
  Prec.high(keymap.of([{ key: "Tab", run: acceptCompletion }])),
  hoverTooltip(async ({ state }, pos) => {
    const found = await hover(state, pos);
    return found ? { pos: found.from, end: found.to, create: () => ({ dom: docs(found.text, found.title) }) } : null;
  }),
];
