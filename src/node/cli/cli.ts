import { messageOf, StackstepError } from "../../model/errors.ts";
import { own } from "../../model/values.ts";
import { type Command, UsageError } from "./arguments.ts";
import { print, say, type Terminal } from "./terminal.ts";

const runs = () => import("./commands/operations.ts");

/** Each command is loaded when it is used, so that a small one starts quickly. */
const COMMANDS: Readonly<Record<string, readonly [about: string, load: () => Promise<Command>]>> = {
  preview: ["Show what an update would do, and why", async () => (await runs()).preview],
  up: ["Make the stack match its program", async () => (await runs()).up],
  refresh: ["Make the state match the objects that exist", async () => (await runs()).refresh],
  destroy: ["Delete every resource of the stack", async () => (await runs()).destroy],
  import: ["Bring an existing object into the state", async () => (await runs()).importObject],
  recover: ["Settle the operations that a crash left pending", async () => (await runs()).recover],
  state: ["Check, convert, read, edit or repair a state", async () => (await import("./commands/state.ts")).state],
  events: ["Show or convert an engine event log", async () => (await import("./commands/events.ts")).events],
  gateway: [
    "Serve Pulumi's plugins and the playground to a browser",
    async () => (await import("./commands/gateway.ts")).gatewayCommand,
  ],
  serve: ["Serve the simulated cloud over Connect", async () => (await import("./commands/serve.ts")).serveCommand],
};

const HELP = [
  "Usage: stackstep COMMAND [arguments]",
  "",
  ...Object.entries(COMMANDS).map(([name, [about]]) => `  ${name.padEnd(10)}${about}`),
  "",
  "stackstep COMMAND --help lists a command's options.",
];

/** Resolves to the exit status: 0 for success, 2 for a command that was typed wrongly, and otherwise 1. */
export async function runCli([name, ...args]: readonly string[], terminal: Terminal): Promise<number> {
  try {
    if (name === "--help" || name === "-h" || name === "help") {
      print(terminal, HELP);
      return 0;
    }
    const [, load] = own(COMMANDS, name ?? "") ?? [];
    if (!load)
      throw new UsageError([name ? `There is no command "${name}".` : "A command is missing.", ...HELP].join("\n"));
    return await (await load())(args, terminal);
  } catch (error) {
    const expected = error instanceof StackstepError || (error instanceof Error && "syscall" in error);
    say(terminal, `error: ${expected || !(error instanceof Error) ? messageOf(error) : error.stack}`);
    return error instanceof UsageError ? 2 : 1;
  }
}
