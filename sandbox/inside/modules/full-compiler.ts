// TypeScript's own compiler, for the few files that need more than their types stripped. It is large, and slow to start.
import { decode } from "@jridgewell/sourcemap-codec";
import type TypeScript from "typescript-service";
import { readText } from "../disk.ts";
import { SandboxError, shownPath, sourceLines } from "../problems.ts";
import { definesFields } from "./tsconfig.ts";

/** A namespace, which stripping the types would drop in silence, or a decorator. */
export const needsFullCompiler = (file: string): boolean =>
  /(?<!\.d)\.[cm]?ts$/.test(file) &&
  /(^|[;{}/])[ \t]*(export[ \t]+)?(namespace|module)[ \t]+[\w$.]+\s*[{/]|^[ \t]*@[A-Za-z_$]/m.test(readText(file));

let compiler: typeof TypeScript | undefined;

export function startFullCompiler(script: string): void {
  const module = { exports: {} };
  // With no `process` it does not take this for Node.
  new Function("module", "process", script)(module);
  compiler = module.exports as typeof TypeScript;
}

/** `undefined` if the file does not need it, or it has not been started. */
export function compileFully(file: string, text: string): string | undefined {
  if (!compiler || !needsFullCompiler(file)) return undefined;
  const {
    outputText,
    sourceMapText = "",
    diagnostics: [fault] = [],
  } = compiler.transpileModule(text, {
    fileName: file.replace(/\.[cm]ts$/, ".ts"),
    reportDiagnostics: true,
    compilerOptions: {
      target: compiler.ScriptTarget.ES2022,
      module: compiler.ModuleKind.CommonJS,
      esModuleInterop: true,
      experimentalDecorators: true,
      useDefineForClassFields: definesFields,
      sourceMap: true,
    },
  });
  if (fault) {
    const { line = 0, character = 0 } = fault.file?.getLineAndCharacterOfPosition(fault.start ?? 0) ?? {};
    const message = `Syntax error: ${compiler.flattenDiagnosticMessageText(fault.messageText, " ")} Mend this line`;
    throw new SandboxError("invalid-program", message, {
      file: shownPath(file),
      line: line + 1,
      column: character + 1,
    });
  }
  sourceLines.set(
    file,
    decode(JSON.parse(sourceMapText).mappings).map(([first]) => (first?.[2] ?? 0) + 1),
  );
  return outputText;
}
