// What a learner's program says, apart from its comments and its layout.
import type { Value } from "stackstep";
import { CST, Lexer, parseDocument } from "yaml";
import { canonical } from "../../policies/rules.ts";
import type { Draft } from "../../scene/draft.ts";
import { isTypeScript, scriptsOf } from "../../scene/program-text.ts";

/** Null if it cannot be read. */
export function yamlValues(yaml: string): Value {
  const document = parseDocument(yaml);
  try {
    return document.errors.length > 0 ? null : JSON.parse(JSON.stringify(document.toJS() ?? null));
  } catch {
    return null;
  }
}

/** A text is matched first, so that the slashes of a URL begin no comment. */
const TEXT_OR_COMMENT = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)|\/\/.*|\/\*[\s\S]*?\*\//g;

/** Comments, and the markers that the lexer adds. */
const NOT_WRITTEN = new Set<string | null>(["comment", "scalar", "doc-mode", "flow-error-end"]);

const scriptText = (draft: Draft) => scriptsOf(draft).join("\n").replace(TEXT_OR_COMMENT, "$1");

/** A scalar's own text follows a marker, and may begin with `#` too. */
const yamlText = (yaml: string) =>
  [...new Lexer().lex(yaml)]
    .filter((token, i, all) => all[i - 1] === CST.SCALAR || !NOT_WRITTEN.has(CST.tokenType(token)))
    .join("");

const unspaced = (text: string) => text.replaceAll(/\s+/g, "");

export const says = (draft: Draft, text: string): boolean =>
  unspaced(isTypeScript(draft) ? scriptText(draft) : yamlText(draft.yaml)).includes(unspaced(text));

const meaningOf = (draft: Draft) =>
  isTypeScript(draft) ? scriptText(draft).replaceAll(/\s+/g, " ").trim() : canonical(yamlValues(draft.yaml));

export const isEdited = (draft: Draft, first: Draft): boolean => meaningOf(draft) !== meaningOf(first);
