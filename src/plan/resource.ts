// Which steps take a registered resource to its goal?
import type { Reason } from "../model/reasons.ts";
import type { Instance } from "../model/resource.ts";
import { containsUnknown, type Properties } from "../model/values.ts";
import type { DiffResult } from "../ports/provider.ts";
import { linkedUrns } from "../state/links.ts";
import { compact, sameRecord } from "../state/records.ts";
import { diffReason } from "./causes.ts";
import { check } from "./check.ts";
import { diffResource, replaces, withReplaceOnChanges } from "./diff.ts";
import { forcedReplacement, requestedReplacement } from "./forced.ts";
import { aliasUrns } from "./identity.ts";
import { type Ignoring, ignoreChanges } from "./ignore-changes.ts";
import type { Ledger, Visit } from "./ledger.ts";
import { ask, type Planning, problem, Refusal, refuseOrReport } from "./questions.ts";
import { createAgain, createFirst, guardReplacement, planReplacement } from "./replacement.ts";
import { type Chain, type Goal, step } from "./steps.ts";
import { isIncluded, skippedNeeds } from "./targeting.ts";

/** `old` is the instance to go on from: the visit's own, or the one that was just imported. */
export function* planResource(ledger: Ledger, visit: Visit, old: Instance | undefined): Planning<Chain> {
  const { goal } = visit;
  const { state, source } = goal;
  const imported = old !== visit.old;
  const included = isIncluded(ledger, visit) || imported;
  const condemned = old?.urn === state.urn ? ledger.condemned.get(old.key) : undefined;
  // Pulumi makes a deleted or taken-over resource even if it is not targeted, from its old inputs.
  const remade = Boolean(condemned || old?.external);
  if (included || remade) yield* refuseOrReport(ledger.scope.preview, skippedNeeds(ledger, state));
  if (included) refuseUnknowns(ledger, goal);

  const ignoring = ignoreChanges(state.inputs, old?.inputs ?? {}, old && state.ignoreChanges);
  if (ignoring.unfollowed.length > 0) {
    const message = `Changes under ${ignoring.unfollowed.join(", ")} cannot be ignored where elements were added or removed`;
    yield* ask("report", { severity: "info", urn: state.urn, message });
  }
  const requested = old && requestedReplacement(ledger, state.urn, old);
  let checked = { inputs: state.custom ? (old?.inputs ?? {}) : ignoring.inputs, skipped: false };
  if (included && old && !remade && !requested) checked = yield* check(goal, old.inputs, ignoring.inputs);
  else if (included) checked = yield* check(goal, {}, ignoring.fresh);

  const { inputs, violated } = yield* ask("policies", { goal, inputs: checked.inputs });
  if (violated && !ledger.scope.preview) throw new Refusal([]);

  const made = () => newInstance(ledger, goal, inputs);
  let chain: Chain;
  if (old && condemned) chain = { steps: createAgain({ old, new: made(), source }, condemned) };
  else if (old?.external) chain = { steps: createFirst({ old, new: made(), source }, { kind: "taken-over" }) };
  else if (!included) chain = yield* planUntargeted(ledger, visit, inputs);
  else if (old) chain = yield* planChange(ledger, visit, old, inputs, ignoring);
  else chain = { steps: [step("create", { new: made(), reason: { kind: "new" }, source })] };

  yield* guardUnsettled(ledger, visit, chain);
  const last = chain.steps.at(-1);
  visit.fate ??= last?.op === "same" || last?.op === "create" || last?.op === "update" ? last.op : "replace";
  visit.reason ??= last?.reason;
  return { ...chain, checked };
}

