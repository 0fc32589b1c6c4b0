// The one rule for what a share link hides: each secret text has a placeholder of its own, wherever it is found.
import { isPlainObject, isSealedSecret, isSecret, isUnknown, type Properties, type Value } from "stackstep";
import { isSecretName, SECRET_PLACEHOLDER } from "stackstep/yaml";

export type Scalar = string | number;

/** A shorter text is too likely to be an innocent value that only happens to equal a secret. */
const MIN_LENGTH = 4;
/** The same, for a text that is only a part of a value. */
const MIN_PART_LENGTH = 8;
/** As in `https://user:token@host/`. */
const URL_PASSWORD = /(?<=:\/\/[^\s/:@"'`$]{0,200}:)[^\s/@"'`$]{1,500}(?=@)/g;
const PLACEHOLDERS = new RegExp(`${SECRET_PLACEHOLDER}(?:-\\d+)?`, "g");

/** An exported state writes an open secret as JSON text under `plaintext`. */
export const isExported = (value: unknown): value is { plaintext: string } =>
  isSealedSecret(value) && "plaintext" in value && typeof value.plaintext === "string";

export const isScalar = (value: unknown): value is Scalar =>
  typeof value === "number" || (typeof value === "string" && value !== "" && !isUnknown(value));

/** By its key, or by the name beside it, as in `{ name: "DB_PASSWORD", value }`. */
const isNamedSecret = (fields: Properties, key: string) =>
  isScalar(fields[key]) && isSecretName(key === "value" && typeof fields.name === "string" ? fields.name : key);

const isPlaceholder = (text: string) => text.replace(PLACEHOLDERS, "") === "";

type Change = (scalar: Value, inSecret: boolean) => Value;

/** Gives each part of a value to `change`, and says whether it is secret by a mark or by its name. */
function mapScalars(value: unknown, inSecret: boolean, change: Change, rename = (key: string) => key): Value {
  const inner = (part: unknown, isSecretPart: boolean) => mapScalars(part, isSecretPart, change, rename);
  if (isExported(value)) return { ...value, plaintext: JSON.stringify(inner(JSON.parse(value.plaintext), true)) };
  if (isSecret(value)) return { ...value, value: inner(value.value, true) };
  if (Array.isArray(value)) return value.map((item) => inner(item, inSecret));
  if (typeof value !== "object" || value === null) return change(value as Value, inSecret);
  // An asset or a reference that is secret is hidden whole, as its parts would be of no use apart.
  if (inSecret && !isPlainObject(value)) return change(JSON.stringify(value), true);
  const fields = value as Properties;
  return Object.fromEntries(
    Object.keys(fields).map((key) => [rename(key), inner(fields[key], inSecret || isNamedSecret(fields, key))]),
  );
}

export class Placeholders {
  /** By secret. Two secrets never share one, so that a change from one to the other is still a change. */
  readonly #given = new Map<string, string>();
  /** Those that the scene has already, if it came in a link itself. */
  readonly #taken: Set<string>;
  #count = 0;
  #parts: readonly string[] | undefined;

  constructor(sceneText: string) {
    this.#taken = new Set(sceneText.match(PLACEHOLDERS));
  }

  /** Makes it a secret if it was none. Config keeps numbers and truth as text, and a program may need their form. */
  readonly for = (secret: Scalar): Scalar => {
    const text = String(secret);
    if (isPlaceholder(text)) return secret;
    if (/^(true|false)$/.test(text)) return "false";
    const given = this.#given.get(text) ?? this.#next(/^-?\d+(\.\d+)?(e[+-]\d+)?$/.test(text));
    if (!this.#given.has(text)) this.#parts = undefined;
    this.#given.set(text, given);
    return typeof secret === "number" ? Number(given) : given;
  };

  /** Finds what is marked as a secret, what is named as one, and the passwords of URLs. */
  learn(root: unknown): void {
    mapScalars(root, false, (value, inSecret) => {
      if (inSecret && isScalar(value)) this.for(value);
      else if (typeof value === "string") for (const [password] of value.matchAll(URL_PASSWORD)) this.for(password);
      return value;
    });
  }

  isSecret(value: Scalar): boolean {
    return String(value).length >= MIN_LENGTH && this.#given.has(String(value));
  }

  #replaced(text: string, isSought = (_secret: string) => true): string {
    // The longest first, since one secret may hold another.
    this.#parts ??= [...this.#given.keys()]
      .filter((part) => part.length >= MIN_PART_LENGTH && !SECRET_PLACEHOLDER.includes(part))
      .sort((a, b) => b.length - a.length);
    return this.#parts.reduce(
      (left, part) => (left.includes(part) && isSought(part) ? left.replaceAll(part, String(this.for(part))) : left),
      text,
    );
  }

  readonly hideParts = (text: string): string => this.#withoutPasswords(text, this.#replaced(text));

  #withoutPasswords(text: string, rest: string): string {
    // A password that has just been replaced by a number must not be replaced again.
    const original = new Set(text.match(URL_PASSWORD));
    return rest.replace(URL_PASSWORD, (password) => (original.has(password) ? String(this.for(password)) : password));
  }

  /** `key` may be in quotes. A secret that is one word, such as `password`, is there only by chance. */
  readonly hideKey = (key: string): string => {
    const isSought = (secret: string) => !/^\p{L}+$/u.test(secret);
    const bare = key.replace(/^(["'])(.*)\1$/, "$2");
    if (this.isSecret(bare) && isSought(bare)) return key.replace(bare, String(this.for(bare)));
    return this.#withoutPasswords(key, this.#replaced(key, isSought));
  };

  /** `computed` has, for a text that the program computes from secrets, what it computes from their placeholders. */
  hide(root: Value, computed?: ReadonlyMap<string, Scalar>): Value {
    const change: Change = (value, inSecret) => {
      if (!isScalar(value)) return inSecret && typeof value === "boolean" ? false : value;
      const isSought = inSecret || String(value).length >= MIN_LENGTH;
      const instead = isSought ? computed?.get(String(value)) : undefined;
      if (instead !== undefined)
        return typeof value === "number" && typeof instead === "number" ? instead : String(instead);
      if (inSecret || this.isSecret(value)) return this.for(value);
      return typeof value === "string" ? this.hideParts(value) : value;
    };
    return mapScalars(root, false, change, this.hideKey);
  }

  #next(isNumber: boolean): string {
    for (;;) {
      const count = ++this.#count;
      const placeholder = count === 1 ? SECRET_PLACEHOLDER : `${SECRET_PLACEHOLDER}-${count}`;
      if (!this.#taken.has(placeholder)) return isNumber ? String(count) : placeholder;
    }
  }
}
