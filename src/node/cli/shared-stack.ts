// A run's stack in a team's backend. What the flags and the files beside the program say holds for that run alone.
import {
  type Engine,
  type OperationOptions,
  type Stack,
  type StackOptions,
  StackstepError,
} from "../../entries/common.ts";
import type { ProviderHost } from "../../entries/engine.ts";
import type { ProgramOnDisk } from "../disk/program-folder.ts";
import { UsageError } from "./arguments.ts";
import type { RunFlags } from "./flags.ts";
import { inMemory, isInBackend, notInBackend, withBackend } from "./open-backend.ts";
import { asUsageError } from "./open-state.ts";
import { addConfig, defaultsOf } from "./run-flags.ts";
import { say, type Terminal, warn } from "./terminal.ts";

interface Use {
  readonly url: string;
  readonly options: StackOptions;
  readonly host: ProviderHost | undefined;
  readonly program: ProgramOnDisk | undefined;
  readonly preview: boolean;
  readonly fromNothing: boolean;
}

export function checkBackendFlags(flags: RunFlags, preview: boolean): void {
  const refuse = (applies: unknown, message: string) => {
    if (applies) throw new UsageError(message);
  };
  refuse(!flags.backend && flags["save-config"], "--save-config goes with --backend");
  if (!flags.backend) return;
  refuse(flags.state, "Give --state or --backend, and not both");
  refuse(flags["stack-reference"], "A backend answers stack references itself, so it takes no --stack-reference");
  refuse(preview && flags.repair, "A preview cannot repair a stack in a backend. See: stackstep state repair --help");
}

function select(engine: Engine, options: StackOptions): Promise<Stack> {
  return engine.selectStack(options).catch((error) => {
    if (error?.code !== "wrong-mode" || options.mode !== "simulated") return asUsageError(error);
    const problem = `The stack ${options.project}/${options.stack} is real`;
    throw new StackstepError("wrong-mode", `${problem}. Give its providers with --plugins, --provider or --gateway.`);
  });
}

export function withSharedStack<T>(
  terminal: Terminal,
  { url, options, host, program, preview, fromNothing }: Use,
  flags: RunFlags,
  work: (engine: Engine, stack: Stack, config: OperationOptions) => Promise<T>,
): Promise<T> {
  const { project, stack: name } = options;
  return withBackend(terminal, { url, host }, async (shared, passphrase) => {
    const exists = await isInBackend(shared, options);
    if (!exists && !fromNothing) throw notInBackend(options);
    const own = await inMemory(undefined, async (engine) => {
      const holder = await select(engine, { project, stack: name });
      await addConfig(holder, flags, program, passphrase, terminal);
      return holder.getConfig({ showSecrets: true });
    });

    async function runIn(engine: Engine): Promise<T> {
      const stack = await select(engine, { ...options, passphrase });
      if (flags["save-config"] && !preview) {
        const fileOnly = { "config-file": flags["config-file"] };
        await addConfig(stack, fileOnly, program, passphrase, { ...terminal, err() {} });
      }
      const team = await stack.getConfig();
      const defaults = defaultsOf(program).filter(([key]) => !Object.hasOwn(team, key));
      return work(engine, stack, { config: { ...Object.fromEntries(defaults), ...own }, storeConfig: false });
    }
    if (exists) return runIn(shared);
    if (preview) {
      warn(terminal, `The backend has no stack ${project}/${name}, so the preview starts from nothing.`);
      return inMemory(host, runIn);
    }
    say(terminal, `Making the stack ${project}/${name} in the backend.`);
    return runIn(shared);
  });
}
