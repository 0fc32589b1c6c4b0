// Builds the package into dist/.
import { rmSync } from "node:fs";
import { dist, runTool } from "../project.ts";
import { buildDeclarations } from "./declarations.ts";
import { buildForScriptTags, buildLibrary } from "./library.ts";
import { writeLicences } from "./licences.ts";
import { buildWorker } from "./worker.ts";

process.env.NODE_ENV = "production";
rmSync(dist, { recursive: true, force: true });

const scripts = await buildWorker();
await buildLibrary(scripts);
await buildForScriptTags(scripts);
writeLicences();
buildDeclarations();
if (!runTool("vite/bin/vite.js", "build", "--logLevel", "error")) throw new Error("The playground did not build");
