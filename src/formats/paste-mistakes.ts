// What pasting does to a YAML file. The parser's own complaints about these do not name the cause.

const MISTAKES: readonly (readonly [RegExp, string])[] = [
  [/^(```|~~~)/m, "This is a Markdown code fence: remove it, and the one that closes it"],
  [
    /(?<=^[ \t]*([\w"'-]+:|-)?)[\u00a0\u2000-\u200b\u202f\u3000]/m,
    "This is a no-break or other special space: type a plain one",
  ],
  [/(?<=^[ \t]*)\/[/*]/m, "A comment starts with #, in YAML and in a JSON program alike"],
];

/** The first one between two offsets. */
export function pasteMistakeIn(text: string, from: number, to: number) {
  const lineStart = text.lastIndexOf("\n", from) + 1;
  const lines = text.slice(lineStart, Math.min(to, lineStart + 1000));
  for (const [pattern, message] of MISTAKES) {
    const found = pattern.exec(lines);
    if (found) return { start: lineStart + found.index, end: lineStart + found.index + found[0].length, message };
  }
  return undefined;
}

/** Unquoted text that parses, but only because such a mistake became part of it. */
export const hidesPasteMistake = (plain: string, isKey: boolean): boolean =>
  isKey ? /^([^\S ]|\u200b|\/[/*] )/.test(plain) : /^[\w-]+:[^\S \t\r\n]/.test(plain);
