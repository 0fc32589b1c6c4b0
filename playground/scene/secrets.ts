// Takes every secret out of a scene, so that it can be shared.
import { encode, toUint8Array } from "js-base64";
import { isSecret, type Value } from "stackstep";
import { hideSecrets } from "stackstep/yaml";
import { type Document, isMap, isPair, parseDocument, type Range, visit, type Scalar as YamlScalar } from "yaml";
import { PROJECT_FILE } from "../editor/file-kinds.ts";
import { codeOf, type Draft, textOf } from "./draft.ts";
import { isExported, Placeholders, type Scalar } from "./placeholders.ts";
import { isTypeScript, sourcesOf } from "./program-text.ts";
import { type Code, hideInProject } from "./project-secrets.ts";
import type { Scene } from "./scene.ts";

/** These name properties, by key or by path. */
const PATHS = new Set(["ignoreChanges", "replaceOnChanges", "hideDiff", "additionalSecretOutputs"]);
/** Names hold the scene together, so only these are searched. */
const SEARCHED = new Set([
  "inputs",
  "outputs",
  "config",
  "value",
  "id",
  "importID",
  "initErrors",
  "replacementTrigger",
]);

const yamlSources = (draft: Draft) => (isTypeScript(draft) ? [PROJECT_FILE] : sourcesOf(draft));

/** The secrets that a program spells out. */
export function secretsIn(draft: Draft, code: Code = {}): Scalar[] {
  const found: Scalar[] = [];
  for (const path of yamlSources(draft)) hideSecrets(textOf(draft, path), (secret) => found.push(secret));
  return [
    ...found,
    ...Object.values(code).flatMap((literals) => literals.flatMap(({ secret, value }) => (secret ? value : []))),
  ];
}

/** The keys that lead to a node from the `resources` of the program or of a component. None if it is elsewhere. */
function keysInResources(path: readonly unknown[]): string[] {
  const keys = path.filter(isPair).map(({ key }) => String(key));
  const [section, ...rest] = keys[0] === "components" ? keys.slice(2) : keys;
  return section === "resources" ? rest : [];
}

const documentOf = (yaml: string) => parseDocument(yaml, { uniqueKeys: false });

/** The values in a YAML document, in order, and whether each is an option's property path. */
function scalarsOf(document: Document): (YamlScalar & { isPath: boolean })[] {
  const scalars: (YamlScalar & { isPath: boolean })[] = [];
  visit(document, {
    Scalar(position, scalar, path) {
      const [, section, list = ""] = keysInResources(path);
      if (position !== "key") scalars.push(Object.assign(scalar, { isPath: section === "options" && PATHS.has(list) }));
    },
  });
  return scalars;
}

/** A key or a value may hold a `#` too, so comments are looked for only between them. */
function hideInKeysAndComments(yaml: string, { hideParts, hideKey }: Placeholders): string {
  let [result, at] = ["", 0];
  const hideUpTo = (end?: number) => yaml.slice(at, end).replace(/#.*/g, hideParts);
  visit(documentOf(yaml), {
    Scalar(position, { range }, path) {
      const [start, end] = range as Range;
      // A resource's name is in its URN too.
      const isName = keysInResources(path).length === 1;
      result += hideUpTo(start) + (position === "key" && !isName ? hideKey : String)(yaml.slice(start, end));
      at = end;
    },
  });
  return result + hideUpTo();
}

/** One step of a reference or a property path. */
const STEP = /"[^"]*"|[^.[\]]+/g;

/** References and paths name things, so they change as keys do. `names` are the resources', which never change. */
function hideInValue(value: Value, placeholders: Placeholders, names: ReadonlySet<string>, isPath: boolean): Value {
  if (isPath && typeof value === "string") return value.replace(STEP, placeholders.hideKey);
  const hideStep = (step: string, at: number) => (at === 0 && names.has(step) ? step : placeholders.hideKey(step));
  const hideReference = (text: string) => `\${${text.slice(2, -1).replace(STEP, hideStep)}}`;
  const pieces = typeof value === "string" ? value.split(/((?<!\$)\$\{[^}]*\})/) : [];
  if (pieces.length < 2 || placeholders.isSecret(value as string)) return placeholders.hide(value);
  return pieces.map((piece, i) => (i % 2 === 1 ? hideReference : placeholders.hideParts)(piece)).join("");
}

