// What an editor offers at the cursor.
import { isProviderType, PROVIDER_TYPE_PREFIX } from "../../model/urn.ts";
import type { Packages, PropertyShapes, TypeShape } from "../../ports/packages.ts";
import { Analysis, type Cursor, cursorAt, type Expected, narrow } from "./cursor.ts";
import { describeDeclaration, PULUMI_FIELDS, readableFields, signature, summary } from "./describe.ts";
import { readAccess } from "./interpolation.ts";
import { entriesOf } from "./syntax.ts";
import { peekTemplate } from "./template.ts";
import { STACK_REFERENCE, shortToken } from "./tokens.ts";
import { fieldsOf } from "./types.ts";
import { BUILTINS, SECTIONS } from "./vocabulary.ts";

export interface Completion {
  readonly label: string;
  readonly kind: "section" | "field" | "type" | "function" | "property" | "reference" | "value";
  readonly detail?: string | undefined;
  readonly info?: string | undefined;
  /** The text to put in, where it is not the label. */
  readonly insert?: string | undefined;
}

/** An option replaces the text from `from` to `to`. The editor filters them by what has been typed. */
export interface Completions {
  readonly from: number;
  readonly to: number;
  readonly options: readonly Completion[];
}

/** Stands in for the unfinished word, so that the text around it parses. */
const MARK = "\u2038";
const MAX_TOKENS = 2000;

