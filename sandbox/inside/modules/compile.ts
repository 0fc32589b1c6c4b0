// Makes CommonJS of a module in TypeScript or ESM.
import { type Program, parse } from "acorn";
import path from "path-browserify";
import { type Options, transform } from "sucrase";
import { cached } from "../../../src/model/cached.ts";
import { messageOf } from "../../../src/model/errors.ts";
import { readText } from "../disk.ts";
import { isProjectFile, SandboxError, shownPath, sourceLine } from "../problems.ts";
import { withPlainExports } from "./exports.ts";
import { compileFully } from "./full-compiler.ts";
import { packageAt, scopeOf } from "./packages.ts";
import { type Rewritten, rewrite } from "./rewrite.ts";
import { definesFields } from "./tsconfig.ts";

export const isTypeScript = (file: string): boolean => /\.[cm]?tsx?$/.test(file);

export function isEsModule(file: string): boolean {
  if (/\.[cm][jt]s$/.test(file)) return /\.m[jt]s$/.test(file);
  return packageAt(scopeOf(path.dirname(file)) ?? "/")?.type === "module";
}

function parsed(file: string, code: string): Program {
  try {
    return parse(code, {
      ecmaVersion: "latest",
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
      allowImportExportEverywhere: true,
    });
  } catch (error) {
    throw syntaxError(file, error, false);
  }
}

function syntaxError(file: string, error: unknown, isSource: boolean): SandboxError {
  const { line = 1, column = undefined } = (error as { loc?: { line: number; column: number } }).loc ?? {};
  const fault = messageOf(error).replace(/^Error transforming .*?: | \(\d+:\d+\)$/g, "");
  const place = { file: shownPath(file), line: sourceLine(file, line), column: isSource ? column : undefined };
  return new SandboxError(
    "invalid-program",
    `Syntax error: ${fault}. Mend this line, or look for a bracket or quote before it that is not closed`,
    place,
  );
}

function transformed(file: string, text: string, options: Options): string {
  try {
    return transform(text, options).code;
  } catch (error) {
    throw syntaxError(file, error, true);
  }
}

function toJavaScript(file: string, text: string): string {
  const transforms: Options["transforms"] = isTypeScript(file) ? ["typescript"] : [];
  if (file.endsWith("x")) transforms.push("jsx");
  // By default, TypeScript assigns a class's fields in its constructor, and leaves out those that are only declared.
  const disableESTransforms = !isTypeScript(file) || definesFields;
  return transforms.length > 0 ? transformed(file, text, { transforms, disableESTransforms, production: true }) : text;
}

/** The parser knows only the newer word for an import's attributes. The text keeps its length. */
const withoutAssertions = (script: string) => script.replace(/(?<=["'][ \t]*)assert(?=\s*\{)/g, "with  ");

function toCommonJs(file: string, text: string): string {
  const script = toJavaScript(file, text);
  const plain = /\bexport\b/.test(script) ? withPlainExports(script, parsed(file, withoutAssertions(script))) : script;
  const code = transformed(file, plain, { transforms: ["imports"], disableESTransforms: true });
  // The library puts a dot before a name in quotes, as in `export { a as "module.exports" }`.
  return /\bas\s*["']/.test(text) ? code.replace(/\bexports\.(["'][^"'\n]*["']) =/g, "exports[$1] =") : code;
}

/** For no file, so that the browser has compiled the compiler by the time that there is one. */
export function rehearse(text: string): void {
  const code = toCommonJs("/rehearsal.ts", text);
  rewrite(code, parsed("/rehearsal.ts", code), true);
}

const compiled = new Map<string, Rewritten>();

export function compile(file: string): Rewritten {
  return cached(compiled, file, () => {
    const text = readText(file).replace(/^#!/, "//");
    // It would parse, as three template strings, and then fail with no word of why.
    if (text.trimStart().startsWith("```")) {
      const message = "The file begins with a Markdown fence. Take out the lines of three backticks";
      throw new SandboxError("invalid-program", message, { file: shownPath(file), line: 1 });
    }
    const code =
      isTypeScript(file) || /\b(import|export)\b/.test(text)
        ? (compileFully(file, text) ?? toCommonJs(file, text))
        : text;
    return rewrite(code, parsed(file, code), isProjectFile(file));
  });
}
