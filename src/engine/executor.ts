import type { Instance } from "../model/resource.ts";
import type { Visit } from "../plan/ledger.ts";
import type { Chain, Step } from "../plan/steps.ts";
import { runDeletes } from "./delete-runner.ts";
import type { Run } from "./run.ts";
import { runStep, spareNeeds } from "./step-runner.ts";

/** Runs chains of steps side by side. A chain waits only for chains planned before it, so none can deadlock. */
export class Executor {
  readonly #run: Run;
  /** By the key of an old instance: the chain that is working on it. */
  readonly #busy = new Map<number, Promise<void>>();

  constructor(run: Run) {
    this.#run = run;
  }

  /** Sets the visit's result, or marks it as failed. Call it in the same turn as the chain was planned. */
  execute(visit: Visit, chain: Chain): Promise<void> {
    const keys = [...(chain.cascade ?? []), ...chain.steps].flatMap(({ old }) => old?.key ?? []);
    const earlier = [...keys, ...(chain.after ?? [])].flatMap((key) => this.#busy.get(key) ?? []);
    const done = this.#runChain(chain, earlier, visit).then((ok) => {
      visit.failed = !ok;
      if (!ok) spareNeeds(this.#run, visit.old);
      for (const key of keys) if (this.#busy.get(key) === done) this.#busy.delete(key);
    });
    for (const key of keys) this.#busy.set(key, done);
    return done;
  }

  async #runChain({ cascade, steps }: Chain, earlier: readonly Promise<void>[], visit: Visit): Promise<boolean> {
    const run = this.#run;
    for (const chain of earlier) await chain;
    if (cascade?.length && !(await runDeletes(run, cascade, "cascade"))) return false;
    const blocked = this.#blocked(steps);
    if (blocked) {
      run.reporter.end(blocked);
      return false;
    }
    return run.slots.run(async () => {
      for (const step of steps) {
        const { ok, result } = await runStep(
          run,
          step.op === "replace" && visit.result ? { ...step, new: visit.result } : step,
        );
        visit.result = result ?? visit.result;
        if (!ok) return false;
      }
      return true;
    });
  }

  /** Under continue-on-error, a chain is skipped if a step that it relies on failed. */
  #blocked(steps: readonly Step[]): Step | undefined {
    const { ledger, recorder, spared, stopped } = this.#run;
    const first = steps[0] as Step;
    if (first.reason.kind === "dependency-failed") return first;
    const old = first.old as Instance;
    if (stopped || !old) return undefined;
    const notDeleted = ledger.condemned.has(old.key) && !recorder.state.get(old.key)?.pendingReplacement;
    if (!notDeleted && !(first.awaitsReplacement && spared.has(old.key))) return undefined;
    const blamed =
      "urn" in first.reason
        ? first.reason.urn
        : ledger.olds.users(old.urn).find(({ key }) => ledger.claims.get(key)?.failed)?.urn;
    return { ...first, op: "same", new: old, reason: { kind: "dependency-failed", urn: blamed ?? old.urn } };
  }
}
