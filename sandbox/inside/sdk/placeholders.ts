// Under simulation: what the project's code reads, and placeholders for the config and files that it lacks.
import type { ErrorCode } from "../../../src/model/errors.ts";
import { placeholdersFor } from "../../../src/program/nodejs/placeholders.ts";
import { type Reads, usagesIn } from "../../../src/program/nodejs/reads/graph.ts";
import { readsOf } from "../../../src/program/nodejs/reads/program.ts";
import { fillMissingConfig, fillMissingFiles } from "../../../src/program/nodejs/sdk-patches.ts";
import type { Outside, RunSettings } from "../../protocol.ts";
import { fs, isFile, readText } from "../disk.ts";
import { PROJECT, placesIn, shownPath } from "../problems.ts";
import type { Project } from "../project.ts";
import { sdkModule } from "./adapt.ts";

let reads: Reads | undefined;

export function readsOfProject({ entry }: Project): Reads {
  reads ??= readsOf(shownPath(entry), (path) =>
    isFile(`${PROJECT}/${path}`) ? readText(`${PROJECT}/${path}`) : undefined,
  );
  return reads;
}

export function offerPlaceholders(project: Project, { run }: RunSettings, outside: Outside): void {
  const warn = (code: ErrorCode) => (message: string) =>
    outside.report({ severity: "warning", code, message, place: placesIn(new Error().stack)[0] });
  const placeholders = placeholdersFor(usagesIn(readsOfProject(project)), project.prompts, run.project);
  const { Config } = sdkModule<{ Config: { prototype: object } }>("config");
  fillMissingConfig(Config.prototype, placeholders, warn("missing-config"));
  fillMissingFiles(fs, warn("not-found"));
}
