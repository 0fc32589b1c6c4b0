// An engine on the team's backend that a command names, and the stack that it means there.
import { type Engine, type StackRef, StackstepError } from "../../entries/common.ts";
import { createEngine, type ProviderHost } from "../../entries/engine.ts";
import { UsageError } from "./arguments.ts";
import { passphraseOf } from "./open-state.ts";
import type { Terminal } from "./terminal.ts";

export async function withBackend<T>(
  terminal: Terminal,
  { url, host }: { readonly url: string; readonly host?: ProviderHost | undefined },
  work: (engine: Engine, passphrase: string | undefined) => Promise<T>,
): Promise<T> {
  const { env } = terminal;
  const passphrase = await passphraseOf(terminal);
  const backend = /^https?:\/\//i.test(url)
    ? { url, token: env.STACKSTEP_GATEWAY_TOKEN }
    : await (await import("../../entries/node.ts")).bucket(url, { env });
  const engine = await createEngine({ backend, host });
  return work(engine, passphrase).finally(() => engine.close());
}

/** `name` is `STACK`, `PROJECT/STACK` or, as Pulumi writes it, `organization/PROJECT/STACK`. */
export function stackNamed(name: string | undefined, ofProgram: string | undefined): StackRef {
  const [stack = "", project = ofProgram, organization = "organization", ...rest] = (name ?? "dev")
    .split("/")
    .reverse();
  if (!project || organization !== "organization" || rest.length > 0)
    throw new UsageError("--backend needs --stack PROJECT/STACK");
  // An update with another project's stack would delete all that is in it.
  if (project !== (ofProgram ?? project))
    throw new UsageError(`The program's project is ${ofProgram}, and --stack names one of ${project}`);
  return { project, stack };
}

export const isInBackend = async (engine: Engine, { project, stack }: StackRef): Promise<boolean> =>
  (await engine.listStacks(project)).some((each) => each.stack === stack);

export const notInBackend = ({ project, stack }: StackRef) =>
  new StackstepError("not-found", `The backend has no stack ${project}/${stack}`);

/** For work that must leave no trace in the backend. */
export async function inMemory<T>(host: ProviderHost | undefined, work: (engine: Engine) => Promise<T>): Promise<T> {
  const engine = await createEngine({ storage: "memory", host });
  return work(engine).finally(() => engine.close());
}
