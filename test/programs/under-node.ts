// Deploys a copy of a project under Node, on the SDK that the sandbox has.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { createEngine } from "../../src/entries/engine.ts";
import { createLauncher } from "../../src/node/plugins/launcher.ts";
import { readNodeProject } from "../../src/node/plugins/node-sdk.ts";
import { nodeProgram } from "../../src/node/plugins/program.ts";
import { deploy, type Outcome } from "./deploy.ts";
import type { Packages } from "./packages.ts";
import { ENV, type Project } from "./project.ts";

const NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL("typescript-5.cjs", import.meta.url)))}`;

/** The sandbox checks no types either. The SDK's loader of ES modules heeds only ts-node's own variable. */
const NO_TYPE_CHECK = { PULUMI_NODEJS_TRANSPILE_ONLY: "true", TS_NODE_TRANSPILE_ONLY: "true" };

export async function underNode(project: Project, packages: Packages): Promise<Outcome & { readonly folder: string }> {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "stackstep-program-")));
  const folder = join(home, "project");
  const engine = await createEngine({ storage: "memory" });
  try {
    for (const [path, bytes] of Object.entries(project.files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), bytes);
    }
    packages.linkInto(folder, project.dependencies);
    // None of this machine's credentials reach it.
    const env = { ...ENV, ...NO_TYPE_CHECK, HOME: home, NODE_OPTIONS };
    const projectFile = readNodeProject(folder, "Pulumi").text;
    const program = Object.assign(nodeProgram(createLauncher({ env }), folder), { projectFile });
    return { ...(await deploy(engine, program, project, ["up"])), folder };
  } finally {
    await engine.close();
    rmSync(home, { recursive: true, force: true });
  }
}
