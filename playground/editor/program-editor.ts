// The program's editor, on CodeMirror.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, type Extension, type Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";
import { type PropertyValues, ReactiveElement } from "lit";
import type { Diagnostic, Engine, ResourceChange, SourceRange } from "stackstep";
import { attempt } from "../ui/notices.ts";
import { isCode, isPulumiScript, PROJECT_FILE } from "./file-kinds.ts";
import { marksOf, offsetOf, showMarks } from "./marks.ts";
import type { CodeProject } from "./typescript/language.ts";
import { yamlLanguage } from "./yaml-language.ts";
import "./editor.css";
import { look } from "./look.ts";
import { resourceAt, showSteps, stepGutter } from "./step-gutter.ts";

const fromHost = Annotation.define<true>();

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
 * Edits one file of a program at a time, with its errors marked and its planned steps in the gutter. Fires `edit` with
 * the text after each of the user's changes, and `resource-select` with a URN when they move the cursor into a resource.
 * A TypeScript program that is pasted into Pulumi.yaml fires `script-paste`, and is kept out if that is cancelled.
 */
export class ProgramEditor extends ReactiveElement {
  static override properties = {
    file: { attribute: false },
    value: { attribute: false },
    diagnostics: { attribute: false },
    changes: { attribute: false },
    readOnly: { type: Boolean },
    engine: { attribute: false },
    project: { attribute: false },
  };
  /** Pulumi.yaml if absent. */
  declare file: string | undefined;
  declare value: string | undefined;
  declare diagnostics: readonly Diagnostic[] | undefined;
  declare changes: readonly ResourceChange[] | undefined;
  declare readOnly: boolean | undefined;
  /** Answers for completion and hover in YAML. */
  declare engine: Engine | undefined;
  /** The same for TypeScript. Types are checked again whenever it is replaced. */
  declare project: CodeProject | undefined;

  readonly #access = new Compartment();
  readonly #language = new Compartment();
  /** The files that were open before, each with its undo history and its place. */
  readonly #left = new Map<string, { readonly state: EditorState; readonly scrollTop: number }>();
  #view: EditorView | undefined;
  #shown = PROJECT_FILE;
  #checkTypes: ((view: EditorView) => void) | undefined;
  #toReveal: SourceRange | undefined;
  #text = "";

  /** Puts the cursor at the start of a range and scrolls to it, as soon as its file is open. */
  reveal(range: SourceRange): void {
    const view = this.#view;
    const isOpen = view && (range.file ?? PROJECT_FILE) === this.#shown;
    this.#toReveal = isOpen ? undefined : range;
    if (!isOpen) return;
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
    const { file = PROJECT_FILE, value = "" } = this;
    const fresh = !this.#view || file !== this.#shown;
    const view = fresh ? this.#open(file) : (this.#view as EditorView);
    if (fresh || (changed.has("value") && value !== this.#text)) {
      const text = view.state.toText(value).toString();
      view.dispatch({ changes: difference(view.state.doc.toString(), text), annotations: fromHost.of(true) });
      this.#text = value;
    }
    if (fresh || changed.has("readOnly")) {
      view.dispatch({ effects: this.#access.reconfigure(EditorState.readOnly.of(this.readOnly ?? false)) });
    }
    if (fresh || changed.has("changes")) view.dispatch({ effects: showSteps.of(this.changes ?? []) });
    if (fresh || changed.has("diagnostics")) showMarks(view, marksOf(this.diagnostics ?? [], view.state.doc));
    if (changed.has("project")) this.#checkTypes?.(view);
    if (fresh && this.#toReveal) this.reveal(this.#toReveal);
  }

  #open(file: string): EditorView {
    if (this.#view) this.#left.set(this.#shown, { state: this.#view.state, scrollTop: this.#view.scrollDOM.scrollTop });
    const { state = this.#createState(file), scrollTop = 0 } = this.#left.get(file) ?? {};
    this.#left.delete(file);
    this.#view?.setState(state);
    this.#view ??= new EditorView({ parent: this, state });
    this.#view.scrollDOM.scrollTop = scrollTop;
    this.#shown = file;
    this.#checkTypes = undefined;
    if (isCode(file)) void attempt(() => this.#useTypeScript(file));
    return this.#view;
  }

  async #useTypeScript(file: string): Promise<void> {
    const { typeScriptLanguage } = await import("./typescript/language.ts");
    if (!this.#view || this.#shown !== file) return;
    const { extension, checkTypes } = typeScriptLanguage(file, () => (this.#shown === file ? this.project : undefined));
    this.#view.dispatch({ effects: this.#language.reconfigure(extension) });
    this.#checkTypes = checkTypes;
    checkTypes(this.#view);
  }

  #firstLanguage(file: string): Extension {
    if (isCode(file)) return [];
    const filter = (transaction: Transaction) => (this.#isTakenAsScript(transaction) ? [] : transaction);
    return [yamlLanguage(() => this.engine), file === PROJECT_FILE ? EditorState.transactionFilter.of(filter) : []];
  }

  #isTakenAsScript(transaction: Transaction): boolean {
    let detail = "";
    transaction.changes.iterChanges((_fromA, _toA, _fromB, _toB, inserted) => {
      detail += inserted.toString();
    });
    if (!transaction.isUserEvent("input") || !isPulumiScript(detail)) return false;
    return !this.dispatchEvent(new CustomEvent("script-paste", { detail, bubbles: true, cancelable: true }));
  }

  #createState(file: string): EditorState {
    return EditorState.create({
      doc: this.value ?? "",
      extensions: [
        lineNumbers(),
        stepGutter,
        history(),
        highlightActiveLine(),
        look,
        this.#language.of(this.#firstLanguage(file)),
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
