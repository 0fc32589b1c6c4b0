// One resource's row: its heading, and a few lines that say what changes.
import { html, nothing } from "lit";
import type { PropertyChange, ResourceChange } from "../../model/changes.ts";
import type { Diagnostic } from "../../model/source.ts";
import { isUrn, parseUrn } from "../../model/urn.ts";
import { deepEqual, mapChildren, type Value } from "../../model/values.ts";
import { replacingFirst } from "../diff/diff-element.ts";
import { isHidden, SIGNS } from "../diff/sides.ts";
import { valuePieces } from "../diff/value-text.ts";
import { icon } from "../icons.ts";
import { prose, showPieces } from "../markup.ts";
import { groupOf, labelOf, plural, shortName, signOf } from "../wording.ts";
import { messageText } from "./messages.ts";
import type { Plan } from "./plan.ts";
import type { Row } from "./tree.ts";

// In em. The style sheet uses the same two.
export const HEADING_HEIGHT = 2.4;
export const LINE_HEIGHT = 1.6;
const MOST_DIFF_LINES = 4;
const DEEPEST_INDENT = 8;
const NAME_END = 10;

/** A create or a delete has every property in its diff, which would say nothing. */
const listedIn = ({ op, diff, stateDiff = [] }: ResourceChange) =>
  op === "update" || op === "replace" ? [...diff, ...stateDiff] : stateDiff;
const diffLines = (change: ResourceChange) => Math.min(listedIn(change).length, MOST_DIFF_LINES);

type Note = "status" | "problem" | "rename" | "reason" | "ignored";

/** The one sentence that a row has room for. Where the diff tells the story, there is none. */
function noteOf(change: ResourceChange, plan: Plan): Note | undefined {
  if (plan.statusOf(change.urn)) return "status";
  if (plan.problemOf(change.urn)) return "problem";
  if (change.rename) return "rename";
  const kind = change.reason?.kind;
  const plain = !kind || ["new", "removed", "destroy", "unchanged", "refresh"].includes(kind);
  if (!plain && diffLines(change) === 0) return "reason";
  return change.ignored?.length ? "ignored" : undefined;
}

export function rowHeight(change: ResourceChange, plan: Plan): number {
  const lines = diffLines(change) + (noteOf(change, plan) ? 1 : 0);
  return HEADING_HEIGHT + (lines > 0 ? lines * LINE_HEIGHT + 0.4 : 0);
}

export interface RowPlace {
  readonly index: number;
  readonly top: number;
  readonly selected: boolean;
}

export function rowView(row: Row, { index, top, selected }: RowPlace, plan: Plan) {
  const { change, expanded } = row;
  const group = groupOf(change);
  const indent = Math.min(row.depth, DEEPEST_INDENT);
  // Set through the object model, which a content security policy allows where it forbids the attribute.
  const style = `top:${top}em;height:${rowHeight(change, plan)}em;--depth:${indent}`;
  return html`<div class="row ${group}" id="row-${index}" data-index=${index} role="treeitem" .style=${style}
    aria-level=${row.depth + 1} aria-posinset=${row.position} aria-setsize=${row.siblings}
    aria-expanded=${expanded ?? nothing} aria-selected=${selected}>
    <div class="heading">
      <span class="twisty">${expanded === undefined ? nothing : icon("chevron")}</span>
      <span class="glyph" aria-hidden="true">${signOf(group)}</span>
      <span class="name" title=${change.name}>${nameView(change.name)}</span>
      ${change.protect ? icon("lock", "protected") : nothing}
      <span class="type" title=${change.type}>${change.type}</span>
      ${change.reason?.guessed ? html`<span class="tag" title="The simulation does not know what replaces this">a guess</span>` : nothing}
      ${stepTag(change, plan.ended)}
    </div>
    ${summary(change)}${noteView(change, plan)}
  </div>`;
}

/** Long names tend to differ at their ends, so one is cut in its middle. */
function nameView(name: string) {
  const letters = [...name];
  if (letters.length <= 2 * NAME_END) return name;
  return html`<span class="clip">${letters.slice(0, -NAME_END).join("")}</span><span>${letters.slice(-NAME_END).join("")}</span>`;
}

export function stepTag(change: ResourceChange, ended: boolean) {
  const { status, op } = change;
  const mark =
    status === "running" && !ended ? icon("running") : status === "done" && op !== "same" ? icon("done") : nothing;
  const may = change.certainty === "may" && status === "planned";
  return html`<span class="tag step ${ended && status === "running" ? "warning" : groupOf(change)} ${may ? "may" : ""}">${mark} ${labelOf(change, ended)}</span>`;
}

function summary(change: ResourceChange) {
  const lines = diffLines(change);
  if (lines === 0) return nothing;
  const diff = listedIn(change);
  const listed = diff.length > lines ? lines - 1 : lines;
  const rest = diff.length - listed;
  return html`${replacingFirst(diff).slice(0, listed).map(diffLine)}
    ${rest > 0 ? html`<div class="line muted"><span>and ${plural(rest, "more property", "more properties")}</span></div>` : nothing}`;
}

/** A row has no room for an option's URNs. One that moves keeps its name, and then its parents' types tell. */
function withShortNames(change: PropertyChange): PropertyChange {
  if (!change.path.startsWith("(")) return change;
  const shortened = (short: (urn: string) => string) => {
    const each = (value: Value): Value =>
      typeof value === "string" && isUrn(value) ? short(value) : mapChildren(value, each);
    return { ...change, before: each(change.before ?? null), after: each(change.after ?? null) };
  };
  const named = shortened(shortName);
  return deepEqual(named.before, named.after) ? shortened((urn) => parseUrn(urn).qualifiedType) : named;
}

function diffLine(change: PropertyChange) {
  const { before, after } = withShortNames(change);
  const brief = (value: Value | undefined) =>
    value === undefined ? nothing : showPieces(valuePieces(value, 36, false).pieces);
  const arrow = before !== undefined && after !== undefined ? " → " : "";
  const values = isHidden(change) ? showPieces([{ token: "hidden" }]) : [brief(before), arrow, brief(after)];
  return html`<div class="line">
    <span class="glyph ${change.kind}">${SIGNS[change.kind]}</span>
    <code class="clip">${change.path} <span class="muted">${values}</span></code>
    ${change.replaces ? html`<span class="forces replace">replaces</span>` : nothing}
  </div>`;
}

function noteView(change: ResourceChange, plan: Plan) {
  const line = (content: unknown) => html`<div class="line muted"><span class="clip">${content}</span></div>`;
  switch (noteOf(change, plan)) {
    case "status":
      return line(plan.statusOf(change.urn)?.slice(0, 300));
    case "problem": {
      const problem = plan.problemOf(change.urn) as Diagnostic;
      const { severity } = problem;
      return html`<div class="line problem ${severity}">${icon("alert", severity)}<span class="clip">${messageText(problem, 300)}</span></div>`;
    }
    case "rename":
      return line(html`Looks like a rename or move of <code>${shortName(change.rename?.from ?? "")}</code>`);
    case "reason":
      return line(prose(plan.explain(change.urn)[0]?.text ?? ""));
    case "ignored":
      return line(html`Ignoring changes to <code>${change.ignored?.join(", ")}</code>`);
    default:
      return nothing;
  }
}
