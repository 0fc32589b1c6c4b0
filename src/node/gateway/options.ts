// What an operator can set, and its checks.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { StackRef } from "../../api/stack.ts";
import { StackstepError } from "../../model/errors.ts";
import { checkPluginName, pluginAt } from "../plugins/find.ts";
import type { Limits } from "../plugins/launcher.ts";
import { readNodeProject, sdkCommand, workingFolder } from "../plugins/node-sdk.ts";
import { providerAt } from "../terraform/find.ts";
import type { StackAction } from "./permissions.ts";

export interface GatewayLimits extends Limits {
  /** How long a session outlives its client's last request, and a client keeps trying to reconnect. 60 if absent. */
  readonly leaseSeconds?: number | undefined;
  /** How long the outcome of a changing call waits to be collected. 24 hours if absent. */
  readonly retentionSeconds?: number | undefined;
  /** How long the lock on a stack in the backend outlives its holder's last sign of life. 30 if absent. */
  readonly lockSeconds?: number | undefined;
}

export interface GatewayOptions {
  /** The bucket that keeps the team's stacks, as `pulumi login` takes it: `file://` or `s3://`. */
  readonly backend?: string | undefined;
  /** Whether a user may do this to a stack. Only `true` allows, and no action implies another. All may do all if absent. */
  authorize?(user: string, stack: StackRef, action: StackAction): Promise<boolean> | boolean;
  /**
   * The installed plugins that may run, by name; none if absent. `*` stands for all but those that exist to run their
   * caller's code, such as `pulumi-nodejs` and `command`.
   */
  readonly allow?: readonly string[] | undefined;
  /** Further plugins, by name: an executable, a Node script, or a plugin's folder. */
  readonly plugins?: Readonly<Record<string, string>> | undefined;
  /** Terraform or OpenTofu providers, by name: an executable, its zip, or a folder or mirror that holds it. */
  readonly terraform?: Readonly<Record<string, string>> | undefined;
  /** The folder of a Node program, which a client runs with `program: { gateway: true }`. */
  readonly program?: string | undefined;
  /** The folders of further programs, by name. A client runs one with `program: { gateway: name }`. */
  readonly programs?: Readonly<Record<string, string>> | undefined;
  /** The folders of policy packs. */
  readonly policyPacks?: readonly string[] | undefined;
  /** The folders whose files a client's assets may name. */
  readonly allowRead?: readonly string[] | undefined;
  /** The other origins whose pages may call, such as `https://console.example.com` or `http://localhost:*`. */
  readonly origins?: readonly string[] | undefined;
  /** The working folder of plugins. If absent, the folder of the run's program, or else this process's. */
  readonly cwd?: string | undefined;
  /** The environment of every process, with the cloud's credentials. This process's own if absent. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  readonly limits?: GatewayLimits | undefined;
}

export const PROGRAM_NAME = /^[\w.-]{1,100}$/;
const MAX_LIMIT = 2_000_000;

/** Finds the operator's mistakes at start-up, and not in the middle of someone's run. */
export function checkOptions(options: GatewayOptions): void {
  if (options.backend !== undefined && !/^\w+:\/\//.test(options.backend))
    throw new StackstepError("invalid-argument", "backend must be a URL that begins with file:// or s3://");
  for (const name of options.allow ?? []) if (name !== "*") checkPluginName(name);
  for (const [name, path] of Object.entries(options.plugins ?? {})) {
    checkPluginName(name);
    pluginAt(path, name);
  }
  for (const [name, path] of Object.entries(options.terraform ?? {})) {
    checkPluginName(name);
    providerAt(path, { name, type: name });
  }
  for (const name of Object.keys(options.programs ?? {})) {
    if (PROGRAM_NAME.test(name)) continue;
    const rule = "must be 1 to 100 letters, digits, hyphens, underscores or dots";
    throw new StackstepError("invalid-argument", `The program name ${JSON.stringify(name)} ${rule}`);
  }
  for (const folder of [options.program ?? [], Object.values(options.programs ?? {})].flat()) {
    sdkCommand(workingFolder(folder), "run");
  }
  for (const folder of options.policyPacks ?? []) {
    readNodeProject(folder, "PulumiPolicy");
    sdkCommand(resolve(folder), "run-policy-pack");
  }
  for (const folder of [options.cwd ?? ".", ...(options.allowRead ?? [])]) {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new StackstepError("not-found", `There is no folder ${folder}`);
    }
  }
  for (const [name, value] of Object.entries(options.limits ?? {})) {
    if (value !== undefined && !(value > 0 && value <= MAX_LIMIT)) {
      throw new StackstepError("invalid-argument", `The limit ${name} must be above 0 and at most ${MAX_LIMIT}`);
    }
  }
}