/** Rewrites the values that are secret, and leaves the rest of the text as it is. */
function hideInYaml(written: string, placeholders: Placeholders): { yaml: string; hidden: number } {
  const { yaml, hidden } = hideSecrets(written, placeholders.for);
  const originals = scalarsOf(documentOf(written));
  const document = documentOf(yaml);
  const resources = document.get("resources");
  const names = new Set(isMap(resources) ? resources.items.map(({ key }) => String(key)) : []);
  const found = scalarsOf(document)
    // What is hidden already is left alone.
    .filter(({ value }, i) => value === originals[i]?.value)
    .map(({ value, range, isPath }) => ({
      value,
      range: range as Range,
      shown: hideInValue(value as Value, placeholders, names, isPath),
    }))
    .filter(({ value, shown }) => !Object.is(shown, value));
  let [result, at] = ["", 0];
  for (const { shown, range } of found) {
    const [start, end] = range;
    result += yaml.slice(at, start) + JSON.stringify(shown);
    at = start + yaml.slice(start, end).trimEnd().length;
  }
  return { yaml: hideInKeysAndComments(result + yaml.slice(at), placeholders), hidden: hidden + found.length };
}

/** A file that the program reads as a secret, such as a key, is that secret. */
function secretFile(base64: string, placeholders: Placeholders): string | undefined {
  // `fn::readFile` keeps a byte order mark, and the same secret written elsewhere has none.
  const decoders = [new TextDecoder("utf-8", { ignoreBOM: true }), new TextDecoder()];
  const forms = [...decoders.map((decoder) => decoder.decode(toUint8Array(base64))), base64];
  const secret = forms.find((text) => placeholders.isSecret(text));
  return secret && encode(String(placeholders.for(secret)));
}

export interface Clues {
  /**
   * Anything else that holds open secrets, such as a preview. A schema can make a property secret that the program writes
   * as plain text, and only the engine's results show that.
   */
  readonly known?: unknown;
  /** What a TypeScript program spells out. */
  readonly code?: Code | undefined;
  /** By each value that the program computes from secrets: what it computes from their placeholders. */
  readonly computed?: ReadonlyMap<string, Scalar> | undefined;
}

export function withoutSecrets(
  scene: Scene,
  { known, code = {}, computed }: Clues = {},
): { scene: Scene; hidden: number; hideKey(key: string): string } {
  const placeholders = new Placeholders(JSON.stringify([scene, codeOf(scene)]));
  // In one order, and all before any is hidden, so that a secret gets the same placeholder whatever else is known.
  for (const secret of secretsIn(scene, code)) placeholders.for(secret);
  placeholders.learn([
    { ...scene, files: undefined },
    Object.values(code)
      .flat()
      .map(({ value }) => value),
    known,
  ]);

  const sources = new Map(yamlSources(scene).map((path) => [path, hideInYaml(textOf(scene, path), placeholders)]));
  const project = hideInProject(scene, code, placeholders);
  const files = Object.entries(project.files).map(([path, base64]) => {
    const source = path === PROJECT_FILE ? undefined : sources.get(path);
    return [path, source ? encode(source.yaml) : (secretFile(scene.files?.[path] ?? "", placeholders) ?? base64)];
  });
  const { yaml: _, files: __, ...rest } = scene;
  const values = hideInValues(rest, placeholders, computed) as typeof rest;
  const hideName = (key: string) => key.replace(/[^:]+$/, placeholders.hideKey);
  const config =
    values.config && Object.fromEntries(Object.entries(values.config).map(([key, item]) => [hideName(key), item]));
  const yaml = sources.get(PROJECT_FILE)?.yaml ?? "";
  return {
    scene: { ...values, ...(config && { config }), yaml, ...(scene.files && { files: Object.fromEntries(files) }) },
    hidden: [...sources.values()].reduce((sum, { hidden }) => sum + hidden, project.hidden),
    hideKey: placeholders.hideKey,
  };
}

function hideInValues(root: unknown, placeholders: Placeholders, computed: Clues["computed"]): unknown {
  const { hideKey } = placeholders;
  function within(value: unknown, key = ""): unknown {
    if (SEARCHED.has(key) || isSecret(value) || isExported(value)) return placeholders.hide(value as Value, computed);
    if (typeof value === "string" && PATHS.has(key)) return value.replace(STEP, hideKey);
    if (Array.isArray(value)) return value.map((item) => within(item, key));
    if (typeof value !== "object" || value === null) return value;
    const entries = Object.entries(value).map(([name, item]) =>
      key === "propertyDependencies" ? [hideKey(name), item] : [name, within(item, name)],
    );
    return Object.fromEntries(entries);
  }
  return within(root);
}
