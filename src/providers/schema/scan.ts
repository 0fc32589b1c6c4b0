// Finds where the fields of a JSON object lie without building their values, so a schema is parsed a token at a time.

/** A field's value is `text.slice(start, end)`. */
export interface Span {
  readonly start: number;
  readonly end: number;
  readonly fields?: Fields | undefined;
}
export type Fields = ReadonlyMap<string, Span>;

export class ScanError extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

const [QUOTE, BACKSLASH, SPACE] = [0x22, 0x5c, 0x20];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];
const SCALAR = /[\w.+-]+/y;

const endsEarly = (text: string) => new ScanError("it ends too early, as a truncated file does", text.length);

function skipSpace(text: string, from: number): number {
  let at = from;
  while (text.charCodeAt(at) <= SPACE) at++;
  return at;
}

function expect(text: string, at: number, characters: string, what: string): void {
  if (at >= text.length) throw endsEarly(text);
  if (!characters.includes(text[at] as string)) throw new ScanError(`expected ${what}`, at);
}

function skipString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
  throw endsEarly(text);
}

function skipValue(text: string, start: number): number {
  if (text[start] === '"') return skipString(text, start);
  SCALAR.lastIndex = start;
  if (SCALAR.test(text)) return SCALAR.lastIndex;
  expect(text, start, "{[", "a value");
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = skipString(text, at) - 1;
    else if (code === OPEN_BRACE || code === OPEN_BRACKET) depth++;
    else if ((code === CLOSE_BRACE || code === CLOSE_BRACKET) && --depth === 0) return at + 1;
  }
  throw endsEarly(text);
}

export function parseSpan(text: string, span: Span): unknown {
  try {
    return JSON.parse(text.slice(span.start, span.end));
  } catch {
    throw new ScanError("the value that starts here is not valid JSON", span.start);
  }
}

function scanObject(text: string, start: number, sections: readonly string[]): Span & { fields: Fields } {
  expect(text, start, "{", "a JSON object");
  const fields = new Map<string, Span>();
  let at = skipSpace(text, start + 1);
  while (text[at] !== "}" || fields.size > 0) {
    expect(text, at, '"', "a quoted name");
    const keyEnd = skipString(text, at);
    const key = parseSpan(text, { start: at, end: keyEnd }) as string;
    at = skipSpace(text, keyEnd);
    expect(text, at, ":", "a colon");
    at = skipSpace(text, at + 1);
    const isSection = sections.includes(key) && text[at] !== "n";
    const span = isSection ? scanObject(text, at, []) : { start: at, end: skipValue(text, at) };
    fields.set(key, span);
    at = skipSpace(text, span.end);
    expect(text, at, ",}", "a comma or a closing brace");
    if (text[at] === "}") break;
    at = skipSpace(text, at + 1);
  }
  return { start, end: at + 1, fields };
}

/** The fields of the document, and the fields of those among them that are named in `sections`. */
export function scanDocument(text: string, sections: readonly string[]): Fields {
  const { fields, end } = scanObject(text, skipSpace(text, 0), sections);
  const rest = skipSpace(text, end);
  if (rest < text.length) throw new ScanError("there is more text after the schema", rest);
  return fields;
}
