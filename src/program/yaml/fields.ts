// Reading the parts of the tree whose keys and types the language fixes.
import type { Problems } from "./problems.ts";
import { type Entry, isNothing, type Node } from "./syntax.ts";

/** The entries of a map, each key once. An empty value counts as an empty map. */
export function readEntries(
  node: Node | undefined,
  what: string,
  problems: Problems,
  duplicates: "error" | "warn" = "error",
): readonly Entry[] {
  if (!node || isNothing(node)) return [];
  if (node.kind !== "map") {
    problems.error(node, `${what} must be a map`);
    return [];
  }
  if (node.entries.length < 2) return node.entries;
  const byKey = new Map<string, Entry>();
  for (const entry of node.entries) {
    const { key } = entry;
    const outcome = duplicates === "warn" ? ", and the last one counts" : "";
    if (byKey.has(key.text)) problems[duplicates](key, `\`${key.text}\` is given twice${outcome}`);
    byKey.set(key.text, entry);
  }
  return byKey.size === node.entries.length ? node.entries : [...byKey.values()];
}

/** The word as the vocabulary spells it. Pulumi accepts any case, with a warning. */
export function spelling<K extends string>(
  { key }: Entry,
  vocabulary: Readonly<Record<K, string>>,
  problems: Problems,
): K | undefined {
  if (Object.hasOwn(vocabulary, key.text)) return key.text as K;
  const word = Object.keys(vocabulary).find((name) => name.toLowerCase() === key.text.toLowerCase());
  if (word) problems.warn(key, `\`${key.text}\` should be written \`${word}\``);
  return word as K | undefined;
}

/** A map's fields by name, without the empty ones. `unknown` reports any other key, and by default is an error. */
export function readFields<K extends string>(
  node: Node | undefined,
  vocabulary: Readonly<Record<K, string>>,
  what: string,
  problems: Problems,
  unknown: "error" | "warn" | ((entry: Entry, message: string) => void) = "error",
): Partial<Record<K, Node>> {
  const fields: Partial<Record<K, Node>> = {};
  for (const entry of readEntries(node, what[0]?.toUpperCase() + what.slice(1), problems, "warn")) {
    const name = spelling(entry, vocabulary, problems);
    if (name === undefined) {
      const names = Object.keys(vocabulary);
      const hint = problems.suggest(entry.key.text, names, `, whose fields are ${names.join(", ")}`);
      const message = `\`${entry.key.text}\` is not a field of ${what}${hint}`;
      if (typeof unknown === "string") problems[unknown](entry.key, message);
      else unknown(entry, message);
    } else if (!isNothing(entry.value)) fields[name] = entry.value;
  }
  return fields;
}

/** Text that is known before anything is evaluated. */
export function readText(node: Node | undefined, what: string, problems: Problems): string | undefined {
  if (!node) return undefined;
  if (node.kind === "scalar" && !node.text.replaceAll("$$", "").includes("${")) {
    return node.text.replaceAll("$$", () => "$");
  }
  problems.error(node, `${what} must be a plain string, with no \${…} or function`);
  return undefined;
}

export function readFlag(node: Node | undefined, what: string, problems: Problems): boolean | undefined {
  if (node?.kind === "scalar" && typeof node.value === "boolean") return node.value;
  if (node) problems.error(node, `${what} must be true or false`);
  return undefined;
}
