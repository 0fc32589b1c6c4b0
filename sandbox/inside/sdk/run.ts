// Runs a project's program to its end, as the SDK's `cmd/run` and Node's event loop do between them.
import { projectConfig } from "../../../src/program/nodejs/project.ts";
import { runEnvironment, wireRunInfo } from "../../../src/program/nodejs/run-info.ts";
import type { Outside, Place, Problem, RunSettings } from "../../protocol.ts";
import { fs } from "../disk.ts";
import { isEsModule } from "../modules/compile.ts";
import { loadAwaiting } from "../modules/loader.ts";
import { limitLoops, traceRejections, unsettled, waiting } from "../modules/probes.ts";
import { holds, isCalling, native, until, wake } from "../node/event-loop.ts";
import { limitBuffers } from "../node/memory.ts";
import { printTo, process } from "../node/process.ts";
import { PROJECT, placesIn, SandboxError } from "../problems.ts";
import type { Project } from "../project.ts";
import { adaptSdk, sdkModule } from "./adapt.ts";
import { unregistered, watchDeclarations } from "./declared.ts";
import { describe, problemAt } from "./describe.ts";
import { grpcTo } from "./grpc.ts";
import { offerPlaceholders } from "./placeholders.ts";
import { withoutSecrets } from "./secrets.ts";

/** How long an interval may keep alive a program that has nothing else to do. */
const INTERVAL_SECONDS = 5;

interface Store {
  /** The engine has stopped the run, and has said why. */
  readonly terminated: boolean;
  readonly logErrorCount: number;
  readonly leakCandidates: ReadonlySet<unknown>;
}

/** Has the frame end this worker, whatever the program catches. */
function stop(problem: Problem): never {
  native.postMessage(problem);
  for (;;);
}

const stopWith = (error: SandboxError) => stop(describe(error));
const firstPlaces = (stacks: readonly unknown[]) => stacks.map(placesIn).find((places) => places.length > 0) ?? [];

const whereAwaited = () => firstPlaces([...waiting].map((where) => where().stack));

async function whereWaiting(): Promise<Place[]> {
  const resources = await unregistered();
  return resources.length > 0 ? resources : whereAwaited();
}

async function neverSettles(): Promise<Problem> {
  const promised = firstPlaces([...unsettled].map(({ stack }) => stack));
  const [way, places] =
    promised.length > 0
      ? ["Resolve or reject this promise", promised]
      : ["Look for a promise that is never resolved, or resources that wait for each other", await whereWaiting()];
  const message = `The program never settles: it is waiting, and nothing is left that could wake it. ${way}`;
  return problemAt("program-failed", message, places);
}

/** It may be waiting for an `apply` of an unknown value, which a preview does not run. */
function stillWaiting(): Problem {
  const message =
    "This waits for a promise that never settles in the preview, so what follows is not planned. An update fails unless it settles there";
  return { ...problemAt("program-failed", message, whereAwaited()), severity: "warning" };
}

function setEnvironment({ folder, config }: Project, { run, env }: RunSettings): void {
  process.chdir(folder);
  Object.assign(
    process.env,
    env,
    runEnvironment({ ...run, config: { ...projectConfig(config, run.project), ...run.config } }),
    {
      PULUMI_NODEJS_ROOT_DIRECTORY: PROJECT,
      PULUMI_NODEJS_PARALLEL: wireRunInfo(run).parallel,
      PULUMI_NODEJS_MONITOR: "page",
      PULUMI_NODEJS_ENGINE: "page",
    },
  );
}

/** What a program exports are the stack's outputs, or a function that gives them. */
async function outputsOf(entry: string): Promise<unknown> {
  let { exports } = await loadAwaiting(entry);
  if (isEsModule(entry) && Object.hasOwn(Object(exports), "default")) {
    if (Object.keys(Object(exports)).length > 1) {
      throw new SandboxError("invalid-program", "The program has both a default export and named ones. Keep one kind");
    }
    exports = Object(exports).default;
  }
  return typeof exports === "function" ? exports() : exports;
}

