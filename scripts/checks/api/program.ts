// TypeScript's checker, for the checks of the API.
import { API, type Checker, type Symbol as Export, ModuleKind, type Program, ScriptTarget } from "typescript/sync";
import { root } from "../../project.ts";

/** Gives `use` one program that holds all of `files`. */
export function withProgram<T>(files: readonly string[], use: (program: Program, checker: Checker) => T): T {
  const api = new API({ cwd: root });
  try {
    const program = api.createProgram(files, {
      target: ScriptTarget.ES2023,
      module: ModuleKind.NodeNext,
      strict: true,
      types: ["node"],
      allowImportingTsExtensions: true,
    });
    return use(program, program.getProject().checker);
  } finally {
    api.close();
  }
}

export function exportsOf(program: Program, file: string): readonly Export[] {
  const { checker } = program.getProject();
  const source = program.getSourceFile(file);
  const module = source && checker.getSymbolAtLocation(source);
  if (!module) throw new Error(`${file} is not a module`);
  return checker.getExportsOfModule(module);
}
