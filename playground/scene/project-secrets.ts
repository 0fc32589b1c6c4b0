// Takes the secrets out of a TypeScript project's files, and says which of them a link cannot do without.
import { encode } from "js-base64";
import { SECRET_PLACEHOLDER } from "stackstep/yaml";
import { isScript } from "../editor/file-kinds.ts";
import type { Literal } from "../editor/typescript/literals.ts";
import { type Draft, textOf } from "./draft.ts";
import { scriptsOf } from "./program-text.ts";

/** What each file of code spells out. */
export type Code = Readonly<Record<string, readonly Literal[]>>;

interface Known {
  /** Secret as a whole value. */
  readonly texts: ReadonlySet<string>;
  /** Hides those that are a part of a text. */
  hideParts(text: string): string;
}

/** Files that are for credentials, config and state. */
const PRIVATE = /(^|\/)(\.env(\..*|rc)?|.*\.env|\.(npm|yarn|net)rc(\.yml)?|Pulumi\..+\.ya?ml|.*\.state\.json)$/i;

export function hideInProject(draft: Draft, code: Code, { texts, hideParts }: Known) {
  let hidden = 0;

  function hideLiteral({ value, secret }: Literal, written: string): string {
    const whole = secret || texts.has(String(value));
    if (typeof value === "number") return whole ? "0" : written;
    const rest = hideParts(written);
    // Escapes may spell a secret otherwise.
    return whole || (rest === written && hideParts(value) !== value) ? SECRET_PLACEHOLDER : rest;
  }

  function hideInCode(text: string, literals: readonly Literal[]): string {
    // Outside a literal a secret can only be in a comment. In the code itself, it is a name that happens to match.
    const hideInComments = (between: string) => between.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, hideParts);
    let [result, at] = ["", 0];
    for (const literal of literals) {
      const written = text.slice(literal.from, literal.to);
      const shown = hideLiteral(literal, written);
      if (shown !== written) hidden++;
      result += hideInComments(text.slice(at, literal.from)) + shown;
      at = literal.to;
    }
    return result + hideInComments(text.slice(at));
  }

  const shared = Object.entries(draft.files ?? {}).filter(([path]) => !PRIVATE.test(path));
  const files = shared.map(([path, base64]) => {
    const text = textOf(draft, path);
    const shown = Object.hasOwn(code, path) ? hideInCode(text, code[path] ?? []) : hideParts(text);
    return [path, shown === text ? base64 : encode(shown)] as const;
  });
  return { files: Object.fromEntries(files), hidden };
}

/** The scripts, the JSON that they import, package.json and tsconfig.json. */
export function essentialFiles(draft: Draft): Record<string, string> {
  const imported = scriptsOf(draft).flatMap((text) => [
    ...text.matchAll(/\b(?:from|require\s*\()\s*["'][^"'\n]*\/([^"'/\n]+\.json)["']/g),
  ]);
  const names = new Set(["package.json", "tsconfig.json", ...imported.map(([, name]) => name)]);
  const isEssential = (path: string) => isScript(path) || names.has(path.replace(/.*\//, ""));
  return Object.fromEntries(Object.entries(draft.files ?? {}).filter(([path]) => isEssential(path)));
}
