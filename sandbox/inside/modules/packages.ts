// The JSON files that say what a folder of modules is.
import { parseExpressionAt } from "acorn";
import path from "path-browserify";
import { cached } from "../../../src/model/cached.ts";
import { messageOf } from "../../../src/model/errors.ts";
import { isFile, readText } from "../disk.ts";
import { SandboxError, shownPath } from "../problems.ts";

export type Ranges = Readonly<Record<string, string>>;

export interface PackageJson {
  readonly name?: string;
  readonly version?: string;
  readonly type?: string;
  readonly main?: string;
  readonly exports?: never;
  readonly imports?: never;
  readonly dependencies?: Ranges;
  readonly devDependencies?: Ranges;
  readonly optionalDependencies?: Ranges;
  readonly peerDependencies?: Ranges;
}

/** Not every browser says where JSON goes wrong, so a JavaScript parser is asked if it does not. */
function lineOfFault(text: string, message: string): number {
  const said = /line (\d+)/.exec(message)?.[1];
  if (said) return Number(said);
  try {
    parseExpressionAt(text, 0, { ecmaVersion: "latest" });
    return 1;
  } catch (error) {
    return (error as { loc?: { line: number } }).loc?.line ?? 1;
  }
}

export function readJson(file: string): unknown {
  const text = readText(file);
  try {
    return JSON.parse(text);
  } catch (error) {
    const place = { file: shownPath(file), line: lineOfFault(text, messageOf(error)) };
    throw new SandboxError("invalid-file", `${place.file} is not valid JSON: ${messageOf(error)}`, place);
  }
}

const manifests = new Map<string, PackageJson>();

export function packageAt(folder: string): PackageJson | undefined {
  const file = path.join(folder, "package.json");
  return manifests.get(file) ?? (isFile(file) ? cached(manifests, file, () => Object(readJson(file))) : undefined);
}

/** The folder itself, and then each above it. */
export const foldersFrom = (folder: string): string[] =>
  folder === "/" ? [folder] : [folder, ...foldersFrom(path.dirname(folder))];

/** The nearest folder that has a package.json. */
export const scopeOf = (folder: string): string | undefined => foldersFrom(folder).find(packageAt);

export const rangesOf = (manifest: PackageJson | undefined): Ranges => ({
  ...manifest?.peerDependencies,
  ...manifest?.optionalDependencies,
  ...manifest?.dependencies,
});

/** `@pulumi/aws` for `@pulumi/aws/s3`. */
export const packageNameOf = (specifier: string): string =>
  specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
