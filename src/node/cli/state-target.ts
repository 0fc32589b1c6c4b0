// What a `state` command works on: the file that its first operand names, or a stack in a backend.
import { setTimeout as sleep } from "node:timers/promises";
import { type Engine, type Stack, StackstepError } from "../../entries/common.ts";
import { type Command, defineCommand, type FlagTable, type FlagValues, UsageError } from "./arguments.ts";
import { isInBackend, notInBackend, stackNamed, withBackend } from "./open-backend.ts";
import { type StateUse, withState } from "./open-state.ts";
import { print, type Terminal } from "./terminal.ts";

const RETRY_MS = 1000;

const BACKEND_FLAGS = {
  backend: { value: "URL", help: "A team's backend, in place of FILE" },
  stack: { value: "PROJECT/STACK", help: "The stack in that backend" },
} as const;

export type Target = { readonly path: string } | { readonly url: string; readonly stack: string | undefined };
export type Work<T> = (stack: Stack, engine: Engine) => Promise<T>;

/** `operands` are those after FILE. */
export function stateCommand<const T extends FlagTable>(
  { name, operands = [], about, flags }: { name: string; operands?: string[]; about: string; flags: T },
  run: (target: Target, operands: string[], flags: FlagValues<T>, terminal: Terminal) => Promise<number>,
): Command {
  const define = (first: string[]) =>
    defineCommand(
      { name: `state ${name}`, operands: [...first, ...operands], about, flags: { ...flags, ...BACKEND_FLAGS } },
      (given, values, terminal) => {
        const { backend: url, stack } = values as FlagValues<typeof BACKEND_FLAGS>;
        if (!url && (stack || !first[0])) throw new UsageError("--stack goes with --backend URL");
        const target = url ? { url, stack } : { path: given[0] ?? "" };
        return run(target, given.slice(first.length), values as FlagValues<T>, terminal);
      },
    );
  const [onFile, onBackend] = [define(["FILE"]), define([])];
  const command: Command = (args, terminal) =>
    (args.some((arg) => /^--backend(=|$)/.test(arg)) ? onBackend : onFile)(args, terminal);
  return Object.assign(command, { summary: onFile.summary });
}

export function read<T>(target: Target, terminal: Terminal, work: Work<T>, use?: Omit<StateUse, "path">): Promise<T> {
  if ("path" in target)
    return withState(terminal, { path: target.path, keepSealed: true, ...use }, async (engine) => {
      // A state with no resources names no stack, and any name will do for it.
      const [{ project, stack } = { project: "project", stack: "dev" }] = await engine.listStacks();
      return work(await engine.selectStack({ project, stack }), engine);
    });
  const ref = stackNamed(target.stack, undefined);
  return withBackend(terminal, target, async (engine, passphrase) => {
    if (!(await isInBackend(engine, ref))) throw notInBackend(ref);
    const stack = await engine.selectStack({ ...ref, passphrase });
    for (;;) {
      try {
        return await work(stack, engine);
      } catch (error) {
        const waits = use?.write?.wait && !use.write.signal.aborted;
        if (!waits || !(error instanceof StackstepError && error.code === "locked")) throw error;
        await sleep(RETRY_MS);
      }
    }
  });
}

/** `work` resolves to the lines that say what it did. */
export async function change(
  target: Target,
  { wait, keepSealed = true }: { readonly wait?: boolean | undefined; readonly keepSealed?: boolean },
  terminal: Terminal,
  work: Work<readonly string[]>,
): Promise<number> {
  const lines = await terminal.interruptible((signal) =>
    read(target, terminal, work, { keepSealed, write: { command: "state", wait, signal } }),
  );
  print(terminal, lines);
  return 0;
}
