// The engine on the page: the same API as the bare engine's, with every call sent to a worker.
import type { Engine, EngineOptions, StackOptions } from "../src/api/engine.ts";
import type { OperationOptions, ProgramOptions } from "../src/api/operations.ts";
import type { Stack } from "../src/api/stack.ts";
import { messageOf, StackstepError } from "../src/model/errors.ts";
import { attach } from "./attach.ts";
import { lasting, listener } from "./peer.ts";
import { spawnWorker } from "./spawn.ts";
import { surfaceOf } from "./surface.ts";
import { nameInWorker } from "./worker-program.ts";

export interface OpenOptions extends EngineOptions {
  /** A worker of your own that calls `serveEngine`, in place of the package's. Closing the engine ends it. */
  readonly worker?: Worker | MessagePort | undefined;
}

function forRun<T extends OperationOptions & Partial<ProgramOptions>>(options: T | undefined): T {
  const { onEvent, policies, program } = options ?? {};
  const inWorker = nameInWorker(program);
  return {
    ...(options as T),
    ...(onEvent && { onEvent: listener(onEvent) }),
    ...(policies && { policies: policies.map(surfaceOf) }),
    ...(inWorker !== undefined && { program: { inWorker } }),
  };
}

const pageStack = (stack: Stack): Stack => ({
  ...stack,
  preview: async (options) => stack.preview(forRun(options)),
  up: async (options) => stack.up(forRun(options)),
  refresh: async (options) => stack.refresh(forRun(options)),
  destroy: async (options) => stack.destroy(forRun(options)),
  importResources: async (resources, options) => stack.importResources(resources, forRun(options)),
  recover: async (decisions, options) => stack.recover(decisions, forRun(options)),
  watch: (onEvent, signal) => stack.watch(listener(onEvent), signal),
});

function forStack(options: StackOptions): StackOptions {
  const dynamicProviders = options?.dynamicProviders?.map(surfaceOf);
  return lasting({ ...options, ...(dynamicProviders && { dynamicProviders }) });
}

function startWorker(): Worker {
  if (typeof Worker === "undefined") {
    throw new StackstepError(
      "unsupported",
      'openEngine needs a browser. Elsewhere, use createEngine from "stackstep/engine"',
    );
  }
  try {
    return spawnWorker();
  } catch (cause) {
    throw new StackstepError("worker-failed", `The engine's worker did not start: ${messageOf(cause)}`, { cause });
  }
}

/** Starts the engine in a Web Worker. */
export async function openEngine({ worker, ...options }: OpenOptions = {}): Promise<Engine> {
  if (worker && "start" in worker) worker.start();
  const { peer, end } = await attach(worker ?? startWorker());
  const engine = (await peer.callRoot(options).catch(async (error) => {
    await end();
    throw error;
  })) as Engine;
  let closing: Promise<void> | undefined;

  return {
    ...engine,
    selectStack: async (options) => pageStack(await engine.selectStack(forStack(options))),
    createStack: async (options) => pageStack(await engine.createStack(forStack(options))),
    async requestPersistence() {
      // Only a page may ask. The worker then reports the answer.
      if (options.storage !== "memory") await globalThis.navigator?.storage?.persist?.().catch(() => false);
      return engine.requestPersistence();
    },
    wipe: () => engine.wipe().finally(end),
    async close(options) {
      if (options?.abrupt && !(worker && "start" in worker)) return end();
      closing ??= engine
        .close(options)
        .catch((error) => {
          if (error?.code !== "closed" && error?.code !== "worker-failed") throw error;
        })
        .finally(end);
      return closing;
    },
  };
}
