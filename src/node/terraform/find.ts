// Which Terraform provider serves a plugin's place, if any does. Nothing is ever downloaded.
import { existsSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { StackstepError } from "../../model/errors.ts";
import type { PluginSpec } from "../../model/goal.ts";
import { parseJson } from "../../model/json.ts";
import { isArray, isObject, own, type Value } from "../../model/values.ts";
import { checkPluginName, findPlugin, howToAllow, isAllowed, isExecutable, type Search } from "../plugins/find.ts";
import { satisfies } from "./constraints.ts";
import { executableIn, type Installed, installedAt, installedIn, PLATFORM, providerFolders } from "./installed.ts";
import type { PackageSpec } from "./package.ts";

export interface FoundProvider {
  /** An executable, a Node script or a zip. */
  readonly path: string;
  readonly served: PackageSpec;
  /** The stack's version, where one that the operator gave is used though it has another. */
  readonly unmet?: string | undefined;
}

interface Wanted extends Omit<PackageSpec, "version"> {
  /** The last part of its address, and the part before it. */
  readonly type: string;
  readonly namespace?: string | undefined;
  readonly versions?: string | undefined;
  readonly localPath?: string | undefined;
}

const BRIDGE = "terraform-provider";

/** These run the commands that their caller sends, so they have to be allowed by name. */
export const RUN_CALLERS_COMMANDS = ["external", "local", "shell"];

const text = (value: Value | undefined) => (typeof value === "string" && value) || undefined;
const texts = (value: Value | undefined) => (isArray(value) ? value.map(String) : undefined);

function wantedBy({ name, version, parameterization }: PluginSpec): Wanted | undefined {
  if (!parameterization) return { name, type: name, versions: version };
  const value = name === BRIDGE ? parseJson(Buffer.from(parameterization.value, "base64").toString()) : undefined;
  if (!isObject(value)) return undefined;
  const [remote, local] = [value.remote, value.local].map((part) => (isObject(part) ? part : {}));
  const localPath = text(local?.path);
  const [type = parameterization.name, namespace] = text(remote?.url)?.toLowerCase().split("/").reverse() ?? [];
  const filters = { includes: texts(value.includes), excludes: texts(value.excludes) };
  return { name: parameterization.name, type, namespace, versions: text(remote?.version), localPath, ...filters };
}

const fits = ({ namespace, versions }: Wanted, found: Installed) =>
  (!namespace || namespace === found.namespace) && (!versions || satisfies(found.version, versions));

function served({ name, includes, excludes }: Wanted, version: string | undefined): PackageSpec {
  return { name, version, includes, excludes };
}

/** `given` is the provider, a folder that holds it, a mirror, or a folder where `tofu init` has run. */
export function providerAt(given: string, wanted: Wanted): FoundProvider {
  const path = resolve(given);
  const isFile = existsSync(path) && statSync(path).isFile();
  const fileName = `terraform-provider-${wanted.type}`;
  const file = isFile
    ? (/\.([cm]?js|zip)$/.test(path) || isExecutable(path)) && path
    : (executableIn(path, `${fileName}_`) ??
      executableIn(join(path, PLATFORM), `${fileName}_`) ??
      [join(path, fileName)].find(isExecutable));
  const installed = file ? [] : installedAt(path, wanted.type);
  const found = file
    ? { path: file, version: /_v?(\d+\.\d+\.\d+(-[\dA-Za-z.]+?)?)(_|\.exe$|$)/.exec(basename(file))?.[1] }
    : (installed.find((each) => fits(wanted, each)) ??
      installed.find((each) => fits({ ...wanted, namespace: undefined }, each)) ??
      installed[0]);
  if (!found) {
    const expected = `its executable or zip, or a folder or mirror that has ${fileName} for ${PLATFORM}`;
    throw new StackstepError(
      "provider-missing",
      `The Terraform provider ${wanted.name} is not at ${given}: expected ${expected}`,
    );
  }
  const isUnmet = wanted.versions && found.version && !satisfies(found.version, wanted.versions);
  return { path: found.path, served: served(wanted, found.version), unmet: isUnmet ? wanted.versions : undefined };
}

function hasPlugin(spec: PluginSpec, search: Search): boolean {
  try {
    return Boolean(findPlugin(spec, search));
  } catch (error) {
    if (error instanceof StackstepError && ["provider-missing", "unauthorized"].includes(error.code)) return false;
    throw error;
  }
}

function missing({ type, namespace, versions }: Wanted, others: readonly Installed[]): StackstepError {
  const wanted = [namespace ? `${namespace}/${type}` : type, versions].filter(Boolean).join(" ");
  const names = new Set(others.map((other) => `${other.namespace}/${type} ${other.version}`));
  const found = names.size > 0 ? ` (found ${[...names].join(", ")})` : "";
  const advice = `Install it with \`tofu init\`, or give it with --terraform ${type}=PATH`;
  return new StackstepError("provider-missing", `The Terraform provider ${wanted} is not installed${found}. ${advice}`);
}

/** What the operator gave comes first, then Pulumi's own plugin, and then an installed provider. */
export function findTerraformProvider(spec: PluginSpec, search: Search): FoundProvider | undefined {
  const wanted = own(search.paths, spec.name) === undefined ? wantedBy(spec) : undefined;
  if (!wanted) return undefined;
  for (const name of [wanted.name, wanted.type]) checkPluginName(name);
  for (const type of [wanted.type, wanted.name]) {
    const given = own(search.terraform, type);
    // A mirror may hold other providers than the one that it was given for.
    if (given !== undefined) return providerAt(given, { ...wanted, type });
  }
  if (hasPlugin(spec, search)) return undefined;
  // Only the command line's user may name a file. A gateway's client names a provider.
  if (wanted.localPath && search.allow === "all") return providerAt(resolve(search.cwd, wanted.localPath), wanted);

  const installed = providerFolders(search.cwd, search.env).flatMap((folder) => installedIn(folder, wanted.type));
  const found = installed.find((each) => fits(wanted, each));
  // With no sign that it is a Terraform provider, the error is about Pulumi's plugin.
  if (!found && !spec.parameterization) return undefined;
  // Some file systems find `local` under `Local`.
  const onlyByName = RUN_CALLERS_COMMANDS.includes(wanted.type.toLowerCase()) ? [wanted.type] : [];
  if (!isAllowed(wanted.type, search.allow, onlyByName) && !isAllowed(spec.name, search.allow, [spec.name])) {
    const advice = howToAllow(wanted.type);
    throw new StackstepError(
      "unauthorized",
      `The gateway does not allow the Terraform provider ${wanted.type}. ${advice}`,
    );
  }
  if (!found) throw missing(wanted, installed);
  return { path: found.path, served: served(wanted, found.version) };
}
