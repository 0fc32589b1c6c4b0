// The worker's side: opens the bare engine when a page asks, and lends it the engine's methods.
import type { Engine, EngineOptions } from "../src/api/engine.ts";
import type { ProgramOptions } from "../src/api/operations.ts";
import type { Stack } from "../src/api/stack.ts";
import { StackstepError } from "../src/model/errors.ts";
import { nextTask } from "../src/model/next-task.ts";
import type { Diagnostic } from "../src/model/source.ts";
import { own } from "../src/model/values.ts";
import type { Program } from "../src/ports/program.ts";
import type { ProviderHost } from "../src/ports/provider.ts";
import { createEngine } from "../src/stack/engine.ts";
import { greet, type MessageTarget, onGreeting, PROTOCOL } from "./greeting.ts";
import { connectPeer, listener } from "./peer.ts";
import { surfaceOf } from "./surface.ts";
import { nameInWorker } from "./worker-program.ts";

export interface ServeOptions {
  /** Serves the providers of real stacks inside this worker, in place of a connection. */
  readonly host?: ProviderHost | undefined;
  /** Programs that run inside this worker. The page names one with `workerProgram`. */
  readonly programs?: Readonly<Record<string, Program>> | undefined;
  /** Where the page's messages arrive. The worker's own scope if absent. */
  readonly port?: MessagePort | undefined;
}

function withProgram<T extends object>(options: T, programs: ServeOptions["programs"]): T {
  const { program } = options as Partial<ProgramOptions>;
  const name = nameInWorker(program);
  if (name !== undefined) {
    const found = own(programs, name);
    if (!found) throw new StackstepError("not-found", `The worker serves no program named "${name}"`);
    return { ...options, program: found };
  }
  if (typeof program !== "function") return options;
  const onPage: Program = (monitor, run, signal) =>
    program({ ...surfaceOf(monitor), log: listener((entry: Diagnostic) => monitor.log(entry)) }, run, signal);
  return { ...options, program: onPage };
}

async function open(options: EngineOptions, { host, programs }: ServeOptions): Promise<Engine> {
  const engine = await createEngine({ ...options, ...(host && { host }) });
  const lendStack = (stack: Stack): Stack => ({
    ...surfaceOf(stack),
    cloud: surfaceOf(stack.cloud),
    preview: (options) => stack.preview(withProgram(options, programs)),
    up: (options) => stack.up(withProgram(options, programs)),
  });
  return {
    ...surfaceOf(engine),
    selectStack: (options) => engine.selectStack(options).then(lendStack),
    createStack: (options) => engine.createStack(options).then(lendStack),
    // The page ends the worker at these answers, so those of the runs that were cancelled must leave first.
    close: (options) => engine.close(options).then(nextTask),
    wipe: () => engine.wipe().then(nextTask),
  };
}

/** Takes a lock that is never given back, and resolves to its name; or to nothing where there are no Web Locks. */
const holdLifeline = () =>
  new Promise<string>((resolve, reject) => {
    const name = `stackstep-worker:${crypto.randomUUID()}`;
    navigator.locks.request(name, () => new Promise(() => resolve(name))).catch(reject);
  }).catch(() => undefined);

/** Call this in a Web Worker, and give that worker to `openEngine`. */
export function serveEngine(options: ServeOptions = {}): void {
  const page: MessageTarget = options.port ?? (globalThis as unknown as MessageTarget);
  const lifeline = holdLifeline();
  const announce = async () => greet(page, { stackstep: "ready", protocol: PROTOCOL, lifeline: await lifeline });
  onGreeting(page, (greeting, port) => {
    if (greeting.stackstep === "hello") void announce();
    else if (port) connectPeer(port, (engineOptions: EngineOptions) => open(engineOptions, options));
  });
  options.port?.start();
  void announce();
}
