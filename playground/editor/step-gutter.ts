// Shows each resource's planned step beside its line.

import { type EditorState, type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { GutterMarker, gutter } from "@codemirror/view";
import type { ChangeOp, ResourceChange } from "stackstep";
import { STACK_TYPE } from "../session/names.ts";

/** Each `tone` is a colour of the theme. */
const MARKS: Record<ChangeOp, { readonly sign: string; readonly tone?: string }> = {
  same: { sign: "·" },
  create: { sign: "+", tone: "create" },
  update: { sign: "~", tone: "update" },
  replace: { sign: "±", tone: "replace" },
  delete: { sign: "−", tone: "delete" },
  read: { sign: "→", tone: "read" },
  discard: { sign: "×", tone: "delete" },
  import: { sign: "←", tone: "read" },
  refresh: { sign: "↻", tone: "read" },
};

const STATE_ONLY = { sign: "≈", tone: "read" };

function titleOf({ name, op, certainty, stateDiff }: ResourceChange): string {
  if (op === "same") return `${name}: ${stateDiff ? "state only" : "no change"}`;
  return `${name}: ${certainty === "may" ? `may ${op}` : op}`;
}

class StepMarker extends GutterMarker {
  readonly change: ResourceChange;

  constructor(change: ResourceChange) {
    super();
    this.change = change;
  }

  override eq({ change }: StepMarker) {
    return titleOf(change) === titleOf(this.change) && change.urn === this.change.urn;
  }

  override toDOM() {
    const { op, certainty, stateDiff } = this.change;
    const { sign, tone } = op === "same" && stateDiff ? STATE_ONLY : MARKS[op];
    const uncertain = certainty === "may";
    return Object.assign(document.createElement("span"), {
      className: `step-mark ${uncertain ? "may" : ""}`,
      style: tone ? `--tone: var(--${tone}); --tint: var(--${tone}-soft)` : "",
      textContent: sign,
      title: titleOf(this.change),
    });
  }
}

export const showSteps = StateEffect.define<readonly ResourceChange[]>();

function markersOf(changes: readonly ResourceChange[], doc: Text): RangeSet<StepMarker> {
  // Every instance of a component declares its children on the same lines, and a change matters more than none.
  const byLine = new Map<number, ResourceChange>();
  for (const change of changes) {
    const line = change.source?.range.start.line;
    if (!line || line > doc.lines || change.type === STACK_TYPE) continue;
    if ((byLine.get(line)?.op ?? "same") === "same") byLine.set(line, change);
  }
  const ranges = [...byLine].map(([line, change]) => new StepMarker(change).range(doc.line(line).from));
  return RangeSet.of(ranges, true);
}

/** Marks follow the text as it is edited, until the next plan puts them right. */
const markers = StateField.define<RangeSet<StepMarker>>({
  create: () => RangeSet.empty,
  update(current, transaction) {
    const effect = transaction.effects.find((candidate) => candidate.is(showSteps));
    return effect ? markersOf(effect.value, transaction.newDoc) : current.map(transaction.changes);
  },
});

const indentOf = (line: string) => line.search(/\S/);

/** The resource whose declaration holds a position: the last mark before it, unless the indentation has ended it. */
export function resourceAt(state: EditorState, position: number): string | undefined {
  const { doc } = state;
  const line = doc.lineAt(position);
  let found: { from: number; urn: string } | undefined;
  state.field(markers).between(0, line.to, (from, _to, marker) => {
    if (!found || from >= found.from) found = { from, urn: marker.change.urn };
  });
  if (!found) return undefined;
  const first = doc.lineAt(found.from);
  for (const text of doc.iterLines(first.number + 1, line.number + 1)) {
    if (/^\s*[^\s#]/.test(text) && indentOf(text) <= indentOf(first.text)) return undefined;
  }
  return found.urn;
}

export const stepGutter: Extension = [
  markers,
  gutter({
    class: "cm-steps",
    markers: (view) => view.state.field(markers),
    domEventHandlers: {
      click(view, line) {
        view.dispatch({ selection: { anchor: line.from }, userEvent: "select.pointer" });
        return true;
      },
    },
  }),
];
