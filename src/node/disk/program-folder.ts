// A Pulumi YAML program on disk, and the files that it may read.
import { readdir, realpath, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { ProgramFolder, YamlProgram } from "../../api/operations.ts";
import { StackstepError } from "../../model/errors.ts";
import { ifPresent, isInside, readIfPresent, readInput } from "./files.ts";

const PROJECT_FILES = ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"];

export interface ProgramOnDisk extends YamlProgram {
  /** Of the folder that holds it. */
  readonly path: string;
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

  async function filesUnder(path: string, above: readonly string[]): Promise<string[]> {
    const files: string[][] = [];
    for (const name of (await readdir(resolve(folder, path))).sort()) {
      const found = await locate(join(path, name));
      if (found?.status.isFile()) files.push([name]);
      if (!found?.status.isDirectory() || above.includes(found.real)) continue;
      files.push((await filesUnder(join(path, name), [...above, found.real])).map((file) => `${name}/${file}`));
    }
    return files.flat();
  }

  const files: ProgramFolder = {
    async readFile(path) {
      const found = await locate(path);
      return found?.status.isFile() ? readIfPresent(found.real) : undefined;
    },
    async listFolder(path) {
      const found = await locate(path);
      return found?.status.isDirectory() ? filesUnder(path, [found.real]) : undefined;
    },
  };
  return { yaml, fileName, folder: files, path: folder };
}
