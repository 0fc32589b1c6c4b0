// Runs a program to its end. It knows no operation: the registrar says what becomes of each resource.
import type { Program } from "../ports/program.ts";
import type { Registrar } from "./deployer.ts";
import { type MonitorNeeds, openMonitor, type RootOutputs } from "./monitor.ts";

/** `cancel` is the host's signal. Unless the program ended without an error, the run is stopped afterwards. */
export async function runProgram(
  run: MonitorNeeds,
  program: Program,
  registrar: Registrar,
  cancel: AbortSignal | undefined,
): Promise<RootOutputs | undefined> {
  const { info, outcome } = run;
  const session = openMonitor(run, registrar);
  const stopped = new Promise((resolve) => outcome.signal.addEventListener("abort", resolve));
  const finished = (async () => program(session.monitor, info, outcome.signal))().catch((error) => {
    if (!outcome.stopped) outcome.reportError(error, "program-failed");
    outcome.stop();
  });
  // A program that ignores the stop is not waited for, but every call that it has begun is.
  await Promise.race([finished, stopped]);
  // A cancelled preview has nothing to record, so it does not wait even for those.
  const idle = session.idle();
  await (info.preview ? Promise.race([idle, stopped.then(() => (cancel?.aborted ? undefined : idle))]) : idle);
  return session.close();
}
