// An unmodified policy pack written with @pulumi/policy, on the policy port.
import { basename, resolve } from "node:path";
import { StackstepError, unlessUnimplemented } from "../../model/errors.ts";
import { isObject, own, type Properties } from "../../model/values.ts";
import type { PolicyPack, PolicyProvider, PolicyResource, Violation } from "../../ports/policy.ts";
import type { RunInfo } from "../../ports/program.ts";
import { runEnvironment } from "../../program/nodejs/run-info.ts";
import {
  type AnalyzeResponse,
  Analyzer,
  type AnalyzerInfo,
  EnforcementLevel,
  PolicyType,
} from "../../rpc/gen/pulumirpc/analyzer_pb.ts";
import { toUrnLists } from "../../rpc/monitor/registration.ts";
import { withPortErrors } from "../../rpc/provider/client.ts";
import { fromStruct, toStruct } from "../../rpc/wire.ts";
import type { Launcher } from "./launcher.ts";
import { readNodeProject, sdkCommand } from "./node-sdk.ts";
import { startPlugin } from "./plugin.ts";

const rpc = Analyzer.method;
/** In the order of the enum on the wire. */
const LEVELS = ["advisory", "mandatory", "disabled", "remediate"] as const;
const SEVERITIES = [undefined, "low", "medium", "high", "critical"] as const;

const toSubject = ({ urn, type, name, properties }: PolicyProvider) => ({
  urn,
  type,
  name,
  properties: toStruct(properties),
});

function toResource(resource: PolicyResource) {
  const { options, provider } = resource;
  return {
    ...toSubject(resource),
    provider: provider && toSubject(provider),
    options: {
      ...options,
      ignoreChanges: [...options.ignoreChanges],
      additionalSecretOutputs: [...options.additionalSecretOutputs],
      aliases: [...options.aliases],
      deleteBeforeReplaceDefined: options.deleteBeforeReplace !== undefined,
    },
  };
}

const toStackResource = (resource: PolicyResource) => ({
  ...toResource(resource),
  parent: resource.parent,
  dependencies: [...resource.dependencies],
  propertyDependencies: toUrnLists(resource.propertyDependencies),
});

const toViolations = ({ diagnostics }: AnalyzeResponse): Violation[] =>
  diagnostics.map(({ policyName, enforcementLevel, message, urn, severity }) => ({
    policy: policyName,
    level: LEVELS[enforcementLevel] ?? "mandatory",
    message,
    severity: SEVERITIES[severity],
    urn: urn || undefined,
  }));

function namesOf({ policies }: AnalyzerInfo, config: ReturnType<typeof policyConfig> | undefined) {
  const enabled = policies.filter(
    (policy) => (own(config, policy.name) ?? policy).enforcementLevel !== EnforcementLevel.DISABLED,
  );
  const allBut = (type: PolicyType) => enabled.filter(({ policyType }) => policyType !== type).map(({ name }) => name);
  return { resource: allBut(PolicyType.STACK), stack: allBut(PolicyType.RESOURCE) };
}

/** Each policy's level and settings: its schema's defaults, under the config that the pack itself starts with. */
function policyConfig({ name: pack, policies, initialConfig }: AnalyzerInfo) {
  const entries = policies.map(({ name, enforcementLevel: declared, configSchema }) => {
    const given = own(initialConfig, name);
    const enforcementLevel = (given ?? own(initialConfig, "all"))?.enforcementLevel ?? declared;
    const defaults = Object.entries(fromStruct(configSchema?.properties)).flatMap(([key, schema]) =>
      isObject(schema) && schema.default !== undefined ? [[key, schema.default]] : [],
    );
    const properties: Properties = { ...Object.fromEntries(defaults), ...given?.properties };
    const unset = configSchema?.required.filter((key) => own(properties, key) === undefined) ?? [];
    if (unset.length > 0 && enforcementLevel !== EnforcementLevel.DISABLED) {
      throw new StackstepError("missing-config", `The policy ${name} of the pack ${pack} needs ${unset.join(", ")}`);
    }
    return [name, { enforcementLevel, properties: toStruct(properties) }] as const;
  });
  return Object.fromEntries(entries);
}

/** With `summaries` it also says what its policies are, and which do not apply. */
export async function startPolicyPack(
  launcher: Launcher,
  directory: string,
  run: RunInfo,
  { summaries = true } = {},
): Promise<PolicyPack & Required<Omit<PolicyPack, "policyNames">> & { close(): Promise<void> }> {
  const folder = resolve(directory);
  const { main, nodeArgs } = readNodeProject(folder, "PulumiPolicy");
  const launch = { what: `policy pack ${basename(folder)}`, cwd: folder, env: runEnvironment(run) };
  const command = (engine: string) => sdkCommand(folder, "run-policy-pack", [engine, main], nodeArgs);
  const plugin = await startPlugin(launcher, launch, command, () => {});
  const send = withPortErrors(plugin.send);
  const passedOver = (answer: Pick<AnalyzeResponse, "notApplicable"> | undefined) =>
    summaries && answer ? answer.notApplicable.map(({ policyName }) => ({ policy: policyName })) : [];
  const findings = (answer: AnalyzeResponse): Violation[] => [
    ...toViolations(answer),
    ...passedOver(answer).map(({ policy }) => ({ policy, level: "disabled" as const, message: "" })),
  ];
  try {
    const info = await send(rpc.getAnalyzerInfo, {});
    const config = info.supportsConfig ? policyConfig(info) : undefined;
    if (config) await send(rpc.configure, { policyConfig: config });
    return {
      name: info.name,
      version: info.version,
      policyNames: summaries ? namesOf(info, config) : undefined,
      analyze: async (resource) => findings(await send(rpc.analyze, toResource(resource))),
      analyzeStack: async (all) => findings(await send(rpc.analyzeStack, { resources: all.map(toStackResource) })),
      async remediate(resource) {
        const answer = await unlessUnimplemented(send(rpc.remediate, toResource(resource)));
        const remediations = (answer?.remediations ?? []).map(({ policyName, properties, diagnostic }) => ({
          policy: policyName,
          properties: properties && fromStruct(properties),
          diagnostic: diagnostic || undefined,
        }));
        return [...remediations, ...passedOver(answer)];
      },
      close: plugin.close,
    };
  } catch (error) {
    await plugin.close();
    throw error;
  }
}
