// The last phase of an update or a destroy: the program, if one is given, and then the deletes.
import { planDeletes, planLeftOut } from "../plan/deletes.ts";
import type { Step } from "../plan/steps.ts";
import { planCarried, planViews, unknownUrns } from "../plan/targeting.ts";
import type { Program } from "../ports/program.ts";
import { runDeletes } from "./delete-runner.ts";
import { Deployer } from "./deployer.ts";
import { drive } from "./oracle.ts";
import { runProgram } from "./program-runner.ts";
import type { Run } from "./run.ts";

export async function update(given: Run, program?: Program, cancel?: AbortSignal): Promise<void> {
  const named = program && given.info.config["pulumi:autonaming"];
  const run = named ? { ...given, naming: (await import("./on-demand/autonaming.ts")).readNaming(given) } : given;
  const { ledger, outcome, reporter } = run;
  for (const diagnostic of unknownUrns(ledger, ledger.replace)) outcome.report(diagnostic);
  if (outcome.failed) return;

  const deployer = new Deployer(run);
  const root = program && (await runProgram(run, program, deployer, cancel));
  const carried = [...planCarried(ledger), ...planViews(ledger)];
  reporter.unchanged(carried);
  const unknownTargets = outcome.stopped ? [] : unknownUrns(ledger, ledger.targets);
  for (const diagnostic of unknownTargets) outcome.report(diagnostic);
  // What a mistyped exclusion was to keep is about to be deleted.
  for (const diagnostic of outcome.stopped ? [] : unknownUrns(ledger, ledger.exclude))
    outcome.report({ ...diagnostic, severity: "warning" });
  if (!outcome.stopped) await deleteTheRest(run, carried);

  if (root) await deployer.setOutputs(root.urn, root.outputs, outcome.failed || outcome.stopped);
  if (outcome.stopped || unknownTargets.length > 0) return;
  const missed = outcome.failed ? [] : (run.guard?.missed(ledger.olds) ?? []);
  for (const diagnostic of missed) outcome.report(diagnostic);
  if (run.policies.length > 0 && run.operation.kind === "update" && missed.length === 0 && !outcome.had("step"))
    await (await import("./on-demand/policies.ts")).analyzeStack(run);
}

async function deleteTheRest(run: Run, carried: readonly Step[]): Promise<void> {
  const { operation, ledger, recorder, outcome } = run;
  const remains = { current: (key: number) => recorder.state.get(key), destroying: operation.kind === "destroy" };
  try {
    const steps = await drive(run, planDeletes(ledger, remains));
    const leftOut = planLeftOut(ledger, carried);
    run.guard?.steps([...leftOut, ...steps]);
    run.writer?.steps([...leftOut, ...steps]);
    run.reporter.unchanged(leftOut);
    await runDeletes(run, steps, "end");
  } catch (error) {
    outcome.reportError(error, "internal");
    outcome.stop();
  }
}
