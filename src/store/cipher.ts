// Records are encrypted whole: one call for a commit, and no secret can slip out through a field that nobody marked.
import { packed, unpacked, WORTH_PACKING } from "../formats/gzip.ts";
import { toHex } from "../model/hex.ts";
import { damagedError } from "./errors.ts";
import type { StoredRecord, Write } from "./store.ts";

const NONCE_BYTES = 12;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

interface Encrypted {
  readonly nonce: Uint8Array<ArrayBuffer>;
  readonly data: ArrayBuffer;
}

export type Cipher = ReturnType<typeof cipherOf>;

export const cipherOf = (secretKey: CryptoKey) => ({
  /** The write that stores `value` as encrypted JSON. */
  async seal(key: string, value: unknown): Promise<Write> {
    const nonce = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
    const text = encoder.encode(JSON.stringify(value));
    // A browser gives a large record a file of its own, which takes a further sync.
    const bytes = text.length < WORTH_PACKING ? text : await packed(text);
    const data = await crypto.subtle.encrypt({ name: "AES-GCM", iv: nonce }, secretKey, bytes as BufferSource);
    return { key, value: { nonce, data } satisfies Encrypted };
  },
  async open<T>([key, value]: StoredRecord): Promise<T> {
    if (value === undefined) throw damagedError(key, "is missing");
    try {
      const { nonce, data } = value as Encrypted;
      const bytes = new Uint8Array(await crypto.subtle.decrypt({ name: "AES-GCM", iv: nonce }, secretKey, data));
      return JSON.parse(decoder.decode(await unpacked(bytes, key, Infinity)));
    } catch {
      throw damagedError(key, "is damaged");
    }
  },
});

export const randomHex = (bytes: number): string => toHex(crypto.getRandomValues(new Uint8Array(bytes)));
