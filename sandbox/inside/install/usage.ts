// What a project's code uses: which packages, and which words, since a word may name a service.
import path from "path-browserify";
import { own } from "../../../src/model/values.ts";
import { isFile, listFolder, readText } from "../disk.ts";
import { compile } from "../modules/compile.ts";
import { foldersFrom, packageAt, packageNameOf } from "../modules/packages.ts";
import { isPath, resolve } from "../modules/resolve.ts";
import { isBuiltin } from "../node/builtins.ts";
import { isProjectFile, PROJECT } from "../problems.ts";

const SPECIFIER = /\b(?:require\s*\(|from|import\s*\(?)\s*["']([^"'\s.][^"'\s]*)["']/g;

/** The packages that a text seems to import. It may name too many. */
export const packagesIn = (text: string): string[] =>
  [...text.matchAll(SPECIFIER)].flatMap(([, specifier = ""]) => (isBuiltin(specifier) ? [] : packageNameOf(specifier)));

/** The packages whose members compiled code picks by a computed name, or lists. */
function indexedPackages(code: string): string[] {
  const imports = code.matchAll(/(\w+) *= *(?:[\w.]+\()?require\(["'](@pulumi\/\w+)["']\)(?:; var (\w+) =)?/g);
  return [...imports].flatMap(([, first, name = "", second = first]) => {
    const alias = `(${first}|${second})`;
    return new RegExp(`\\b${alias}[ )]*\\[ *[^"' ]|\\b(keys|values|entries)\\( *${alias} *\\)`).test(code) ? name : [];
  });
}

const isModule = (file: string) => isProjectFile(file) && /(?<!\.d)\.[cm]?[jt]sx?$/.test(file);

/** Its package.json is not read, as a faulty one in a folder that never runs is no fault of the program's. */
const packageOf = (file: string) =>
  foldersFrom(path.dirname(file)).find((folder) => isFile(`${folder}/package.json`)) ?? PROJECT;

export class Usage {
  /** The packages that are imported and were not found, each with a folder that imports it. */
  readonly missing = new Map<string, string>();
  readonly words = new Set<string>();
  /** The packages whose services are picked by a computed name. */
  readonly whole = new Set<string>();
  readonly #seen = new Set<string>();
  /** The folders of the project's packages in which a module imports by a computed path. */
  readonly #computing = new Set<string>();

  addWords(text: string): void {
    for (const [word] of text.matchAll(/\w+/g)) this.words.add(word);
  }

  /** Follows the imports of a file of the project. One that is faulty or missing fails only if it is required. */
  follow(file: string): void {
    if (this.#seen.has(file) || !file.startsWith("/project/")) return;
    this.#seen.add(file);
    const text = readText(file);
    this.addWords(text);
    const folder = path.dirname(file);
    for (const specifier of file.endsWith(".json") ? [] : this.#importsOf(file)) {
      if (isBuiltin(specifier)) continue;
      const found = resolve(specifier, folder);
      if (found) this.follow(found);
      else if (!isPath(specifier) && !specifier.startsWith("#")) this.missing.set(packageNameOf(specifier), folder);
    }
  }

  /** A computed path may lead to any module of its package. What only tests and tools import is left out. */
  followComputed(): void {
    const certain = new Set(this.missing.keys());
    for (const scope of this.#computing) {
      const files = listFolder(scope)?.map((name) => `${scope}/${name}`) ?? [];
      for (const file of files) if (isModule(file) && packageOf(file) === scope) this.follow(file);
      for (const name of this.missing.keys())
        if (!certain.has(name) && own(packageAt(scope)?.devDependencies ?? {}, name)) this.missing.delete(name);
    }
  }

  #importsOf(file: string): string[] {
    try {
      const { code, imports, computesImports } = compile(file);
      if (computesImports && isProjectFile(file)) this.#computing.add(packageOf(file));
      for (const name of indexedPackages(code)) this.whole.add(name);
      return imports.map(({ specifier }) => specifier);
    } catch {
      return [];
    }
  }
}
