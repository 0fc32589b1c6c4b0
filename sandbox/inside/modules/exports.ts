// Rewords the exports that the library would turn into CommonJS of another meaning. No line moves.
import type { Identifier, Literal, Program } from "acorn";

const nameOf = (node: Identifier | Literal) => (node.type === "Identifier" ? node.name : node.value);

export function withPlainExports(code: string, tree: Program): string {
  const hoisted: string[] = [];
  let [result, from] = ["", 0];
  const lineEndsIn = (start: number, end: number) => code.slice(start, end).replace(/[^\n]/g, "");
  function replace(start: number, end: number, text: string): void {
    result += code.slice(from, start) + text;
    from = end;
  }

  for (const node of tree.body) {
    if (node.type !== "ExportNamedDeclaration" && node.type !== "ExportDefaultDeclaration") continue;
    const { declaration } = node;
    // A list may come before what it names, and the library would read each name where the list is.
    if (node.type === "ExportNamedDeclaration" && !declaration && !node.source) {
      for (const { local, exported } of node.specifiers) {
        const name = JSON.stringify(nameOf(exported));
        hoisted.push(`Object.defineProperty(exports, ${name}, { enumerable: true, get: () => ${nameOf(local)} });`);
      }
      replace(node.start, node.end, `;export {};${lineEndsIn(node.start, node.end)}`);
    }
    // Modules that import each other can call a function before its own module has run.
    if (declaration?.type === "FunctionDeclaration" && declaration.id) {
      const { name } = declaration.id;
      hoisted.push(`exports.${node.type === "ExportDefaultDeclaration" ? "default" : name} = ${name};`);
    }
    if (declaration?.type !== "VariableDeclaration") continue;
    // It becomes an assignment, which may start with a bracket and so continue a line that has no semicolon.
    replace(node.start, node.start, ";");
    // The library exports only the first of several.
    for (const [index, { start }] of declaration.declarations.entries()) {
      const previous = declaration.declarations[index - 1];
      if (previous) replace(previous.end, start, `;${lineEndsIn(previous.end, start)}export ${declaration.kind} `);
    }
    replace(node.end, node.end, ";");
  }
  return hoisted.join("") + result + code.slice(from);
}