/** `packageNames` are the packages whose types to offer. */
export async function complete(
  yaml: string,
  offset: number,
  packages: Packages,
  packageNames: readonly string[] = [],
): Promise<Completions | undefined> {
  const before = yaml.slice(yaml.slice(0, offset).lastIndexOf("\n") + 1, offset).slice(-500);
  const after = /^[^\r\n]*/.exec(yaml.slice(offset, offset + 500))?.[0] ?? "";
  const look = (from: number, to: number, filler: string) => {
    // A byte order mark becomes a line break, which keeps every offset.
    const template = peekTemplate(yaml.slice(0, from).replace(/^\uFEFF/, "\n") + filler + yaml.slice(to));
    return { analysis: new Analysis(template, packages), cursor: cursorAt(template.root, from) };
  };
  const offer = (from: number, to: number, options: Completion[]) =>
    options.length > 0 ? { from, to, options } : undefined;

  const [, dollars = "", written] = /(\$+)\{([^{}]*)$/.exec(before) ?? [];
  if (written !== undefined && dollars.length % 2 === 1) {
    const closing = /^[^\s{}]*\}/.exec(after)?.[0] ?? "";
    const { analysis, cursor } = look(offset - written.length - 2, offset + closing.length, MARK);
    const partial = /[^.\]]*$/.exec(written)?.[0] ?? "";
    const options = cursor ? await references(written.slice(0, written.length - partial.length), cursor, analysis) : [];
    return offer(offset - partial.length, offset + (/^[\w:-]*/.exec(closing)?.[0].length ?? 0), options);
  }

  const word = /[\w:./-]*$/.exec(before)?.[0] ?? "";
  if (word.endsWith(":") && before.trim() === word && !word.startsWith("fn:")) return undefined;
  const rest = /^([\w./-]|:(?=[\w:]))*/.exec(after)?.[0] ?? "";
  const [from, to] = [offset - word.length, offset + rest.length];
  const hasColon = /^["']?:/.test(after.slice(rest.length));
  const startsLine = /^\s*(-\s+)*$/.test(before.slice(0, before.length - word.length));
  const { analysis, cursor } = look(from, to, startsLine && !hasColon ? `${MARK}: ` : MARK);
  if (!cursor?.scalar.text.startsWith(MARK)) return undefined;
  const expected = await analysis.expectedAt(cursor.isKey ? cursor.trail.slice(0, -1) : cursor.trail);
  const values = await valuesFor(expected, word, analysis, packageNames);
  if (!cursor.isKey) return offer(from, to, values);
  const taken = new Set(entriesOf(cursor.trail.at(-1)?.parent).map(({ key }) => key.text));
  const keys = keysFor(expected, taken.size === 1).filter(({ label }) => !taken.has(label));
  const isQuoted = /["']/.test(yaml[from - 1] ?? "");
  const finished = hasColon || isQuoted ? keys : keys.map((key) => ({ ...key, insert: `${key.label}: ` }));
  // What starts a line may still be a value: an item of a list.
  return offer(from, to, taken.size === 1 && !hasColon ? [...values, ...finished] : finished);
}

const fieldOptions = (fields: PropertyShapes, kind: Completion["kind"], isInput: boolean): Completion[] =>
  Object.entries(fields).map(([label, field]) => ({
    label,
    kind,
    detail: signature(field, isInput),
    info: summary(field.description) || undefined,
  }));

async function references(owner: string, cursor: Cursor, analysis: Analysis): Promise<Completion[]> {
  const { scope, types } = await analysis.scopeAt(cursor.trail);
  const [name, ...path] = readAccess(owner, 0).path;
  if (name === "pulumi") return path.length > 0 ? [] : fieldOptions(PULUMI_FIELDS, "reference", false);
  if (typeof name === "string") {
    const value = types.of({ kind: "reference", name, path, start: 0, end: 0 });
    return owner.endsWith(".") ? fieldOptions(readableFields(value), "reference", false) : [];
  }
  const [section, own] = cursor.trail.slice(cursor.trail[0]?.key === "components" ? 2 : 0);
  const others = [...scope.names.values()].filter((other) => section?.key === "outputs" || other.name !== own?.key);
  return [
    ...others.map((declaration): Completion => {
      const { name: label } = declaration;
      const info = declaration.kind === "config" ? declaration.description : undefined;
      const insert = /[.[}]/.test(label) ? `["${label}"]` : undefined;
      return { label, kind: "reference", detail: describeDeclaration(declaration), info, insert };
    }),
    { label: "pulumi", kind: "reference", detail: "the project and stack" },
  ];
}

function keysFor(expected: Expected, isAlone: boolean): Completion[] {
  const wordsOf = (words: Readonly<Record<string, string>>, kind: Completion["kind"]) =>
    Object.entries(words).map(([label, info]) => ({ label, kind, info }));
  if (expected.kind === "words") return wordsOf(expected.words, expected.words === SECTIONS ? "section" : "field");
  if (expected.kind !== "typed") return [];
  const properties = fieldOptions(fieldsOf(narrow(expected, "map")) ?? {}, "property", true);
  return isAlone && !expected.fields ? [...properties, ...wordsOf(BUILTINS, "function")] : properties;
}

function choices(type: TypeShape): readonly (string | number | boolean)[] {
  if (type.kind === "union") return type.options.flatMap(choices);
  return type.kind === "enum" ? type.values : type.kind === "boolean" ? [true, false] : [];
}

async function valuesFor(
  expected: Expected,
  word: string,
  analysis: Analysis,
  packageNames: readonly string[],
): Promise<Completion[]> {
  if (expected.kind === "path") return fieldOptions(expected.fields, "property", false);
  if (expected.kind === "typed")
    return choices(expected.type).map((value) => ({ label: String(value), kind: "value" }));
  if (expected.kind !== "token") return [];
  const isResource = expected.of === "resource";
  // Only the packages that the word could name are loaded, since a schema can be large.
  const [start = ""] = word.split(":");
  const named = packageNames.filter((name) => (word.includes(":") ? name === start : name.startsWith(start)));
  const names = word.includes(":") ? [start] : named.length > 0 ? named : packageNames;
  const schemas = await Promise.all(names.map((name) => (name === "pulumi" ? undefined : analysis.schema(name))));
  const tokens = schemas
    .flatMap((schema) => schema?.[`${expected.of}Tokens`]() ?? [])
    .filter((token) => !isProviderType(token));
  const own = [...analysis.components.map(({ token }) => token), STACK_REFERENCE];
  const all = isResource ? [...own, ...packageNames.map((name) => PROVIDER_TYPE_PREFIX + name), ...tokens] : tokens;
  const typed = word.slice(word.lastIndexOf(":") + 1).toLowerCase();
  const likely = all.length > MAX_TOKENS ? all.filter((token) => token.toLowerCase().includes(typed)) : all;
  return likely.slice(0, MAX_TOKENS).map((token) => {
    const label = token.includes("/") && !word.includes("/") ? shortToken(token) : token;
    return { label, kind: isResource ? "type" : "function", detail: label === token ? undefined : token };
  });
}
