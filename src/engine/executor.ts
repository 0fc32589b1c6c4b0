// Runs chains of steps side by side. A chain waits only for chains planned before it, so none can deadlock.
import { isDefaultProvider } from "../model/urn.ts";
import { skipReason } from "../plan/causes.ts";
import type { Visit } from "../plan/ledger.ts";
import type { Chain, Step } from "../plan/steps.ts";
import { runDeletes } from "./delete-runner.ts";
import type { Run } from "./run.ts";
import { runStep } from "./step-runner.ts";

export class Executor {
  readonly #run: Run;
  /** By the key of an old instance: the chain that is working on it. */
  readonly #busy = new Map<number, Promise<void>>();

  constructor(run: Run) {
    this.#run = run;
  }

  /** Sets the visit's result, or marks it as failed. Call it in the same turn as the chain was planned. */
  execute(visit: Visit, chain: Chain): Promise<void> {
    const keys: number[] = [];
    for (const { old } of [...(chain.cascade ?? []), ...chain.steps]) if (old) keys.push(old.key);
    const earlier = [...keys, ...(chain.after ?? [])].map((key) => this.#busy.get(key)).filter((busy) => !!busy);
    const done = this.#runChain(chain, earlier, visit).then((ok) => {
      visit.failed = !ok;
      if (!ok) this.#run.ledger.spareNeeds(visit.old);
      for (const key of keys) if (this.#busy.get(key) === done) this.#busy.delete(key);
    });
    for (const key of keys) this.#busy.set(key, done);
    return done;
  }

  async #runChain({ cascade, steps }: Chain, earlier: readonly Promise<void>[], visit: Visit): Promise<boolean> {
    const run = this.#run;
    for (const chain of earlier) await chain;
    if (cascade?.length && !(await runDeletes(run, cascade, "cascade"))) return false;
    const skipped = visit.fate === "skipped" ? steps[0] : blocked(run, steps[0]);
    if (skipped) {
      run.reporter.end(skipped);
      return false;
    }
    const runSteps = async () => {
      for (const step of steps) {
        // After the new object is made, `replace` shows it as it turned out.
        const current = step.op === "replace" && visit.result ? { ...step, new: visit.result } : step;
        const { ok, result } = await runStep(run, current);
        visit.result = result ?? visit.result;
        if (!ok) return false;
      }
      return true;
    };
    // Hooks that hold every slot may be waiting for it, with an invoke.
    return isDefaultProvider(visit.goal.state.urn) ? runSteps() : run.slots.run(runSteps);
  }
}

/** Under continue-on-error, the step to report instead, if the old object could not be deleted first. */
function blocked(
  { ledger, recorder, outcome }: Pick<Run, "ledger" | "recorder" | "outcome">,
  first: Step,
): Step | undefined {
  const { old } = first;
  if (outcome.stopped || !old) return undefined;
  const notDeleted = ledger.condemned.has(old.key) && !recorder.state.get(old.key)?.pendingReplacement;
  const stillNeeded = !first.new && first.awaitsReplacement && ledger.spared.has(old.key);
  if (!notDeleted && !stillNeeded) return undefined;
  return { ...first, op: "same", new: old, reason: skipReason(ledger, old, first.reason) };
}
