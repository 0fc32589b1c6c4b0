// Takes every secret out of a scene, so that it can be shared.
import { isPlainObject, isSealedSecret, isSecret, type Value } from "stackstep";
import { hideSecrets, SECRET_PLACEHOLDER } from "stackstep/yaml";
import { parseDocument, visit } from "yaml";
import type { Scene } from "./scene.ts";

/** A shorter text is too likely to be an innocent value that only happens to equal a secret. */
const MIN_LENGTH = 4;

/** An exported state writes an open secret as JSON text under `plaintext`. */
const exported = (value: unknown): value is { plaintext: string } =>
  isSealedSecret(value) && "plaintext" in value && typeof value.plaintext === "string";

function placeholderFor(value: Value): Value {
  if (Array.isArray(value)) return value.map(placeholderFor);
  if (isPlainObject(value)) return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, placeholderFor(v)]));
  if (typeof value === "number") return 0;
  return typeof value === "boolean" ? false : SECRET_PLACEHOLDER;
}

/** Every text that stands inside a secret, anywhere in `root`. */
function secretTexts(root: unknown): Set<string> {
  const texts = new Set<string>();
  const collect = (value: unknown, inside: boolean): void => {
    if (exported(value)) collect(JSON.parse(value.plaintext), true);
    else if (isSecret(value)) collect(value.value, true);
    else if (typeof value === "object" && value !== null)
      for (const item of Object.values(value)) collect(item, inside);
    else if (inside && String(value).length >= MIN_LENGTH && typeof value !== "boolean") texts.add(String(value));
  };
  collect(root, false);
  texts.delete("null");
  texts.delete(SECRET_PLACEHOLDER);
  return texts;
}

/** Puts the placeholder in place of each value that is one of `texts`, and leaves the rest of the text as it is. */
function hideTexts(yaml: string, texts: ReadonlySet<string>): { yaml: string; hidden: number } {
  let result = "";
  let at = 0;
  let hidden = 0;
  visit(parseDocument(yaml, { uniqueKeys: false }), {
    Scalar(position, { value, range }) {
      if (position === "key" || !range || !texts.has(String(value))) return;
      const lineEnd = /\s*$/.exec(yaml.slice(range[0], range[1]))?.[0];
      result += yaml.slice(at, range[0]) + JSON.stringify(placeholderFor(value as Value)) + lineEnd;
      at = range[1];
      hidden++;
    },
  });
  return { yaml: result + yaml.slice(at), hidden };
}

/**
 * `known` is anything else that holds open secrets, such as a preview. A schema can make a property secret that the
 * program writes as plain text, and only the engine's results show that.
 */
export function withoutSecrets(scene: Scene, known?: unknown): { scene: Scene; hidden: number } {
  const marked = hideSecrets(scene.yaml);
  const { yaml, hidden } = hideTexts(marked.yaml, secretTexts([scene, known]));
  const replace = (_key: string, value: unknown) => {
    if (exported(value)) return { ...value, plaintext: JSON.stringify(placeholderFor(JSON.parse(value.plaintext))) };
    return isSecret(value) ? { ...value, value: placeholderFor(value.value) } : value;
  };
  return { scene: JSON.parse(JSON.stringify({ ...scene, yaml }, replace)), hidden: marked.hidden + hidden };
}
