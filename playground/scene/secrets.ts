// Takes every secret out of a scene, so that it can be shared.

import { toUint8Array } from "js-base64";
import { isPlainObject, isSealedSecret, isSecret, type Properties, secret, type Value } from "stackstep";
import { hideSecrets, SECRET_PLACEHOLDER } from "stackstep/yaml";
import { parseDocument, type Range, type Scalar, visit } from "yaml";
import { isTypeScript } from "./program-text.ts";
import { type Code, hideInProject } from "./project-secrets.ts";
import type { Scene } from "./scene.ts";

/** A shorter text is too likely to be an innocent value that only happens to equal a secret. */
const MIN_LENGTH = 4;
/** The same, for a text that is only a part of a value. */
const MIN_PART_LENGTH = 8;
/** As in `https://user:token@host/`. */
const URL_PASSWORD = /(?<=:\/\/[^\s/:@"'`$]{0,200}:)[^\s/@"'`$]{1,500}(?=@)/g;

/** An exported state writes an open secret as JSON text under `plaintext`. */
const exported = (value: unknown): value is { plaintext: string } =>
  isSealedSecret(value) && "plaintext" in value && typeof value.plaintext === "string";

const mapItems = (value: Properties | readonly Value[], change: (item: Value) => Value): Value =>
  Array.isArray(value)
    ? value.map(change)
    : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, change(item)]));

function placeholderFor(value: Value): Value {
  if (Array.isArray(value) || isPlainObject(value)) return mapItems(value, placeholderFor);
  if (typeof value === "number") return 0;
  return typeof value === "boolean" ? false : SECRET_PLACEHOLDER;
}

/** Every text that stands inside a secret, anywhere in `root`. */
function secretTexts(root: unknown): Set<string> {
  const texts = new Set<string>();
  const collect = (value: unknown, inside: boolean): void => {
    if (exported(value)) collect(JSON.parse(value.plaintext), true);
    else if (isSecret(value)) collect(value.value, true);
    else if (Array.isArray(value) || isPlainObject(value))
      for (const item of Object.values(value)) collect(item, inside);
    else if (inside && String(value).length >= MIN_LENGTH && typeof value !== "boolean") texts.add(String(value));
  };
  collect(root, false);
  texts.delete("null");
  texts.delete(SECRET_PLACEHOLDER);
  return texts;
}

/** The values in a YAML text, in order. */
function scalarsOf(yaml: string): Scalar[] {
  const scalars: Scalar[] = [];
  visit(parseDocument(yaml, { uniqueKeys: false }), {
    Scalar(position, scalar) {
      if (position !== "key") scalars.push(scalar);
    },
  });
  return scalars;
}

/** Rewrites the values that `hide` changes, and leaves the rest of the text as it is. */
function hideInText(yaml: string, hide: (value: Value) => Value): { yaml: string; hidden: number } {
  const found = scalarsOf(yaml).filter(({ value }) => !Object.is(hide(value as Value), value));
  let result = "";
  let at = 0;
  for (const { value, range } of found) {
    const [start, end] = range as Range;
    result += yaml.slice(at, start) + JSON.stringify(hide(value as Value));
    at = start + yaml.slice(start, end).trimEnd().length;
  }
  return { yaml: result + yaml.slice(at), hidden: found.length };
}

/** Hides each secret, each plain value that equals one of `texts`, and in any other text what `hideParts` does. */
function hider(texts: ReadonlySet<string>, hideParts: (text: string) => string) {
  const hide = (value: Value): Value => {
    if (exported(value)) return { ...value, plaintext: JSON.stringify(placeholderFor(JSON.parse(value.plaintext))) };
    if (isSecret(value)) return { ...value, value: placeholderFor(value.value) };
    if (typeof value === "object" && value !== null) return mapItems(value, hide);
    if (texts.has(String(value))) return placeholderFor(value);
    return typeof value === "string" ? hideParts(value) : value;
  };
  return hide;
}

/** A file that the program reads as a secret, such as a key, is that secret. */
function hideFiles(files: Readonly<Record<string, string>>, texts: ReadonlySet<string>): Record<string, string> {
  // `fn::readFile` keeps a byte order mark, and the same secret written elsewhere has none.
  const decoders = [new TextDecoder("utf-8", { ignoreBOM: true }), new TextDecoder()];
  const isSecretFile = (base64: string) =>
    texts.has(base64) || decoders.some((decoder) => texts.has(decoder.decode(toUint8Array(base64))));
  const hide = ([path, base64]: [string, string]) => [path, isSecretFile(base64) ? btoa(SECRET_PLACEHOLDER) : base64];
  return Object.fromEntries(Object.entries(files).map(hide));
}

/**
 * `known` is anything else that holds open secrets, such as a preview. A schema can make a property secret that the
 * program writes as plain text, and only the engine's results show that. `code` is what a TypeScript program
 * spells out.
 */
export function withoutSecrets(scene: Scene, known?: unknown, code: Code = {}): { scene: Scene; hidden: number } {
  const marked = hideSecrets(scene.yaml);
  // A literal that is hidden for its name alone, such as `apiKey`, is plain text in the state and in the cloud.
  const after = scalarsOf(marked.yaml);
  const literals = [
    ...scalarsOf(scene.yaml).filter(({ value }, i) => value !== after[i]?.value),
    ...Object.values(code).flatMap((found) => found.filter(({ secret }) => secret)),
  ].map(({ value }) => String(value));
  const texts = secretTexts([scene, known, secret(literals)]);
  const isCode = isTypeScript(scene);
  // Code builds longer texts from secrets in ways that no reference shows, so there every secret is searched for.
  const parts = (isCode ? [...texts] : literals).filter(
    (text) => text.length >= MIN_PART_LENGTH && !SECRET_PLACEHOLDER.includes(text),
  );
  const hideParts = (text: string) =>
    parts.reduce(
      (rest, part) => rest.replaceAll(part, SECRET_PLACEHOLDER),
      isCode ? text.replace(URL_PASSWORD, SECRET_PLACEHOLDER) : text,
    );
  const project = isCode ? hideInProject(scene, code, { texts, hideParts }) : { files: scene.files, hidden: 0 };
  const files = project.files && hideFiles(project.files, texts);
  const hide = hider(texts, hideParts);
  const { yaml, hidden } = hideInText(marked.yaml, hide);
  // Names and IDs hold the scene together, so of plain values only properties are searched.
  const replace = (key: string, value: Value) =>
    ["inputs", "outputs", "config", "value"].includes(key) || isSecret(value) || exported(value) ? hide(value) : value;
  return {
    scene: JSON.parse(JSON.stringify({ ...scene, yaml, files }, replace)),
    hidden: marked.hidden + hidden + project.hidden,
  };
}
