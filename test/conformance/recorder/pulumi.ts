// Drives the real Pulumi CLI over a throw-away file backend, with every plugin on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Cloud } from "../scripted/cloud.ts";
import { fullUrn, PROJECT, STACK, scriptedProgram } from "../scripted/program.ts";
import { serveProgram } from "./language-host.ts";
import { installPlugins } from "./launcher.ts";

const PASSPHRASE = "correct horse";

function flags({ op, options = {}, policies }) {
  const each = (flag, urns = []) => urns.flatMap((urn) => [flag, fullUrn(urn)]);
  return [
    ...(op === "preview" ? [] : ["--yes", "--skip-preview"]),
    ...["--parallel", String(options.parallel ?? 1)],
    ...each("--target", options.targets),
    ...each("--replace", options.replace),
    ...(options.targetDependents ? ["--target-dependents"] : []),
    ...(options.refresh ? ["--refresh"] : []),
    // The recorded CLI has this flag on no preview.
    ...(options.continueOnError && op !== "preview" ? ["--continue-on-error"] : []),
    ...(options.savePlan ? ["--save-plan", "plan.json"] : []),
    ...(options.usePlan ? ["--plan", "plan.json"] : []),
    ...(policies ? ["--policy-pack", "policy"] : []),
  ];
}

/** `backend` may hold the variables that name another backend, and reach it. */
export async function openStack(backend = {}) {
  const dir = mkdtempSync(join(tmpdir(), "conformance-"));
  const cloud = new Cloud();
  let policies = [];
  for (const folder of ["bin", "policy", "backend"]) mkdirSync(join(dir, folder));
  const launcher = await installPlugins(join(dir, "bin"), cloud, () => policies);
  writeFileSync(join(dir, "Pulumi.yaml"), `name: ${PROJECT}\nruntime: nodejs\n`);
  writeFileSync(join(dir, "policy", "PulumiPolicy.yaml"), "runtime: nodejs\n");

  async function cli(args, env = {}) {
    const child = spawn(process.env.PULUMI ?? "pulumi", [...args, "--non-interactive", "--color", "never"], {
      cwd: dir,
      timeout: Number(process.env.PULUMI_TIMEOUT_MS ?? 30_000),
      killSignal: "SIGKILL",
      env: {
        PATH: `${join(dir, "bin")}:${process.env.PATH}`,
        HOME: dir,
        USER: "recorder",
        PULUMI_BACKEND_URL: `file://${join(dir, "backend")}`,
        PULUMI_CONFIG_PASSPHRASE: PASSPHRASE,
        PULUMI_SKIP_UPDATE_CHECK: "true",
        PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
        PULUMI_DEBUG_COMMANDS: "true",
        ...backend,
        ...env,
      },
    });
    let stdout = "";
    let stderr = "";
    child.stdout.on("data", (data) => {
      stdout += data;
    });
    child.stderr.on("data", (data) => {
      stderr += data;
    });
    const [code] = await once(child, "close");
    if (code === null) throw new Error(`pulumi ${args[0]} hung`);
    if (/fatal error|^panic|integrity failure/m.test(stdout + stderr))
      throw new Error(`pulumi ${args[0]} broke:\n${stdout}${stderr}`);
    return { ok: code === 0, stdout, text: stdout + stderr };
  }

  await cli(["stack", "init", STACK]);
  const settings = join(dir, `Pulumi.${STACK}.yaml`);
  const salt = readFileSync(settings, "utf8");
  const eventLog = join(dir, "events.jsonl");

  return {
    dir,
    cli,
    cloud,
    async run(run, { program: own = run.program && scriptedProgram(run), env } = {}) {
      cloud.begin(run);
      policies = run.policies ?? [];
      writeFileSync(settings, `${salt}config: ${JSON.stringify(run.config ?? {})}\n`);
      rmSync(eventLog, { force: true });
      const program = own && (await serveProgram(own));
      const client = program ? ["--client", `127.0.0.1:${program.port}`] : [];
      const plans = run.options?.savePlan || run.options?.usePlan ? { PULUMI_EXPERIMENTAL: "true" } : {};
      try {
        const { ok, text } = await cli([run.op, ...flags(run), ...client, "--event-log", eventLog], {
          ...plans,
          ...env,
        });
        const lines = existsSync(eventLog) ? readFileSync(eventLog, "utf8").split("\n").filter(Boolean) : [];
        return { op: run.op, ok, text, events: lines.map((line) => JSON.parse(line)), log: cloud.calls };
      } finally {
        program?.close();
      }
    },
    async export() {
      const { ok, stdout, text } = await cli(["stack", "export", "--show-secrets"]);
      if (!ok) throw new Error(text);
      return JSON.parse(stdout).deployment;
    },
    close() {
      launcher.close();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
