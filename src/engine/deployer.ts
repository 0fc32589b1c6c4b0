// Takes each goal through the planner, an update plan if there is one, and the executor.

import { StackstepError } from "../model/errors.ts";
import type { Instance } from "../model/resource.ts";
import { STACK_TYPE, typeOf } from "../model/urn.ts";
import { containsUnknown, type Properties } from "../model/values.ts";
import { planDeletes } from "../plan/deletes.ts";
import { needsImport, planImport, planRead } from "../plan/existing.ts";
import { identify } from "../plan/identity.ts";
import type { Visit } from "../plan/ledger.ts";
import { PlanGuard } from "../plan/plan-guard.ts";
import { type Planning, problem } from "../plan/questions.ts";
import { planResource, planSkip } from "../plan/resource.ts";
import { PlanWriter, readPlan } from "../plan/saved-plan.ts";
import { type Chain, type Goal, type Step, step } from "../plan/steps.ts";
import { planCarried } from "../plan/targeting.ts";
import { compact, sameRecord } from "../state/records.ts";
import { runDeletes } from "./delete-runner.ts";
import { keep } from "./effects.ts";
import { randomSeed } from "./environment.ts";
import { Executor } from "./executor.ts";
import { drive } from "./oracle.ts";
import type { Run } from "./run.ts";
import { Gate } from "./scheduling/gate.ts";
import { Limiter } from "./scheduling/limiter.ts";

export class Deployer {
  readonly guard: PlanGuard | undefined;
  readonly writer: PlanWriter | undefined;
  readonly #run: Run;
  readonly #executor: Executor;
  readonly #gate = new Gate();
  /** Check and Diff have their own slots, so that slow creates do not hold up planning. */
  readonly #planners: Limiter;
  /** The last step of each resource, to report its outputs under. */
  readonly #lastOps = new Map<Visit, Pick<Step, "op" | "reason">>();

  constructor(run: Run) {
    const { plan, savePlan } = run.options;
    this.#run = run;
    this.#executor = new Executor(run);
    this.#planners = new Limiter(run.info.parallel);
    this.guard = plan && new PlanGuard(readPlan(plan));
    this.writer = savePlan && run.preview ? new PlanWriter() : undefined;
  }

  async deploy(goal: Goal): Promise<Visit> {
    const { ledger, environment, reporter } = this.#run;
    reporter.scrubber.learn(goal.state.inputs);
    const visit = identify(ledger, goal);
    const skip = planSkip(ledger, visit);
    if (skip) await this.#executor.execute(visit, skip);
    else if (goal.state.external) await this.#planAndRun(visit, planRead(ledger, visit), "");
    else {
      const seed = this.guard?.seed(goal.state.urn) ?? (goal.state.custom ? randomSeed(environment) : "");
      if (needsImport(visit)) await this.#planAndRun(visit, planImport(ledger, visit), seed);
      if (!visit.failed) await this.#planAndRun(visit, planResource(ledger, visit, visit.result ?? visit.old), seed);
    }
    if (visit.result) this.writer?.outputs(visit.result.urn, visit.result.outputs);
    return visit;
  }

  /** With `partial`, an output that is missing may only have been cut off by a failure, so its old value stays. */
  setOutputs(urn: string, given: Properties, partial: boolean): void {
    const { ledger, recorder, reporter, preview } = this.#run;
    const visit = ledger.visits.get(urn);
    if (visit?.failed || visit?.fate === "skipped-create") return;
    const last = visit && this.#lastOps.get(visit);
    if (!visit?.result || !last)
      throw new StackstepError(
        "invalid-program",
        `Outputs were given for ${urn}, which is not registered or has them already`,
      );
    this.#lastOps.delete(visit);
    const olds = visit.old?.outputs ?? {};
    const known = preview
      ? given
      : Object.fromEntries(Object.entries(given).filter(([, value]) => !containsUnknown(value)));
    const outputs = partial ? { ...olds, ...known } : known;
    this.guard?.outputs(urn, olds, outputs);
    this.writer?.outputs(urn, outputs, olds);
    reporter.scrubber.learn(outputs);
    const resource: Instance = compact({ ...visit.result, outputs });
    if (!sameRecord(resource, visit.result)) recorder.outcome([{ kind: "amend", resource }]);
    visit.result = resource;
    reporter.end(step(last.op, { old: visit.old, new: resource, reason: last.reason, source: visit.goal.source }));
  }

  /** Reports what left the program but stays, and spares it. */
  carry(): void {
    const { ledger, reporter, spared } = this.#run;
    for (const carried of planCarried(ledger)) {
      spared.add(carried.old?.key as number);
      reporter.begin(carried);
      reporter.count("same", carried.urn);
      reporter.end(carried);
    }
  }

  async deleteTheRest(destroying: boolean): Promise<void> {
    const run = this.#run;
    const { ledger, recorder, spared } = run;
    const planned = await drive(
      run,
      planDeletes(ledger, { current: (key) => recorder.state.get(key), spared, destroying }),
    );
    const steps = this.#withoutNeedsOfUnsettled(planned);
    this.guard?.steps(steps);
    this.writer?.steps(steps);
    await runDeletes(run, steps, "end");
  }

  /** The object of an interrupted create can be adopted only while its provider and parent are in the state. */
  #withoutNeedsOfUnsettled(steps: Step[]): Step[] {
    const { ledger, preview } = this.#run;
    let allowed = steps;
    for (const [urn, { resource }] of ledger.unsettled) {
      const needed = new Set<number>();
      ledger.olds.addNeeds(needed, resource);
      const rest = allowed.filter(({ old }) => !needed.has(old?.key as number));
      if (rest.length === allowed.length) continue;
      const message = `An earlier run was interrupted while creating ${urn}, so what it needs is not deleted; adopt it by its ID, or drop the operation`;
      this.#run.report({ ...problem("pending-operation", urn, message), severity: preview ? "warning" : "error" });
      allowed = rest;
    }
    return allowed;
  }

  async #planAndRun(visit: Visit, planning: Planning<Chain>, seed: string): Promise<void> {
    const run = this.#run;
    const gate = this.#gate;
    const { done } = await this.#planners.run(async () => {
      await run.pacer.breathe();
      await gate.enter();
      try {
        run.throwIfStopped();
        return await drive(run, planning, { seed, gate }, (chain) => ({ done: this.#start(visit, chain, seed) }));
      } finally {
        gate.leave();
      }
    });
    await done;
    run.throwIfStopped();
  }

  #start(visit: Visit, chain: Chain, seed: string): Promise<void> | undefined {
    const { goal } = visit;
    const last = chain.steps.at(-1) as Step;
    const imported = visit.result;
    // An import that matches the program needs no second step, only the inputs as the program gave them.
    const settled = imported && last.op === "same";
    if (!goal.state.external) {
      const steps = settled ? [] : [...(chain.cascade ?? []), ...chain.steps];
      this.guard?.goal(goal, visit.old, chain);
      this.guard?.steps(steps);
      this.writer?.goal(goal, visit.old?.inputs ?? {}, chain, seed);
      this.writer?.steps(steps);
    }
    if (!settled) {
      this.#lastOps.set(visit, { op: last.op, reason: last.reason });
      return this.#executor.execute(visit, chain);
    }
    const { edits, result } = keep(this.#run, imported, last.new as Instance);
    this.#run.recorder.outcome(edits);
    visit.result = result;
    return undefined;
  }
}

export const isRootStack = (urn: string): boolean => typeOf(urn) === STACK_TYPE;
