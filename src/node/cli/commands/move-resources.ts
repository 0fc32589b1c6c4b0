// `stackstep state move-resources`: between two state files, or two stacks of a backend.
import { resolve } from "node:path";
import { type Engine, type Stack, type StackRef, StackstepError } from "../../../entries/common.ts";
import { createEngine } from "../../../entries/engine.ts";
import { throughLinks } from "../../disk/files.ts";
import { pairOfFiles } from "../../state-file/pair.ts";
import { UsageError } from "../arguments.ts";
import { FLAGS } from "../flags.ts";
import { isInBackend, notInBackend, stackNamed } from "../open-backend.ts";
import { asUsageError, passphraseOf, urnFinder, withStateFile } from "../open-state.ts";
import { change, stateCommand, type Target } from "../state-target.ts";
import { plural, print, type Terminal, warn } from "../terminal.ts";

const OTHER = "STACKSTEP_DESTINATION_PASSPHRASE";

/** Resolves to the lines that say what it did. */
type Move = (engine: Engine, from: Stack, to: Stack) => Promise<string[]>;

/** `STACK` alone is in the source's project. */
const destinationNamed = (name: string, { project }: Stack) =>
  stackNamed(name, name.includes("/") ? undefined : project);

interface Request {
  readonly name: string | undefined;
  readonly wait: boolean | undefined;
  readonly previewOnly: boolean | undefined;
  readonly move: Move;
}

async function betweenFiles(terminal: Terminal, paths: [string, string], { name, wait, previewOnly, move }: Request) {
  const [from, to] = await Promise.all(paths.map(async (path) => resolve(await throughLinks(path))));
  if (from === to) throw new UsageError("--to-file is the state that the resources are in");
  const own = await passphraseOf(terminal);
  const other = (await passphraseOf(terminal, OTHER)) ?? own;

  async function onBoth(engine: Engine): Promise<string[]> {
    const [first, second] = (await engine.listStacks()).map(({ project, stack }) => ({ project, stack }));
    const source = await engine.selectStack(first as StackRef);
    const named = name === undefined ? second : destinationNamed(name, source);
    if (!named) throw new UsageError(`${paths[1]} names no stack. Give --to-stack PROJECT/STACK`);
    return move(engine, source, await engine.selectStack({ ...named, mode: source.mode }).catch(asUsageError));
  }

  const lines = await terminal.interruptible((signal) => {
    const write = previewOnly ? undefined : { command: "state", wait, signal };
    return withStateFile(terminal, { path: from, write }, own, (first) =>
      withStateFile(terminal, { path: to, write, mayBeNew: true }, other, async (second) => {
        const engine = await createEngine({ backend: pairOfFiles(first, second) });
        return onBoth(engine).finally(() => engine.close());
      }),
    );
  });
  print(terminal, lines);
  return 0;
}

async function inBackend(terminal: Terminal, target: Target, name: string, { wait, move }: Request) {
  const passphrase = (await passphraseOf(terminal, OTHER)) ?? (await passphraseOf(terminal));
  return change(target, { wait }, terminal, async (from, engine) => {
    const ref = destinationNamed(name, from);
    if (!(await isInBackend(engine, ref))) throw notInBackend(ref);
    return move(engine, from, await engine.selectStack({ ...ref, passphrase }));
  });
}

/** The usual remedy names only the source's variable. */
function withOtherPassphrase(error: unknown): never {
  if (!(error instanceof StackstepError && ["wrong-passphrase", "passphrase-required"].includes(error.code)))
    throw error;
  throw new StackstepError(error.code, `${error.message}. If the destination has its own, set ${OTHER}`, {
    cause: error,
  });
}

export const moveResources = stateCommand(
  {
    name: "move-resources",
    operands: ["RESOURCE..."],
    about: `Moves resources to another stack, with their children, providers and secrets.\nIf its passphrase differs, set ${OTHER}.`,
    flags: {
      "to-file": { value: "FILE", help: "The other state, which may be new" },
      "to-stack": { value: "PROJECT/STACK", help: "The other stack in the backend, or the name for a new state" },
      "include-parents": { help: "Also move their parents" },
      "preview-only": { help: "Only show what would move" },
      wait: FLAGS.stack.wait,
    },
  },
  async (target, texts, { wait, ...flags }, terminal) => {
    const { "to-file": file, "to-stack": name, "include-parents": includeParents, "preview-only": previewOnly } = flags;
    const move: Move = async (engine, from, to) => {
      const urns = await Promise.all(texts.map(urnFinder(from)));
      const { moved, warnings } = await engine.moveResources(from, to, urns, { includeParents, previewOnly });
      for (const warning of warnings) warn(terminal, warning);
      const verdict = `${plural(moved.length, "resource")} ${previewOnly ? "would move" : "moved"} to ${to.project}/${to.stack}.`;
      return [...moved.map((each) => `${each.from} -> ${each.to}`), verdict];
    };
    const request = { name, wait, previewOnly, move };
    if ("path" in target) {
      if (!file) throw new UsageError("--to-file is missing");
      return betweenFiles(terminal, [target.path, file], request).catch(withOtherPassphrase);
    }
    if (file || !name) throw new UsageError("With --backend, give --to-stack and no --to-file");
    return inBackend(terminal, target, name, request).catch(withOtherPassphrase);
  },
);
