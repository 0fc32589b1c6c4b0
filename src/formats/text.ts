import { StackstepError } from "../model/errors.ts";

const startsWith = (bytes: Uint8Array, ...mark: number[]) => mark.every((byte, i) => bytes[i] === byte);

/** Without a byte order mark, UTF-16 shows in the zero half of its first character. */
function encodingOf(bytes: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if (startsWith(bytes, 0xff, 0xfe) || (bytes[0] && bytes[1] === 0)) return "utf-16le";
  if (startsWith(bytes, 0xfe, 0xff) || (bytes[0] === 0 && bytes[1])) return "utf-16be";
  return "utf-8";
}

/** The text of a file as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(input: string | Uint8Array, name = "The file"): string {
  if (typeof input === "string") return input.replace(/^\uFEFF+/, "");
  const refuse = (cause: string) => new StackstepError("invalid-file", `${name} ${cause}`);
  if (startsWith(input, 0x1f, 0x8b)) throw refuse("is compressed with gzip. Unpack it first.");
  if (startsWith(input, 0x50, 0x4b, 3, 4)) throw refuse("is a zip archive. Unpack it first.");
  if (startsWith(input, 0xff, 0xfe, 0, 0) || startsWith(input, 0, 0, 0xfe, 0xff)) {
    throw refuse("is saved as UTF-32. Save it as UTF-8.");
  }
  const encoding = encodingOf(input);
  try {
    return decodeText(new TextDecoder(encoding, { fatal: true }).decode(input));
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const lenient = new TextDecoder(encoding).decode(input);
    const { line } = positionAt(lenient, lenient.indexOf("\uFFFD"));
    throw refuse(`is not valid ${encoding.toUpperCase()} text at line ${line}. Save it as UTF-8.`);
  }
}

export function positionAt(text: string, offset: number): { line: number; column: number; offset: number } {
  let line = 1;
  let start = 0;
  for (let end = text.indexOf("\n"); end >= 0 && end < offset; end = text.indexOf("\n", start)) {
    line++;
    start = end + 1;
  }
  return { line, column: offset - start + 1, offset };
}
