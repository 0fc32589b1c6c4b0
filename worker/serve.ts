// The worker's side: opens the bare engine when a page asks, and gives it the engine's methods.
import type { Engine, EngineOptions } from "../src/api/engine.ts";
import type { Stack } from "../src/api/stack.ts";
import { StackstepError } from "../src/model/errors.ts";
import { nextTask } from "../src/model/next-task.ts";
import { mapValues, own } from "../src/model/values.ts";
import type { Monitor, Program } from "../src/ports/program.ts";
import type { ProviderHost } from "../src/ports/provider.ts";
import { createEngine } from "../src/stack/engine.ts";
import { convertingArguments, membersOf } from "./calls/members.ts";
import { connectPeer, frequent } from "./calls/peer.ts";
import { convertingResults, packResult } from "./calls/results.ts";
import { greet, type MessageTarget, onGreeting, PROTOCOL } from "./greeting.ts";

export interface ServeOptions {
  /** Serves the providers of real stacks inside this worker, in place of a connection. */
  readonly host?: ProviderHost | undefined;
  /** Programs that run inside this worker. The page names one with `workerProgram`. */
  readonly programs?: Readonly<Record<string, Program>> | undefined;
  /** Where the page's messages arrive. The worker's own scope if absent. */
  readonly port?: MessagePort | undefined;
}

function batchedMonitor(monitor: Monitor): Monitor {
  const methods = membersOf(monitor) as unknown as Record<string, () => unknown>;
  return mapValues(methods, (method, name) => frequent(name === "log" ? "listener" : "batched", method)) as never;
}

function withProgram(
  argument: { program?: unknown; nameInWorker?: string; projectFile?: unknown },
  programs: ServeOptions["programs"],
) {
  if (typeof argument?.program !== "function") return argument;
  const { program: onPage, nameInWorker: name, projectFile, ...options } = argument;
  const relayed: Program = (monitor, run, signal) => (onPage as Program)(batchedMonitor(monitor), run, signal);
  const program = name === undefined ? Object.assign(relayed, { projectFile }) : own(programs, name);
  if (!program) throw new StackstepError("not-found", `The worker serves no program named "${name}"`);
  return { ...options, program };
}

async function open(options: EngineOptions, { host, programs }: ServeOptions): Promise<Engine> {
  const engine = await createEngine({ ...options, ...(host && { host }) });
  const forPage = (stack: Stack): Stack => ({
    ...convertingResults(
      convertingArguments(membersOf(stack), (argument) => withProgram(argument, programs)),
      packResult,
    ),
    cloud: membersOf(stack.cloud),
  });
  return {
    ...membersOf(engine),
    selectStack: (options) => engine.selectStack(options).then(forPage),
    createStack: (options) => engine.createStack(options).then(forPage),
    // The page ends the worker at these answers, so those of the runs that were cancelled must leave first.
    close: (options) => engine.close(options).then(nextTask),
    wipe: () => engine.wipe().then(nextTask),
  };
}

/** Takes a lock that is never given back, and resolves to its name; or to nothing where there are no Web Locks. */
const holdLockForLife = () =>
  new Promise<string>((resolve, reject) => {
    const name = `stackstep-worker:${crypto.randomUUID()}`;
    navigator.locks.request(name, () => new Promise(() => resolve(name))).catch(reject);
  }).catch(() => undefined);

/** Call this in a Web Worker, and give that worker to `openEngine`. */
export function serveEngine(options: ServeOptions = {}): void {
  const page: MessageTarget = options.port ?? (globalThis as unknown as MessageTarget);
  const lock = holdLockForLife();
  const announce = async () => greet(page, { stackstep: "ready", protocol: PROTOCOL, lock: await lock });
  onGreeting(page, (greeting, port) => {
    if (greeting.stackstep === "hello") void announce();
    else if (port) connectPeer(port, (engineOptions: EngineOptions) => open(engineOptions, options));
  });
  options.port?.start();
  void announce();
}
