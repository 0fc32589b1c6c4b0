// Pulumi YAML in the editor. The parser behind its completion and hover loads on first use.
import { type CompletionSource, startCompletion } from "@codemirror/autocomplete";
import { yaml } from "@codemirror/lang-yaml";
import { indentService } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Decoration, type EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { type Engine, editorPackages } from "stackstep";
import { assistance, docs } from "./assistance.ts";

/** Both parse the text on the page, so in a longer program completion waits to be asked for. */
const MAX_UNASKED_LENGTH = 60_000;

const references = new MatchDecorator({
  regexp: /(?<!\$)\$\{[^}\n]*\}/g,
  decoration: Decoration.mark({ class: "cm-reference" }),
});

const referenceMarks = ViewPlugin.define(
  (view) => ({
    marks: references.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = references.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

const completions =
  (engineOf: () => Engine | undefined): CompletionSource =>
  async ({ state, pos, explicit }) => {
    const engine = engineOf();
    if (!engine || state.readOnly) return null;
    // After a space or a new line the list would take the Enter that was meant for the text.
    const inWord = /[\w.{:/-]/.test(state.sliceDoc(pos - 1, pos));
    if (!explicit && (!inWord || state.doc.length > MAX_UNASKED_LENGTH)) return null;
    const yaml = state.doc.toString();
    const [{ complete }, schemas] = await Promise.all([
      import("stackstep/yaml"),
      engine.listSchemas({ catalogue: true }),
    ]);
    const names = schemas.map(({ name }) => name);
    const found = await complete(yaml, pos, editorPackages(engine, yaml), names);
    // CodeMirror asks again about what was typed in the meantime only if it is given a result, even an empty one.
    const none = { from: pos, options: [] };
    if (!found) return none;
    const typed = state.sliceDoc(found.from, pos);
    if (!explicit && found.options.some(({ label, insert }) => (insert ?? label) === typed)) return none;
    return {
      from: found.from,
      options: found.options.map(({ label, detail, info, insert = label }) => ({
        label,
        ...(detail && { detail }),
        ...(info && { info: () => docs(info) }),
        apply(view: EditorView, _completion: unknown, from: number, to: number) {
          const changes = { from, to: Math.min(to + Math.max(0, found.to - pos), view.state.doc.length), insert };
          view.dispatch({ changes, selection: { anchor: from + insert.length }, userEvent: "input.complete" });
          if (/[:.] ?$/.test(insert)) startCompletion(view);
        },
      })),
    };
  };

/** A line's indent, with the dashes of its lists. */
const LEAD = /^ *(?:- +)*/;
/** A key with its value still to come, or the start of a block of text. */
const OPENS = /^(?:"[^"]*"|'[^']*'|[^\s#"'](?:[^#]|(?<! )#)*?):(?: +[|>][-+\d]*)?(?: +#.*| *)$/;

/** The grammar has nothing to indent by until a key has a value, so the line before decides. */
const indentation = indentService.of((context, position) => {
  if (context.simulatedBreak !== position) return undefined;
  const { text } = context.lineAt(position, -1);
  const [lead = ""] = LEAD.exec(text) ?? [];
  const rest = text.slice(lead.length);
  if (OPENS.test(rest)) return lead.length + context.unit;
  // After `- key: value` comes the item's next key, and after `- value` the next item.
  return /^[^\s[{]+: /.test(rest) ? lead.length : undefined;
});

export const yamlLanguage = (engineOf: () => Engine | undefined): Extension => [
  yaml(),
  indentation,
  referenceMarks,
  assistance(completions(engineOf), async (state, pos) => {
    const engine = engineOf();
    if (!engine || state.doc.length > MAX_UNASKED_LENGTH) return undefined;
    const text = state.doc.toString();
    return (await import("stackstep/yaml")).hover(text, pos, editorPackages(engine, text));
  }),
];
