// A run's name and config, in the forms that Pulumi's SDKs read.
import { toGoJson } from "../../model/json.ts";
import { containsSecret, mapValues, reveal } from "../../model/values.ts";
import type { RunInfo } from "../../ports/program.ts";

/** For a provider that is loaded outside any run, as for its schema. */
export const NO_RUN: RunInfo = { organization: "", project: "", stack: "", config: {}, preview: false, parallel: 1 };

export function wireRunInfo({ organization, project, stack, config, preview, parallel }: RunInfo) {
  return {
    organization,
    project,
    stack,
    dryRun: preview,
    parallel: Math.min(parallel || Infinity, 2 ** 31 - 1),
    config: mapValues(reveal(config), (value) => (typeof value === "string" ? value : toGoJson(value))),
    configSecretKeys: Object.keys(config).filter((key) => containsSecret(config[key])),
  };
}

export function runEnvironment(run: RunInfo): Record<string, string> {
  const { organization, project, stack, dryRun, config, configSecretKeys } = wireRunInfo(run);
  const names = { ORGANIZATION: organization, PROJECT: project, STACK: stack, DRY_RUN: String(dryRun) };
  const environment: Record<string, string> = {
    PULUMI_CONFIG: JSON.stringify(config),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(configSecretKeys),
  };
  for (const [name, value] of Object.entries(names)) {
    environment[`PULUMI_${name}`] = value;
    environment[`PULUMI_NODEJS_${name}`] = value;
  }
  return environment;
}
