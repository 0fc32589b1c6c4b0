// `npm run example:postgresql`: a new PostgreSQL, and a gateway with its Terraform provider. Flags go to the gateway.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { condaEnvironment } from "../../scripts/conda.ts";
import { root } from "../../scripts/project.ts";
import { startPostgres } from "./server.ts";

const tools = condaEnvironment("stackstep-postgresql", ["postgresql>=15", "terraform-provider-postgresql=1"]);
try {
  tools.install();
} catch (error) {
  console.error((error as Error).message);
  process.exit(1);
}

const postgres = await startPostgres(tools.pathOf("bin"));
console.log(`Look inside with: ${postgres.psql.join(" ")}`);

const flags = ["--terraform", `postgresql=${tools.pathOf("plugins")}`, "--yaml", "examples/postgresql/Pulumi.yaml"];
const cli = ["--import", "tsx", join(root, "src/node/cli/main.ts")];
// The server's password stays in the gateway's environment, and never reaches the browser.
const gateway = spawn(process.execPath, [...cli, "gateway", ...flags, ...process.argv.slice(2)], {
  cwd: root,
  env: { ...process.env, ...postgres.env },
  stdio: "inherit",
});
// Ctrl-C reaches the gateway by itself.
process.on("SIGINT", () => {}).on("SIGTERM", () => gateway.kill());
const [status] = await once(gateway, "exit");
await postgres.stop();
process.exitCode = status ?? 1;
