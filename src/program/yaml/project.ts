// What surrounds a program: its project file, a `Main.yaml` beside it, component plugins and package declarations.
import type { PluginSpec } from "../../model/goal.ts";
import type { Diagnostic } from "../../model/source.ts";
import { type Properties, secret, setOwn, type Value } from "../../model/values.ts";
import { type Folder, joinPath, lookFor } from "./folder.ts";
import { declaredPlugins, namedPlugins, sourceOf } from "./plugins.ts";
import { Report } from "./problems.ts";
import { checkProjectKeys, hasOwnProgram, isLocal, type ProjectSettings, settingsOf } from "./project-keys.ts";
import { entriesOf, entryOf, fieldOf, itemsOf, type Node, parseSyntax, textOf } from "./syntax.ts";
import { type Body, loadTemplate, mergeConfig, peekTemplate, type Template } from "./template.ts";
import { withModule } from "./tokens.ts";
import { PROJECT_KEYS } from "./vocabulary.ts";

export interface Component {
  /** `<package>:index:<Name>`, unless the program spells it out. */
  readonly token: string;
  readonly body: Body;
}

export interface Project {
  readonly program: Template;
  /** The program's folder, relative to the project's. */
  readonly main: string;
  readonly components: readonly Component[];
  /** Those of them that come from a plugin's folder. */
  readonly packaged: ReadonlySet<Body>;
  /** By the name that the program's tokens use. */
  readonly plugins: ReadonlyMap<string, PluginSpec>;
}

const peekProject = (yaml: string | Uint8Array) => peekTemplate(yaml, () => true);

export const projectNameOf = (yaml: string | Uint8Array): string | undefined => peekProject(yaml).name || undefined;

export function isNodeProject(yaml: string | Uint8Array): boolean {
  const runtime = fieldOf(peekProject(yaml).root, "runtime");
  return textOf(fieldOf(runtime, "name") ?? runtime) === "nodejs";
}

export const projectSettingsOf = (yaml: string | Uint8Array): ProjectSettings => settingsOf(peekProject(yaml).root);

/** The values that a program's `config` gives to providers, such as `aws:region`. A stack's own config overrides them. */
export function projectConfigOf(yaml: string | Uint8Array): Properties {
  const { config, name } = peekProject(yaml);
  const values: Record<string, Value> = {};
  for (const { key, default: value, secret: isSecret } of config) {
    if (value === undefined || !key.includes(":") || key.startsWith(`${name}:`)) continue;
    setOwn(values, key, isSecret ? secret(value) : value);
  }
  return values;
}

function checkRuntime({ root, problems }: Template): void {
  const runtime = fieldOf(root, "runtime");
  const name = textOf(fieldOf(runtime, "name") ?? runtime);
  const compiler = fieldOf(fieldOf(runtime, "options"), "compiler");
  if (runtime && name && name.toLowerCase() !== "yaml") {
    problems.error(runtime, `This is a \`${name}\` project, and only a \`yaml\` one can run here`, "unsupported");
  } else if (compiler) {
    problems.error(compiler, "A `compiler` is not run: run it yourself and use what it prints", "unsupported");
  }
}

