// Tries each project in the browser and under Node, and prints a line for each.
import { messageOf } from "../../src/model/errors.ts";
import type { Outcome } from "./deploy.ts";
import { openBrowser } from "./in-browser.ts";
import { deployedOf, differences } from "./outcome.ts";
import { packagesIn } from "./packages.ts";
import { type Project, readProject } from "./project.ts";
import { underNode } from "./under-node.ts";

export interface CheckOptions {
  /** The folder that keeps npm's packages between runs. */
  readonly packages: string;
  /** Ask npm for nothing. */
  readonly offline?: boolean | undefined;
  readonly installOnly?: boolean | undefined;
  /** How many projects run at once. */
  readonly jobs?: number | undefined;
  /** For each operation. */
  readonly seconds: number;
  print(line: string): void;
}

const MAX_LINES = 6;

const failing = (error: unknown): Outcome => ({ resources: [], failure: messageOf(error) });

function tryReading(folder: string, seconds: number): Project | string {
  try {
    return readProject(folder, seconds);
  } catch (error) {
    return messageOf(error);
  }
}

/** Resolves to whether all passed. */
export async function checkProjects(folders: readonly string[], options: CheckOptions): Promise<boolean> {
  const { print, seconds } = options;
  const packages = packagesIn(options.packages);
  const projects = folders.map((folder) => tryReading(folder, seconds));
  const dependencies = projects.flatMap((project) => (typeof project === "string" ? [] : project.dependencies));
  const missing = options.offline ? [] : packages.install(dependencies);
  for (const each of new Set(missing.map(({ name, range }) => `${name}@${range}`))) print(`npm cannot install ${each}`);
  if (options.installOnly) return missing.length === 0;

  const browser = await openBrowser(packages.registry(dependencies));
  let [failed, failedUnderNode] = [0, 0];

  async function faultOf(project: Project): Promise<string | undefined> {
    const node = await underNode(project, packages).catch((error) => ({ ...failing(error), folder: "" }));
    if (node.failure) failedUnderNode++;
    if (node.failure) return `Under Node, ${node.failure}`;
    const { resources, failure } = await browser.run(project).catch(failing);
    if (failure) return `In the browser, ${failure}`;
    return differences(deployedOf(resources, "/project"), deployedOf(node.resources, node.folder)).join("\n");
  }

  const queue = projects.entries();
  async function work(): Promise<void> {
    for (const [index, project] of queue) {
      const fault = typeof project === "string" ? project : await faultOf(project);
      print(`${fault ? "FAIL" : "ok  "} ${folders[index]}`);
      if (fault) failed++;
      for (const line of fault ? fault.split("\n").slice(0, MAX_LINES) : []) print(`       ${line.slice(0, 600)}`);
    }
  }
  await Promise.all(Array.from({ length: options.jobs ?? 1 }, work)).finally(browser.close);
  if (failedUnderNode > 0) print(`Of those that failed, ${failedUnderNode} failed under Node`);
  print(`${folders.length - failed} passed, ${failed} failed`);
  return failed === 0;
}
