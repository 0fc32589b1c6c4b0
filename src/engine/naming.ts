// What the engine asks of the stack's auto-naming configuration.
import type { Goal } from "../plan/steps.ts";
import type { Autonaming } from "../ports/provider.ts";

export interface Naming {
  /** A name with nothing random in it cannot be had twice, so the old object must go before its replacement comes. */
  ordered(goal: Goal): Goal;
  /** `supported` is whether the resource's provider takes it. */
  autonaming(urn: string, seed: string, supported: boolean | undefined): Autonaming | undefined;
}
