// The providers in the folders where `tofu init`, its cache and mirrors keep them.
import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { compareVersions, fullVersion, isPreRelease } from "../../model/versions.ts";
import { isExecutable } from "../plugins/find.ts";

export interface Installed {
  readonly namespace: string;
  readonly version: string;
  /** Its executable, or a zip of it. */
  readonly path: string;
}

const OS = process.platform === "win32" ? "windows" : process.platform;
const CPU = ({ x64: "amd64", ia32: "386" } as Record<string, string>)[process.arch] ?? process.arch;
export const PLATFORM = `${OS}_${CPU}`;

/** A folder that is not there, or not ours to read, holds nothing. */
function orNone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

const entriesOf = (folder: string) => orNone(() => readdirSync(folder).sort());

export const executableIn = (folder: string, prefix: string): string | undefined =>
  entriesOf(folder)
    .filter((name) => name.startsWith(prefix))
    .map((name) => join(folder, name))
    .find(isExecutable);

/** The `path` of each `filesystem_mirror`, and the `plugin_cache_dir`. */
function foldersInSettings(file: string, env: NodeJS.ProcessEnv): string[] {
  const text = readFileSync(file, "utf8").replace(/("(?:\\.|[^"\\\n])*")|\/\*[\s\S]*?\*\/|(?:#|\/\/).*/g, "$1");
  const settings = text.matchAll(/(?:filesystem_mirror\s*\{[^}]*?\bpath|plugin_cache_dir)\s*=\s*"((?:\\.|[^"\\])*)"/g);
  return [...settings].map(([, path = ""]) =>
    path.replaceAll("\\\\", "\\").replace(/\$\{?(\w+)\}?/g, (_, name: string) => env[name] ?? ""),
  );
}

/** The project's own come first. */
export function providerFolders(cwd: string, env: NodeJS.ProcessEnv): string[] {
  const home = env.HOME || homedir();
  const settings = env.TF_CLI_CONFIG_FILE
    ? [env.TF_CLI_CONFIG_FILE]
    : [
        join(home, ".tofurc"),
        join(env.XDG_CONFIG_HOME || join(home, ".config"), "opentofu/tofurc"),
        join(home, ".terraformrc"),
      ];
  const data = env.XDG_DATA_HOME || join(home, ".local/share");
  return [
    join(env.TF_DATA_DIR || ".terraform", "providers"),
    "terraform.d/plugins",
    ...(env.TF_PLUGIN_CACHE_DIR ? [env.TF_PLUGIN_CACHE_DIR] : []),
    ...settings.flatMap((file) => orNone(() => foldersInSettings(resolve(cwd, file), env))),
    join(home, ".terraform.d/plugins"),
    join(data, "opentofu/plugins"),
    join(data, "terraform/plugins"),
  ].map((folder) => resolve(cwd, folder));
}

function versionsIn(folder: string, type: string): Omit<Installed, "namespace">[] {
  const [before, after] = [`terraform-provider-${type}_`, `_${PLATFORM}.zip`];
  return entriesOf(folder).flatMap((name) => {
    const isZip = name.startsWith(before) && name.endsWith(after);
    const version = isZip ? name.slice(before.length, -after.length) : name;
    const path = isZip ? join(folder, name) : executableIn(join(folder, name, PLATFORM), `terraform-provider-${type}`);
    return path && fullVersion(version) ? [{ version, path }] : [];
  });
}

/** Releases come before pre-releases, and then the newest first. */
const bestFirst = (a: Installed, b: Installed) =>
  +isPreRelease(a.version) - +isPreRelease(b.version) || compareVersions(b.version, a.version);

/** Under `HOST/NAMESPACE/TYPE`. */
export function installedIn(folder: string, type: string): Installed[] {
  const found = entriesOf(folder).flatMap((host) =>
    entriesOf(join(folder, host)).flatMap((namespace) =>
      versionsIn(join(folder, host, namespace, type), type).map((each) => ({ ...each, namespace })),
    ),
  );
  return found.sort(bestFirst);
}

/** In a mirror, in a folder where `tofu init` has run, or in a folder of one provider's versions or zips. */
export function installedAt(folder: string, type: string): Installed[] {
  const versions = versionsIn(folder, type).map((each) => ({ ...each, namespace: "" }));
  const mirrors = [folder, join(folder, ".terraform/providers")];
  return [...mirrors.flatMap((mirror) => installedIn(mirror, type)), ...versions.sort(bestFirst)];
}
