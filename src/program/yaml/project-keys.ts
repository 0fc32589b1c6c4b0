// The keys of Pulumi.yaml that say how a program is run. Each is followed, or warned of by name.

import { readFields } from "./fields.ts";
import { joinPath } from "./folder.ts";
import { sourceOf } from "./plugins.ts";
import type { Problems } from "./problems.ts";
import { checkRequiredVersion } from "./required-version.ts";
import { entriesOf, entryOf, fieldOf, isNothing, itemsOf, type Node, textOf } from "./syntax.ts";

/** Paths are relative to the project file's folder. */
export interface ProjectSettings {
  /** The program's folder, where its files are found and its plugins run. */
  readonly main: string;
  /** The folder of Pulumi.<stack>.yaml. */
  readonly stackConfigDir: string;
  readonly refresh: boolean;
}

export const hasOwnProgram = (root: Node): boolean =>
  ["resources", "variables", "outputs"].some((section) => entryOf(root, section));

/** `config` with a folder's name is the older spelling. */
const configFolderOf = (root: Node) =>
  [entryOf(root, "stackConfigDir"), entryOf(root, "config")].filter((entry) => textOf(entry?.value));

export function settingsOf(root: Node): ProjectSettings {
  const main = hasOwnProgram(root) ? undefined : textOf(fieldOf(root, "main"));
  return {
    main: joinPath(".", main?.replace(/(^|\/)Main\.(yaml|json)$/, "") || "."),
    stackConfigDir: textOf(configFolderOf(root)[0]?.value) ?? ".",
    refresh: textOf(fieldOf(fieldOf(root, "options"), "refresh")) === "always",
  };
}

/** What the host of the program does with the project's keys. */
export interface Followed {
  readonly stackConfigDir: boolean;
  readonly refresh: boolean;
  readonly runtimeOptions: readonly string[];
  /** Whether the plugin in a local folder is run. */
  folder(path: string): boolean;
  /** Whether a package's `source` and `parameters` decide what is loaded. */
  package(name: string): boolean;
}

const namesOf = <K extends string>(...names: K[]) =>
  Object.fromEntries(names.map((name) => [name, ""])) as Record<K, string>;

export const isLocal = (source: string): boolean => /^(\.|\/|[a-z]:[\\/])/i.test(source);

export function checkProjectKeys(root: Node, problems: Problems, followed: Followed): void {
  const ignored = (node: Node | undefined, key: string, why: string) => {
    if (node && !isNothing(node)) problems.warn(node, `\`${key}\` is not followed: ${why}`, "unsupported");
  };
  const fields = <K extends string>(node: Node | undefined, key: string, ...names: K[]) =>
    readFields(node, namesOf(...names), `\`${key}\``, problems, "warn");

  const [folder, second] = configFolderOf(root);
  if (second) problems.error(second.key, "`config` and `stackConfigDir` both name a folder: keep `stackConfigDir`");
  for (const node of [fieldOf(root, "main"), fieldOf(root, "stackConfigDir")])
    if (node && node.kind !== "scalar") problems.error(node, "This must be a folder's path");
  if (folder && !followed.stackConfigDir)
    ignored(folder.value, folder.key.text, "this run has the config that was set on its stack, or imported into it");

  const { refresh } = fields(fieldOf(root, "options"), "options", "refresh");
  if (refresh && textOf(refresh) !== "always") problems.error(refresh, "`options.refresh` can only be `always`");
  else if (!followed.refresh) ignored(refresh, "options.refresh", "give the run the option `refresh`");

  ignored(fieldOf(root, "backend"), "backend", "the state is where the host keeps it, as with --state or --backend");
  checkRequiredVersion(fieldOf(root, "requiredPulumiVersion"), "requiredPulumiVersion", problems);
  fields(fieldOf(root, "pulumi"), "pulumi", "requiredVersion");
  for (const { key } of entriesOf(fieldOf(fieldOf(root, "runtime"), "options"))) {
    if (!followed.runtimeOptions.includes(key.text)) ignored(key, `runtime.options.${key.text}`, "it has no use here");
  }

  const byOperator = "name the plugin with --plugin, or in the gateway's `plugins`";
  const plugins = fields(fieldOf(root, "plugins"), "plugins", "providers", "analyzers", "languages");
  ignored(plugins.analyzers, "plugins.analyzers", "only the run's own policies and the gateway's are checked");
  ignored(plugins.languages, "plugins.languages", "Stackstep starts no language host");
  for (const provider of itemsOf(plugins.providers)) {
    const { path } = fields(provider, "plugins.providers", "name", "path", "version");
    if (!followed.folder(textOf(path) ?? "")) ignored(provider, "plugins.providers", byOperator);
  }

  for (const { key, value } of entriesOf(fieldOf(root, "packages"))) {
    const name = `packages.${key.text}`;
    const names = ["source", "version", "parameters", "checksums", "pluginDownloadURL", "extensions"] as const;
    const spec = fields(value.kind === "map" ? value : undefined, name, ...names);
    const source = sourceOf(value);
    ignored(spec.checksums, `${name}.checksums`, "Stackstep downloads no plugin");
    ignored(spec.extensions, `${name}.extensions`, "extension parameterizations are not supported");
    if (isLocal(source)) {
      if (!followed.folder(source)) ignored(value, name, byOperator);
    } else if (!followed.package(key.text) && (spec.parameters || source.split("@")[0] !== key.text)) {
      ignored(value, name, "it needs the file under `sdks/` that `pulumi package add` writes");
    }
  }
}
