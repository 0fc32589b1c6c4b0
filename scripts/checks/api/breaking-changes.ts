// What a program written against a release would miss in the entry points of today.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isPropertySignatureDeclaration } from "typescript/ast/is";
import { type Checker, type Symbol as Export, SymbolFlags } from "typescript/sync";
import { Comparison } from "./comparison.ts";
import { exportsOf, withProgram } from "./program.ts";

/** The elements add their tags and events to these. */
const GLOBALS = ["HTMLElementTagNameMap", "HTMLElementEventMap"];

/** From the name of each entry point to its file, in a copy of dist/types. */
export function entryFilesIn(declarations: string): Map<string, string> {
  const folder = join(declarations, "src/entries");
  const files = readdirSync(folder).filter((file) => file !== "common.d.ts");
  return new Map(files.map((file) => [file.replace(".d.ts", ""), join(folder, file)]));
}

function compareExport(checker: Checker, comparison: Comparison, old: Export, next: Export | undefined, at: string) {
  const meanings = (symbol: Export | undefined) => (symbol ? checker.getSymbolFlags(symbol, true) : 0);
  const target = (symbol: Export) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  if (!next) return void comparison.problems.add(`${at} is gone`);
  const [before, after] = [target(old), target(next)];
  if (meanings(old) & SymbolFlags.Value) {
    if (!(meanings(next) & SymbolFlags.Value)) comparison.problems.add(`${at} is not a value any more`);
    else comparison.types(checker.getTypeOfSymbol(before), checker.getTypeOfSymbol(after), "gets", old.name);
  }
  if (before.flags & SymbolFlags.Type) {
    if (!(after.flags & SymbolFlags.Type)) comparison.problems.add(`${at} is not a type any more`);
    else
      comparison.types(
        checker.getDeclaredTypeOfSymbol(before),
        checker.getDeclaredTypeOfSymbol(after),
        "names",
        old.name,
      );
  }
}

/** Both sides add to one global interface, so each of its members has a declaration from each. */
function compareGlobal(checker: Checker, comparison: Comparison, name: string, isReleased: (path: string) => boolean) {
  const symbol = checker.resolveName(name, SymbolFlags.Interface);
  if (!symbol) throw new Error(`There is no global ${name}`);
  for (const { name: key, declarations } of checker.getDeclaredTypeOfSymbol(symbol).getProperties()) {
    if (!declarations.some(({ path }) => isReleased(path))) continue;
    const [old, next] = [true, false].map((released) => {
      const node = declarations.find(({ path }) => isReleased(path) === released)?.resolve();
      return node && isPropertySignatureDeclaration(node) && node.type
        ? checker.getTypeFromTypeNode(node.type)
        : undefined;
    });
    if (old && next) comparison.types(old, next, "gets", `${name}.${key}`);
    else comparison.problems.add(`${name}.${key} is gone`);
  }
}

/** `release` is a copy of a release's dist/types, and `current` gives the file of each entry point by its name. */
export function breakingChanges(release: string, current: ReadonlyMap<string, string>): string[] {
  const released = entryFilesIn(release);
  // The compiler writes paths with forward slashes, and in lower case where the file system ignores case.
  const prefix = `${release.replaceAll("\\", "/").toLowerCase()}/`;
  const isReleased = (path: string) => path.toLowerCase().startsWith(prefix);

  return withProgram([...current.values(), ...released.values()], (program, checker) => {
    const comparison = new Comparison(checker, isReleased);
    for (const [entry, file] of released) {
      const specifier = entry === "index" ? "stackstep" : `stackstep/${entry}`;
      const successor = current.get(entry);
      if (!successor) {
        comparison.problems.add(`${specifier} is gone`);
        continue;
      }
      const exports = new Map(exportsOf(program, successor).map((symbol) => [symbol.name, symbol]));
      for (const old of exportsOf(program, file)) {
        compareExport(checker, comparison, old, exports.get(old.name), `${old.name} of ${specifier}`);
      }
    }
    for (const name of GLOBALS) compareGlobal(checker, comparison, name, isReleased);
    return [...comparison.problems];
  });
}
