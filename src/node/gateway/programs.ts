// The Node programs that a gateway hosts.
import { StackstepError } from "../../model/errors.ts";
import { own } from "../../model/values.ts";
import { readNodeProject, workingFolder } from "../plugins/node-sdk.ts";
import type { GatewayOptions } from "./options.ts";

export const namedPrograms = ({ programs = {} }: GatewayOptions) =>
  Object.entries(programs).map(([name, folder]) => ({ name, folder, project: readNodeProject(folder, "Pulumi").name }));

/** Where a run's plugins work, if that is a named program's folder. A run with no program, such as a destroy, goes by its project. */
export function pluginFolder(
  options: GatewayOptions,
  program: string | undefined,
  project?: string,
): string | undefined {
  if (options.cwd !== undefined) return undefined;
  const folder = program ?? namedPrograms(options).find((each) => project && each.project === project)?.folder;
  return folder && workingFolder(folder);
}

/** With no name, the one that has none. */
export function programFolder({ program, programs = {} }: GatewayOptions, name: string | undefined): string {
  const folder = name === undefined ? program : own(programs, name);
  if (folder) return folder;
  const names = Object.keys(programs).join(", ");
  const which = name === undefined ? (names ? " without a name" : "") : ` named ${JSON.stringify(name)}`;
  const remedy = names ? `Its named programs are: ${names}` : "Start it with --program and a folder";
  throw new StackstepError("not-found", `The gateway hosts no program${which}. ${remedy}`);
}
