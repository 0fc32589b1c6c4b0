// Takes each goal through the planner, an update plan if there is one, and the executor.
import { StackstepError } from "../model/errors.ts";
import type { Instance } from "../model/resource.ts";
import type { Properties } from "../model/values.ts";
import { needsImport, planImport, planRead } from "../plan/existing.ts";
import { identify } from "../plan/identity.ts";
import type { Visit } from "../plan/ledger.ts";
import type { Planning } from "../plan/questions.ts";
import { planResource, planSkip } from "../plan/resource.ts";
import { type Chain, type Goal, lastStep, type Step, step } from "../plan/steps.ts";
import { compact, sameRecord } from "../state/records.ts";
import { keep } from "./effects.ts";
import { randomSeed } from "./environment.ts";
import { Executor } from "./executor.ts";
import { drive } from "./oracle.ts";
import { withoutUnknowns } from "./providers/conversions.ts";
import type { Run } from "./run.ts";
import { Gate } from "./scheduling/gate.ts";
import { hasHooks, loadHooks } from "./step-runner.ts";

/** What becomes of the resources that a program registers. */
export interface Registrar {
  deploy(goal: Goal): Promise<Visit>;
  /** With `partial`, an output that is missing may only have been cut off by a failure, so its old value stays. */
  setOutputs(urn: string, given: Properties, partial: boolean): Promise<void> | undefined;
}

export class Deployer implements Registrar {
  readonly #run: Run;
  readonly #executor: Executor;
  readonly #gate = new Gate();
  /** The last step of each resource, to report its outputs under. */
  readonly #lastOps = new Map<Visit, Pick<Step, "op" | "reason">>();

  constructor(run: Run) {
    this.#run = run;
    this.#executor = new Executor(run);
  }

  async deploy(given: Goal): Promise<Visit> {
    const { ledger, environment, reporter, guard, writer, naming } = this.#run;
    const goal = naming?.ordered(given) ?? given;
    const visit = identify(ledger, goal);
    reporter.redactor.learnGoal(goal.state, visit.old);
    if (goal.state.additionalSecretOutputs?.includes("id"))
      this.#run.outcome.report({ severity: "warning", urn: goal.state.urn, message: "An ID cannot be made a secret" });
    const skip = planSkip(ledger, visit);
    if (skip) await this.#executor.execute(visit, skip);
    else if (goal.state.external) await this.#planAndRun(visit, planRead(ledger, visit), "");
    else {
      const seed = guard?.seed(goal.state.urn) ?? (goal.state.custom ? randomSeed(environment) : "");
      if (needsImport(visit)) await this.#planAndRun(visit, planImport(ledger, visit), seed);
      if (!visit.failed) await this.#planAndRun(visit, planResource(ledger, visit), seed);
    }
    if (visit.result) writer?.outputs(visit.result.urn, visit.result.outputs);
    return visit;
  }

  setOutputs(urn: string, given: Properties, partial: boolean): Promise<void> | undefined {
    const { info, ledger, recorder, reporter, guard, writer } = this.#run;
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
    const known = info.preview ? given : withoutUnknowns(given);
    const outputs = partial ? { ...olds, ...known } : known;
    guard?.outputs(urn, olds, outputs);
    writer?.outputs(urn, outputs, olds);
    reporter.redactor.learn(outputs);
    const resource: Instance = compact({ ...visit.result, outputs });
    if (!sameRecord(resource, visit.result)) recorder.outcome([{ kind: "amend", resource }]);
    visit.result = resource;
    const done = step({ ...last, old: visit.old, new: resource, source: visit.goal.source });
    reporter.outputs(done);
    if (resource.custom || !hasHooks(resource)) return;
    return loadHooks().then(({ afterHooks }) => afterHooks(this.#run, done));
  }

  async #planAndRun(visit: Visit, planning: Planning<Chain>, seed: string): Promise<void> {
    const run = this.#run;
    const gate = this.#gate;
    const { done } = await run.planners.run(async () => {
      await gate.enter();
      try {
        run.outcome.throwIfStopped();
        return await drive(run, planning, { seed, gate }, (chain) => ({ done: this.#start(visit, chain, seed) }));
      } finally {
        gate.leave();
      }
    }, run.pacer);
    await done;
    run.outcome.throwIfStopped();
  }

  #start(visit: Visit, chain: Chain, seed: string): Promise<void> | undefined {
    const { recorder, guard, writer } = this.#run;
    const last = lastStep(chain);
    const imported = visit.result;
    // An import that matches the program needs no second step, only the inputs as the program gave them.
    const settled = imported && last.op === "same";
    if (!visit.goal.state.external) {
      const steps = settled ? [] : [...(chain.cascade ?? []), ...chain.steps];
      guard?.goal(visit);
      guard?.steps(steps);
      writer?.goal(visit, seed);
      writer?.steps(steps);
    }
    if (!settled) {
      this.#lastOps.set(visit, { op: last.op, reason: last.reason });
      return this.#executor.execute(visit, chain);
    }
    const { edits, result } = keep(this.#run, imported, last.new);
    recorder.outcome(edits);
    visit.result = result;
    return undefined;
  }
}
