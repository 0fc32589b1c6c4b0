// How a command is defined. One table gives both its parser and its help.
import { parseArgs } from "node:util";
import { StackstepError } from "../../entries/common.ts";
import { print, type Terminal } from "./terminal.ts";

export interface Flag {
  /** The name of its value in the help. A flag with none is a switch. */
  readonly value?: string;
  readonly many?: true;
  readonly help: string;
}
export type FlagTable = Readonly<Record<string, Flag>>;

export type FlagValues<T extends FlagTable> = {
  readonly [K in keyof T]?: T[K] extends { many: true } ? string[] : T[K] extends { value: string } ? string : boolean;
};

export interface Command {
  /** Resolves to the exit status. */
  (args: readonly string[], terminal: Terminal): Promise<number>;
  /** Its line in the help of its group. */
  readonly summary?: string;
}

/** The command was typed wrongly. The exit status is 2. */
export class UsageError extends StackstepError {
  /** What to print under the message. */
  readonly lines: readonly string[];

  constructor(message: string, lines: readonly string[] = []) {
    super("invalid-argument", message);
    this.lines = lines;
  }
}

interface CommandSpec<T extends FlagTable> {
  readonly name: string;
  /** An optional one is in brackets. */
  readonly operands: readonly string[];
  /** The first sentence is its summary. */
  readonly about: string;
  readonly flags: T;
  /** Takes an empty value for a flag, which is otherwise refused. */
  readonly allowEmpty?: true;
}

const HELP_COLUMN = 36;

const firstSentence = (text: string) => text.split(/\.(?:\s|$)/)[0] as string;

function helpOf({ name, operands, about, flags }: CommandSpec<FlagTable>): string[] {
  const rows = Object.entries(flags).map(([flag, { value, many, help }]) => {
    const usage = `  --${flag}${value ? ` ${value}` : ""}${many ? "..." : ""}`;
    return usage.padEnd(HELP_COLUMN) + help.replaceAll("\n", "\n".padEnd(HELP_COLUMN + 1));
  });
  return [["Usage: stackstep", name, ...operands, "[options]"].join(" "), "", about, "", ...rows].flatMap((text) =>
    text.split("\n"),
  );
}

export function defineCommand<const T extends FlagTable>(
  spec: CommandSpec<T>,
  run: (operands: string[], flags: FlagValues<T>, terminal: Terminal) => Promise<number>,
): Command {
  const options = Object.fromEntries(
    Object.entries(spec.flags).map(([name, { value, many }]) => {
      return [name, { type: value ? "string" : "boolean", multiple: many === true } as const];
    }),
  );
  const misused = (cause: string) => new UsageError(`${cause}. See: stackstep ${spec.name} --help`);
  const parse = (args: readonly string[]) => {
    try {
      return parseArgs({
        args,
        options: { ...options, help: { type: "boolean", short: "h" } },
        allowPositionals: true,
      });
    } catch (error) {
      throw misused(firstSentence((error as Error).message));
    }
  };
  const command: Command = async (args, terminal) => {
    const { values, positionals } = parse(args);
    if (values.help) {
      print(terminal, helpOf(spec));
      return 0;
    }
    const missing = spec.operands[positionals.length];
    if (missing && !missing.startsWith("[")) throw misused(`${missing} is missing`);
    const isOpenEnded = spec.operands.at(-1)?.includes("...");
    if (positionals.length > spec.operands.length && !isOpenEnded) throw misused("There are too many arguments");
    // An unset shell variable must not turn `--state "$STATE"` into no state, or `--target "$T"` into every resource.
    const empty = Object.entries(values).find(([, value]) => [value].flat().includes("" as never));
    if (empty && !spec.allowEmpty) throw misused(`--${empty[0]} is empty`);
    return run(positionals, values as FlagValues<T>, terminal);
  };
  return Object.assign(command, { summary: firstSentence(spec.about) });
}

/** A command whose first argument picks one of `commands`. `name` is empty for `stackstep` itself. */
export function defineGroup(name: string, commands: Readonly<Record<string, Command>>): Command {
  const typed = `stackstep ${name}`.trim();
  const width = Math.max(...Object.keys(commands).map(({ length }) => length)) + 2;
  const help = [
    `Usage: ${typed} COMMAND [arguments]`,
    "",
    ...Object.entries(commands).map(([name, { summary = "" }]) => `  ${name.padEnd(width)}${summary}`),
    "",
    `${typed} COMMAND --help lists a command's options.`,
  ];
  return async ([chosen = "", ...args], terminal) => {
    if (["--help", "-h", "help"].includes(chosen)) {
      print(terminal, help);
      return 0;
    }
    const command = Object.hasOwn(commands, chosen) && commands[chosen];
    if (command) return command(args, terminal);
    throw new UsageError(chosen ? `There is no command "${chosen}".` : "A command is missing.", help);
  };
}

/** Splits each `NAME=VALUE`. An error never repeats the argument, which may be a secret. */
export function pairsOf(flag: string, form: string, given: readonly string[] = []): [string, string][] {
  return given.map((text) => {
    const at = text.indexOf("=");
    if (at < 1) throw new UsageError(`--${flag} takes ${form}`);
    return [text.slice(0, at), text.slice(at + 1)];
  });
}
