// Takes the secrets out of a project's files, and says which of them a link cannot do without.
import { encode } from "js-base64";
import type { Literal } from "../editor/typescript/literals.ts";
import { type Draft, textOf } from "./draft.ts";
import type { Placeholders } from "./placeholders.ts";
import { isTypeScript, scriptsOf, sourcesOf } from "./program-text.ts";

/** What each file of code spells out. */
export type Code = Readonly<Record<string, readonly Literal[]>>;

/** Files that are for credentials, config and state. */
const PRIVATE = /(^|\/)(\.env(\..*|rc)?|.*\.env|\.(npm|yarn|net)rc(\.yml)?|Pulumi\..+\.ya?ml|.*\.state\.json)$/i;

export function hideInProject(draft: Draft, code: Code, placeholders: Placeholders) {
  const { hideParts } = placeholders;
  let hidden = 0;

  function hideLiteral({ value, secret }: Literal, written: string): string {
    if (secret || placeholders.isSecret(value)) return String(placeholders.for(value));
    if (typeof value === "number") return written;
    const rest = hideParts(written);
    // Escapes may spell a secret otherwise.
    return rest === written && hideParts(value) !== value ? String(placeholders.for(value)) : rest;
  }

  function hideInCode(text: string, literals: readonly Literal[]): string {
    // Outside a literal a secret can only be in a comment or a quoted key. A bare name only happens to match.
    const hideBetween = (between: string) =>
      between.replace(/\/\/.*|\/\*[\s\S]*?\*\/|(["'])[^"'\n]*\1(?=\s*:)/g, (found, quote) =>
        quote ? placeholders.hideKey(found) : hideParts(found),
      );
    let [result, at] = ["", 0];
    for (const literal of literals) {
      const written = text.slice(literal.from, literal.to);
      const shown = hideLiteral(literal, written);
      if (shown !== written) hidden++;
      result += hideBetween(text.slice(at, literal.from)) + shown;
      at = literal.to;
    }
    return result + hideBetween(text.slice(at));
  }

  const shared = Object.entries(draft.files ?? {}).filter(([path]) => !PRIVATE.test(path));
  const files = shared.map(([path, base64]) => {
    const text = textOf(draft, path);
    const shown = Object.hasOwn(code, path) ? hideInCode(text, code[path] ?? []) : hideParts(text);
    return [path, shown === text ? base64 : encode(shown)] as const;
  });
  return { files: Object.fromEntries(files), hidden };
}

/** The program's own text: its YAML, or its scripts, the JSON that they import, package.json and tsconfig.json. */
export function essentialFiles(draft: Draft): Record<string, string> {
  const imported = scriptsOf(draft).flatMap((text) => [
    ...text.matchAll(/\b(?:from|require\s*\()\s*["'][^"'\n]*\/([^"'/\n]+\.json)["']/g),
  ]);
  const names = new Set(["package.json", "tsconfig.json", ...imported.map(([, name]) => name)]);
  const sources = new Set(sourcesOf(draft));
  const isEssential = (path: string) =>
    sources.has(path) || (isTypeScript(draft) && names.has(path.replace(/.*\//, "")));
  return Object.fromEntries(Object.entries(draft.files ?? {}).filter(([path]) => isEssential(path)));
}
