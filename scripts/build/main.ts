// Builds the package into dist/.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { dist } from "../project.ts";
import { buildCommandLine } from "./command-line.ts";
import { buildDeclarations } from "./declarations.ts";
import { buildForScriptTags, buildLibrary } from "./library.ts";
import { writeLicences } from "./licences.ts";
import { buildSandbox } from "./sandbox/files.ts";
import { viteBuild } from "./vite.ts";
import { buildWorker } from "./worker.ts";

process.env.NODE_ENV = "production";
rmSync(dist, { recursive: true, force: true });

const scripts = await buildWorker();
await buildCommandLine(scripts, await buildLibrary(scripts));
await buildForScriptTags(scripts);
await buildSandbox(join(dist, "sandbox"));
writeLicences();
buildDeclarations();
await viteBuild();
