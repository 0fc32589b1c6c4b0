// What a project's own files say: where its program starts, and its config.
import path from "path-browserify";
import { decodeText } from "../../src/formats/text.ts";
import type { Properties } from "../../src/model/values.ts";
import { parseNodeProject } from "../../src/program/nodejs/project.ts";
import { checkNodeProject } from "../../src/program/yaml/project.ts";
import type { Problem } from "../protocol.ts";
import { isFile, isFolder, readBytes } from "./disk.ts";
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

export function readProject(): Project {
  const name = ["Pulumi.yaml", "Pulumi.yml"].find((name) => isFile(`${PROJECT}/${name}`));
  const text = name ? decodeText(readBytes(`${PROJECT}/${name}`) ?? "", name) : "runtime: nodejs";
  const { main, options, config, prompts } = parseNodeProject(text, name ?? "");
  const problems: Problem[] = [];
  checkNodeProject(text, ({ severity, code = "invalid-program", message, range }) => {
    const place = name && range ? { file: name, line: range.start.line, column: range.start.column } : undefined;
    problems.push({ severity: severity === "error" ? severity : "warning", code, message, place });
  });
  const named = path.resolve(PROJECT, main);
  const entry = asPath(isFolder(named) ? `${named}/` : named);
  if (!entry) {
    const missing =
      main === "."
        ? "The project has no index.ts or index.js"
        : `The project's \`main\`, ${shownPath(named)}, holds no program`;
    throw new SandboxError("not-found", `${missing}. Add one, or name the program's file with \`main\` in Pulumi.yaml`);
  }
  const folder = isFolder(named) ? named : path.dirname(entry);
  readTsconfig(path.resolve(folder, String(options.tsconfig ?? "tsconfig.json")));
  return { entry, folder, config, prompts, problems };
}