export async function loadProject(
  source: Folder & { readonly yaml: string | Uint8Array; readonly fileName?: string | undefined },
  projectName: string,
  report: Report,
  omitted?: ReadonlySet<string>,
): Promise<Project | undefined> {
  const project = loadTemplate(source.yaml, source.fileName, report, omitted && ((name) => omitted.has(name)));
  if (!project) return undefined;
  checkRuntime(project);
  const { root } = project;
  let program: Template | undefined = project;
  let main = ".";
  const named = fieldOf(root, "main");
  if (hasOwnProgram(root)) {
    if (named && joinPath(".", textOf(named) ?? ".") !== ".")
      project.problems.warn(named, "`main` is not followed: this file holds a program of its own", "unsupported");
  } else {
    const folder = settingsOf(root).main;
    for (const name of entryOf(root, "runtime") ? ["Main.json", "Main.yaml"] : []) {
      const bytes = await lookFor(source.readFile(joinPath(folder, name)));
      if (!bytes) continue;
      program = loadTemplate(bytes, joinPath(folder, name), report);
      if (!program) return undefined;
      const config = mergeConfig(project.config, program.config);
      program = { ...program, config, name: project.name, prompts: project.prompts };
      main = folder;
      break;
    }
    if (named && program === project) {
      const hint = /^(\.\.|\/)/.test(folder) ? ", or it needs --allow-read" : "";
      project.problems.error(named, `There is no Main.yaml or Main.json in \`${folder}\`${hint}`, "not-found");
    }
  }
  const components = [componentsOf(program, program.name ?? projectName)];
  const loaded = new Set<string>();
  const ofComponents: [string, PluginSpec][] = [];
  for (const path of localPackages(root)) {
    const found = await loadPlugin(source, joinPath(".", path), report);
    if (found.length > 0) loaded.add(path);
    if (found.length > 0) ofComponents.push(...(await pluginsOfFolder(source, joinPath(".", path), report)));
    components.push(found);
  }
  const declared = await declaredPlugins(source, root, main, report);
  const bodies = [program, ...components.flat().map(({ body }) => body)];
  const plugins = new Map([...namedPlugins(bodies), ...ofComponents, ...declared]);
  checkProjectKeys(root, project.problems, {
    stackConfigDir: !!source.holdsStackConfig,
    refresh: true,
    runtimeOptions: ["compiler"],
    folder: (path) => loaded.has(path),
    package: (name) => declared.has(name),
  });
  const packaged = new Set(components.slice(1).flatMap((found) => found.map(({ body }) => body)));
  return { program, main, components: components.flat(), packaged, plugins };
}

/** Reports the keys of a Node project's file that a gateway does not follow. False if there is an error. */
export function checkNodeProject(text: string, log: (diagnostic: Diagnostic) => void, byCommand = false): boolean {
  const report = new Report(log);
  const problems = report.file(text, "Pulumi.yaml");
  const { root } = parseSyntax(text);
  for (const { key } of entriesOf(root)) {
    if (!PROJECT_KEYS.includes(key.text)) problems.warn(key, `\`${key.text}\` is not a key of a Node project`);
  }
  checkProjectKeys(root, problems, {
    // The command line reads these itself.
    stackConfigDir: byCommand,
    refresh: byCommand,
    runtimeOptions: ["typescript", "tsconfig", "nodeargs", "packagemanager"],
    folder: () => false,
    // A Node program's generated SDKs name their own packages.
    package: () => true,
  });
  report.release();
  return report.errors === 0;
}

/** A key may be a whole token, for a component that is in a state under another package's name. */
export const componentsOf = ({ components }: Template, name: string): Component[] =>
  Array.from(components, ([key, body]) => ({
    token: key.includes(":") ? withModule(key) : `${name}:index:${key}`,
    body,
  }));

function localPackages(root: Node): Set<string> {
  const sources = entriesOf(fieldOf(root, "packages")).map(({ value }) => sourceOf(value));
  const providers = itemsOf(fieldOf(fieldOf(root, "plugins"), "providers"));
  const paths = providers.flatMap((provider) => textOf(fieldOf(provider, "path")) ?? []);
  return new Set([...sources.filter(isLocal), ...paths]);
}

/** The packages that a plugin of components declares for itself. */
async function pluginsOfFolder(files: Folder, folder: string, report: Report): Promise<Map<string, PluginSpec>> {
  const manifest = await lookFor(files.readFile(joinPath(folder, "PulumiPlugin.yaml")));
  return declaredPlugins(files, peekTemplate(manifest ?? "").root, folder, report);
}

/** The components in the `.yaml` files of a folder, if it is a plugin that is written in YAML. */
async function loadPlugin(files: Folder, folder: string, report: Report): Promise<Component[]> {
  const manifest = await lookFor(files.readFile(joinPath(folder, "PulumiPlugin.yaml")));
  const plugin = manifest && peekTemplate(manifest);
  const runtime = fieldOf(plugin?.root, "runtime");
  if (!plugin || textOf(fieldOf(runtime, "name") ?? runtime) !== "yaml") return [];
  const templates: Template[] = [];
  for (const name of (await lookFor(files.listFolder?.(folder))) ?? ["PulumiPlugin.yaml"]) {
    const bytes = /^[^/]+\.yaml$/.test(name) && (await lookFor(files.readFile(joinPath(folder, name))));
    const template = bytes && loadTemplate(bytes, joinPath(folder, name), report);
    if (template) templates.push(template);
  }
  const name = templates.find((template) => template.name)?.name ?? folder.replace(/.*\//, "");
  return templates.flatMap((template) => componentsOf(template, name));
}
