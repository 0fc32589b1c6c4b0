// An engine on the state file that a command names, for as long as the command takes.
import { decodeText, type Engine, type Stack, StackstepError } from "../../entries/common.ts";
import { createEngine, type ProviderHost } from "../../entries/engine.ts";
import type { StackBackend } from "../../entries/node.ts";
import { readInput, throughLinks } from "../disk/files.ts";
import { type CommandOptions, requireState, stateFileForCommand } from "../state-file/backend.ts";
import { lockFile } from "../state-file/lock.ts";
import { UsageError } from "./arguments.ts";
import { printable, printJson, type Terminal, warn } from "./terminal.ts";

export interface StateUse extends Pick<CommandOptions, "keepSealed" | "references"> {
  /** With none, the stack starts from nothing. */
  readonly path: string | undefined;
  /** Takes the lock under this name. Without it nothing is written, whatever the command does to the stack. */
  readonly write?: { readonly command: string; readonly wait?: boolean; readonly signal: AbortSignal } | undefined;
  readonly mayBeNew?: boolean;
  readonly host?: ProviderHost | undefined;
}

export async function passphraseOf({ env }: Terminal, name = "PULUMI_CONFIG_PASSPHRASE"): Promise<string | undefined> {
  const file = env[`${name}_FILE`];
  return env[name] ?? (file ? decodeText(await readInput(file), file).trim() : undefined);
}

export async function withStateFile<T>(
  terminal: Terminal,
  use: Omit<StateUse, "host">,
  passphrase: string | undefined,
  work: (backend: StackBackend) => Promise<T>,
): Promise<T> {
  const { write, mayBeNew, keepSealed, references } = use;
  const path = use.path === undefined ? undefined : await throughLinks(use.path);
  const lock =
    path && write ? await lockFile(path, write.command, { ...write, makeFolder: mayBeNew === true }) : undefined;
  try {
    if (path !== undefined && !mayBeNew) await requireState(path);
    const onWarning = (message: string) => {
      // A state that could be written nowhere follows its warning, and must be fit to save as it is printed.
      const [text = "", state] = message.split(/\n(?=\{".*\n$)/s);
      warn(terminal, text);
      if (state) printJson({ ...terminal, out: terminal.err }, state);
    };
    return await work(stateFileForCommand(path, { passphrase, lock, keepSealed, references, onWarning }));
  } finally {
    await lock?.release();
  }
}

export async function withState<T>(
  terminal: Terminal,
  use: StateUse,
  work: (engine: Engine, passphrase: string | undefined) => Promise<T>,
): Promise<T> {
  const passphrase = await passphraseOf(terminal);
  return withStateFile(terminal, use, passphrase, async (backend) => {
    const engine = await createEngine({ backend, host: use.host });
    return work(engine, passphrase).finally(() => engine.close());
  });
}

/** For a name that the user typed. */
export const asUsageError = (error: unknown): Promise<never> =>
  Promise.reject(
    error instanceof StackstepError && error.code === "invalid-argument" ? new UsageError(error.message) : error,
  );

const nameIn = (urn: string) => urn.split("::").slice(3).join("::");

/** Returns the function that finds a resource's URN. One in the state may be given by its name, where only one has it. */
export function urnFinder(stack: Stack): (text: string) => Promise<string> {
  let reading: ReturnType<Stack["snapshot"]> | undefined;
  return async (text) => {
    if (text.startsWith("urn:pulumi:") && nameIn(text)) return text;
    reading ??= stack.snapshot();
    const urns = [...new Set((await reading).resources.map(({ urn }) => urn).filter((urn) => nameIn(urn) === text))];
    if (urns.length > 1)
      throw new UsageError(
        `Several resources are named ${text}. Give one URN:`,
        urns.map((urn) => `  ${printable(urn)}`),
      );
    if (urns[0]) return urns[0];
    throw new StackstepError("not-found", `The state has no resource named ${text}. Any other needs its whole URN.`);
  };
}

/** The ID of the pending operation, or the orphan's, that `text` names, by its ID or by its resource. */
export async function findOperation(stack: Stack, text: string): Promise<string> {
  const [{ pending }, { orphans = [] }] = [await stack.snapshot(), await stack.info()];
  const [match, second] = [
    ...pending.map(({ id, resource: { urn } }) => ({ id, urn })),
    ...orphans.map(({ operation: id, urn }) => ({ id, urn })),
  ].filter(({ id, urn }) => [id, urn, nameIn(urn)].includes(text));
  if (second) throw new UsageError(`Several operations are pending on ${text}. Give an operation's ID.`);
  if (match) return match.id;
  throw new StackstepError("not-found", `No operation is pending on ${text}`);
}
