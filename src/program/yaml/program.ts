// Pulumi YAML as a program for the engine.
import { STACK_TYPE } from "../../model/urn.ts";
import type { Packages } from "../../ports/packages.ts";
import type { Program } from "../../ports/program.ts";
import { evaluate } from "./evaluate.ts";
import { Abandoned, type Resource, type Run } from "./frame.ts";
import { prepare, type YamlSource } from "./prepare.ts";
import { Report } from "./problems.ts";
import { runScope } from "./run-scope.ts";
import { traceOf } from "./trace.ts";

export { type Folder, virtualFolder } from "./folder.ts";
export type { YamlSource } from "./prepare.ts";
export { projectConfigOf, projectNameOf, projectSettingsOf } from "./project.ts";
export { forgetParsed } from "./reparse.ts";
export { withDeclaredSecrets } from "./secret-config.ts";

/** Its problems are logged with their places, which fails the run. Those that need no provider come before any step. */
export function yamlProgram(source: YamlSource, packages: Packages): Program {
  return async (monitor, info, signal) => {
    const report = new Report((diagnostic) => monitor.log(diagnostic));
    const prepared = await prepare(source, packages, info, report).finally(() => report.release());
    if (!prepared) return;
    const { project, scope, values, ...rest } = prepared;
    const { urn } = await monitor.registerResource({ type: STACK_TYPE, name: `${info.project}-${info.stack}` });
    const root: Resource = { urn, id: undefined, outputs: {}, open: false, providers: {} };
    const cwd = source.absolute?.(project.main) ?? ".";
    const rootDirectory = source.absolute?.(".") ?? (project.main === "." ? "." : project.main.replace(/[^/]+/g, ".."));
    const run: Run = {
      ...rest,
      monitor,
      info,
      signal,
      report,
      evaluate,
      root,
      plugins: project.plugins,
      packaged: project.packaged,
      standIn: packages.standIn?.bind(packages),
      pulumi: { project: info.project, stack: info.stack, organization: info.organization, cwd, rootDirectory },
      resources: new Map(),
      shared: new Map(),
    };
    try {
      const frame = { run, scope, values, owner: root, prefix: "" };
      await runScope(frame);
      source.tracing?.onTrace(traceOf(frame));
    } catch (error) {
      if (!(error instanceof Abandoned)) throw error;
    }
  };
}
