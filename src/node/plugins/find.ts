// Finds a provider's plugin where Pulumi looks for it, and in the same order. Nothing is ever downloaded.
import { accessSync, constants, existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { StackstepError } from "../../model/errors.ts";
import type { PluginSpec } from "../../model/goal.ts";
import { own } from "../../model/values.ts";
import { compareVersions, fullVersion, isPreRelease, sameVersion } from "../../model/versions.ts";
import { hasSdk, readNodeProject, sdkCommand } from "./node-sdk.ts";
import type { Command } from "./process.ts";

export interface Search {
  /** Names of plugins. `*` stands for every installed one but those of `RUN_CALLERS_CODE`, and "all" for any. */
  readonly allow?: readonly string[] | "all" | undefined;
  /** A plugin's executable, script or folder, by name. These are allowed, and come before installed ones. */
  readonly paths?: Readonly<Record<string, string>> | undefined;
  /** Terraform providers in the same way. These are allowed too. */
  readonly terraform?: Readonly<Record<string, string>> | undefined;
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
}

export interface FoundPlugin extends Command {
  readonly directory: string;
}

/** These exist to run or download what their caller sends, so they have to be allowed by name. */
export const RUN_CALLERS_CODE = ["pulumi-nodejs", "pulumi-python", "command", "terraform-provider", "terraform-module"];

const NAME = /^[A-Za-z0-9][\w.-]{0,99}$/;
const EXTENSIONS = process.platform === "win32" ? [".exe"] : [""];

export function checkPluginName(name: unknown): void {
  if (typeof name === "string" && NAME.test(name)) return;
  const rule = "letters, digits, dots, dashes and underscores, and no path";
  throw new StackstepError("invalid-argument", `${JSON.stringify(name)} is not a plugin's name, which has ${rule}`);
}

export const isAllowed = (name: string, allow: Search["allow"] = [], onlyByName = RUN_CALLERS_CODE): boolean =>
  allow === "all" || allow.includes(name) || (allow.includes("*") && !onlyByName.includes(name));

export const howToAllow = (name: string): string =>
  `Start it with --allow ${name}, or add that to \`allow\` in its options`;

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function executableIn(directory: string, name: string): FoundPlugin | undefined {
  const file = EXTENSIONS.map((extension) => join(directory, `pulumi-resource-${name}${extension}`)).find(isExecutable);
  return file ? { file, args: [], directory } : undefined;
}

function inFolder(directory: string, name: string): FoundPlugin | undefined {
  const executable = executableIn(directory, name);
  if (executable || !existsSync(join(directory, "PulumiPlugin.yaml"))) return executable;
  const { nodeArgs } = readNodeProject(directory, "PulumiPlugin");
  const isTypeScript = ["tsconfig.json", "index.ts"].some((file) => existsSync(join(directory, file)));
  if (!isTypeScript) return { file: process.execPath, args: [...nodeArgs, directory], directory };
  // The SDK compiles with the tsconfig.json of its working folder, which must be the plugin's own.
  return { ...sdkCommand(directory, "run-plugin", [`--pwd=${directory}`, directory], nodeArgs), directory };
}

/** `path` is an executable, a Node script, or a folder with the executable or a PulumiPlugin.yaml. */
export function pluginAt(path: string, name: string): FoundPlugin {
  const file = resolve(path);
  const directory = dirname(file);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats?.isFile() && /\.[cm]?js$/.test(file)) return { file: process.execPath, args: [file], directory };
  const found = stats?.isDirectory() ? inFolder(file, name) : isExecutable(file) && { file, args: [], directory };
  if (found) return found;
  const expected = `an executable, a Node script, or a folder with pulumi-resource-${name} or PulumiPlugin.yaml`;
  throw new StackstepError("provider-missing", `The plugin ${name} is not at ${path}: expected ${expected}`);
}

function onPath(name: string, env: NodeJS.ProcessEnv): FoundPlugin | undefined {
  if (/^(1|true)$/i.test(env.PULUMI_IGNORE_AMBIENT_PLUGINS ?? "")) return undefined;
  const folders = (env.PATH ?? env.Path ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => executableIn(folder, name)).find(Boolean);
}

/** The versions in Pulumi's home folder, the best first: releases before pre-releases, and then the newest. */
function installed(name: string, env: NodeJS.ProcessEnv): { version: string; directory: string }[] {
  const home = join(env.PULUMI_HOME || join(env.HOME || homedir(), ".pulumi"), "plugins");
  const prefix = `resource-${name}-v`;
  const entries = new Set(existsSync(home) ? readdirSync(home) : []);
  return [...entries]
    .filter((entry) => entry.startsWith(prefix) && !entries.has(`${entry}.partial`))
    .map((entry) => ({ version: entry.slice(prefix.length), directory: join(home, entry) }))
    .filter(({ version }) => /^v?\d+\.\d+\.\d+/.test(version) && fullVersion(version))
    .filter(({ directory }) => statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    .sort((a, b) => +isPreRelease(a.version) - +isPreRelease(b.version) || compareVersions(b.version, a.version));
}

function missing({ name, version, pluginDownloadURL }: PluginSpec, others: readonly string[]): StackstepError {
  const plugin = version ? `${name} ${version}` : name;
  // The command is meant for pasting, so it holds nothing that a shell would act on.
  const server = /^[\w:/.@%+-]+$/.test(pluginDownloadURL ?? "") ? ` --server ${pluginDownloadURL}` : "";
  const command =
    name === "pulumi-nodejs" ? "npm install @pulumi/pulumi" : `pulumi plugin install resource ${plugin}${server}`;
  const found = others.length > 0 ? ` (found ${others.join(", ")})` : "";
  return new StackstepError("provider-missing", `The plugin ${plugin} is not installed${found}. Run: ${command}`);
}

export function findPlugin(plugin: PluginSpec, { allow, paths, cwd, env }: Search): FoundPlugin {
  const { name, version } = plugin;
  checkPluginName(name);
  if (version && !fullVersion(version)) {
    throw new StackstepError("invalid-argument", `${JSON.stringify(version)} is not a version of the plugin ${name}`);
  }
  const given = own(paths, name);
  if (given !== undefined) return pluginAt(given, name);

  if (!isAllowed(name, allow)) {
    throw new StackstepError("unauthorized", `The gateway does not allow the plugin ${name}. ${howToAllow(name)}`);
  }
  // What Pulumi ships under this name is a shell script that starts the project's own SDK.
  if (name === "pulumi-nodejs" && hasSdk(cwd)) return { ...sdkCommand(cwd, "dynamic-provider"), directory: cwd };

  const ambient = onPath(name, env);
  if (ambient) return ambient;
  const versions = installed(name, env);
  const chosen = versions.find((candidate) => !version || sameVersion(candidate.version, version));
  const found = chosen && inFolder(chosen.directory, name);
  if (found) return found;
  throw missing(
    plugin,
    versions.filter((other) => other !== chosen).map((other) => other.version),
  );
}
