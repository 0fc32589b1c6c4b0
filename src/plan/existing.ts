// Which steps bring an object that already exists into the state?
import type { Instance } from "../model/resource.ts";
import type { Ledger, Visit } from "./ledger.ts";
import { type Planning, refuseOrReport } from "./questions.ts";
import { newInstance } from "./resource.ts";
import { type Chain, step } from "./steps.ts";
import { skippedNeeds } from "./targeting.ts";

/** A resource that the program only reads. If it was managed under the same ID, it is relinquished and not deleted. */
export function* planRead(ledger: Ledger, visit: Visit): Planning<Chain> {
  const { goal, old } = visit;
  const { state, source } = goal;
  const id = state.id as string;
  yield* refuseOrReport(ledger.scope.preview, skippedNeeds(ledger, state));
  const next: Instance = { ...newInstance(ledger, goal, state.inputs), created: old?.created, modified: old?.modified };
  const parts = { old, new: next, source, reason: { kind: "read", id } } as const;
  visit.fate = old && !old.external && old.id !== id ? "replace" : "read";
  visit.reason = parts.reason;
  if (visit.fate === "replace") return { steps: [step("read-replacement", parts), step("replace", parts)] };
  const reason = old && !old.external ? ({ kind: "relinquished" } as const) : parts.reason;
  return { steps: [step("read", { ...parts, new: { ...next, key: old?.key ?? next.key }, reason })] };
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
  yield* refuseOrReport(ledger.scope.preview, skippedNeeds(ledger, state));
  const parts = {
    old,
    new: { ...newInstance(ledger, goal, state.inputs), id },
    source,
    reason: { kind: "import", id },
  } as const;
  visit.fate = old ? "replace" : "create";
  visit.reason = parts.reason;
  const replacing = old && !ledger.condemned.has(old.key);
  return { steps: replacing ? [step("import-replacement", parts), step("replace", parts)] : [step("import", parts)] };
}
