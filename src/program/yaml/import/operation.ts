// What YAML adds to an import: the program's choice of plugins before it, and the declarations after it.
import { addTo } from "../../../graph/order.ts";
import { messageOf } from "../../../model/errors.ts";
import type { ResourceState, Snapshot } from "../../../model/resource.ts";
import type { ImportEntry, RunResult } from "../../../model/run.ts";
import { isProviderType, nameOf, packageOf } from "../../../model/urn.ts";
import type { Properties } from "../../../model/values.ts";
import type { Packages } from "../../../ports/packages.ts";
import type { YamlSource } from "../prepare.ts";
import { Report } from "../problems.ts";
import { loadProject, type Project } from "../project.ts";
import { declareImported } from "./declare.ts";
import { namesIn, parentOf } from "./names.ts";

interface Import {
  readonly imports: readonly ImportEntry[];
  readonly project: string;
  readonly config: Properties;
  readonly packages: Packages;
  /** The state before the import. */
  readonly snapshot: Snapshot;
  /** The program that the YAML is to be added to. */
  readonly source: YamlSource | undefined;
}

/** An entry that the state had already counts too, so importing again gives the YAML again. */
function urnsOf({ imports }: Import, { resources }: Snapshot, { changes }: RunResult): Set<string> {
  const entries = new Map<string, ImportEntry[]>();
  for (const entry of imports) addTo(entries, `${entry.type} ${entry.name}`, entry);
  const made = new Set(changes.flatMap(({ op, urn }) => (op === "import" ? urn : [])));
  const isMeant = (resource: ResourceState, { id, parent }: ImportEntry) => {
    const above = parentOf(resource);
    const hasParent = above ? parent === above || parent === nameOf(above) : !parent || parent === resource.parent;
    return hasParent && (!id || id === resource.id || id === resource.importID || made.has(resource.urn));
  };
  const meant = resources.filter((each) =>
    entries.get(`${each.type} ${nameOf(each.urn)}`)?.some((entry) => isMeant(each, entry)),
  );
  return new Set(meant.map(({ urn }) => urn));
}

/** By package, the URN of each `defaultProvider` of the program that the state has. */
function defaultProviders({ program }: Project, { resources }: Snapshot): Map<string, string> {
  const { declarationOf } = namesIn(program, new Map(resources.map((each) => [each.urn, each])));
  const found = resources.filter(
    (each) => isProviderType(each.type) && !each.delete && declarationOf(each)?.defaultProvider,
  );
  return new Map(found.map(({ type, urn }) => [packageOf(type), urn]));
}

/** An entry that names no provider or plugin gets the one that the program would give its resource. */
function withProgramsChoice(
  entry: ImportEntry,
  { plugins }: Project,
  providers: ReadonlyMap<string, string>,
): ImportEntry {
  if (typeof entry?.type !== "string" || entry.provider || entry.version || entry.parameterization) return entry;
  const provider = entry.id && providers.get(packageOf(entry.type));
  if (provider) return { ...entry, provider };
  const plugin = plugins.get(packageOf(entry.type));
  if (!plugin) return entry;
  const { name, version, parameterization: given } = plugin;
  const pluginDownloadURL = entry.pluginDownloadURL ?? plugin.pluginDownloadURL;
  if (!given) return { ...entry, version, pluginDownloadURL };
  const parameterization = { pluginName: name, pluginVersion: version ?? "", value: given.value };
  return { ...entry, version: given.version, pluginDownloadURL, parameterization };
}

export async function prepareImport(run: Import) {
  const { source, config, packages } = run;
  const project = source && (await loadProject(source, run.project, new Report()));
  const providers = project && defaultProviders(project, run.snapshot);
  const imports = providers ? run.imports.map((entry) => withProgramsChoice(entry, project, providers)) : run.imports;
  return {
    operation: { kind: "import", imports } as const,
    /** The import is recorded by now, so a failure here is only a warning. */
    async finish(result: RunResult, after: Snapshot): Promise<RunResult> {
      try {
        const urns = urnsOf(run, after, result);
        const { yaml, warnings } = await declareImported({
          resources: after.resources,
          urns,
          config,
          project,
          packages,
        });
        return { ...result, ...(yaml && { yaml }), diagnostics: [...result.diagnostics, ...warnings] };
      } catch (error) {
        const message = `The YAML for the import could not be written, so import again to get it: ${messageOf(error)}`;
        return { ...result, diagnostics: [...result.diagnostics, { severity: "warning", message }] };
      }
    },
  };
}
