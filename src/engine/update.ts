// The last phase of an update or a destroy: the program, if one is given, and then the deletes.
import { planDeletes } from "../plan/deletes.ts";
import { planCarried, planViews, unknownUrns } from "../plan/targeting.ts";
import type { Program } from "../ports/program.ts";
import { runDeletes } from "./delete-runner.ts";
import { Deployer } from "./deployer.ts";
import { drive } from "./oracle.ts";
import { analyzeStack } from "./policies.ts";
import { runProgram } from "./program-runner.ts";
import type { Run } from "./run.ts";

export async function update(run: Run, program?: Program, cancel?: AbortSignal): Promise<void> {
  const { ledger, outcome, reporter } = run;
  for (const diagnostic of unknownUrns(ledger, ledger.replace)) outcome.report(diagnostic);
  if (outcome.failed) return;

  const deployer = new Deployer(run);
  const root = program && (await runProgram(run, program, deployer, cancel));
  for (const carried of [...planCarried(ledger), ...planViews(ledger)]) {
    reporter.begin(carried);
    reporter.count("same", carried.urn);
    reporter.end(carried);
  }
  const unknownTargets = outcome.stopped ? [] : unknownUrns(ledger, ledger.targets);
  for (const diagnostic of unknownTargets) outcome.report(diagnostic);
  if (!outcome.stopped) await deleteTheRest(run);

  if (root) deployer.setOutputs(root.urn, root.outputs, outcome.failed || outcome.stopped);
  if (outcome.stopped || unknownTargets.length > 0) return;
  const missed = outcome.failed ? [] : (run.guard?.missed(ledger.olds) ?? []);
  for (const diagnostic of missed) outcome.report(diagnostic);
  if (run.operation.kind === "update" && missed.length === 0 && !outcome.had("step")) await analyzeStack(run);
}

async function deleteTheRest(run: Run): Promise<void> {
  const { operation, ledger, recorder, outcome } = run;
  const remains = { current: (key: number) => recorder.state.get(key), destroying: operation.kind === "destroy" };
  try {
    const steps = await drive(run, planDeletes(ledger, remains));
    run.guard?.steps(steps);
    run.writer?.steps(steps);
    await runDeletes(run, steps, "end");
  } catch (error) {
    outcome.reportError(error, "internal");
    outcome.stop();
  }
}
