// Which steps take a registered resource to its goal?
import type { Instance } from "../model/resource.ts";
import type { DiffResult } from "../ports/provider.ts";
import { linkedUrns } from "../state/links.ts";
import { compact, sameRecord, withExtra } from "../state/records.ts";
import { diffReason } from "./causes.ts";
import { check, planInputs } from "./check.ts";
import { diffResource, replaces, withReplaceOnChanges } from "./diff.ts";
import { forcedReplacement, requestedReplacement } from "./forced.ts";
import type { Ledger, Visit } from "./ledger.ts";
import { ask, type Planning, problem, Refusal, refuseOrWarn } from "./questions.ts";
import { createAgain, createFirst, guardReplacement, isGone, planReplacement } from "./replacement.ts";
import { type Chain, lastStep, step } from "./steps.ts";
import { awaitsCascadeEnd, guardNeeds, isIncluded } from "./targeting.ts";

export function* planResource(ledger: Ledger, visit: Visit): Planning<Chain> {
  const chain = yield* choose(ledger, visit);
  yield* guardUnsettled(ledger, visit, chain);
  const { op, reason } = lastStep(chain);
  visit.fate ??= op === "same" || op === "create" || op === "update" ? op : "replace";
  visit.reason ??= reason;
  return chain;
}

function choose(ledger: Ledger, visit: Visit): Planning<Chain> {
  const old = visit.imported ? visit.result : visit.old;
  const included = isIncluded(ledger, visit) || visit.imported === true;
  if (!included && old && !ledger.condemned.has(old.key) && awaitsCascadeEnd(ledger, old))
    ledger.condemned.set(old.key, { keys: undefined, reason: { kind: "pending-replacement" } });
  // A cascade knows a dependent by its old URN, so a renamed one is left to `planChange`.
  const deleted = old?.urn === visit.goal.state.urn && ledger.condemned.has(old.key);
  if (deleted || old?.external) return planRemake(ledger, visit, old, included);
  if (!included) return planUntargeted(ledger, visit);
  return old ? planChange(ledger, visit, old) : planCreate(ledger, visit);
}

function* planCreate(ledger: Ledger, visit: Visit): Planning<Chain> {
  const { goal } = visit;
  yield* guardNeeds(ledger, goal);
  const { inputs } = yield* planInputs(ledger, visit, undefined, "make-anew");
  const next = ledger.newInstance(goal, inputs);
  return { steps: [step({ op: "create", new: next, reason: { kind: "new" }, source: goal.source })] };
}

/** A cascade has deleted it, or it was only read. Pulumi makes it even if it is not targeted, from its old inputs. */
function* planRemake(ledger: Ledger, visit: Visit, old: Instance, included: boolean): Planning<Chain> {
  const { goal } = visit;
  yield* guardNeeds(ledger, goal);
  const { inputs } = yield* planInputs(ledger, visit, old, included ? "make-anew" : "leave-out");
  const parts = { old, new: ledger.newInstance(goal, inputs), source: goal.source };
  const condemned = ledger.condemned.get(old.key);
  return condemned ? createAgain(parts, condemned) : createFirst(parts, { kind: "taken-over" });
}

function* planUntargeted(ledger: Ledger, visit: Visit): Planning<Chain> {
  const { old, goal } = visit;
  const { inputs } = yield* planInputs(ledger, visit, old, "leave-out");
  const parts = { op: "same", reason: { kind: "not-targeted" }, source: goal.source } as const;
  if (!old) {
    visit.fate = "skipped-create";
    return { steps: [step({ ...parts, new: ledger.newInstance(goal, inputs) })] };
  }
  if (old.provider && !(yield* ask("provider-loaded", { reference: old.provider }))) {
    const message = `${old.urn} is left out of this run, but the program no longer has its provider ${old.provider}; target it too, or restore the provider`;
    throw new Refusal([problem("not-targeted", goal.state.urn, message)]);
  }
  visit.fate = "untargeted";
  // It is not renamed either, so the program goes on with its old URN.
  ledger.visits.set(old.urn, visit);
  return { steps: [step({ ...parts, old, new: old })] };
}

