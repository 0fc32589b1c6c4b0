// The calls that frames carry: the provider, policy and monitor ports, with handles in the place of objects.
// The client picks each handle, and the gateway quotes it when it logs or calls back. They must stay what
// proto/stackstep/gateway/v2/calls.ts declares.

import type { PluginSpec } from "../../model/goal.ts";
import type { Diagnostic } from "../../model/source.ts";
import type { PolicyPack } from "../../ports/policy.ts";
import type { Monitor, RunInfo } from "../../ports/program.ts";
import type { CallRecord, Capabilities, Collected } from "../../ports/provider.ts";

export interface Versions {
  readonly oldest: number;
  readonly newest: number;
}

/** The versions of the calls that this release speaks, as a client and as a gateway. */
export const VERSIONS: Versions = { oldest: 1, newest: 2 };

/** Which side must be upgraded, if they have no version in common. */
export function versionProblem(client: Versions, gateway: Versions): string | undefined {
  const upgrade = (side: string, has: number, needs: number) =>
    `${side} speaks version ${has} of the protocol, and version ${needs} is needed. Upgrade Stackstep there`;
  if (gateway.newest < client.oldest) return upgrade("the gateway", gateway.newest, client.oldest);
  if (client.newest < gateway.oldest) return upgrade("this page or command", client.newest, gateway.oldest);
  return undefined;
}

/** Version 1 has no callbacks, for which an SDK blames Pulumi's CLI. `side` is the one that speaks no later version. */
export const withUpgradeAdvice = (diagnostic: Diagnostic, side: string): Diagnostic =>
  /CLI does not support [\w ]*(transforms|hooks)/i.test(diagnostic.message)
    ? { ...diagnostic, message: `${diagnostic.message}\n${tooOld(side, "transforms and hooks")}` }
    : diagnostic;

export const tooOld = (side: string, what: string) => `${side} is too old for ${what}. Upgrade Stackstep there`;

export const PROVIDER_METHODS = [
  "checkConfig",
  "diffConfig",
  "configure",
  "check",
  "diff",
  "create",
  "read",
  "update",
  "delete",
  "invoke",
  "getSchema",
  "cancel",
] as const;
export type ProviderMethod = (typeof PROVIDER_METHODS)[number];

export const POLICY_METHODS = ["remediate", "analyze", "analyzeStack"] as const;
export type PolicyMethod = (typeof POLICY_METHODS)[number];

export const MONITOR_METHODS = [
  "supportsFeature",
  "registerPackage",
  "registerResource",
  "registerResourceOutputs",
  "readResource",
  "invoke",
  "call",
] as const satisfies readonly (keyof Monitor)[];
export type MonitorMethod = (typeof MONITOR_METHODS)[number];

export const isChanging = (method: ProviderMethod, request: unknown): boolean =>
  method === "delete" || ((method === "create" || method === "update") && !(request as { preview?: boolean }).preview);

export type GatewayMethods = {
  load(handle: number, plugin: PluginSpec, run: RunInfo): { readonly handshake?: Capabilities | undefined };
  provider(handle: number, method: ProviderMethod, request: unknown): unknown;
  component(handle: number, method: "construct" | "call", request: unknown, monitor: number): unknown;
  unload(handle: number): void;
  schema(plugin: PluginSpec): string | undefined;
  collect(operationId: string): Collected;
  acknowledge(operationId: string): void;
  /** Starts the packs. A pack's place in the list is its handle. */
  policies(run: RunInfo): readonly Pick<PolicyPack, "name" | "version" | "policyNames">[];
  policy(pack: number, method: PolicyMethod, subject: unknown): unknown;
  runProgram(monitor: number, run: RunInfo): void;
  stopProgram(monitor: number): void;
  end(): void;
  // From version 2.
  programConfig(run: RunInfo, program: { readonly name?: string | undefined }): RunInfo["config"];
  runNamedProgram(monitor: number, run: RunInfo, name: string): void;
  keepCalls(record: CallRecord): boolean;
  withhold(operationId: string, outputs: readonly string[]): void;
  callback(handle: number, request: unknown): unknown;
  dropQueued(): void;
};

export type ClientMethods = {
  monitor(handle: number, method: MonitorMethod, args: readonly unknown[]): unknown;
  /** To a provider's log, or to a monitor's. */
  log(handle: number, diagnostic: Diagnostic): void;
  // From version 2.
  lend(
    monitor: number,
    handle: number,
    callback: { kind: string; name?: string; onDryRun?: boolean; ignoreErrors?: boolean },
  ): string;
  finish(monitor: number): void;
};
