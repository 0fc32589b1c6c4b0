// Turns a file's bytes into text, and an offset in it into a line and a column.
import { StackstepError } from "../model/errors.ts";
import type { SourcePosition } from "../model/source.ts";
import { isGzip } from "./gzip.ts";

const startsWith = (bytes: Uint8Array, ...mark: number[]) => mark.every((byte, i) => bytes[i] === byte);

/** Without a byte order mark, UTF-16 shows in the zero half of its first character. */
function encodingOf(bytes: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if (startsWith(bytes, 0xff, 0xfe) || (bytes[0] && bytes[1] === 0)) return "utf-16le";
  if (startsWith(bytes, 0xfe, 0xff) || (bytes[0] === 0 && bytes[1])) return "utf-16be";
  return "utf-8";
}

/**
 * The text of a file as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark.
 * With `lenient`, for a look at part of a file, nothing is refused and what is not text becomes U+FFFD.
 */
export function decodeText(input: string | Uint8Array, name = "The file", options?: { lenient?: boolean }): string {
  if (typeof input === "string") return input.replace(/^\uFEFF+/, "");
  const encoding = encodingOf(input);
  if (options?.lenient) return decodeText(new TextDecoder(encoding).decode(input));
  const refuse = (cause: string) => new StackstepError("invalid-file", `${name} ${cause}`);
  if (isGzip(input)) throw refuse("is compressed with gzip. Unpack it first.");
  if (startsWith(input, 0x50, 0x4b, 3, 4)) throw refuse("is a zip archive. Unpack it first.");
  if (startsWith(input, 0xff, 0xfe, 0, 0) || startsWith(input, 0, 0, 0xfe, 0xff)) {
    throw refuse("is saved as UTF-32. Save it as UTF-8.");
  }
  try {
    return decodeText(new TextDecoder(encoding, { fatal: true }).decode(input));
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const lenient = new TextDecoder(encoding).decode(input);
    const { line } = positionAt(lenient, lenient.indexOf("\uFFFD"));
    throw refuse(`is not valid ${encoding.toUpperCase()} text at line ${line}. Save it as UTF-8.`);
  }
}

export function positionAt(text: string, offset: number): SourcePosition {
  let line = 1;
  let start = 0;
  for (let end = text.indexOf("\n"); end >= 0 && end < offset; end = text.indexOf("\n", start)) {
    line++;
    start = end + 1;
  }
  return { line, column: offset - start + 1, offset };
}
