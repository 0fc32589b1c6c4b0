// Pulumi's passphrase scheme: PBKDF2 with SHA-256 makes an AES-256-GCM key.
// A ciphertext is `v1:<nonce>:<data>`, and a salt is `v1:<salt>:<the ciphertext of "pulumi">`, all in base64.
import { fromBase64, toBase64 } from "../model/base64.ts";
import { StackstepError } from "../model/errors.ts";
import type { Crypter } from "./crypter.ts";

const ITERATIONS = 1_000_000;
const CHECK_TEXT = "pulumi";
const AES = { name: "AES-GCM", length: 256 };
const USES: KeyUsage[] = ["encrypt", "decrypt"];
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export interface PassphraseKey {
  /** As a state's `secrets_providers.state.salt` and a stack file's `encryptionsalt` hold it. */
  readonly salt: string;
  /** Not extractable. */
  readonly key: CryptoKey;
  readonly crypter: Crypter;
}

/** The base64 fields after `v1:`, or `undefined` if the text has another form. */
function fieldsOf(text: string): Uint8Array<ArrayBuffer>[] | undefined {
  const [version, ...fields] = text.split(":");
  try {
    return version === "v1" && fields.length === 2 ? fields.map(fromBase64) : undefined;
  } catch {
    return undefined;
  }
}

export const keyCrypter = (key: CryptoKey): Crypter => ({
  async encrypt(text) {
    const iv = crypto.getRandomValues(new Uint8Array(12));
    const data = await crypto.subtle.encrypt({ name: AES.name, iv }, key, encoder.encode(text));
    return `v1:${toBase64(iv)}:${toBase64(new Uint8Array(data))}`;
  },
  async decrypt(ciphertext) {
    const [iv, data] = fieldsOf(ciphertext) ?? [];
    if (!iv || !data) throw new StackstepError("invalid-file", "a ciphertext is not of the form v1:<nonce>:<data>");
    try {
      return decoder.decode(await crypto.subtle.decrypt({ name: AES.name, iv }, key, data));
    } catch {
      throw new StackstepError("invalid-file", "a ciphertext is damaged, or was made with another key");
    }
  },
});

/** A key for a stack that has no passphrase. It can be kept in IndexedDB, and cannot be read. */
export const randomKey = (): Promise<CryptoKey> => crypto.subtle.generateKey(AES, false, USES);

async function deriveKey(passphrase: string, salt: Uint8Array<ArrayBuffer>): Promise<CryptoKey> {
  // Some browsers refuse an empty key. HMAC pads keys with zeros, so one zero byte gives the same result.
  const material = await crypto.subtle.importKey("raw", encoder.encode(passphrase || "\0"), "PBKDF2", false, [
    "deriveKey",
  ]);
  return crypto.subtle.deriveKey(
    { name: "PBKDF2", hash: "SHA-256", salt, iterations: ITERATIONS },
    material,
    AES,
    false,
    USES,
  );
}

export async function newSalt(passphrase: string): Promise<PassphraseKey> {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  const key = await deriveKey(passphrase, bytes);
  const crypter = keyCrypter(key);
  return { salt: `v1:${toBase64(bytes)}:${await crypter.encrypt(CHECK_TEXT)}`, key, crypter };
}

/** Fails with "wrong-passphrase". `name` is what the salt belongs to, for messages. */
export async function unlockSalt(salt: string, passphrase: string, name = "this stack"): Promise<PassphraseKey> {
  const [, head = "", check = ""] = /^(v1:[^:]+):(.*)$/.exec(salt) ?? [];
  const [bytes] = fieldsOf(`${head}:`) ?? [];
  if (!bytes || !fieldsOf(check)) {
    throw new StackstepError("invalid-file", `The salt of ${name} is not of the form v1:<salt>:v1:<nonce>:<data>`);
  }
  const key = await deriveKey(passphrase, bytes);
  const crypter = keyCrypter(key);
  if ((await crypter.decrypt(check).catch(() => undefined)) === CHECK_TEXT) return { salt, key, crypter };
  throw new StackstepError("wrong-passphrase", `Wrong passphrase for ${name}`);
}
