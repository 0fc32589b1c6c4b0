// One table of flags for each command gives both its parser and its help.
import { parseArgs } from "node:util";
import { messageOf, StackstepError } from "../../model/errors.ts";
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

export type Command = (args: string[], terminal: Terminal) => Promise<number>;

/** The command was typed wrongly. The exit status is 2. */
export class UsageError extends StackstepError {
  constructor(message: string) {
    super("invalid-argument", message);
  }
}

interface CommandSpec<T extends FlagTable> {
  readonly name: string;
  /** An optional one is in brackets. */
  readonly operands: readonly string[];
  readonly about: string;
  readonly flags: T;
}

function helpOf({ name, operands, about, flags }: CommandSpec<FlagTable>): string[] {
  const rows = Object.entries(flags).map(([flag, { value, many, help }]) => {
    return `  ${`--${flag}${value ? ` ${value}` : ""}${many ? "..." : ""}`.padEnd(34)}${help}`;
  });
  return [["Usage: stackstep", name, ...operands, "[options]"].join(" "), "", about, "", ...rows];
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
  const parse = (args: string[]) => {
    try {
      return parseArgs({
        args,
        options: { ...options, help: { type: "boolean", short: "h" } },
        allowPositionals: true,
      });
    } catch (error) {
      throw misused(messageOf(error).split(/\.\s/)[0] as string);
    }
  };
  return async (args, terminal) => {
    const { values, positionals } = parse(args);
    if (values.help) {
      print(terminal, helpOf(spec));
      return 0;
    }
    const missing = spec.operands[positionals.length];
    if (missing && !missing.startsWith("[")) throw misused(`${missing} is missing`);
    if (positionals.length > spec.operands.length) throw misused("There are too many arguments");
    // An unset shell variable must not turn `--state "$STATE"` into no state, or `--target "$T"` into every resource.
    const empty = Object.entries(values).find(([, value]) => [value].flat().includes("" as never));
    if (empty) throw misused(`--${empty[0]} is empty`);
    return run(positionals, values as FlagValues<T>, terminal);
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
