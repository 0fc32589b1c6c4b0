// The edit that gives a resource an alias.
import { plainScalar } from "../../formats/yaml-scalars.ts";
import type { Alias } from "../../model/goal.ts";
import { escapeDollars } from "./import/write.ts";
import {
  type Entry,
  entriesOf,
  entryOf,
  fieldOf,
  isNothing,
  type ListNode,
  type MapNode,
  parseSyntax,
  textOf,
} from "./syntax.ts";

/** Replace the text from `from` to `to` by `insert`. */
export interface TextEdit {
  readonly from: number;
  readonly to: number;
  readonly insert: string;
}

function scalar(value: string | boolean, isJson: boolean): string {
  if (typeof value === "boolean") return String(value);
  const isPlain = !isJson && /^\w[\w./-]*$/.test(value) && plainScalar(value) === value;
  return isPlain ? value : JSON.stringify(escapeDollars(value));
}

/**
 * The edit that adds an alias to a resource, named by its key or its `name`. `undefined` if the program does not
 * parse or has no such resource, or if its aliases are not a list that is written out.
 */
export function addAlias(yaml: string, resource: string, alias: Alias): TextEdit | undefined {
  const { root, faults } = parseSyntax(yaml);
  const resources = entriesOf(fieldOf(root, "resources"));
  const declaration =
    resources.find(({ key, value }) => (textOf(fieldOf(value, "name")) ?? key.text) === resource) ??
    resources.find(({ key }) => key.text === resource);
  if (faults.length > 0 || declaration?.value.kind !== "map") return undefined;

  // Go down through what is there already. `missing` are the keys still to be written.
  let [holder, missing]: [Entry, string[]] = [declaration, ["options", "aliases"]];
  for (
    let next = entryOf(holder.value, "options");
    next;
    next = missing[0] ? entryOf(next.value, missing[0]) : undefined
  ) {
    [holder, missing] = [next, missing.slice(1)];
  }
  const { key, value } = holder;
  if (!isNothing(value) && value.kind !== (missing.length > 0 ? "map" : "list")) return undefined;

  const isJson = root.kind === "map" && root.flow;
  const name = (word: string) => (isJson ? `"${word}"` : word);
  const fields = Object.entries(alias).flatMap(([field, given]) =>
    given === undefined ? [] : [`${name(field)}: ${scalar(given, isJson)}`],
  );
  const item = alias.urn ? scalar(alias.urn, true) : `{ ${fields.join(", ")} }`;
  const flow = missing.reduceRight((inner, word) => `{ ${name(word)}: ${inner} }`, `[${item}]`);
  const colon = yaml.indexOf(":", key.end) + 1;
  if (value.kind === "scalar") return { from: colon, to: value.text ? value.end : colon, insert: ` ${flow}` };
  if (value.flow) return appendToFlow(value, flow);

  const columnOf = (at: number) => at - yaml.lastIndexOf("\n", at) - 1;
  const column = columnOf(value.start);
  const step = Math.max(2, columnOf(declaration.value.start) - columnOf(declaration.key.start));
  const lines = [...missing.map((word) => `${word}:`), `- ${alias.urn || fields.length > 1 ? item : fields[0]}`];
  const newline = yaml.includes("\r\n") ? "\r\n" : "\n";
  const at = value.end + yaml.slice(value.end).search(/\r?\n|$/);
  return { from: at, to: at, insert: lines.map((line, i) => newline + " ".repeat(column + i * step) + line).join("") };
}

function appendToFlow(collection: MapNode | ListNode, addition: string): TextEdit {
  const last = collection.kind === "list" ? collection.items.at(-1) : collection.entries.at(-1)?.value;
  if (!last) return { from: collection.start, to: collection.end, insert: addition };
  return { from: last.end, to: last.end, insert: `, ${addition.slice(1, -1).trim()}` };
}
