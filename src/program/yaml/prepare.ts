// Everything that can be found out about a program before it registers anything.

import { reveal } from "../../model/values.ts";
import type { Packages } from "../../ports/packages.ts";
import type { RunInfo } from "../../ports/program.ts";
import { advise } from "./advice.ts";
import { resolveTokens } from "./catalog.ts";
import { lookUp, resolveConfig, type StackConfig } from "./config.ts";
import { filesIn, mentionsIn } from "./files.ts";
import type { Folder } from "./folder.ts";
import { constant, type Evaluated } from "./frame.ts";
import { costOfInstances } from "./instances.ts";
import { MAX_TOTAL_SIZE } from "./limits.ts";
import type { Report } from "./problems.ts";
import { loadProject } from "./project.ts";
import { checkRequiredVersion } from "./required-version.ts";
import { linkScope, walkBody } from "./scope.ts";
import { fieldOf, textOf } from "./syntax.ts";
import type { Declaration } from "./template.ts";
import { display } from "./text-forms.ts";
import type { Tracing } from "./trace.ts";
import { checkTypes } from "./typecheck.ts";
import { Types } from "./types.ts";
import { traceUsage, type Usages } from "./usage.ts";

export interface YamlSource extends Folder {
  readonly yaml: string | Uint8Array;
  /** What source ranges call the file. */
  readonly fileName?: string | undefined;
  /** Under simulation, fill missing config with marked stand-ins. */
  readonly placeholders?: boolean | undefined;
  readonly tracing?: Tracing | undefined;
}

/** `undefined` if the report has errors. `values` are those of the config. */
export async function prepare(source: YamlSource, packages: Packages, info: RunInfo, report: Report) {
  const project = await loadProject(source, info.project, report, source.tracing?.omitted?.resources);
  if (!project) return undefined;
  const { program } = project;
  const placeholders = !!source.placeholders && !!packages.standIn;
  const projects = program.name ? [info.project, program.name] : [info.project];
  const prompts = new Map(program.prompts.map((prompt) => [prompt.key, prompt]));
  const config: StackConfig = { values: info.config, projects, prompts, placeholders };
  const scope = linkScope(program, {
    projects,
    // A stack may set config that the program never declares. A bare name that is like no other may be such a key.
    isConfig: ({ name, path }, isTypo) =>
      /^[\w.-]+:[\w.-]+$/.test(name) ||
      lookUp(config, name) !== undefined ||
      prompts.has(name) ||
      (placeholders && path.length === 0 && /^[\w-]+$/.test(name) && !isTypo()),
  });
  const { catalog, scopes, schemas } = await resolveTokens(project, packages);
  const declared = [[...project.plugins], report.texts.slice(1), source.absolute?.(".")];
  source.tracing?.onSurroundings({ declared, schemas });
  const isValid = report.errors === 0;
  const whole = source.tracing?.omitted?.whole;
  const spent = whole?.spent ?? (isValid ? costOfInstances(program, catalog) : 0);
  const types = new Map([scope, ...scopes].map((each) => [each, new Types(each, catalog)]));
  for (const [each, described] of types) checkTypes(each, described, catalog);
  advise([...types.keys()], catalog);
  const known = (name: string) => whole?.declarations.get(name)?.usage;
  const usages: Usages = isValid && spent <= MAX_TOTAL_SIZE ? traceUsage(scope, catalog, types, known) : new Map();

  const values = new Map<Declaration, Evaluated>();
  const used = new Set<Declaration | undefined>();
  walkBody(program, (expression) => expression.kind === "reference" && used.add(scope.names.get(expression.name)));
  for (const declaration of scope.declarations) {
    if (declaration.kind !== "config") continue;
    const { key } = declaration;
    const isProviders = key.includes(":") && !projects.some((name) => key.startsWith(`${name}:`));
    // A provider's key is the provider's to ask for.
    const resolved =
      isProviders && !used.has(declaration)
        ? constant(null)
        : resolveConfig(declaration, usages.get(declaration) ?? {}, config);
    if (resolved) values.set(declaration, resolved);
  }

  const required = fieldOf(fieldOf(program.root, "pulumi"), "requiredVersion");
  const range = textOf(required)?.replace(/\$\{([^${}]*)\}/g, (_, name) => {
    const declaration = scope.names.get(name);
    return display(reveal((declaration && values.get(declaration))?.value ?? lookUp(config, name) ?? null));
  });
  checkRequiredVersion(required, "pulumi.requiredVersion", program.problems, range);

  const files = filesIn(source, project.main, !!packages.standIn);
  for (const mention of mentionsIn(program)) await files.read(mention);
  return report.errors > 0 ? undefined : { project, scope, catalog, usages, files, placeholders, values, spent };
}
