// Writes YAML that this reader and Pulumi's both read back exactly, and that is safe to print in a terminal.
import { plainScalar, type Scalar } from "../../../formats/yaml-scalars.ts";

/** A value with a comment on its line. */
export interface Noted {
  readonly note: string;
  readonly value: Written;
}
export type Written = Scalar | Noted | Written[] | Map<string, Written>;

/** YAML's limit for a key on its value's line is 1,024 characters. */
export const isShortKey = (key: string): boolean => quoted(key).length < 1000;

export const escapeDollars = (text: string): string => text.replace(/\$(?=[${])/g, () => "$$");

/** What does not show, or that some reader takes for a space or the end of a line. */
const HIDDEN = /[^\S ]|[\p{C}\p{Zl}\p{Zp}]/gu;
const escaped = (text: string) =>
  text.replace(HIDDEN, (found) => {
    const code = (found.codePointAt(0) as number).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`;
  });
const quoted = (text: string) => escaped(JSON.stringify(text));

function scalar(value: Scalar): string {
  // An integer past 2^53 is only read in this form.
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) return value.toExponential();
  if (typeof value !== "string") return String(value);
  const isPlain = /^[\w$/][\w$/.@=+{}*-]*(?:(?: |:{1,2})[\w$/.@=+{}*-]+)*$/.test(value) && !value.startsWith("//");
  // Older tools read more words as booleans, dates and times.
  return isPlain && plainScalar(value) === value && !/^(y|n|yes|no|on|off|\d[\d_]*[-:]\d.*)$/i.test(value)
    ? value
    : quoted(value);
}

/** Text of several lines stays readable, unless its spaces would not survive a paste. */
function blockOf(text: string): string[] | undefined {
  const lines = text.replace(/\n$/, "").split("\n");
  const isTidy =
    /^\S/.test(text) && lines.at(-1) && lines.every((line) => !line.endsWith(" ") && escaped(line) === line);
  return lines.length > 1 && isTidy ? lines : undefined;
}

/** Adds the lines of a value that follows `lead`, which is a key or a dash. */
function writeAfter(lead: string, given: Written, indent: string, lines: string[]): void {
  const isNoted = typeof given === "object" && given !== null && "note" in given;
  const [value, note] = isNoted ? [given.value, ` # ${escaped(given.note)}`] : [given, ""];
  const inner = `${indent}  `;
  if (Array.isArray(value) || value instanceof Map) {
    const members = Array.isArray(value)
      ? value.map((item) => ["-", item] as const)
      : Array.from(value, ([key, member]) => [`${scalar(key)}:`, member] as const);
    if (members.length === 0) return void lines.push(`${lead} ${value instanceof Map ? "{}" : "[]"}${note}`);
    const sharesLine = lead.endsWith("-") && !note;
    if (!sharesLine) lines.push(lead + note);
    for (const [i, [start, member]] of members.entries())
      writeAfter(i === 0 && sharesLine ? `${lead} ${start}` : inner + start, member, inner, lines);
    return;
  }
  const block = typeof value === "string" ? blockOf(value) : undefined;
  lines.push(`${lead} ${block ? (String(value).endsWith("\n") ? "|" : "|-") : scalar(value as Scalar)}${note}`);
  for (const line of block ?? []) lines.push(line && inner + line);
}

export function writeYaml(sections: ReadonlyMap<string, Written>): string {
  const lines: string[] = [];
  for (const [name, section] of sections) writeAfter(`${name}:`, section, "", lines);
  return `${lines.join("\n")}\n`;
}