function* planChange(
  ledger: Ledger,
  visit: Visit,
  old: Instance,
  inputs: Properties,
  ignoring: Ignoring,
): Planning<Chain> {
  const { goal } = visit;
  const { state, source } = goal;
  const common = { old, source, ignored: ignoring.ignored.length > 0 ? ignoring.ignored : undefined };
  const requested = requestedReplacement(ledger, state.urn, old);
  const forced = requested ?? (yield* forcedReplacement(ledger, state, old));
  const provided: DiffResult = forced
    ? { changes: "some", replaces: forced.keys }
    : yield* diffResource(state, old, inputs);
  const unhealthy = Boolean(old.initErrors?.length);
  const diff = withReplaceOnChanges(provided, state.replaceOnChanges, unhealthy);
  const changed = diff.changes === "some";
  const why = () => forced?.reason ?? diffReason(ledger, goal, old, inputs, provided, diff);

  // A cascade knows a dependent by its old URN, so a renamed one is found here and not among those made again.
  const gone = old.pendingReplacement
    ? ({ kind: "pending-replacement" } as const)
    : ledger.condemned.get(old.key)?.reason;
  if (gone || forced || (changed && replaces(diff))) {
    yield* guardReplacement(ledger, visit, old);
    // The first Check carried over defaults, such as a generated name, that belong to the old object.
    const fresh = state.custom && !requested ? (yield* check(goal, {}, ignoring.fresh)).inputs : inputs;
    return yield* planReplacement(
      ledger,
      visit,
      { ...common, new: newInstance(ledger, goal, fresh) },
      diff,
      gone ?? why(),
    );
  }

  const { key, id, outputs, created, modified, sourcePosition, extra } = old;
  const record = compact({ ...state, key, id, inputs, outputs, created, modified, sourcePosition, extra });
  // An unchanged record is shared, so that it is held, blinded and sent to the page only once.
  const next = !changed && sameRecord(old, record) ? old : record;
  if (changed)
    return {
      steps: [
        step("update", { ...common, new: next, diffs: diff.diffs, detailedDiff: diff.detailedDiff, reason: why() }),
      ],
    };
  const reason: Reason = unhealthy ? { kind: "init-errors", errors: old.initErrors ?? [] } : { kind: "unchanged" };
  return { steps: [step(unhealthy ? "update" : "same", { ...common, new: next, reason })] };
}

function* planUntargeted(ledger: Ledger, visit: Visit, inputs: Properties): Planning<Chain> {
  const { old, goal } = visit;
  const parts = { reason: { kind: "not-targeted" }, source: goal.source } as const;
  if (!old) {
    visit.fate = "skipped-create";
    return { steps: [step("same", { ...parts, new: newInstance(ledger, goal, inputs) })] };
  }
  if (old.provider && !(yield* ask("provider-loaded", { reference: old.provider }))) {
    const message = `${old.urn} is left out of this run, but the program no longer has its provider ${old.provider}; target it too, or restore the provider`;
    throw new Refusal([problem("not-targeted", goal.state.urn, message)]);
  }
  visit.fate = "untargeted";
  // It is not renamed either, so the program goes on with its old URN.
  ledger.visits.set(old.urn, visit);
  return { steps: [step("same", { ...parts, old, new: old })] };
}

/** Under continue-on-error, a resource that needs a failed one is left as it is. */
export function planSkip(ledger: Ledger, visit: Visit): Chain | undefined {
  if (!ledger.scope.options.continueOnError) return undefined;
  const { goal, old } = visit;
  const urn = [...linkedUrns(goal.state)].find((link) => ledger.visits.get(link)?.failed);
  if (!urn) return undefined;
  visit.fate = "skipped";
  const next = newInstance(ledger, goal, goal.state.inputs);
  return { steps: [step("same", { old, new: next, reason: { kind: "dependency-failed", urn }, source: goal.source })] };
}

function refuseUnknowns(ledger: Ledger, { state }: Goal): void {
  if (ledger.scope.preview) return;
  const unknown = Object.keys(state.inputs).filter((key) => containsUnknown(state.inputs[key]));
  if (containsUnknown(state.replacementTrigger)) unknown.push("replacementTrigger");
  if (unknown.length === 0) return;
  throw new Refusal([
    problem("invalid-program", state.urn, `${state.urn} cannot be deployed while ${unknown.join(", ")} is unknown`),
  ]);
}

function* guardUnsettled(ledger: Ledger, { goal, old }: Visit, chain: Chain): Planning<void> {
  if (ledger.unsettled.size === 0 || !chain.steps.some(({ op }) => op.startsWith("create"))) return;
  const { urn } = goal.state;
  const former = [old?.urn, ...aliasUrns(ledger, goal)];
  if (![urn, ...former].some((name) => name && ledger.unsettled.has(name))) return;
  const message = `An earlier run was interrupted while creating ${urn}, so the object may exist; adopt it by its ID, or drop the operation`;
  const diagnostic = problem("pending-operation", urn, message);
  if (!ledger.scope.preview) throw new Refusal([diagnostic]);
  yield* ask("report", { ...diagnostic, severity: "warning" });
}

export const newInstance = (ledger: Ledger, goal: Goal, inputs: Properties): Instance => ({
  ...goal.state,
  key: ledger.newKey(),
  inputs,
});
