// Which resources have no object yet, so that a function that depends on them must not be called?
import type { Registered } from "../model/goal.ts";
import type { ResourceState } from "../model/resource.ts";

/** A custom resource stands for itself, and a component for all that is in it, down to the first custom resources. */
export function trackUnmade(stateOf: (urn: string | undefined) => ResourceState | undefined) {
  const unmade = new Set<string>();
  /** By a component's URN: resolves once each registration in it so far has its answer. */
  const answered = new Map<string, Promise<unknown>>();

  return {
    watch(parent: string | undefined, work: Promise<Registered>): Promise<Registered> {
      const within: string[] = [];
      for (let state = stateOf(parent); state && !state.custom; state = stateOf(state.parent)) within.push(state.urn);
      const noted = work.then(
        ({ urn, id }) => {
          if (!id && stateOf(urn)?.custom) for (const each of [urn, ...within]) unmade.add(each);
        },
        () => {},
      );
      for (const urn of within) {
        const earlier = answered.get(urn);
        answered.set(
          urn,
          noted.then(() => earlier),
        );
      }
      return work;
    },

    /** It waits for what is being registered in the components among them. */
    async isAmong(urns: readonly string[]): Promise<boolean> {
      for (const urn of urns) {
        let awaited: Promise<unknown> | undefined;
        while (!unmade.has(urn) && awaited !== answered.get(urn)) {
          awaited = answered.get(urn);
          await awaited;
        }
        if (unmade.has(urn)) return true;
      }
      return false;
    },
  };
}
