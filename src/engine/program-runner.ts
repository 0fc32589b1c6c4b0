// Runs a program to its end. It knows no operation: the registrar says what becomes of each resource.
import type { Program } from "../ports/program.ts";
import type { Registrar } from "./deployer.ts";
import { type MonitorNeeds, openMonitor, type RootOutputs } from "./monitor.ts";

function latch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

/** `cancel` is the host's signal. Unless the program ended without an error, the run is stopped afterwards. */
export async function runProgram(
  run: MonitorNeeds,
  program: Program,
  registrar: Registrar,
  cancel: AbortSignal | undefined,
): Promise<RootOutputs | undefined> {
  const { info, outcome } = run;
  await run.program.release?.();
  run.program.callbacks = undefined;
  const session = openMonitor(run, registrar);
  const stopped = new Promise((resolve) => outcome.signal.addEventListener("abort", resolve));
  const [waiting, released] = [latch(), latch()];
  // Providers get the monitor without this, since the deletes begin at it.
  const finish = () => {
    waiting.open();
    return released.opened;
  };
  const finished = (async () => program({ ...session.monitor, finish }, info, outcome.signal))().catch((error) => {
    if (!outcome.stopped) outcome.reportError(error, "program-failed");
    outcome.stop();
  });
  run.program.release = () => {
    run.program.release = undefined;
    released.open();
    return Promise.race([finished, stopped]);
  };
  // A program that ignores the stop is not waited for, but every call that it has begun is.
  await Promise.race([finished, stopped, waiting.opened]);
  // A cancelled preview has nothing to record, so it does not wait even for those.
  const idle = session.idle();
  await (info.preview ? Promise.race([idle, stopped.then(() => (cancel?.aborted ? undefined : idle))]) : idle);
  return session.close();
}
