// Answers the planner's questions.
import { isProviderType } from "../model/urn.ts";
import type { Planning, Question } from "../plan/questions.ts";
import { applyPolicies, type PolicyNeeds } from "./policies.ts";
import type { Gate } from "./scheduling/gate.ts";

/** What only the planning of a registered resource has. */
interface Extras {
  readonly seed?: string;
  readonly gate?: Gate;
}

/** `conclude` gets the plan in the same turn as the planner made it, before any other resource is planned. */
export async function drive<T, R = T>(
  run: PolicyNeeds,
  planning: Planning<T>,
  extras: Extras = {},
  conclude = (plan: T) => plan as unknown as R,
): Promise<R> {
  let turn = planning.next();
  while (!turn.done) {
    run.outcome.throwIfStopped();
    const reply = answer(run, turn.value, extras);
    turn = planning.next(reply instanceof Promise ? await reply : reply);
  }
  return conclude(turn.value);
}

function answer(run: PolicyNeeds, { kind, asks }: Question, { seed = "", gate }: Extras): unknown {
  const { providers } = run;
  switch (kind) {
    case "check": {
      const { resource, olds, news } = asks;
      if (isProviderType(resource.type)) return providers.checkConfig(resource, olds, news);
      return providers
        .session(resource.provider)
        .then((session) => session.check({ urn: resource.urn, olds, news, randomSeed: seed }));
    }
    case "diff": {
      const { resource, old, news } = asks;
      if (isProviderType(resource.type)) return providers.diffConfig(resource, old, news);
      return providers.session(resource.provider).then((session) => session.diff(resource, old, news));
    }
    case "diff-providers":
      return providers.diffProviders(asks.from, asks.to);
    case "provider-loaded":
      return providers.has(asks.reference);
    case "policies":
      return run.policies.length > 0
        ? applyPolicies(run, asks.goal, asks.inputs)
        : { inputs: asks.inputs, violated: false };
    case "exclusive":
      return gate?.beAlone();
    case "report":
      return run.outcome.report(asks);
  }
}
