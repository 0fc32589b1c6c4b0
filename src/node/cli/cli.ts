// The command line's commands, and what an error does to the exit status.
import { StackstepError } from "../../entries/common.ts";
import { type Command, defineGroup, UsageError } from "./arguments.ts";
import { remedyFor } from "./output/diagnostics.ts";
import { say, type Terminal } from "./terminal.ts";

/** Each command is loaded when it is used, so that a small one starts quickly. */
function lazy<Name extends string>(load: () => Promise<Record<NoInfer<Name>, Command>>, name: Name, summary: string) {
  const command: Command = async (args, terminal) => (await load())[name](args, terminal);
  return Object.assign(command, { summary });
}

const operations = () => import("./commands/operations.ts");

const stackstep = defineGroup("", {
  preview: lazy(operations, "preview", "Show what an update would do, and why"),
  up: lazy(operations, "up", "Make the stack match its program"),
  refresh: lazy(operations, "refresh", "Make the state match the objects that exist"),
  destroy: lazy(operations, "destroy", "Delete every resource of the stack"),
  import: lazy(operations, "importObject", "Bring an existing object into the state"),
  recover: lazy(operations, "recover", "Settle the operations that a crash left pending"),
  state: lazy(() => import("./commands/state.ts"), "state", "Check, convert, read, edit or repair a state"),
  events: lazy(() => import("./commands/events.ts"), "events", "Show or convert an engine event log"),
  gateway: lazy(() => import("./commands/gateway.ts"), "gateway", "Serve plugins and the playground to a browser"),
  serve: lazy(() => import("./commands/serve.ts"), "serve", "Serve the simulated cloud over Connect"),
});

/** Only a bug needs its stack. */
function errorText(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof StackstepError) return error.message;
  return "syscall" in error ? error.message : (error.stack ?? error.message);
}

/** Resolves to the exit status: 0 for success, 2 for a command that was typed wrongly, and otherwise 1. */
export async function runCli(args: readonly string[], terminal: Terminal): Promise<number> {
  try {
    return await stackstep(args, terminal);
  } catch (error) {
    say(terminal, `error: ${errorText(error)}`);
    if (error instanceof UsageError) for (const line of error.lines) say(terminal, line);
    if (error instanceof StackstepError) for (const remedy of remedyFor(error.code)) say(terminal, remedy);
    return error instanceof UsageError ? 2 : 1;
  }
}