/** A resource in the state is replaced, updated or left as it is. */
function* planChange(ledger: Ledger, visit: Visit, old: Instance): Planning<Chain> {
  const { goal } = visit;
  const { state, source } = goal;
  yield* guardNeeds(ledger, goal);
  const requested = requestedReplacement(ledger, state.urn, old);
  const { inputs, ignoring } = yield* planInputs(ledger, visit, old, requested ? "make-anew" : "go-on");
  const forced = requested ?? (yield* forcedReplacement(ledger, state, old));
  const provided: DiffResult = forced
    ? { changes: "some", replaces: forced.keys }
    : yield* diffResource(state, old, inputs);
  const diff = withReplaceOnChanges(provided, state.replaceOnChanges, Boolean(old.initErrors?.length));
  const why = () => forced?.reason ?? diffReason(ledger, goal, old, inputs, provided, diff);
  const parts = { old, source, ignored: ignoring.ignored.length > 0 ? ignoring.ignored : undefined };

  if (forced || isGone(ledger, old) || (diff.changes === "some" && replaces(diff))) {
    const whyGone = old.pendingReplacement
      ? ({ kind: "pending-replacement" } as const)
      : ledger.condemned.get(old.key)?.reason;
    yield* guardReplacement(ledger, visit, old, diff);
    // The first Check carried over defaults, such as a generated name, that belong to the old object.
    const fresh = state.custom && !requested ? (yield* check(goal, {}, ignoring.fresh)).inputs : inputs;
    const next = ledger.newInstance(goal, fresh);
    return yield* planReplacement(ledger, visit, { ...parts, new: next }, diff, whyGone ?? why());
  }

  const { key, id, outputs, created, modified, sourcePosition } = old;
  const extra = withExtra(old.extra, "resourceHooks", state.extra?.resourceHooks);
  const record = compact({ ...state, key, id, inputs, outputs, created, modified, sourcePosition, extra });
  const { changes, diffs, detailedDiff } = diff;
  if (changes === "some")
    return { steps: [step({ op: "update", ...parts, new: record, diffs, detailedDiff, reason: why() })] };
  // An unchanged record is shared, so that it is held, blinded and sent to the page only once.
  const next = sameRecord(old, record) ? old : record;
  const errors = old.initErrors;
  if (errors?.length)
    return { steps: [step({ op: "update", ...parts, new: next, reason: { kind: "init-errors", errors } })] };
  return { steps: [step({ op: "same", ...parts, new: next, reason: { kind: "unchanged" } })] };
}

/** Under continue-on-error, a resource that needs a failed one is left as it is. */
export function planSkip(ledger: Ledger, visit: Visit): Chain | undefined {
  if (!ledger.scope.options.continueOnError) return undefined;
  const { goal, old } = visit;
  const urn = [...linkedUrns(goal.state)].find((link) => ledger.visits.get(link)?.failed);
  if (!urn) return undefined;
  visit.fate = "skipped";
  const reason = { kind: "dependency-failed", urn } as const;
  return { steps: [step({ op: "same", old, new: ledger.newInstance(goal), reason, source: goal.source })] };
}

function* guardUnsettled(ledger: Ledger, { goal, old, aliases }: Visit, { steps }: Chain): Planning<void> {
  if (ledger.unsettled.size === 0 || !steps.some(({ op }) => op === "create" || op === "create-replacement")) return;
  const { urn } = goal.state;
  const former = [old?.urn, ...aliases];
  if (![urn, ...former].some((name) => name && ledger.unsettled.has(name))) return;
  const message = `An earlier run was interrupted while creating ${urn}, so the object may exist; adopt it by its ID, or drop the operation`;
  yield* refuseOrWarn(ledger.scope.preview, problem("pending-operation", urn, message));
}
