// Which steps bring an object that already exists into the state?
import type { Instance } from "../model/resource.ts";
import type { Ledger, Visit } from "./ledger.ts";
import type { Planning } from "./questions.ts";
import { type Chain, step } from "./steps.ts";
import { guardNeeds } from "./targeting.ts";

/** A resource that the program only reads. If it was managed under the same ID, it is relinquished and not deleted. */
export function* planRead(ledger: Ledger, visit: Visit): Planning<Chain> {
  const { goal, old } = visit;
  const { state, source } = goal;
  const id = state.id as string;
  yield* guardNeeds(ledger, goal);
  const next: Instance = { ...ledger.newInstance(goal), created: old?.created, modified: old?.modified };
  const parts = { new: next, source, reason: { kind: "read", id } } as const;
  const managed = old && !old.external;
  const replaced = managed && old.id !== id;
  visit.fate = replaced ? "replace" : "read";
  visit.reason = parts.reason;
  if (replaced)
    return { steps: [step({ op: "read-replacement", old, ...parts }), step({ op: "replace", old, ...parts })] };
  const reason = managed ? ({ kind: "relinquished" } as const) : parts.reason;
  return { steps: [step({ op: "read", old, ...parts, new: { ...next, key: old?.key ?? next.key }, reason })] };
}

/** A provider may give an imported object another ID than it was asked for, so either one shows that it is imported. */
export function needsImport({ goal: { state }, old }: Visit): boolean {
  if (!state.custom || !state.importID) return false;
  return !old || Boolean(old.external) || (old.importID !== state.importID && old.id !== state.importID);
}

/** The import alone. The imported instance is then planned like any other, and may be updated. */
export function* planImport(ledger: Ledger, visit: Visit): Planning<Chain> {
  const { goal, old } = visit;
  const { state, source } = goal;
  const id = state.importID as string;
  yield* guardNeeds(ledger, goal);
  const parts = { new: { ...ledger.newInstance(goal), id }, source, reason: { kind: "import", id } } as const;
  visit.fate = old ? "replace" : "create";
  visit.reason = parts.reason;
  visit.imported = true;
  if (!old || ledger.condemned.has(old.key)) return { steps: [step({ op: "import", old, ...parts })] };
  return { steps: [step({ op: "import-replacement", old, ...parts }), step({ op: "replace", old, ...parts })] };
}
