// Answers the planner's questions.
import { isProviderType } from "../model/urn.ts";
import type { Planning, Question } from "../plan/questions.ts";
import type { PolicyNeeds } from "./on-demand/policies.ts";
import type { Run } from "./run.ts";
import type { Gate } from "./scheduling/gate.ts";

type Needs = PolicyNeeds & Pick<Run, "naming">;

/** What only the planning of a registered resource has. */
interface Extras {
  readonly seed?: string;
  readonly gate?: Gate;
}

/** `conclude` gets the plan in the same turn as the planner made it, before any other resource is planned. */
export async function drive<T, R = T>(
  run: Needs,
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

function answer(run: Needs, { kind, asks }: Question, { seed = "", gate }: Extras): unknown {
  const { providers } = run;
  switch (kind) {
    case "check": {
      const { resource, olds, news } = asks;
      if (isProviderType(resource.type)) return providers.checkConfig(resource, olds, news);
      return providers
        .session(resource.provider)
        .then((session) => session.check({ urn: resource.urn, olds, news, randomSeed: seed }, run.naming));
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
        ? import("./on-demand/policies.ts").then(({ applyPolicies }) => applyPolicies(run, asks.goal, asks.inputs))
        : { inputs: asks.inputs, violated: false };
    case "exclusive":
      return gate?.beAlone();
    case "report":
      return run.outcome.report(asks);
  }
}
