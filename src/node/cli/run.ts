// One operation on a stack, from the flags to what is printed.
import { basename, resolve } from "node:path";
import {
  type Engine,
  type OperationOptions,
  RunError,
  type RunResult,
  type Stack,
  type StackOptions,
  StackstepError,
} from "../../entries/common.ts";
import { projectNameOf } from "../../entries/yaml.ts";
import { writePlanFile } from "../disk/plan-file.ts";
import type { ProgramOnDisk } from "../disk/program-folder.ts";
import { pairsOf, UsageError } from "./arguments.ts";
import type { RunFlags } from "./flags.ts";
import { stackNamed } from "./open-backend.ts";
import { asUsageError, withState } from "./open-state.ts";
import { runDisplay } from "./output/run-display.ts";
import {
  addConfig,
  addSchemas,
  connectionOf,
  defaultsOf,
  isSimulated,
  operationOptions,
  pluginsOf,
} from "./run-flags.ts";
import { checkBackendFlags, withSharedStack } from "./shared-stack.ts";
import { plural, say, type Terminal, warn } from "./terminal.ts";

export interface RunSpec {
  readonly command: string;
  readonly preview: boolean;
  /** Whether it makes sense on a stack that has no state yet. */
  readonly fromNothing: boolean;
  readonly program: ProgramOnDisk | undefined;
  run(stack: Stack, options: OperationOptions): Promise<RunResult>;
}

const folderNameOf = (program: ProgramOnDisk | undefined) =>
  basename(resolve(program?.path ?? ".")).replace(/[^\w.-]/g, "-");

/** An update with another stack's state would delete all that is in it, so only a preview may pair the two. */
async function selectStack(
  engine: Engine,
  { program, preview }: RunSpec,
  flags: RunFlags,
  options: Omit<StackOptions, "project" | "stack">,
  terminal: Terminal,
): Promise<Stack> {
  const [held] = await engine.listStacks();
  const project = (program && projectNameOf(program.yaml)) ?? held?.project ?? folderNameOf(program);
  const stack = flags.stack ?? held?.stack ?? "dev";
  if (held && (held.project !== project || held.stack !== stack)) {
    const problem = `${flags.state} is the state of ${held.project}/${held.stack}, and not of ${project}/${stack}.`;
    const move = `stackstep state move ${flags.state} ${project}/${stack}`;
    if (!preview) throw new StackstepError("conflict", `${problem} If the stack was renamed, run: ${move}`);
    await engine.selectStack({ ...options, project: held.project, stack: held.stack });
    await engine.renameStack(held, { project, stack }).catch(asUsageError);
    warn(terminal, `${problem} The preview takes it as renamed, which \`${move}\` would do.`);
  }
  return engine.selectStack({ ...options, project, stack }).catch(asUsageError);
}

async function requireIntegrity(
  stack: Stack,
  { state = "--backend URL", backend, repair }: RunFlags,
  terminal: Terminal,
): Promise<void> {
  const proposal = await stack.repair();
  const faults = repair ? proposal.remaining : proposal.faults;
  if (faults.length > 0) {
    const remedy = repair
      ? "A repair cannot mend that."
      : `\`stackstep state repair ${state}\` shows what a repair would change, and --repair makes it.`;
    const message = `${backend ? "The state" : state} fails the integrity check with ${plural(faults.length, "fault")}. The first:`;
    throw new StackstepError("integrity", `${message} ${faults[0]}. ${remedy}`);
  }
  if (proposal.fixes.length > 0) await stack.repair({ apply: true });
  for (const fix of proposal.fixes) say(terminal, `repair: ${fix}`);
}

async function runOn(stack: Stack, spec: RunSpec, flags: RunFlags, terminal: Terminal, more: OperationOptions) {
  const { command, preview } = spec;
  const options = await operationOptions(stack, flags);
  const progress = !preview && stack.mode === "real";
  const display = runDisplay(terminal, { ...stack, command, flags, progress, isNode: spec.program?.isNode ?? false });
  const result = await spec
    .run(stack, { ...options, ...more, previewOnly: preview, wait: flags.wait, onEvent: display.onEvent })
    .catch((error) => (error instanceof RunError ? error.result : Promise.reject(error)));
  if (flags["save-plan"] && result.plan) await writePlanFile(flags["save-plan"], result.plan);
  // A state that can no longer be read has failed the run already, and must not keep its result from being shown.
  const unsettled = !preview && (await stack.info().catch(() => undefined))?.pending;
  return display.finish(result, unsettled ? (await stack.snapshot()).pending : []) ? 0 : 1;
}

export async function runOperation(spec: RunSpec, flags: RunFlags, terminal: Terminal): Promise<number> {
  const { command, preview, program, fromNothing } = spec;
  const simulated = isSimulated(flags);
  const { state: path, backend: url } = flags;
  checkBackendFlags(flags, preview);
  const isSaved = (path ?? url) !== undefined;
  if (!isSaved && (!fromNothing || !(simulated || preview)))
    throw new UsageError(
      `${command} needs --state FILE or --backend URL${fromNothing ? ", to record what real providers make" : ""}`,
    );
  if (simulated)
    say(
      terminal,
      "Using the simulated cloud: nothing real is read or changed. Real providers need --plugins or --provider.",
    );
  if (!isSaved && !preview) warn(terminal, "There is no --state FILE, so nothing is saved.");

  const providers = simulated ? { mode: "simulated" as const } : { connection: connectionOf(flags, terminal) };
  const references = Object.fromEntries(pairsOf("stack-reference", "NAME=FILE", flags["stack-reference"]));
  const host = pluginsOf(flags, program?.main ?? ".");
  return terminal.interruptible((signal) => {
    signal.onabort = () =>
      terminal.err("\nCancelling: running calls finish and are recorded. Ctrl-C again leaves them pending.\n");
    async function perform(engine: Engine, stack: Stack, config?: OperationOptions): Promise<number> {
      await addSchemas(engine, flags);
      await requireIntegrity(stack, flags, terminal);
      host?.prepare();
      return runOn(stack, spec, flags, terminal, { ...config, signal });
    }
    if (url !== undefined) {
      const project = program && (projectNameOf(program.yaml) ?? folderNameOf(program));
      const options = { ...stackNamed(flags.stack, project), ...providers };
      return withSharedStack(terminal, { ...spec, url, options, host }, flags, perform).finally(() => host?.close());
    }
    const write = preview ? undefined : { command, wait: flags.wait, signal };
    return withState(terminal, { path, write, mayBeNew: fromNothing, references, host }, async (engine, passphrase) => {
      try {
        const stack = await selectStack(engine, spec, flags, { ...providers, passphrase }, terminal);
        if (!preview && (await stack.info()).previewOnly) {
          const problem = `${path} was made by real providers, so the simulation can only preview against it`;
          throw new StackstepError("wrong-mode", `${problem}. Give them with --plugins, --provider or --gateway.`);
        }
        await Promise.all(defaultsOf(program).map(([key, value]) => stack.setConfig(key, value)));
        await addConfig(stack, flags, program, passphrase, terminal);
        return await perform(engine, stack);
      } finally {
        // No plugin may still be changing objects when the lock is freed.
        await host?.close();
      }
    });
  });
}
