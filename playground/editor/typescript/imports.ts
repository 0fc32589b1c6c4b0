// Finds what a project's scripts import. TypeScript's own quick scan takes `config.require("size")` for an import.
import type TS from "typescript-service";
import { isScript } from "../file-kinds.ts";
import type { Texts } from "./host.ts";

export function importsIn(ts: typeof TS, texts: Texts): string[] {
  function importedBy(node: TS.Node): TS.Node | undefined {
    if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
    if (ts.isExternalModuleReference(node)) return node.expression;
    if (!ts.isCallExpression(node)) return undefined;
    const { expression: callee, arguments: given } = node;
    const loads = ts.isIdentifier(callee) ? callee.text === "require" : callee.kind === ts.SyntaxKind.ImportKeyword;
    return loads ? given[0] : undefined;
  }
  const found = new Set<string>();
  const search = (node: TS.Node): void => {
    const path = importedBy(node);
    if (path && ts.isStringLiteralLike(path)) found.add(path.text);
    node.forEachChild(search);
  };
  for (const [file, text] of Object.entries(texts))
    if (isScript(file)) search(ts.createSourceFile(file, text, ts.ScriptTarget.Latest));
  return [...found];
}
