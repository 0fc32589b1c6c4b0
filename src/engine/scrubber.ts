import { contains, isSecret, type Value } from "../model/values.ts";

/** Shorter secrets would blot out ordinary words. */
const SHORTEST = 3;

/** Takes known secrets out of text that providers, programs and policies wrote. */
export class Scrubber {
  /** Values are searched only when there is text to scrub, which most runs never have. */
  #unsearched: (Value | undefined)[] = [];
  readonly #secrets = new Set<string>();
  #longestFirst: string[] = [];

  learn(value: Value | undefined): void {
    this.#unsearched.push(value);
  }

  scrub(text: string): string {
    for (const value of this.#unsearched.splice(0))
      contains(value, (inner) => isSecret(inner) && this.#remember(inner.value));
    if (this.#longestFirst.length !== this.#secrets.size)
      this.#longestFirst = [...this.#secrets].sort((a, b) => b.length - a.length);
    return this.#longestFirst.reduce((result, secret) => result.replaceAll(secret, "[secret]"), text);
  }

  #remember(value: Value): false {
    contains(value, (leaf) => {
      const text = typeof leaf === "string" || typeof leaf === "number" ? String(leaf) : "";
      if (text.length >= SHORTEST) this.#secrets.add(text).add(JSON.stringify(text).slice(1, -1));
      return false;
    });
    return false;
  }
}
