// `stackstep state move-resources`: between two state files, or two stacks of a backend.
import { resolve } from "node:path";
import type { Engine, Stack, StackRef } from "../../../entries/common.ts";
import { createEngine } from "../../../entries/engine.ts";
import { throughLinks } from "../../disk/files.ts";
import { pairOfFiles } from "../../state-file/pair.ts";
import { UsageError } from "../arguments.ts";
import { isInBackend, notInBackend, stackNamed } from "../open-backend.ts";
import { asUsageError, passphraseOf, urnFinder, withStateFile } from "../open-state.ts";
import { read, stateCommand } from "../state-target.ts";
import { plural, print, type Terminal, warn } from "../terminal.ts";

const OTHER = "STACKSTEP_DESTINATION_PASSPHRASE";

type Move = (engine: Engine, from: Stack, to: Stack) => Promise<void>;

/** `STACK` alone is in the source's project. */
const destinationNamed = (name: string, { project }: Stack) =>
  stackNamed(name, name.includes("/") ? undefined : project);

async function betweenFiles(
  terminal: Terminal,
  paths: [string, string],
  name: string | undefined,
  apply: boolean,
  move: Move,
) {
  const [from, to] = await Promise.all(paths.map(async (path) => resolve(await throughLinks(path))));
  if (from === to) throw new UsageError("--to-file is the state that the resources are in");
  const own = await passphraseOf(terminal);
  const other = (await passphraseOf(terminal, OTHER)) ?? own;

  async function onBoth(engine: Engine): Promise<void> {
    const [first, second] = (await engine.listStacks()) as [StackRef, StackRef?];
    const source = await engine.selectStack({ project: first.project, stack: first.stack });
    const named = name === undefined ? second : destinationNamed(name, source);
    if (!named) throw new UsageError(`${paths[1]} names no stack. Give --to-stack PROJECT/STACK`);
    const { project, stack } = named;
    await move(engine, source, await engine.selectStack({ project, stack, mode: source.mode }).catch(asUsageError));
  }

  await terminal.interruptible((signal) => {
    const write = apply ? { command: "state", signal } : undefined;
    return withStateFile(terminal, { path: from, write }, own, (first) =>
      withStateFile(terminal, { path: to, write, mayBeNew: true }, other, async (second) => {
        const engine = await createEngine({ backend: pairOfFiles(first, second) });
        return onBoth(engine).finally(() => engine.close());
      }),
    );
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
    },
  },
  async (target, texts, flags, terminal) => {
    const { "to-file": file, "to-stack": name, "include-parents": includeParents, "preview-only": previewOnly } = flags;
    const move: Move = async (engine, from, to) => {
      const urns = await Promise.all(texts.map(urnFinder(from)));
      const { moved, warnings } = await engine.moveResources(from, to, urns, { includeParents, previewOnly });
      for (const warning of warnings) warn(terminal, warning);
      const verdict = `${plural(moved.length, "resource")} ${previewOnly ? "would move" : "moved"} to ${to.project}/${to.stack}.`;
      print(terminal, [...moved.map((each) => `${each.from} -> ${each.to}`), verdict]);
    };
    if ("path" in target) {
      if (!file) throw new UsageError("--to-file is missing");
      await betweenFiles(terminal, [target.path, file], name, !previewOnly, move);
      return 0;
    }
    if (file || !name) throw new UsageError("With --backend, give --to-stack and no --to-file");
    const passphrase = (await passphraseOf(terminal, OTHER)) ?? (await passphraseOf(terminal));
    await read(target, terminal, async (from, engine) => {
      const ref = destinationNamed(name, from);
      if (!(await isInBackend(engine, ref))) throw notInBackend(ref);
      await move(engine, from, await engine.selectStack({ ...ref, passphrase }));
    });
    return 0;
  },
);
