// An unmodified policy pack written with @pulumi/policy, on the policy port.
import { basename, resolve } from "node:path";
import { StackstepError, unlessUnimplemented } from "../../model/errors.ts";
import { isObject, own, type Properties } from "../../model/values.ts";
import type { PolicyPack, PolicyProvider, PolicyResource } from "../../ports/policy.ts";
import type { RunInfo } from "../../ports/program.ts";
import {
  type AnalyzeResponse,
  Analyzer,
  type AnalyzerInfo,
  EnforcementLevel,
} from "../../rpc/gen/pulumirpc/analyzer_pb.ts";
import { toUrnLists } from "../../rpc/monitor/registration.ts";
import { withPortErrors } from "../../rpc/provider/client.ts";
import { fromStruct, toStruct } from "../../rpc/wire.ts";
import type { Launcher } from "./launcher.ts";
import { readNodeProject, sdkCommand } from "./node-sdk.ts";
import { startPlugin } from "./plugin.ts";
import { runEnvironment } from "./run-info.ts";

const rpc = Analyzer.method;
/** In the order of the enum on the wire. */
const LEVELS = ["advisory", "mandatory", "disabled", "remediate"] as const;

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

const toViolations = ({ diagnostics }: AnalyzeResponse) =>
  diagnostics.map(({ policyName, enforcementLevel, message, urn }) => ({
    policy: policyName,
    level: LEVELS[enforcementLevel] ?? "mandatory",
    message,
    urn: urn || undefined,
  }));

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

export async function startPolicyPack(
  launcher: Launcher,
  directory: string,
  run: RunInfo,
): Promise<Required<PolicyPack> & { close(): Promise<void> }> {
  const folder = resolve(directory);
  const { main, nodeArgs } = readNodeProject(folder, "PulumiPolicy");
  const launch = { what: `policy pack ${basename(folder)}`, cwd: folder, env: runEnvironment(run) };
  const command = (engine: string) => sdkCommand(folder, "run-policy-pack", [engine, main], nodeArgs);
  const plugin = await startPlugin(launcher, launch, command, () => {});
  const send = withPortErrors(plugin.send);
  try {
    const info = await send(rpc.getAnalyzerInfo, {});
    if (info.supportsConfig) await send(rpc.configure, { policyConfig: policyConfig(info) });
    return {
      name: info.name,
      version: info.version,
      analyze: async (resource) => toViolations(await send(rpc.analyze, toResource(resource))),
      analyzeStack: async (all) => toViolations(await send(rpc.analyzeStack, { resources: all.map(toStackResource) })),
      async remediate(resource) {
        const answer = await unlessUnimplemented(send(rpc.remediate, toResource(resource)));
        return (answer?.remediations ?? []).map(({ policyName, properties, diagnostic }) => ({
          policy: policyName,
          properties: properties && fromStruct(properties),
          diagnostic: diagnostic || undefined,
        }));
      },
      close: plugin.close,
    };
  } catch (error) {
    await plugin.close();
    throw error;
  }
}
