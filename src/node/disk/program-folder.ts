// A project on disk, and the files that its Pulumi YAML program may read.
import { readdir, realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { ProgramFolder, YamlProgram } from "../../api/operations.ts";
import { StackstepError } from "../../model/errors.ts";
import { type Folder, projectSettingsOf } from "../../program/yaml/program.ts";
import { isNodeProject } from "../../program/yaml/project.ts";
import { ifPresent, isInside, readIfPresent, readInput } from "./files.ts";

const PROJECT_FILES = ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"];

export interface ProgramOnDisk extends YamlProgram {
  /** Of the folder that holds it. */
  readonly path: string;
  /** Where its plugins run, which is where its assets' paths start. */
  readonly main: string;
  /** Where Pulumi.<stack>.yaml is. */
  readonly stackConfigDir: string;
  /** The project asks for a refresh before every update and destroy. */
  readonly refresh: boolean;
  /** Its runtime is `nodejs`, so `yaml` is only the project's file. */
  readonly isNode: boolean;
}

export async function firstPresent(folder: string, names: readonly string[]): Promise<string | undefined> {
  for (const name of names) if (await ifPresent(stat(join(folder, name)))) return join(folder, name);
  return undefined;
}

const projectFileIn = (folder: string): Promise<string | undefined> => firstPresent(folder, PROJECT_FILES);

async function findProgram(given: string): Promise<string> {
  if (!(await ifPresent(stat(given)))?.isDirectory()) return given;
  const file = await projectFileIn(given);
  if (file) return file;
  throw new StackstepError(
    "not-found",
    `There is no Pulumi.yaml in ${resolve(given)}. Name the program's file or folder.`,
  );
}

/** As in Pulumi's archives, a link to a file counts, and a link to a folder does not. */
export async function filesUnder(folder: string): Promise<string[]> {
  const files: string[][] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const { name } = entry;
    if (entry.isDirectory()) files.push((await filesUnder(join(folder, name))).map((file) => `${name}/${file}`));
    else if ((await ifPresent(stat(join(folder, name))))?.isFile()) files.push([name]);
  }
  return files.flat().sort();
}

/** `given` is a file, or a folder with a Pulumi.yaml. Links count by where they lead. */
export async function openProgramFolder(given: string, alsoReadable: readonly string[]): Promise<ProgramOnDisk> {
  const fileName = await findProgram(given);
  const yaml = await readInput(fileName);
  const folder = dirname(fileName);
  const roots: string[] = [];
  for (const root of [folder, ...alsoReadable]) {
    const real = await ifPresent(realpath(root));
    if (!real) throw new StackstepError("not-found", `--allow-read ${root}: there is no such folder`);
    roots.push(real);
  }

  /** A path outside that does not exist is just missing: nothing is read, so the simulation may stand in for it. */
  async function locate(path: string) {
    const real = await ifPresent(realpath(resolve(folder, path)));
    if (!real) return undefined;
    if (roots.some((root) => isInside(root, real))) return { real, status: await stat(real) };
    const remedy = "To let the program read it, pass --allow-read with a folder that holds it.";
    throw new StackstepError("unauthorized", `${path} is outside the program's folder. ${remedy}`);
  }

  const files: ProgramFolder & Folder = {
    holdsStackConfig: true,
    absolute: (path) => resolve(folder, path),
    async readFile(path) {
      const found = await locate(path);
      return found?.status.isFile() ? readIfPresent(found.real) : undefined;
    },
    async listFolder(path) {
      const found = await locate(path);
      return found?.status.isDirectory() ? filesUnder(resolve(folder, path)) : undefined;
    },
  };
  const { main: named, stackConfigDir, refresh } = projectSettingsOf(yaml);
  const isNode = isNodeProject(yaml);
  const within = (path: string) => (isAbsolute(path) ? path : join(folder, path));
  const main = isNode && (await ifPresent(stat(within(named))))?.isFile() ? dirname(named) : named;
  // An update reports a missing `main`. A destroy has no use for it.
  const hasMain = (await ifPresent(stat(within(main))))?.isDirectory();
  const places = { path: folder, main: hasMain ? within(main) : folder, stackConfigDir: within(stackConfigDir) };
  return { yaml, fileName, folder: files, refresh, isNode, ...places };
}
