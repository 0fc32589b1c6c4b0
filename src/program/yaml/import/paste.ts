// Puts the YAML that an import gave into a program's text, and leaves the rest of that as it is.
import { type Entry, entriesOf, entryOf, isNothing, type Node, parseSyntax, spanOf } from "../syntax.ts";

const lineStart = (text: string, at: number) => text.lastIndexOf("\n", at - 1) + 1;
const lineEnd = (text: string, at: number) => at + text.slice(at).search(/\r?\n|$/);
const columnOf = (text: string, at: number) => text.slice(lineStart(text, at), at).replace("\ufeff", "").length;

function jsonOf(node: Node): string {
  if (node.kind === "list") return `[${node.items.map(jsonOf).join(", ")}]`;
  if (node.kind === "map") return `{${node.entries.map(jsonEntry).join(", ")}}`;
  return typeof node.value === "number" ? node.text : JSON.stringify(node.value);
}
const jsonEntry = ({ key, value }: Entry) => `${jsonOf(key)}: ${jsonOf(value)}`;

function withSection(yaml: string, imported: string, section: Entry): string | undefined {
  const { root, faults } = parseSyntax(yaml);
  if (faults.length > 0 || (root.kind !== "map" && !isNothing(root))) return undefined;
  const present = entryOf(root, section.key.text);
  const known = new Set(entriesOf(present?.value).map(({ key }) => key.text));
  const entries = entriesOf(section.value).filter(({ key }) => !known.has(key.text));
  if (entries.length === 0) return yaml;

  const newline = yaml.includes("\r\n") ? "\r\n" : "\n";
  const insert = (at: number, text: string, to = at) => yaml.slice(0, at) + text + yaml.slice(to);
  const linesOf = (chosen: readonly Entry[], column: number) =>
    chosen
      .flatMap((entry) => {
        const { start, end } = spanOf(entry);
        const lines = imported.slice(lineStart(imported, start), lineEnd(imported, end)).split(/\r?\n/);
        return lines.map((line) => newline + (line && " ".repeat(column) + line.slice(columnOf(imported, start))));
      })
      .join("");
  const intoFlow = (map: Node, members: readonly Entry[]) =>
    insert(map.start + 1, members.map(jsonEntry).join(", ") + (entriesOf(map).length > 0 ? ", " : ""));

  const isFlow = root.kind === "map" && root.flow;
  if (!present && isFlow) return intoFlow(root, [section]);
  if (!present) {
    const text =
      linesOf([section], root.kind === "map" ? columnOf(yaml, root.start) : 0).slice(newline.length) + newline;
    const marker = yaml.slice(root.end).search(/^(\.\.\.|---)(?!\S)/m);
    if (marker >= 0 && root.kind === "map") return insert(root.end + marker, text);
    return yaml + (yaml === "" || yaml.endsWith("\n") ? "" : newline) + text;
  }
  const { key, value } = present;
  if (value.kind !== "map" && !isNothing(value)) return undefined;
  if (value.kind === "map" && value.flow && (isFlow || known.size > 0)) return intoFlow(value, entries);
  const colon = yaml.indexOf(":", key.end) + 1;
  if (isFlow) return insert(colon, ` ${jsonOf(section.value)}`, Math.max(colon, value.end));
  // At the section's start, since a text of several lines at its end would take in what follows it.
  const column = known.size > 0 ? columnOf(yaml, value.start) : columnOf(yaml, key.start) + 2;
  const from = known.size > 0 || value.start === value.end ? colon : value.end;
  const end = lineEnd(yaml, from);
  return insert(colon, yaml.slice(from, end) + linesOf(entries, column), end);
}

/**
 * The program with the declarations of `imported` whose keys it lacks. `undefined` if either does not parse, or a
 * section is not a map.
 */
export function addImported(yaml: string, imported: string): string | undefined {
  const { root, faults } = parseSyntax(imported);
  let result = faults.length > 0 ? undefined : yaml;
  for (const section of entriesOf(root))
    result = result === undefined ? result : withSection(result, imported, section);
  return result !== undefined && parseSyntax(result).faults.length === 0 ? result : undefined;
}
