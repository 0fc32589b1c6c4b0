// Walks JSON text without building its values: to find a syntax error, a value's place, or the parts of a large file.
import type { ErrorCode } from "../model/errors.ts";
import { MAX_DEPTH } from "../model/values.ts";

/** Its message never quotes the text, which may hold secrets. */
export class ScanError extends Error {
  readonly offset: number;
  readonly code: ErrorCode;

  constructor(message: string, offset: number, code: ErrorCode = "invalid-file") {
    super(message);
    this.offset = offset;
    this.code = code;
  }
}

const SPACE = /[ \t\r\n]*/y;
const WORD = /[\w.+-]+/y;
const LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them in strings
const CHARACTERS = /[^"\\\x00-\x1f]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;
const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];

const CUT_SHORT = "the JSON ends early, so it was cut short";
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/^(<{7}|={7}|>{7})/, "this is a merge conflict marker"],
  [/^(\/[/*]|#)/, "JSON has no comments"],
  [/^```/, "this is a Markdown code fence"],
  [/^(NaN|-?Inf)/, "JSON has no NaN or Infinity"],
  [/^['‘’“”]/, "JSON takes only straight double quotes"],
  [/^[\u00a0\u200b\ufeff]/, "this is an invisible character that is not a plain space"],
];

/** The text's length, if the string never ends. */
function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

/** The text's length, if the object or array never ends. */
function closingBracket(text: string, opening: number): number {
  let depth = 0;
  for (let at = opening; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(text, at);
    else if (code === OPEN_BRACE || code === OPEN_BRACKET) depth++;
    else if ((code === CLOSE_BRACE || code === CLOSE_BRACKET) && --depth === 0) return at;
  }
  return text.length;
}

export class JsonScanner {
  readonly #text: string;
  readonly #space: RegExp;
  #at = 0;

  constructor(text: string, space = SPACE) {
    this.#text = text;
    this.#space = space;
  }

  /** Where the next token starts. */
  get offset(): number {
    this.#match(this.#space);
    return this.#at;
  }

  /** That token's first character. */
  get next(): string | undefined {
    return this.#text[this.offset];
  }

  get atContainer(): boolean {
    return this.next === "{" || this.next === "[";
  }

  /** The names of the object, or the indexes of the array, that comes next. The caller passes over each one's value. */
  *keys(): Generator<string | number> {
    const closer = this.next === "{" ? "}" : "]";
    this.#at++;
    if (this.#eat(closer)) return;
    let index = 0;
    do {
      if (this.next === closer) throw this.error(`a comma comes before ${closer}`);
      yield closer === "}" ? this.#name() : index++;
    } while (this.#eat(","));
    if (!this.#eat(closer)) throw this.error(`a comma or ${closer} is expected`);
  }

  /** Passes over a value, and throws at its first mistake. */
  check(depth = 1): void {
    if (this.atContainer) {
      for (const _ of this.keys()) {
        if (depth <= 4 * MAX_DEPTH) this.check(depth + 1);
        else throw new ScanError(`values nest deeper than ${MAX_DEPTH} levels`, this.#at, "limit-exceeded");
      }
    } else if (this.next === '"') this.#string();
    else if (!this.#match(LITERAL)) throw this.error("a JSON value is expected");
  }

  /** Passes over a value, and gives its end. It only pairs quotes and counts brackets, so it is faster than `check`. */
  skip(): number {
    const { offset, atContainer, next } = this;
    if (atContainer || next === '"') {
      this.#at = atContainer ? closingBracket(this.#text, offset) : closingQuote(this.#text, offset);
      if (this.#at === this.#text.length) throw this.error(CUT_SHORT);
      this.#at++;
    } else if (!this.#match(WORD)) throw this.error("a JSON value is expected");
    return this.#at;
  }

  checkEnd(): void {
    if (this.next !== undefined) throw this.error("more text follows the JSON");
  }

  /** At the current place. Where the text there shows a likelier cause, that is given instead. */
  error(cause: string): ScanError {
    const rest = this.#text.slice(this.#at);
    if (!/\S/.test(rest)) return new ScanError(CUT_SHORT, this.#at);
    return new ScanError(HINTS.find(([pattern]) => pattern.test(rest))?.[1] ?? cause, this.#at);
  }

  #name(): string {
    if (this.next !== '"') throw this.error("a name in double quotes is expected");
    const name = JSON.parse(this.#string());
    if (!this.#eat(":")) throw this.error("a colon is expected");
    return name;
  }

  /** With its quotes. */
  #string(): string {
    const start = this.#at++;
    while (this.#match(CHARACTERS) && this.#match(ESCAPE));
    if (this.#text[this.#at] === '"') return this.#text.slice(start, ++this.#at);
    throw this.error("a string has a line break, a control character or a wrong escape");
  }

  #eat(character: string): boolean {
    const found = this.next === character;
    if (found) this.#at++;
    return found;
  }

  #match(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    const found = pattern.test(this.#text);
    if (found) this.#at = pattern.lastIndex;
    return found;
  }
}
