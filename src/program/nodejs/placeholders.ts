// What stands in for the config that a Node program requires and its stack lacks.
import type { PropertyPath } from "../../model/paths.ts";
import { mapValues, type Properties, reveal, type Value } from "../../model/values.ts";
import { shapeOf } from "../../providers/simulation/plausible.ts";
import { projectConfig } from "./project.ts";
import { filler } from "./reads/fill.ts";
import { NAMES, type Usages } from "./reads/graph.ts";
import type { Placeholders } from "./sdk-patches.ts";

export const placeholderAt = (path: PropertyPath, shape: "string" | "number"): Value =>
  shape === "number" ? 1 : `placeholder-${path.join("-")}`.replace(/[^a-z\d]+/gi, "-");

/** `prompts` is `template.config` in Pulumi.yaml, whose defaults are the author's own suggestions. */
export function placeholdersFor(usages: Usages, prompts: Properties, project: string): Placeholders {
  function objectFor(key: string): string {
    const usage = usages.of(NAMES.config(key));
    const given = usage.kind || shapeOf([key]) === "list" ? undefined : {};
    return JSON.stringify(filler(placeholderAt)(given, usage, [key]) ?? {});
  }
  return {
    suggested: mapValues(reveal(projectConfig(prompts, project)), (value) =>
      typeof value === "string" ? value : JSON.stringify(value),
    ),
    assumed: usages.all(NAMES.result).includes("requireRegion") ? { "aws:region": "sim-1" } : {},
    objects: Object.fromEntries(usages.all(NAMES.config).map((key) => [key, objectFor(key)])),
  };
}
