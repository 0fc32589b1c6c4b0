// A run's changes as text: a row for each resource, then its reasons and its property diff.
import { valuePieces } from "../../../elements/diff/value-text.ts";
import { GROUPS, type Group, groupOf, labelOf, nameOfGroup, shortName, signOf } from "../../../elements/wording.ts";
import type { PropertyChange, ResourceChange } from "../../../model/changes.ts";
import type { Value } from "../../../model/values.ts";
import { explainer } from "../../../plan/explain.ts";
import { printable } from "../terminal.ts";

const VALUE_LIMIT = 200;
const COLORS: Partial<Record<Group, number>> = {
  create: 32,
  import: 32,
  update: 33,
  replace: 35,
  delete: 31,
  failed: 31,
};
const SIGNS = { add: "+", update: "~", delete: "-" };
/** A plain create or destroy explains itself. */
const OBVIOUS = ["new", "destroy", "unchanged"];

export const valueText = (value: Value, limit = VALUE_LIMIT): string =>
  valuePieces(value, limit, false)
    .pieces.map((piece) => (typeof piece === "string" ? piece : `[${piece.token}]`))
    .join("");

/** Two long texts are shown from just before their first difference, which the limit might otherwise cut off. */
function fromDifference(before: Value | undefined, after: Value | undefined): (Value | undefined)[] {
  if (typeof before !== "string" || typeof after !== "string") return [before, after];
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  return same < VALUE_LIMIT / 2 ? [before, after] : [before, after].map((text) => `…${text.slice(same - 30)}`);
}

function propertyLine({ path, kind, replaces, before, after }: PropertyChange): string {
  const values = fromDifference(before, after).flatMap((value) => (value === undefined ? [] : valueText(value)));
  return `${SIGNS[kind]} ${path}${values.length > 0 ? ": " : ""}${values.join(" => ")}${replaces ? "  (replaces)" : ""}`;
}

function aliasHint({ rename }: ResourceChange): string[] {
  if (!rename) return [];
  const alias = JSON.stringify(rename.alias.urn ?? rename.alias);
  return [
    `This looks like a rename of \`${shortName(rename.from)}\`. To keep its object, add the option aliases: [${alias}]`,
  ];
}

export function changeLines(
  changes: readonly ResourceChange[],
  { color, unchanged = false }: { readonly color: boolean; readonly unchanged?: boolean },
): string {
  const shown = changes.filter((change) => unchanged || groupOf(change) !== "same" || change.ignored?.length);
  const width = shown.reduce((most, change) => Math.max(most, labelOf(change, true).length), 0);
  const paint = (code: number | undefined, text: string) => {
    return color && code ? `\x1b[${code}m${printable(text)}\x1b[0m\n` : `${printable(text)}\n`;
  };
  let text = "";
  for (const change of shown) {
    const group = groupOf(change);
    const { urn, name, type, reason, ignored } = change;
    text += paint(COLORS[group], `${signOf(group)} ${labelOf(change, true).padEnd(width)}  ${name}  (${type})`);
    // Each cause has a row of its own, so one link of the chain is enough, and a long chain costs no more.
    const worthSaying = reason && (!OBVIOUS.includes(reason.kind) || reason.kept || ignored?.length);
    const why = worthSaying ? explainer([change])(urn).map((link) => link.text) : [];
    for (const line of [...why, ...aliasHint(change)]) text += paint(2, `    ${line}`);
    if (group === "delete" || group === "discard" || group === "skipped") continue;
    for (const property of change.diff) text += paint(undefined, `    ${propertyLine(property)}`);
  }
  return text && `${text}\n`;
}

export const hasChanges = (changes: readonly ResourceChange[]): boolean =>
  changes.some((change) => !["same", "read", "skipped"].includes(groupOf(change)));

export function summaryLine(changes: readonly ResourceChange[]): string {
  const counts = new Map<Group, number>();
  for (const change of changes) counts.set(groupOf(change), (counts.get(groupOf(change)) ?? 0) + 1);
  const parts = GROUPS.flatMap((group) => (counts.has(group) ? `${counts.get(group)} ${nameOfGroup(group)}` : []));
  return `Resources: ${parts.join(", ") || "none"}${hasChanges(changes) ? "" : " (no changes)"}`;
}
