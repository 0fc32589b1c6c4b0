// A project's folder, as someone would drop it on a page.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { readNodeProject } from "../../src/node/plugins/node-sdk.ts";
import type { Setting } from "./deploy.ts";

export type Files = Readonly<Record<string, Buffer>>;

const LEFT_OUT = ["node_modules", ".git"];

function readFiles(folder: string, prefix = ""): Files {
  const files: Record<string, Buffer> = {};
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (LEFT_OUT.includes(entry.name)) continue;
    if (entry.isDirectory()) Object.assign(files, readFiles(path, `${prefix}${entry.name}/`));
    else if (statSync(path, { throwIfNoEntry: false })?.isFile()) files[prefix + entry.name] = readFileSync(path);
  }
  return files;
}

export interface Dependency {
  readonly name: string;
  readonly range: string;
}

/** Those in the project's package.json that one of its scripts names, and what the SDK loads ES modules with. */
export function dependenciesOf(files: Files): Dependency[] {
  const { type, dependencies, devDependencies } = JSON.parse(new TextDecoder().decode(files["package.json"]) || "{}");
  const scripts = Object.entries(files).flatMap(([path, bytes]) => (/\.[cm]?[jt]sx?$/.test(path) ? [bytes] : []));
  const isNamed = (name: string) =>
    scripts.some((script) => script.includes(`"${name}`) || script.includes(`'${name}`));
  return Object.entries<string>({ ...devDependencies, ...dependencies })
    .filter(([name]) => isNamed(name) || (name === "ts-node" && type === "module"))
    .map(([name, range]) => ({ name, range }));
}

/** A cloud's SDK finds credentials that are made up, and so looks for no others. */
export const ENV = {
  AWS_ACCESS_KEY_ID: "made-up",
  AWS_SECRET_ACCESS_KEY: "made-up",
  AWS_EC2_METADATA_DISABLED: "true",
  METADATA_SERVER_DETECTION: "none",
  AZURE_TOKEN_CREDENTIALS: "EnvironmentCredential",
};

export interface Project extends Setting {
  readonly files: Files;
  readonly dependencies: readonly Dependency[];
}

export function readProject(folder: string, seconds: number): Project {
  const { name = basename(resolve(folder)) } = readNodeProject(folder, "Pulumi");
  const files = readFiles(folder);
  return { name, config: files["Pulumi.dev.yaml"]?.toString(), seconds, files, dependencies: dependenciesOf(files) };
}
