import type { Value } from "./values.ts";

/** `undefined` if the text is not JSON. The parser's message would quote the text, which may be a secret. */
export function parseJson(text: string): Value | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
