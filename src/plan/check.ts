import type { CheckFailure } from "../model/goal.ts";
import { parsePathOrKey } from "../model/paths.ts";
import type { Diagnostic } from "../model/source.ts";
import { nameOf } from "../model/urn.ts";
import { own, type Properties } from "../model/values.ts";
import { ask, type Planning, problem, Refusal } from "./questions.ts";
import type { Goal } from "./steps.ts";

/** The inputs as the provider accepts them, with its defaults. A component's are taken as they are. */
export function* check(
  goal: Goal,
  olds: Properties,
  news: Properties,
): Planning<{ inputs: Properties; skipped: boolean }> {
  if (!goal.state.custom) return { inputs: news, skipped: false };
  const { inputs, failures, skipped = false } = yield* ask("check", { resource: goal.state, olds, news });
  if (failures?.length) throw new Refusal(failures.map((failure) => describe(goal, failure)));
  return { inputs, skipped };
}

function describe({ state, source }: Goal, { property, reason }: CheckFailure): Diagnostic {
  const subject = `${state.type} resource "${nameOf(state.urn)}"`;
  const message = property
    ? `${subject}: property ${property} has a problem: ${reason}`
    : `${subject} has a problem: ${reason}`;
  const range = own(source?.properties, String(parsePathOrKey(property)[0])) ?? source?.range;
  return { ...problem("check-failed", state.urn, message), range };
}
