// A Node program on a simulated stack gets the stand-ins that it gets in the sandbox.
import { readFileSync, statSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { decodeText } from "../../formats/text.ts";
import { type Monitor, PLACEHOLDERS_FEATURE, type RunInfo } from "../../ports/program.ts";
import { assetsOf } from "../../program/nodejs/assets.ts";
import { placeholdersFor } from "../../program/nodejs/placeholders.ts";
import type { NodeProject } from "../../program/nodejs/project.ts";
import { usagesIn } from "../../program/nodejs/reads/graph.ts";
import { readsOf } from "../../program/nodejs/reads/program.ts";
import {
  CHART_OBJECT,
  COMPLETE,
  fillMissingConfig,
  fillMissingFiles,
  fillMissingObjects,
  type Placeholders,
  settleAbsentOutputs,
  standInSerialiser,
} from "../../program/nodejs/sdk-patches.ts";
import { withReads } from "../../program/nodejs/stand-ins.ts";
import type { Log } from "../../rpc/monitor/engine-service.ts";
import { ifPresent } from "../disk/files.ts";
import { filesUnder } from "../disk/program-folder.ts";
import { patching, preloading } from "./node-sdk.ts";

const SDK_PATCHES = patching(`{
  "pulumi/log/index.js": (exports) => (log ??= exports),
  "pulumi/runtime/closure/serializeClosure.js": (exports) => Object.assign(exports, (${standInSerialiser})(sha256)),
  "pulumi/runtime/closure/codePaths.js": (exports) => (exports.computeCodePaths = async () => new Map()),
  "pulumi/runtime/rpc.js": (exports) => (${settleAbsentOutputs})(exports, "${COMPLETE}"),
  "pulumi/config.js": ({ Config }) => placeholders && (${fillMissingConfig})(Config.prototype, placeholders, warn),
  "kubernetes/yaml/yaml.js": (exports, module) =>
    (${fillMissingObjects})(exports, module.require("@pulumi/pulumi"), "${CHART_OBJECT}"),
}`);

/** `__name` is what tsx leaves in a function's text. */
const patches = (placeholders: Placeholders | undefined) => `const { createHash } = require("node:crypto");
const fs = require("node:fs");
const __name = (named) => named;
const placeholders = ${JSON.stringify(placeholders)};
const sha256 = (text) => createHash("sha256").update(text).digest("hex");
let log;
const warn = (text) => void log?.warn(text);
${SDK_PATCHES}
if (placeholders) (${fillMissingFiles})(fs, warn);
require("node:module").syncBuiltinESMExports();`;

function textOf(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? decodeText(readFileSync(path), path, { lenient: true }) : undefined;
  } catch {
    return undefined;
  }
}

interface Setting {
  readonly folder: string;
  readonly cwd: string;
  readonly project: NodeProject;
  readonly run: RunInfo;
  readonly log: Log;
}

export async function underSimulation(monitor: Monitor, { folder, cwd, project, run, log }: Setting) {
  const usages = usagesIn(readsOf(project.main, (path) => textOf(resolve(folder, path))));
  const wanted = await monitor.supportsFeature(PLACEHOLDERS_FEATURE);
  const statOf = (path: string) => ifPresent(stat(resolve(cwd, path)));
  const disk = {
    readFile: async (path: string) => ((await statOf(path))?.isFile() ? readFile(resolve(cwd, path)) : undefined),
    listFolder: async (path: string) =>
      (await statOf(path))?.isDirectory() ? filesUnder(resolve(cwd, path)) : undefined,
  };
  return {
    monitor: { ...monitor, ...withReads(monitor, usages, wanted) },
    hashAssets: assetsOf(disk, true, log),
    nodeArgs: [preloading(patches(wanted ? placeholdersFor(usages, project.prompts, run.project) : undefined))],
  };
}
