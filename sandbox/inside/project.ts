// What a project's own files say: where its program starts, and its config.
import path from "path-browserify";
import { decodeText } from "../../src/formats/text.ts";
import type { Properties } from "../../src/model/values.ts";
import { entryNamedBy } from "../../src/program/nodejs/entry.ts";
import { parseNodeProject } from "../../src/program/nodejs/project.ts";
import { checkNodeProject } from "../../src/program/yaml/project.ts";
import type { Problem } from "../protocol.ts";
import { isFile, isFolder, readBytes } from "./disk.ts";
import { packageAt, scopeOf } from "./modules/packages.ts";
import { asPath } from "./modules/resolve.ts";
import { readTsconfig } from "./modules/tsconfig.ts";
import { PROJECT, SandboxError, shownPath } from "./problems.ts";

export interface Project {
  readonly entry: string;
  /** Where the program runs. */
  readonly folder: string;
  readonly config: Properties;
  readonly prompts: Properties;
  readonly problems: readonly Problem[];
}

function entryOfFolder(folder: string): string | undefined {
  const scope = scopeOf(folder) ?? folder;
  const named = entryNamedBy(packageAt(scope));
  const target = named && path.join(scope, named);
  return asPath(target && (isFile(target) || isFolder(target)) ? target : `${folder}/`);
}

export function readProject(): Project {
  const name = ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"].find((name) => isFile(`${PROJECT}/${name}`));
  const text = name ? decodeText(readBytes(`${PROJECT}/${name}`) ?? "", name) : "runtime: nodejs";
  const { main, options, config, prompts } = parseNodeProject(text, name ?? "");
  const problems: Problem[] = [];
  checkNodeProject(text, ({ severity, code = "invalid-program", message, range }) => {
    const place = name && range ? { file: name, line: range.start.line, column: range.start.column } : undefined;
    problems.push({ severity: severity === "error" ? severity : "warning", code, message, place });
  });
  const named = path.resolve(PROJECT, main);
  const entry = isFolder(named) ? entryOfFolder(named) : asPath(named);
  if (!entry) {
    const missing =
      main === "."
        ? "The project has no index.ts or index.js"
        : `The project's \`main\`, ${shownPath(named)}, holds no program`;
    throw new SandboxError("not-found", `${missing}. Add one, or name the program's file with \`main\` in Pulumi.yaml`);
  }
  const hidden = entry.replace(/\.js$/, ".ts");
  if (entry === path.join(named, "index.js") && isFile(hidden)) {
    const message = `${shownPath(entry)} runs in place of this file, as it does under Pulumi. Delete it, or name this one with \`main\` in Pulumi.yaml`;
    problems.push({
      severity: "warning",
      code: "invalid-program",
      message,
      place: { file: shownPath(hidden), line: 1 },
    });
  }
  const folder = isFolder(named) ? named : path.dirname(entry);
  readTsconfig(path.resolve(folder, String(options.tsconfig ?? "tsconfig.json")));
  return { entry, folder, config, prompts, problems };
}
