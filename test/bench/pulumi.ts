// The real Pulumi CLI on a file backend.
import { spawnSync } from "node:child_process";
import { openStack } from "../conformance/recorder/pulumi.ts";
import { PARALLEL, workload } from "./workloads.ts";

export function pulumiVersion() {
  const { stdout, status } = spawnSync(process.env.PULUMI ?? "pulumi", ["version"], {
    encoding: "utf8",
    env: { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" },
  });
  if (status !== 0)
    throw new Error("The benchmark needs the Pulumi CLI: put `pulumi` on PATH, or set PULUMI to its path");
  return stdout.trim();
}

/** Milliseconds for each phase. */
export async function timePulumi(phases, count, checkpoints) {
  process.env.PULUMI_TIMEOUT_MS ??= "1800000";
  const env = checkpoints ? {} : { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" };
  const stack = await openStack();
  const times = {};
  try {
    for (const [phase, op, edition] of phases) {
      const program = edition === undefined ? undefined : workload({ count, edition });
      const start = performance.now();
      const { ok, text } = await stack.run({ op, options: { parallel: PARALLEL } }, { program, env });
      if (!ok) throw new Error(text);
      times[phase] = performance.now() - start;
    }
    return times;
  } finally {
    stack.close();
  }
}