export async function runProgram(project: Project, settings: RunSettings, outside: Outside): Promise<boolean> {
  const { busySeconds, waitSeconds } = settings;
  let quietSeconds = 0;
  let settled = false;
  const seen = new Set<unknown>();
  const said = new Set<string>();

  setEnvironment(project, settings);
  printTo((line, stream) => outside.print(withoutSecrets(line), stream));
  traceRejections(fs.promises);
  const answered = () => {
    quietSeconds = 0;
  };
  adaptSdk(grpcTo(outside, answered), settings.simulated);
  watchDeclarations(settings.resources, stopWith);
  if (settings.placeholders) offerPlaceholders(project, settings, outside);
  const store = sdkModule<{ getStore(): Store }>("runtime/state").getStore();
  const { isGrpcError } = sdkModule<{ isGrpcError(error: unknown): boolean }>("errors");
  const failed = () => seen.size > 0 || store.terminated;

  function fail(error: unknown, how: "thrown" | "rejected"): void {
    if (seen.has(error)) return;
    seen.add(error);
    wake();
    if (isGrpcError(Object(error))) return;
    const problem = describe(error, how);
    if (!said.has(problem.message)) outside.report(problem);
    said.add(problem.message);
  }

  addEventListener("error", (event) => {
    event.preventDefault();
    fail(event.error, "thrown");
  });
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    fail(event.reason, "rejected");
  });

  limitBuffers(stopWith);
  limitLoops(busySeconds, () => {
    const message = `The program computed for more than ${busySeconds} seconds without a pause. Make this loop end`;
    stopWith(new SandboxError("limit-exceeded", message));
  });
  native.setInterval(() => {
    if (isCalling()) return;
    const onlyIntervals =
      settled && [...holds].every(({ kind, origin }) => kind === "interval" || placesIn(origin?.stack).length === 0);
    const limit =
      onlyIntervals && [...holds].some(({ kind }) => kind === "interval")
        ? Math.min(INTERVAL_SECONDS, waitSeconds)
        : waitSeconds;
    if (++quietSeconds <= limit) return;
    const message = `The program has waited for more than ${limit} seconds, and this timer keeps it from ending. Clear it, or shorten it`;
    stop(problemAt("limit-exceeded", message, firstPlaces([...holds].map(({ origin }) => origin?.stack))));
  }, 1000);

  const { runInPulumiStack } = sdkModule<{ runInPulumiStack(init: () => Promise<unknown>): Promise<unknown> }>(
    "runtime/stack",
  );
  const init = () =>
    outputsOf(project.entry).catch((error) => {
      fail(error, "thrown");
      throw error;
    });
  runInPulumiStack(init).then(
    () => {
      settled = true;
    },
    (error) => fail(error, "rejected"),
  );

  // A program that has failed is not kept alive by its timers.
  const isOver = () => holds.size === 0 || (failed() && !isCalling());
  await until(isOver);
  if (!failed()) process.emit("beforeExit", 0);
  await until(isOver);

  // Node would take code that is left waiting for a success, and all that it had yet to declare would be deleted.
  const isCutShort = !settled || store.leakCandidates.size > 0 || (waiting.size > 0 && !settings.run.preview);
  if (!failed() && store.logErrorCount === 0) {
    if (isCutShort) {
      outside.report(await neverSettles());
      return false;
    }
    if (waiting.size > 0) outside.report(stillWaiting());
  }
  if (process.exitCode)
    fail(new SandboxError("program-failed", `The program set process.exitCode to ${process.exitCode}`), "thrown");
  // The engine answers once it has made its deletes, whose hooks run here.
  if (!failed() && store.logErrorCount === 0)
    await sdkModule<{ signalAndWaitForShutdown(): Promise<void> }>("runtime/settings").signalAndWaitForShutdown();
  for (const stream of [process.stdout, process.stderr]) stream.write("\n");
  return !failed() && store.logErrorCount === 0;
}
