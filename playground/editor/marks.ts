// Underlines problems. The plan and the type checker each replace only their own.
import { forEachDiagnostic, type Diagnostic as Mark, setDiagnostics } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { render } from "lit";
import type { Diagnostic, SourcePosition } from "stackstep";
import { messageView } from "../ui/notices.ts";

/** By line and column, which hold whatever the file's line ends were. */
export function offsetOf(doc: Text, { line, column }: SourcePosition): number {
  const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  return Math.min(from + Math.max(0, column - 1), to);
}

function messageNode(message: string): HTMLElement {
  const node = document.createElement("span");
  render(messageView(message), node);
  return node;
}

export function marksOf(diagnostics: readonly Diagnostic[], doc: Text): Mark[] {
  return diagnostics.flatMap(({ range, severity, message, code }): Mark[] => {
    if (!range || (severity !== "error" && severity !== "warning")) return [];
    const from = offsetOf(doc, range.start);
    // Underlining a whole resource would bury its text, so a mark ends with its first line.
    const to = Math.max(from, Math.min(offsetOf(doc, range.end), doc.lineAt(from).to));
    return [{ from, to, severity, message, ...(code && { renderMessage: () => messageNode(message) }) }];
  });
}

/** The plan's marks have no `source`. */
export function showMarks(view: EditorView, marks: readonly Mark[], source?: string): void {
  const all = marks.map((mark) => ({ ...mark, source }));
  forEachDiagnostic(view.state, (mark, from, to) => {
    if (mark.source !== source) all.push({ ...mark, from, to, source: mark.source });
  });
  view.dispatch(setDiagnostics(view.state, all));
}
