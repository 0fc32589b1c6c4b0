// What a run's flags, and the files beside its program, mean in the API's terms.
import { resolve } from "node:path";
import {
  type Connection,
  type Engine,
  type OperationOptions,
  type Stack,
  StackstepError,
} from "../../entries/common.ts";
import { projectConfigOf } from "../../entries/yaml.ts";
import { readInput } from "../disk/files.ts";
import { readPlanFile } from "../disk/plan-file.ts";
import { firstPresent, type ProgramOnDisk } from "../disk/program-folder.ts";
import type { PluginHost } from "../plugins/host.ts";
import { pairsOf, UsageError } from "./arguments.ts";
import type { RunFlags } from "./flags.ts";
import { urnFinder } from "./open-state.ts";
import { type Terminal, warn } from "./terminal.ts";

export const isSimulated = (flags: RunFlags): boolean =>
  !(flags.provider || flags.plugins || flags.plugin || flags.terraform || flags.gateway);

function checkedUrl(flag: string, url: string): string {
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new UsageError(`--${flag} needs a URL that starts with http:// or https://`);
}

export function connectionOf(flags: RunFlags, { env }: Terminal): Connection {
  if (flags.placeholders) throw new UsageError("--placeholders is for the simulation, and not for real providers");
  const headers = Object.fromEntries(pairsOf("provider-header", "NAME=VALUE", flags["provider-header"]));
  const protocol = flags["grpc-web"] ? "grpc-web" : "connect";
  const providers = pairsOf("provider", "PACKAGE=URL", flags.provider).map(
    ([name, url]) => [name, { url: checkedUrl("provider", url), protocol, headers }] as const,
  );
  const gateway = flags.gateway
    ? { url: checkedUrl("gateway", flags.gateway), token: env.STACKSTEP_GATEWAY_TOKEN }
    : undefined;
  return { providers: Object.fromEntries(providers), gateway };
}

/** Their code is large, so it loads from `prepare` on, while the run waits for its key or its bucket. */
export function pluginsOf(flags: RunFlags, folder: string) {
  if (!flags.plugins && !flags.plugin && !flags.terraform) return undefined;
  if (flags.gateway) throw new UsageError("Give plugins or --gateway, and not both");
  const pathsOf = (flag: "plugin" | "terraform") =>
    Object.fromEntries(pairsOf(flag, "PACKAGE=PATH", flags[flag]).map(([name, path]) => [name, resolve(path)]));
  const options = {
    allow: "all",
    paths: pathsOf("plugin"),
    terraform: pathsOf("terraform"),
    cwd: resolve(folder),
  } as const;
  let host: Promise<PluginHost> | undefined;
  const opened = () => (host ??= import("../plugins/host.ts").then(({ pluginHost }) => pluginHost(options)));
  return {
    // A fault is reported when a plugin is needed.
    prepare: () => void Promise.allSettled([opened(), flags.terraform && import("../terraform/provider.ts")]),
    load: async (...args: Parameters<PluginHost["load"]>) => (await opened()).load(...args),
    close: async () => (await host?.catch(() => undefined))?.close(),
  };
}

export async function addSchemas(engine: Engine, flags: RunFlags): Promise<void> {
  for (const path of flags.schema ?? []) {
    await engine.addSchema({ file: await readInput(path) }, { override: true }).catch((error) => {
      throw error instanceof StackstepError ? new StackstepError(error.code, `${path}: ${error.message}`) : error;
    });
  }
}

async function findConfigFile(program: ProgramOnDisk, stack: string, terminal: Terminal) {
  const names = ["yaml", "yml", "json"].map((extension) => `Pulumi.${stack}.${extension}`);
  const found = await firstPresent(program.stackConfigDir, names);
  const stray = !found && (await firstPresent(program.path, names));
  if (stray) warn(terminal, `${stray} is not read, as \`stackConfigDir\` names ${program.stackConfigDir}.`);
  return found;
}

/** The program's own values. A key with a second colon cannot be a stack's: an update takes it from the program. */
export const defaultsOf = (program: ProgramOnDisk | undefined) =>
  Object.entries(program ? projectConfigOf(program.yaml) : {}).filter(([key]) => /^[^:]+:[^:]+$/.test(key));

/** The flags override the stack's file. */
export async function addConfig(
  stack: Stack,
  flags: RunFlags,
  program: ProgramOnDisk | undefined,
  passphrase: string | undefined,
  terminal: Terminal,
): Promise<void> {
  const name = flags["config-file"] ?? (program && (await findConfigFile(program, stack.stack, terminal)));
  if (name) {
    const { warnings } = await stack
      .importConfig(await readInput(name), { name, passphrase: passphrase ?? "" })
      .catch((error) => {
        const noneGiven = passphrase === undefined && error.code === "wrong-passphrase";
        throw noneGiven ? new StackstepError("passphrase-required", `${name} has a passphrase`) : error;
      });
    for (const warning of warnings) warn(terminal, warning);
  }
  for (const flag of ["config", "secret"] as const) {
    const pairs = pairsOf(flag, "KEY=VALUE", flags[flag]);
    await Promise.all(pairs.map(([key, value]) => stack.setConfig(key, value, { secret: flag === "secret" })));
  }
}

export async function operationOptions(stack: Stack, flags: RunFlags): Promise<OperationOptions> {
  if (flags.parallel !== undefined && !/^[1-9]\d{0,8}$/.test(flags.parallel))
    throw new UsageError("--parallel takes a whole number, 1 or more");
  const findUrn = urnFinder(stack);
  const urnsOf = (given: readonly string[] | undefined) =>
    given && Promise.all(given.map((text) => (text.includes("*") ? text : findUrn(text))));
  return {
    parallel: flags.parallel === undefined ? undefined : Number(flags.parallel),
    targets: await urnsOf(flags.target),
    targetDependents: flags["target-dependents"],
    exclude: await urnsOf(flags.exclude),
    excludeDependents: flags["exclude-dependents"],
    replace: await urnsOf(flags.replace),
    refresh: flags.refresh,
    continueOnError: flags["continue-on-error"],
    excludeProtected: flags["exclude-protected"],
    ignoreProtect: flags["ignore-protect"],
    savePlan: flags["save-plan"] !== undefined,
    sealPlan: true,
    plan: flags.plan === undefined ? undefined : await readPlanFile(flags.plan),
    showSecrets: flags["show-secrets"],
  };
}
