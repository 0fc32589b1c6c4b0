// Which resources have no object yet, so that a function that depends on them must not be called?
import type { Registered } from "../model/goal.ts";
import type { Ledger } from "../plan/ledger.ts";
import type { Goal } from "../plan/steps.ts";

/** A custom resource stands for itself, and a component for all that is in it, down to the first custom resources. */
export class Unmade {
  readonly #ledger: Ledger;
  readonly #urns = new Set<string>();
  /** Each registration that has no answer yet, and the URN of its parent. */
  readonly #underWay = new Map<Promise<unknown>, string | undefined>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  async watch({ state }: Goal, work: Promise<Registered>): Promise<Registered> {
    this.#underWay.set(work, state.parent);
    try {
      const answer = await work;
      if (!state.custom || answer.id) return answer;
      this.#urns.add(answer.urn);
      for (const urn of this.#componentsFrom(state.parent)) {
        if (this.#urns.has(urn)) break;
        this.#urns.add(urn);
      }
      return answer;
    } finally {
      this.#underWay.delete(work);
    }
  }

  /** It waits for what is being registered in the components among them. */
  async isAmong(urns: readonly string[]): Promise<boolean> {
    const components = new Set(urns.filter((urn) => this.#componentsFrom(urn).next().value));
    while (!urns.some((urn) => this.#urns.has(urn))) {
      const awaited = [...(components.size > 0 ? this.#underWay : [])].filter(([, parent]) =>
        [...this.#componentsFrom(parent)].some((urn) => components.has(urn)),
      );
      if (awaited.length === 0) return false;
      await Promise.allSettled(awaited.map(([work]) => work));
    }
    return true;
  }

  /** This one and its ancestors, for as long as they are components. */
  *#componentsFrom(urn: string | undefined): Generator<string> {
    for (let state = this.#stateOf(urn); state && !state.custom; state = this.#stateOf(state.parent)) yield state.urn;
  }

  #stateOf(urn = "") {
    return this.#ledger.visits.get(urn)?.goal.state;
  }
}
