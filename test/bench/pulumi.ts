// The real Pulumi CLI, on a file backend or on a bucket.
import { execFileSync } from "node:child_process";
import { openStack } from "../conformance/recorder/pulumi.ts";
import { toolAt } from "../real/support/tools.ts";
import { PARALLEL, workload } from "./workloads.ts";

export function pulumiVersion() {
  process.env.PULUMI ??= toolAt("pulumi");
  const env = { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" };
  return execFileSync(process.env.PULUMI, ["version"], { encoding: "utf8", env }).trim();
}

/** Milliseconds for each phase. */
export async function timePulumi(phases, count, { checkpoints, bucket }) {
  process.env.PULUMI_TIMEOUT_MS ??= "1800000";
  const env = checkpoints ? {} : { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" };
  const aws = Object.entries(process.env).filter(([name]) => name.startsWith("AWS_"));
  const stack = await openStack(bucket && { ...Object.fromEntries(aws), PULUMI_BACKEND_URL: bucket });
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
