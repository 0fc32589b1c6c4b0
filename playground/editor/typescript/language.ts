// TypeScript in the editor: its colours, and completion, hover and type errors from the language service.
import type { CompletionSource } from "@codemirror/autocomplete";
import { javascript } from "@codemirror/lang-javascript";
import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { messageOf, notify } from "../../ui/notices.ts";
import { assistance, docs } from "../assistance.ts";
import { isScript } from "../file-kinds.ts";
import { showMarks } from "../marks.ts";
import { languageService } from "./client.ts";
import type { Texts } from "./host.ts";

const CHECK_PAUSE_MS = 400;

export interface CodeProject {
  /** Its code, by path. */
  texts(): Texts;
  /** Of the packages that are not built in. It gives the same object for as long as they are the same. */
  declarations(): Promise<Texts>;
}

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--replace)" },
  { tag: [tags.string, tags.regexp, tags.special(tags.string)], color: "var(--create)" },
  { tag: tags.number, color: "var(--update)" },
  { tag: [tags.typeName, tags.className], color: "var(--read)" },
]);

let declared: Texts | undefined;
let lastFailure: string | undefined;

/** Says it once, and not at every keystroke. */
function failed(error: unknown): undefined {
  const message = messageOf(error);
  if (message !== lastFailure) notify(`The editor has no completion or type errors. ${message}`, "warn");
  lastFailure = message;
  return undefined;
}

/** With no project it only colours. */
export function typeScriptLanguage(file: string, projectOf: () => CodeProject | undefined) {
  type Service = Awaited<ReturnType<typeof languageService>>;
  async function ask<T>(
    state: EditorState,
    call: (service: Service, question: { texts: Texts; file: string }) => Promise<T>,
  ) {
    const project = projectOf();
    if (!project || !isScript(file)) return undefined;
    try {
      const [service, declarations] = await Promise.all([languageService(), project.declarations()]);
      if (declarations !== declared) void service.setDeclarations(declarations);
      declared = declarations;
      return await call(service, { file, texts: { ...project.texts(), [file]: state.doc.toString() } });
    } catch (error) {
      return failed(error);
    }
  }

  const completions: CompletionSource = async (context) => {
    const { state, pos, explicit } = context;
    // After a space or a new line the list would take the Enter that was meant for the text.
    if (state.readOnly || (!explicit && !context.matchBefore(/[\w$.]|(?:[:=(,]|from) *["'][\w@./-]*/))) return null;
    const found = await ask(state, (service, question) => service.complete(question, pos));
    if (!found) return null;
    const from = found.from ?? context.matchBefore(/[\w$]*/)?.from ?? pos;
    return {
      from,
      validFor: /^[\w$]*$/,
      options: found.options.map(({ label, insert, from: start = from, detail, rank }) => ({
        label,
        detail,
        boost: -rank,
        info: async () => {
          const about = await ask(state, (service, question) => service.describe(question, pos, label));
          return about ? docs(about.text, about.title) : null;
        },
        apply(view: EditorView, _completion: unknown, _from: number, to: number) {
          const changes = { from: start, to, insert };
          view.dispatch({ changes, selection: { anchor: start + insert.length }, userEvent: "input.complete" });
        },
      })),
    };
  };

  let timer: ReturnType<typeof setTimeout> | undefined;
  let checks = Promise.resolve();
  let newest = 0;

  /** One check runs at a time, and of those that wait only the newest. */
  function checkTypes(view: EditorView): void {
    const mine = ++newest;
    const check = async () => {
      const { state } = view;
      const problems = mine === newest && (await ask(state, (service, question) => service.problems(question)));
      if (!problems || view.state.doc !== state.doc) return;
      showMarks(
        view,
        problems.map((problem) => ({ ...problem, severity: "error" })),
        "TypeScript",
      );
    };
    clearTimeout(timer);
    timer = setTimeout(() => {
      checks = checks.then(check);
    }, CHECK_PAUSE_MS);
  }

  const extension: Extension = [
    javascript({ typescript: /\.[cm]?tsx?$/.test(file), jsx: file.endsWith("x") }),
    syntaxHighlighting(colours),
    // As in Pulumi's docs and templates.
    indentUnit.of("    "),
    assistance(completions, (state, pos) => ask(state, (service, question) => service.hover(question, pos))),
  ];
  return { extension, checkTypes };
}
