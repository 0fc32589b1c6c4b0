// An update or a destroy: the program, if there is one, and then the deletes.
import { unknownUrns } from "../plan/targeting.ts";
import type { Program } from "../ports/program.ts";
import type { Deployer } from "./deployer.ts";
import { type MonitorSession, openMonitor } from "./monitor.ts";
import { analyzeStack } from "./policies.ts";
import type { Run } from "./run.ts";

export async function update(run: Run, deployer: Deployer, program: Program | undefined): Promise<void> {
  const { ledger } = run;
  for (const diagnostic of unknownUrns(ledger, ledger.replace)) run.report(diagnostic);
  if (run.failed) return;

  const session = program && (await runProgram(run, deployer, program));
  if (session?.complained()) run.stop();
  deployer.carry();
  const unknownTargets = run.stopped ? [] : unknownUrns(ledger, ledger.targets);
  for (const diagnostic of unknownTargets) run.report(diagnostic);
  try {
    if (!run.stopped) await deployer.deleteTheRest(!program);
  } catch (error) {
    run.reportError(error, "internal");
    run.stop();
  }

  const root = session?.rootOutputs();
  if (root) deployer.setOutputs(root.urn, root.outputs, run.failed || run.stopped);
  if (run.stopped || unknownTargets.length > 0) return;
  const missed = run.failed ? [] : (deployer.guard?.missed(ledger.olds) ?? []);
  for (const diagnostic of missed) run.report(diagnostic);
  if (program && missed.length === 0 && !run.stepFailed) await analyzeStack(run);
}

async function runProgram(run: Run, deployer: Deployer, program: Program): Promise<MonitorSession> {
  const session = openMonitor(run, deployer);
  const stopped = new Promise((resolve) => run.signal.addEventListener("abort", resolve));
  const finished = (async () => program(session.monitor, run.info, run.signal))().catch((error) => {
    if (!run.stopped) run.reportError(error, "program-failed");
    run.stop();
  });
  // A program that ignores the stop is not waited for, but every call that it has begun is.
  await Promise.race([finished, stopped]);
  await (run.preview ? Promise.race([session.idle(), cancelled(run)]) : session.idle());
  session.close();
  return session;
}

/** A cancelled preview has nothing to record, so it need not wait for its providers. */
function cancelled(run: Run): Promise<void> {
  return new Promise((resolve) => {
    const check = () => run.request.signal?.aborted && resolve();
    run.signal.addEventListener("abort", check);
    check();
  });
}
