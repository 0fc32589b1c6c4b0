// Finds any of many texts in another, even where they are escaped, in time that does not grow with their number.
import { cached } from "../model/cached.ts";

/** A longer text is looked for in pieces of this length, which bounds the work at each place. */
const PIECE = 64;
/** An error that is quoted by another has its escapes escaped. */
const MOST_LAYERS = 3;

const CONTROLS: Readonly<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** The escapes of JSON and of Go's quoting, those of a property path, and those of a URL. Each stands for one character. */
const ESCAPES: readonly (readonly [pattern: RegExp, decode: (escaped: string) => string])[] = [
  [
    /\\(?:U00(?:0[\da-f]|10)[\da-f]{4}|u[\da-fA-F]{4}|x[\da-f]{2}|.)/g,
    (escaped) => {
      const rest = escaped.slice(2);
      return rest ? String.fromCodePoint(Number.parseInt(rest, 16)) : (CONTROLS[escaped.slice(1)] ?? escaped.slice(1));
    },
  ],
  [/\\"/g, () => '"'],
  [
    /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/gi,
    (escaped) => new URLSearchParams(`a=${escaped}`).get("a") as string,
  ],
];

/** A URL's query writes a space as a plus. */
const folded = (text: string) => text.replaceAll("+", " ");

type Found = (start: number, end: number) => void;

export class TextSearch {
  readonly #shortest: number;
  readonly #pieces = new Set<string>();
  /** The lengths of the pieces, by a hash of how they start. */
  readonly #lengths = new Map<number, Set<number>>();

  constructor(shortest: number) {
    this.#shortest = shortest;
  }

  get isEmpty(): boolean {
    return this.#pieces.size === 0;
  }

  add(text: string): void {
    if (text.length < this.#shortest) return;
    for (let at = 0; at < text.length; at += PIECE) {
      const piece = folded(text.slice(Math.max(0, Math.min(at, text.length - PIECE)), at + PIECE));
      this.#pieces.add(piece);
      cached(this.#lengths, this.#hashAt(piece, 0), () => new Set()).add(piece.length);
    }
  }

  /** Tells of each stretch of `text` that is one of the texts. Stretches may overlap, and come in no order. */
  find(text: string, found: Found, layers = MOST_LAYERS): void {
    if (this.isEmpty) return;
    const plain = folded(text);
    for (let at = 0; at + this.#shortest <= plain.length; at++) {
      const lengths = this.#lengths.get(this.#hashAt(plain, at));
      if (!lengths) continue;
      for (const length of lengths)
        if (at + length <= plain.length && this.#pieces.has(plain.slice(at, at + length))) found(at, at + length);
    }
    if (layers === 0) return;
    let previous = text;
    for (const [pattern, decode] of ESCAPES) {
      if (text.search(pattern) < 0) continue;
      /** Where each character of the decoded text starts in `text`. */
      const origins: number[] = [];
      let next = 0;
      const decoded = text.replace(pattern, (escaped, at: number) => {
        const character = decode(escaped);
        while (next < at) origins.push(next++);
        for (let i = 0; i < character.length; i++) origins.push(at);
        next += escaped.length;
        return character;
      });
      if (decoded === previous) continue;
      previous = decoded;
      while (next <= text.length) origins.push(next++);
      this.find(decoded, (start, end) => found(origins[start] as number, origins[end] as number), layers - 1);
    }
  }

  isIn(text: string): boolean {
    let any = false;
    this.find(text, () => (any = true));
    return any;
  }

  #hashAt(text: string, at: number): number {
    const first = text.charCodeAt(at);
    return this.#shortest < 3 ? first : first ^ (text.charCodeAt(at + 1) << 7) ^ (text.charCodeAt(at + 2) << 14);
  }
}
