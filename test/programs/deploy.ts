// Takes a program through a stack's life. The browser is sent this function's text, so it uses nothing outside itself.
import type { Engine, ProgramSource, RunResult } from "../../src/entries/common.ts";

export type Stage = "preview" | "up" | "second preview" | "destroy";

export interface Outcome {
  /** The exported state's, after the update. */
  readonly resources: readonly { urn: string }[];
  readonly failure?: string;
}

export interface Setting {
  readonly name: string;
  /** The text of Pulumi.dev.yaml. */
  readonly config: string | undefined;
  readonly seconds: number;
}

export async function deploy(
  engine: Engine,
  program: ProgramSource,
  { name, config, seconds }: Setting,
  stages: readonly Stage[],
): Promise<Outcome> {
  const stack = await engine.selectStack({ project: name, stack: "dev" });
  // Secrets that another key sealed are left to the placeholders.
  if (config) await stack.importConfig(config, { passphrase: "" }).catch(() => {});
  let resources: Outcome["resources"] = [];
  for (const stage of stages) {
    const options = { placeholders: true, signal: AbortSignal.timeout(seconds * 1000) };
    const running =
      stage === "destroy"
        ? stack.destroy({ ...options, ignoreProtect: true })
        : stack.up({ ...options, program, previewOnly: stage !== "up" });
    const { status, diagnostics, changes }: RunResult = await running.catch(
      (error) => error.result ?? Promise.reject(error),
    );
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    const faults = errors.map(({ range, message }) => (range ? `${range.file}:${range.start.line}: ` : "") + message);
    if (status === "cancelled") faults.push(`It took more than ${seconds} seconds`);
    if (status !== "succeeded") return { resources, failure: `${stage}: ${faults.join("\n")}` };

    const held = JSON.parse(await stack.export({ showSecrets: true })).deployment.resources ?? [];
    if (stage === "up") resources = held;
    const changed = stage === "second preview" ? changes.filter(({ op }) => op !== "same" && op !== "read") : [];
    if (changed.length > 0)
      return {
        resources,
        failure: `${stage}: ${changed.map(({ op, urn, diff }) => `${op} ${urn} ${diff[0]?.path ?? ""}`).join("\n")}`,
      };
    if (stage === "destroy" && held.length > 0) return { resources, failure: `${stage}: ${held[0].urn} is left` };
  }
  return { resources };
}
