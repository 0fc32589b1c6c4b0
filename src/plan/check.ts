// Which inputs does a resource get, after `ignoreChanges`, its provider's Check and the policies?
import type { CheckFailure } from "../model/goal.ts";
import { parsePathOrKey } from "../model/paths.ts";
import type { Instance } from "../model/resource.ts";
import type { Diagnostic } from "../model/source.ts";
import { nameOf } from "../model/urn.ts";
import { containsUnknown, own, type Properties } from "../model/values.ts";
import { type Ignoring, ignoreChanges } from "./ignore-changes.ts";
import type { Ledger, Visit } from "./ledger.ts";
import { ask, type Planning, problem, type Questions, Refusal } from "./questions.ts";
import type { Goal } from "./steps.ts";

type Checked = Questions["check"]["answer"];

/**
 * An object that may go on is checked against its old inputs, and one that is sure to be made anew is checked without
 * them. A resource that is left out of the run is not checked, and keeps them.
 */
export function* planInputs(
  { scope }: Ledger,
  visit: Visit,
  old: Instance | undefined,
  purpose: "go-on" | "make-anew" | "leave-out",
): Planning<{ inputs: Properties; ignoring: Ignoring }> {
  const { goal } = visit;
  const { state } = goal;
  const olds = old?.inputs ?? {};
  if (purpose !== "leave-out" && !scope.preview) refuseUnknowns(goal);
  const ignoring = ignoreChanges(state.inputs, olds, old && state.ignoreChanges);
  if (ignoring.unfollowed.length > 0) {
    const message = `Changes under ${ignoring.unfollowed.join(", ")} cannot be ignored where elements were added or removed`;
    yield* ask("report", { severity: "info", urn: state.urn, message });
  }

  let checked: Checked = { inputs: state.custom ? olds : ignoring.inputs };
  if (purpose === "go-on") checked = yield* askCheck(goal, olds, ignoring.inputs);
  else if (purpose === "make-anew") checked = yield* askCheck(goal, {}, ignoring.fresh);
  visit.checked = checked;

  // Policies see even what failed its Check, so that one run names all that is wrong with it.
  const { inputs, violated } = yield* ask("policies", { goal, inputs: checked.inputs });
  refuseFailures(goal, checked);
  if (violated && !scope.preview) throw new Refusal([]);
  return { inputs, ignoring };
}

function refuseUnknowns({ state }: Goal): void {
  const unknown = Object.keys(state.inputs).filter((key) => containsUnknown(state.inputs[key]));
  if (containsUnknown(state.replacementTrigger)) unknown.push("replacementTrigger");
  if (unknown.length === 0) return;
  const message = `${state.urn} cannot be deployed while ${unknown.join(", ")} is unknown`;
  throw new Refusal([problem("invalid-program", state.urn, message)]);
}

/** The inputs as the provider accepts them, with its defaults. A component's are taken as they are. */
export function* check(goal: Goal, olds: Properties, news: Properties): Planning<Checked> {
  const checked = yield* askCheck(goal, olds, news);
  refuseFailures(goal, checked);
  return checked;
}

function* askCheck({ state }: Goal, olds: Properties, news: Properties): Planning<Checked> {
  return state.custom ? yield* ask("check", { resource: state, olds, news }) : { inputs: news };
}

function refuseFailures(goal: Goal, { failures }: Checked): void {
  if (failures?.length) throw new Refusal(failures.map((failure) => describe(goal, failure)));
}

function describe({ state, source }: Goal, { property, reason }: CheckFailure): Diagnostic {
  const subject = `${state.type} resource "${nameOf(state.urn)}"`;
  const message = property
    ? `${subject}: property ${property} has a problem: ${reason}`
    : `${subject} has a problem: ${reason}`;
  const range = own(source?.properties, String(parsePathOrKey(property)[0])) ?? source?.range;
  return { ...problem("check-failed", state.urn, message), range };
}
