// The program's editor, on CodeMirror.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { type Diagnostic as Mark, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";
import { type PropertyValues, ReactiveElement } from "lit";
import type { Diagnostic, Engine, ResourceChange, SourcePosition, SourceRange } from "stackstep";
import { assistance } from "./assistance.ts";
import "./editor.css";
import { look } from "./look.ts";
import { resourceAt, showSteps, stepGutter } from "./step-gutter.ts";

const fromHost = Annotation.define<true>();

/** By line and column, which hold whatever the file's line ends were. */
function offsetOf(doc: Text, { line, column }: SourcePosition): number {
  const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  return Math.min(from + Math.max(0, column - 1), to);
}

function marksOf(diagnostics: readonly Diagnostic[], doc: Text): Mark[] {
  return diagnostics.flatMap(({ range, severity, message }): Mark[] => {
    if (!range || (severity !== "error" && severity !== "warning")) return [];
    const from = offsetOf(doc, range.start);
    // Underlining a whole resource would bury its text, so a mark ends with its first line.
    const to = Math.max(from, Math.min(offsetOf(doc, range.end), doc.lineAt(from).to));
    return [{ from, to, severity, message }];
  });
}

/** The one span in which two texts differ, so that the cursor and the marks around it stay where they are. */
function difference(before: string, after: string) {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start++;
  let end = 0;
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };
}

/**
 * Edits a Pulumi YAML program, with its errors marked and its planned steps in the gutter. Fires `edit` with the text
 * after each of the user's changes, and `resource-select` with a URN when they move the cursor into a resource.
 */
export class ProgramEditor extends ReactiveElement {
  static override properties = {
    value: { attribute: false },
    diagnostics: { attribute: false },
    changes: { attribute: false },
    readOnly: { type: Boolean },
    engine: { attribute: false },
  };
  declare value: string | undefined;
  declare diagnostics: readonly Diagnostic[] | undefined;
  declare changes: readonly ResourceChange[] | undefined;
  declare readOnly: boolean | undefined;
  /** Answers for completion and hover. */
  declare engine: Engine | undefined;

  readonly #access = new Compartment();
  #view: EditorView | undefined;
  #text = "";

  /** Puts the cursor at the start of a range, and scrolls to it. */
  reveal(range: SourceRange): void {
    const view = this.#view;
    if (!view) return;
    const anchor = offsetOf(view.state.doc, range.start);
    view.dispatch({ selection: { anchor } });
    // CodeMirror's own scrolling would also move the page, away from the step that was just clicked.
    const { top } = view.lineBlockAt(anchor);
    const { scrollTop, clientHeight } = view.scrollDOM;
    if (top < scrollTop || top > scrollTop + clientHeight * 0.75) view.scrollDOM.scrollTop = top - clientHeight / 4;
  }

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#view?.destroy();
    this.#view = undefined;
  }

  protected override updated(changed: PropertyValues): void {
    if (!this.isConnected) return;
    const fresh = !this.#view;
    this.#view ??= this.#createView();
    const view = this.#view;
    if (changed.has("value") && (this.value ?? "") !== this.#text) {
      const text = view.state.toText(this.value ?? "").toString();
      view.dispatch({ changes: difference(view.state.doc.toString(), text), annotations: fromHost.of(true) });
      this.#text = this.value ?? "";
    }
    if (fresh || changed.has("readOnly")) {
      view.dispatch({ effects: this.#access.reconfigure(EditorState.readOnly.of(this.readOnly ?? false)) });
    }
    if (fresh || changed.has("changes")) view.dispatch({ effects: showSteps.of(this.changes ?? []) });
    if (fresh || changed.has("diagnostics")) {
      view.dispatch(setDiagnostics(view.state, marksOf(this.diagnostics ?? [], view.state.doc)));
    }
  }

  #createView(): EditorView {
    this.#text = this.value ?? "";
    return new EditorView({
      parent: this,
      doc: this.#text,
      extensions: [
        lineNumbers(),
        stepGutter,
        history(),
        highlightActiveLine(),
        yaml(),
        look,
        assistance(() => this.engine),
        this.#access.of([]),
        keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap, ...searchKeymap]),
        keymap.of([indentWithTab]),
        EditorView.contentAttributes.of({
          "aria-label": "Program",
          "aria-description": "Tab indents. Press Escape and then Tab to leave the editor.",
          tabindex: "0",
        }),
        EditorView.updateListener.of((update) => this.#report(update)),
      ],
    });
  }

  #report({ docChanged, transactions, state }: ViewUpdate): void {
    const fire = (type: string, detail: string) => this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true }));
    if (docChanged && !transactions.some((transaction) => transaction.annotation(fromHost))) {
      this.#text = state.doc.toString();
      this.value = this.#text;
      fire("edit", this.#text);
    } else if (transactions.some((transaction) => transaction.isUserEvent("select"))) {
      const urn = resourceAt(state, state.selection.main.head);
      if (urn) fire("resource-select", urn);
    }
  }
}

customElements.define("program-editor", ProgramEditor);
