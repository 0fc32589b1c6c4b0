// The engine on the page: the same API as the bare engine's, with every call sent to a worker.
import type { Engine, EngineOptions, GatewayEndpoint, StackOptions } from "../src/api/engine.ts";
import type { YamlProgram } from "../src/api/operations.ts";
import type { Stack } from "../src/api/stack.ts";
import { messageOf, StackstepError } from "../src/model/errors.ts";
import type { PolicyPack } from "../src/ports/policy.ts";
import type { Program } from "../src/ports/program.ts";
import { attach } from "./attach.ts";
import { convertingArguments, membersOf } from "./calls/members.ts";
import { frequent, lasting, taken } from "./calls/peer.ts";
import { convertingResults, unpackResult } from "./calls/results.ts";
import { spawnWorker } from "./spawn.ts";

export interface OpenOptions extends EngineOptions {
  /** A gateway that has a backend. Stacks are then the team's, in its bucket. */
  readonly backend?: GatewayEndpoint | undefined;
  /** A worker of your own that calls `serveEngine`, in place of the package's. Closing the engine ends it. */
  readonly worker?: Worker | MessagePort | undefined;
}

/** A transform or a hook is called long after it is registered. */
const lending =
  (program: Program): Program =>
  ({ registerCallback: lend, ...monitor }, ...rest) =>
    program({ ...monitor, registerCallback: lend && ((callback) => lend(lasting({ ...callback }))) }, ...rest);

function packForWorker(pack: PolicyPack): PolicyPack {
  const members = membersOf(pack);
  return members === pack ? pack : { ...members, policyNames: pack.policyNames };
}

/** Goes by the options' names, whatever the method. Data has no functions, and so passes unchanged. */
function forWorker(argument: Record<string, unknown> | undefined): unknown {
  const { onEvent, policies, program } = argument ?? {};
  const { folder } = (program ?? {}) as YamlProgram;
  const changes = {
    ...(typeof onEvent === "function" && { onEvent: frequent("listener", onEvent as () => void) }),
    ...(Array.isArray(policies) && {
      policies: policies.map(packForWorker),
    }),
    ...(typeof program === "function" && "nameInWorker" in program && { nameInWorker: program.nameInWorker }),
    ...(typeof program === "function" &&
      "programInfo" in program && { programInfo: argument?.programInfo ?? program.programInfo }),
    ...(typeof program === "function" && {
      program: lending(program as Program),
      projectFile: Reflect.get(program, "projectFile"),
    }),
    ...(typeof folder?.readFile === "function" && { program: { ...(program as object), folder: membersOf(folder) } }),
  };
  return Object.keys(changes).length > 0 ? { ...argument, ...changes } : argument;
}

const pageStack = (stack: Stack): Stack => ({
  ...convertingResults(convertingArguments(stack, forWorker), unpackResult),
  watch: (onEvent, signal) => stack.watch(frequent("listener", onEvent), signal),
});

const forStack = (options: StackOptions): StackOptions =>
  lasting({ ...options, dynamicProviders: options?.dynamicProviders?.map(membersOf) });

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
  const given = lasting(taken(options));
  if (worker && "start" in worker) worker.start();
  const { peer, end } = await attach(worker ?? startWorker());
  const engine = (await peer.callRoot(given).catch(async (error) => {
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
