// What a learner's program says, apart from its comments and its layout.
import type { Value } from "stackstep";
import { parseDocument } from "yaml";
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

export const codeIn = (draft: Draft): string =>
  isTypeScript(draft)
    ? scriptsOf(draft).join("\n").replace(TEXT_OR_COMMENT, "$1").replaceAll(/\s+/g, " ").trim()
    : canonical(yamlValues(draft.yaml));

export const isEdited = (draft: Draft, first: Draft): boolean => codeIn(draft) !== codeIn(first);
