// What the flags and the files beside a program give to a run: config, options, plans and other stacks' outputs.
import { saltOf } from "../../formats/deployment-secrets.ts";
import { readJson } from "../../formats/json.ts";
import { MAX_CONFIG_BYTES } from "../../formats/limits.ts";
import { fullConfigKey, openStackConfig, readStackConfig } from "../../formats/stack-config.ts";
import { decodeText } from "../../formats/text.ts";
import { decodeValues } from "../../formats/values.ts";
import { StackstepError } from "../../model/errors.ts";
import { outputsOf, type Snapshot } from "../../model/resource.ts";
import type { DeploymentOptions, UpdatePlan } from "../../model/run.ts";
import { isObject, type Properties, secret } from "../../model/values.ts";
import { hasOpenSecrets, hasSealedSecrets, openSecrets, sealSecrets } from "../../secrets/crypter.ts";
import type { PassphraseKey } from "../../secrets/passphrase.ts";
import type { StackName } from "../../state/edits.ts";
import { readInput, throughLinks, writeAtomically } from "../disk/files.ts";
import { pairsOf, UsageError } from "./arguments.ts";
import { readExistingState, type StateFile } from "./disk/state-file.ts";
import type { RunFlags } from "./flags.ts";
import type { Keys } from "./keys.ts";
import { firstPresent } from "./program-folder.ts";
import { openedSnapshot, requireUrn } from "./stack-state.ts";
import { type Terminal, warn } from "./terminal.ts";

export interface RunContext {
  readonly flags: RunFlags;
  readonly keys: Keys;
  readonly terminal: Terminal;
}

/** The flags override the stack's file. `salt` is the file's. */
export async function readConfig(
  { flags, keys, terminal }: RunContext,
  { project, stack }: StackName,
  folder: string | undefined,
): Promise<{ config: Properties; salt: string | undefined }> {
  const names = ["yaml", "yml", "json"].map((extension) => `Pulumi.${stack}.${extension}`);
  const path = flags["config-file"] ?? (folder && (await firstPresent(folder, names)));
  const file = path ? readStackConfig(await readInput(path, MAX_CONFIG_BYTES), project, path) : undefined;
  for (const warning of file?.warnings ?? []) warn(terminal, warning);
  const stored = file && (await openStackConfig(file, (salt) => keys.unlock(salt, file.name)));
  const given = (["config", "secret"] as const).flatMap((flag) =>
    pairsOf(flag, "KEY=VALUE", flags[flag]).map(([key, value]) => {
      return [fullConfigKey(key, project), flag === "secret" ? secret(value) : value];
    }),
  );
  return { config: { ...stored, ...Object.fromEntries(given) }, salt: file?.salt };
}

async function readPlan(path: string, state: StateFile, keys: Keys): Promise<UpdatePlan> {
  const text = decodeText(await readInput(path), path);
  const plan = readJson(text, { name: path }, (json) => decodeValues(json, -6)) as UpdatePlan;
  if (!hasSealedSecrets(plan)) return plan;
  // A plan that Pulumi saved is under its stack's key.
  const salt = (isObject(plan.stackstep) && plan.stackstep.salt) || saltOf(state.document.secretsProvider);
  if (typeof salt === "string") return openSecrets(plan, (await keys.unlock(salt, path)).crypter);
  throw new StackstepError("invalid-file", `${path} has secrets, and neither it nor the state gives their salt`);
}

export async function savePlan(path: string, plan: UpdatePlan, getKey: () => Promise<PassphraseKey>): Promise<void> {
  const key = hasOpenSecrets(plan) ? await getKey() : undefined;
  const stored = key
    ? { ...(await sealSecrets(plan, key.crypter)), stackstep: { ...(plan.stackstep as Properties), salt: key.salt } }
    : plan;
  await writeAtomically(path, `${JSON.stringify(stored, null, 4)}\n`);
}

export async function deploymentOptions(
  { flags, keys }: RunContext,
  state: StateFile,
  { resources }: Snapshot,
): Promise<DeploymentOptions> {
  if (flags.parallel !== undefined && !/^[1-9]\d{0,8}$/.test(flags.parallel)) {
    throw new UsageError("--parallel takes a whole number, 1 or more");
  }
  const urnsOf = (given: readonly string[] | undefined) =>
    given?.map((text) => (text.includes("*") ? text : requireUrn(text, resources)));
  return {
    parallel: flags.parallel === undefined ? undefined : Number(flags.parallel),
    targets: urnsOf(flags.target),
    targetDependents: flags["target-dependents"],
    exclude: urnsOf(flags.exclude),
    excludeDependents: flags["exclude-dependents"],
    replace: urnsOf(flags.replace),
    refresh: flags.refresh,
    continueOnError: flags["continue-on-error"],
    savePlan: flags["save-plan"] !== undefined,
    plan: flags.plan === undefined ? undefined : await readPlan(flags.plan, state, keys),
    showSecrets: flags["show-secrets"],
  };
}

/** `org/project/stack` is also found under `project/stack` and `stack`. */
export function stackLookUp({ flags, keys }: RunContext): (name: string) => Promise<Properties | undefined> {
  const files = new Map(pairsOf("stack-reference", "NAME=FILE", flags["stack-reference"]));
  return async (name) => {
    const parts = name.split("/");
    const path = parts.map((_, i) => files.get(parts.slice(i).join("/"))).find(Boolean);
    if (!path) return flags.placeholders ? {} : undefined;
    return outputsOf(await openedSnapshot(await readExistingState(await throughLinks(path), keys), keys));
  };
}
