// A running plugin: a process that prints a port and serves gRPC on it. It may fail to start, crash or hang.
import { setTimeout as sleep } from "node:timers/promises";
import type { DescMethodUnary } from "@bufbuild/protobuf";
import { ConnectError } from "@connectrpc/connect";
import { messageOf, StackstepError } from "../../model/errors.ts";
import { type Log, outputLogger, routeEngine } from "../../rpc/monitor/engine-service.ts";
import type { CallTraits, Send } from "../../rpc/wire.ts";
import { dialGrpc } from "./grpc-client.ts";
import { serveGrpc } from "./grpc-server.ts";
import { type Address, ConnectionLost } from "./http2.ts";
import type { Launch, Launcher } from "./launcher.ts";
import type { Child, Command } from "./process.ts";

export interface Calls {
  readonly send: Send;
  /** While the plugin waits for this, its Construct or Call is not taken to hang. */
  waitsFor<T>(work: Promise<T>): Promise<T>;
  /** Lets changing calls finish, gives the plugin a moment to answer its `cancel` method, and ends the process. */
  close(cancel?: DescMethodUnary): Promise<void>;
}

export interface Plugin extends Calls {
  readonly engineAddress: string;
}

const CANCELS = ["Cancel", "Stop", "StopProvider"];
const CANCEL_SECONDS = 5;
/** A plugin enforces a resource's timeout itself, and under the operator's limit gets this long to say so. */
const GRACE_SECONDS = 30;
const CRASH_MS = 1000;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Waits for the first line that a process prints, and ends the process unless `parse` finds its address there. */
export async function readGreeting<T>(
  launcher: Launcher,
  { what }: Launch,
  child: Child,
  firstLine: Promise<string>,
  parse: (line: string) => T | undefined,
): Promise<T> {
  const { startSeconds } = launcher.limits;
  const outcome = await Promise.race([
    firstLine.then((line) => {
      const greeting = parse(line.trim());
      if (greeting !== undefined) return { greeting };
      return `printed ${JSON.stringify(line.trim().slice(0, 200))} where its port was expected`;
    }),
    child.exited.then(({ how, status }) => (status === null ? how : `${how} before it printed its port`)),
    sleep(startSeconds * 1000, `did not print its port within ${startSeconds} s`, { ref: false }),
  ]);
  if (typeof outcome !== "string") return outcome.greeting;
  await child.stop();
  throw new StackstepError("provider-failed", `The ${what} ${outcome}.${child.lastWords()}`);
}

const parsePort = (line: string) => (/^[1-9]\d*$/.test(line) && Number(line) < 65536 ? Number(line) : undefined);

export async function startPlugin(
  launcher: Launcher,
  launch: Launch,
  command: (engineAddress: string) => Command,
  log: Log,
): Promise<Plugin> {
  const engine = await serveGrpc((router) => routeEngine(router, log));
  try {
    const output = outputLogger(launch.what, log);
    let onFirstLine: ((line: string) => void) | undefined;
    const firstLine = new Promise<string>((resolve) => (onFirstLine = resolve));
    const child = launcher.start(launch, command(engine.address), (line, stream) => {
      if (stream === "stderr" || !onFirstLine) return output(line, stream);
      onFirstLine(line);
      onFirstLine = undefined;
    });
    const port = await readGreeting(launcher, launch, child, firstLine, parsePort);
    const calls = callsTo(launcher, launch, child, port);
    return {
      ...calls,
      engineAddress: engine.address,
      close: (cancel) => calls.close(cancel).then(() => void engine.close()),
    };
  } catch (error) {
    engine.close();
    throw error;
  }
}

/** Calls to a process that has started, under the operator's limits. */
export function callsTo(launcher: Launcher, launch: Launch, child: Child, address: Address): Calls {
  const client = dialGrpc(address, launcher.limits.startSeconds);
  const changes = new Set<Promise<unknown>>();
  let death: string | undefined;
  let closing: Promise<void> | undefined;
  let waits = 0;
  let lastWait = 0;
  void child.exited.then(({ how }) => {
    death ??= how;
    // Its last answer may not be read yet, and something that it started may hold the connection open.
    setTimeout(client.close, CRASH_MS).unref();
  });

  /** As under Pulumi, a call may take as long as it likes, unless the operator has set a limit. */
  function secondsFor(method: string, { changing, timeout }: CallTraits): number | undefined {
    const { callSeconds, changeSeconds } = launcher.limits;
    if (!changing) return CANCELS.includes(method) ? CANCEL_SECONDS : callSeconds;
    return changeSeconds && timeout ? timeout + Math.min(GRACE_SECONDS, callSeconds ?? Infinity) : changeSeconds;
  }

  const fault = (what: string, unknown?: boolean) =>
    new StackstepError(
      unknown ? "outcome-unknown" : "provider-failed",
      `The ${launch.what} ${what}.${child.lastWords()}`,
    );

  const call: Send = async (method, request, traits = {}) => {
    if (closing) throw new StackstepError("closed", `The ${launch.what} has been shut down`);
    if (death) throw fault(death);
    const seconds = secondsFor(method.name, traits);
    const callsBack = method.name === "Construct" || method.name === "Call";
    const { answer, abandon } = client.call(method, request);
    let hung = false;
    function onDeadline(): void {
      const quiet = waits === 0 && Date.now() - lastWait >= (seconds as number) * 1000;
      if (callsBack && !quiet) return void timer?.refresh();
      hung = true;
      abandon();
    }
    const timer = seconds ? setTimeout(onDeadline, Math.min(seconds * 1000, MAX_TIMER_MS)) : undefined;
    try {
      return await answer;
    } catch (error) {
      if (error instanceof ConnectError) throw error;
      if (hung) throw fault(`did not answer ${method.name} within ${seconds} s`, traits.changing);
      if (error instanceof ConnectionLost) {
        // A crash breaks the connection a moment before its status and last words arrive.
        await Promise.race([child.exited, sleep(CRASH_MS, undefined, { ref: false })]);
        // One that lives on could still make the change, after a recovery had found it not made.
        death ??= `lost its connection (${error.message})`;
        await child.stop();
      }
      const what = death
        ? `${death} during ${method.name}`
        : `gave no usable answer to ${method.name} (${messageOf(error)})`;
      throw fault(what, traits.changing);
    } finally {
      clearTimeout(timer);
    }
  };

  return {
    send(method, request, traits) {
      const answer = call(method, request, traits);
      if (traits?.changing) {
        const forget = () => changes.delete(answer);
        changes.add(answer);
        answer.then(forget, forget);
      }
      return answer;
    },
    waitsFor(work) {
      waits++;
      return work.finally(() => {
        waits--;
        lastWait = Date.now();
      });
    },
    close(cancel) {
      closing ??= Promise.allSettled(changes).then(async () => {
        if (cancel && !death)
          await Promise.race([
            client.call(cancel, {}).answer.catch(() => {}),
            sleep(CRASH_MS, undefined, { ref: false }),
          ]);
        await child.stop();
      });
      return closing;
    },
  };
}
