// A run's changes as text: a row for each resource, then its reasons and its property diff.
import { valuePieces } from "../elements/diff/value-text.ts";
import { GROUPS, type Group, groupOf, labelOf, nameOfGroup, shortName, signOf } from "../elements/wording.ts";
import type { PropertyChange, ResourceChange } from "../model/changes.ts";
import type { Value } from "../model/values.ts";
import { explainer } from "../plan/explain.ts";

export interface PlanLine {
  /** A resource's row has the kind of its change. Under it come notes, such as its reason, and its properties. */
  readonly kind: Exclude<Group, "state"> | "note" | "property";
  readonly text: string;
}

export interface PlanText {
  readonly lines: readonly PlanLine[];
  /** One line that counts the resources by their kind of change. */
  readonly summary: string;
  /** As Pulumi counts them, which leaves out changes to the state alone. */
  readonly hasChanges: boolean;
}

const VALUE_LIMIT = 200;
const SIGNS = { add: "+", update: "~", delete: "-" };
/** A plain create or destroy explains itself. */
const OBVIOUS = ["new", "destroy", "unchanged"];

/** One line, cut after about `limit` characters. */
export const describeValue = (value: Value, limit = VALUE_LIMIT): string =>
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
  const values = fromDifference(before, after).flatMap((value) => (value === undefined ? [] : describeValue(value)));
  return `${SIGNS[kind]} ${path}${values.length > 0 ? ": " : ""}${values.join(" => ")}${replaces ? "  (replaces)" : ""}`;
}

function aliasHint({ rename }: ResourceChange): string[] {
  if (!rename) return [];
  const alias = JSON.stringify(rename.alias.urn ?? rename.alias);
  return [
    `This looks like a rename of \`${shortName(rename.from)}\`. To keep its object, add the option aliases: [${alias}]`,
  ];
}

function linesOf(change: ResourceChange, labelWidth: number): PlanLine[] {
  const group = groupOf(change);
  const { urn, name, type, reason, ignored, diff, stateDiff = [] } = change;
  // Each cause has a row of its own, so one link of the chain is enough, and a long chain costs no more.
  const worthSaying = reason && (!OBVIOUS.includes(reason.kind) || reason.kept || ignored?.length);
  const why = worthSaying ? explainer([change])(urn).map((link) => link.text) : [];
  const properties = group === "delete" || group === "discard" || group === "skipped" ? [] : diff;
  const kind = group === "state" ? "update" : group;
  const listed = kind === "update" ? [...properties, ...stateDiff] : properties;
  return [
    { kind, text: `${signOf(group)} ${labelOf(change, true).padEnd(labelWidth)}  ${name}  (${type})` },
    ...[...why, ...aliasHint(change)].map((note): PlanLine => ({ kind: "note", text: `    ${note}` })),
    ...listed.map((property): PlanLine => ({ kind: "property", text: `    ${propertyLine(property)}` })),
  ];
}

/** Resources that do not change get a row only with `unchanged`, or if `ignoreChanges` held something back. */
export function describePlan(
  changes: readonly ResourceChange[],
  { unchanged = false }: { readonly unchanged?: boolean | undefined } = {},
): PlanText {
  const shown = changes.filter((change) => unchanged || groupOf(change) !== "same" || change.ignored?.length);
  const labelWidth = shown.reduce((most, change) => Math.max(most, labelOf(change, true).length), 0);
  const counts = new Map<Group, number>();
  for (const group of changes.map(groupOf)) counts.set(group, (counts.get(group) ?? 0) + 1);
  const parts = GROUPS.flatMap((group) => (counts.has(group) ? `${counts.get(group)} ${nameOfGroup(group)}` : []));
  const hasChanges = [...counts.keys()].some((group) => !["same", "state", "read", "skipped"].includes(group));
  return {
    lines: shown.flatMap((change) => linesOf(change, labelWidth)),
    summary: `Resources: ${parts.join(", ") || "none"}${hasChanges || counts.has("state") ? "" : " (no changes)"}`,
    hasChanges,
  };
}
