// What surrounds a program: its project file, a `Main.yaml` beside it, component plugins and package declarations.
import type { PluginSpec } from "../../model/goal.ts";
import { type Properties, secret, setOwn, type Value } from "../../model/values.ts";
import { type Folder, joinPath, lookFor } from "./folder.ts";
import { declaredPlugins, namedPlugins, sourceOf } from "./plugins.ts";
import type { Report } from "./problems.ts";
import { entriesOf, entryOf, fieldOf, itemsOf, type Node, textOf } from "./syntax.ts";
import { type Body, loadTemplate, mergeConfig, peekTemplate, type Template } from "./template.ts";

export interface Component {
  /** `<package>:index:<Name>`. */
  readonly token: string;
  readonly body: Body;
}

export interface Project {
  readonly program: Template;
  /** The program's folder, relative to the project's. */
  readonly main: string;
  readonly components: readonly Component[];
  /** By the name that the program's tokens use. */
  readonly plugins: ReadonlyMap<string, PluginSpec>;
}

export const projectNameOf = (yaml: string | Uint8Array): string | undefined => peekTemplate(yaml).name || undefined;

/** The values that a program's `config` gives to providers, such as `aws:region`. A stack's own config overrides them. */
export function projectConfigOf(yaml: string | Uint8Array): Properties {
  const { config, name } = peekTemplate(yaml);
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
): Promise<Project | undefined> {
  const project = loadTemplate(source.yaml, source.fileName, report);
  if (!project) return undefined;
  checkRuntime(project);
  const { root } = project;
  let program: Template | undefined = project;
  let main = ".";
  if (!["resources", "variables", "outputs"].some((section) => entryOf(root, section))) {
    const named = fieldOf(root, "main");
    const folder = joinPath(".", textOf(named) ?? ".");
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
      project.problems.error(named, `There is no Main.yaml or Main.json in \`${folder}\``, "not-found");
    }
  }
  const components = [componentsOf(program, program.name ?? projectName)];
  for (const path of localPackages(root)) components.push(await loadPlugin(source, joinPath(".", path), report));
  const named = namedPlugins([program, ...components.flat().map(({ body }) => body)]);
  const plugins = new Map([...named, ...(await declaredPlugins(source, root, main))]);
  return { program, main, components: components.flat(), plugins };
}

export const componentsOf = ({ components }: Template, name: string): Component[] =>
  Array.from(components, ([key, body]) => ({ token: `${name}:index:${key}`, body }));

function localPackages(root: Node): Set<string> {
  const sources = entriesOf(fieldOf(root, "packages")).map(({ value }) => sourceOf(value));
  const providers = itemsOf(fieldOf(fieldOf(root, "plugins"), "providers"));
  const paths = providers.flatMap((provider) => textOf(fieldOf(provider, "path")) ?? []);
  return new Set([...sources.filter((source) => source.startsWith(".")), ...paths]);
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
