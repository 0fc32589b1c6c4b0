// A project on disk, as the program of an operation.
import type { ProgramSource } from "../../entries/common.ts";
import type { ProgramOnDisk } from "../disk/program-folder.ts";

/** A Node program is started with this process's environment, and reads what it likes. */
export function sourceOf(project: ProgramOnDisk | undefined): ProgramSource {
  if (!project?.isNode) return project as ProgramOnDisk;
  return async (...args) => {
    const { createLauncher } = await import("../plugins/launcher.ts");
    const { nodeProgram } = await import("../plugins/program.ts");
    return nodeProgram(createLauncher({}), project.path, { byCommand: true })(...args);
  };
}
