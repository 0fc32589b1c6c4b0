import { resolve } from "node:path";
import { messageOf, StackstepError } from "../../model/errors.ts";
import { type Child, type Command, startChild } from "./process.ts";

export interface Limits {
  /** The most plugins, policy packs and programs that run at once. 64 if absent. */
  readonly processes?: number | undefined;
  /** For a plugin to say its port, and then to accept a connection. 30 if absent. */
  readonly startSeconds?: number | undefined;
  /** For a call that changes nothing. No limit if absent. */
  readonly callSeconds?: number | undefined;
  /** For a Create, Update or Delete whose resource sets no timeout. No limit if absent. */
  readonly changeSeconds?: number | undefined;
}

export interface LaunchOptions {
  /** The working folder of plugins. */
  readonly cwd?: string | undefined;
  /** The environment of every process, with the cloud's credentials. This process's own if absent. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  readonly limits?: Limits | undefined;
}

export interface Launch {
  /** Such as "plugin aws". */
  readonly what: string;
  readonly cwd?: string;
  readonly env: Readonly<Record<string, string>>;
}

export const TOKEN_VARIABLE = "STACKSTEP_GATEWAY_TOKEN";

/** Starts every child process, and so counts them. */
export function createLauncher(options: LaunchOptions) {
  const { processes = 64, startSeconds = 30, callSeconds, changeSeconds } = options.limits ?? {};
  const cwd = resolve(options.cwd ?? ".");
  const { [TOKEN_VARIABLE]: _, ...env } = options.env ?? process.env;
  let running = 0;

  return {
    cwd,
    env,
    limits: { startSeconds, callSeconds, changeSeconds },
    start(launch: Launch, command: Command, onLine: Parameters<typeof startChild>[2]): Child {
      if (running >= processes) {
        const why = `${processes} processes are running, which is the limit`;
        throw new StackstepError("limit-exceeded", `The ${launch.what} was not started: ${why}`);
      }
      try {
        const child = startChild(command, { cwd: launch.cwd ?? cwd, env: { ...env, ...launch.env } }, onLine);
        running++;
        void child.exited.then(() => running--);
        return child;
      } catch (error) {
        // Node's message may quote a variable's value, and the stack's config is in one.
        const why = (error as NodeJS.ErrnoException).code ?? messageOf(error);
        throw new StackstepError("provider-failed", `The ${launch.what} could not be started (${why})`);
      }
    },
  };
}

export type Launcher = ReturnType<typeof createLauncher>;
