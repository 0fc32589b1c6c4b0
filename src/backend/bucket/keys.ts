// The key to a stack in a bucket. It is the one that Pulumi uses, and it never leaves the engine.
import type { SecretsProvider } from "../../formats/deployment.ts";
import { passphraseProvider, saltOf } from "../../formats/deployment-secrets.ts";
import { packed, unpacked, WORTH_PACKING } from "../../formats/gzip.ts";
import { fromBase64, toBase64 } from "../../model/base64.ts";
import { hasCode, messageOf, StackstepError } from "../../model/errors.ts";
import { isObject } from "../../model/values.ts";
import type { BlobStore, UnwrapKey } from "../../ports/blobs.ts";
import { type Crypter, hasOpenSecrets } from "../../secrets/crypter.ts";
import type { PassphraseKeys } from "../../secrets/keys.ts";
import { keyCrypter } from "../../secrets/passphrase.ts";
import { noKey } from "../errors.ts";
import { bytesOf, digestOf, inParallel, keysUnder, readRecord, recordBytes } from "./records.ts";

export interface StackKey {
  readonly provider: SecretsProvider;
  readonly crypter: Crypter;
}

/**
 * JSON, encrypted whole. With `gzip`, it was gzipped and put in base64 first. Only a stack with no key stores it as it
 * is, and then it holds no secret.
 */
export type Sealed<T> =
  { readonly key: SecretsProvider; readonly ciphertext: string; readonly gzip?: true } | { readonly plain: T };

export async function seal<T>(value: T, key: StackKey | undefined): Promise<Sealed<T>> {
  if (!key && hasOpenSecrets(value)) throw noKey();
  if (!key) return { plain: value };
  const text = JSON.stringify(value);
  if (text.length < WORTH_PACKING) return { key: key.provider, ciphertext: await key.crypter.encrypt(text) };
  const ciphertext = await key.crypter.encrypt(toBase64(await packed(new TextEncoder().encode(text))));
  return { key: key.provider, ciphertext, gzip: true };
}

const valueIn = async <T>({ gzip }: { readonly gzip?: true }, text: string): Promise<T> =>
  JSON.parse(
    gzip ? new TextDecoder().decode(await unpacked(fromBase64(text), "A record in the bucket", Infinity)) : text,
  );

export const lacksKey = (error: unknown): boolean =>
  (["wrong-passphrase", "passphrase-required", "unauthorized", "unsupported"] as const).some((code) =>
    hasCode(error, code),
  );

interface Source {
  readonly blobs: BlobStore;
  readonly formerKeys: string;
  readonly derived: PassphraseKeys;
  readonly unwrapKey: UnwrapKey | undefined;
  /** What errors call the stack. */
  readonly name: string;
}

export class StackKeys {
  #passphrase: string | undefined;
  readonly #source: Source;
  readonly #unwrapped = new Map<string, Promise<Crypter>>();

  constructor(source: Source, passphrase: string | undefined) {
    this.#source = source;
    this.#passphrase = passphrase;
  }

  get passphrase(): string | undefined {
    return this.#passphrase;
  }

  /** The key for a checkpoint with this secrets provider. One that names none gets a new key, if there is a passphrase. */
  async current(provider: SecretsProvider | undefined): Promise<StackKey | undefined> {
    if (provider) return { provider, crypter: await this.#crypter(provider, this.#passphrase) };
    return this.#passphrase === undefined ? undefined : this.fresh(this.#passphrase);
  }

  async fresh(passphrase: string): Promise<StackKey> {
    const { salt, crypter } = await this.#source.derived.derive(passphrase);
    return { provider: passphraseProvider(salt), crypter };
  }

  /** For what lies beside the checkpoint, which a change of passphrase that was cut short left under the former one. */
  async any(provider: SecretsProvider): Promise<Crypter> {
    try {
      return await this.#crypter(provider, this.#passphrase);
    } catch (error) {
      for (const passphrase of hasCode(error, "wrong-passphrase") ? await this.#former() : []) {
        const crypter = await this.#crypter(provider, passphrase).catch(() => undefined);
        if (crypter) return crypter;
      }
      throw error;
    }
  }

  async open<T>(sealed: Sealed<T>): Promise<T> {
    if ("plain" in sealed) return sealed.plain;
    const text = await (await this.any(sealed.key)).decrypt(sealed.ciphertext);
    return valueIn(sealed, text);
  }

  /** Stores the passphrases so far under the next key, for as long as it takes to encrypt everything again. */
  async handOver(next: StackKey): Promise<void> {
    const { blobs, formerKeys } = this.#source;
    const passphrases = await seal([this.#passphrase ?? "", ...(await this.#former())], next);
    await blobs.put(formerKeys + (await digestOf(bytesOf(next.provider))), recordBytes({ passphrases }));
  }

  switchTo(passphrase: string): void {
    this.#passphrase = passphrase;
  }

  async #former(): Promise<string[]> {
    const { blobs, formerKeys } = this.#source;
    const lists = await inParallel(await keysUnder(blobs, formerKeys), async (key) => {
      const sealed = (await readRecord<{ passphrases: Sealed<string[]> }>(blobs, key))?.passphrases;
      if (!sealed || "plain" in sealed) return [];
      const crypter = await this.#crypter(sealed.key, this.#passphrase).catch(() => undefined);
      return crypter ? valueIn<string[]>(sealed, await crypter.decrypt(sealed.ciphertext)) : [];
    });
    return lists.flat();
  }

  async #crypter(provider: SecretsProvider, passphrase: string | undefined): Promise<Crypter> {
    const { derived, name } = this.#source;
    const salt = saltOf(provider);
    if (salt === undefined) return this.#dataKey(provider);
    const key = await derived.derive(passphrase ?? "", salt, name).catch((error) => {
      if (passphrase !== undefined || !hasCode(error, "wrong-passphrase")) throw error;
      throw new StackstepError("passphrase-required", `A passphrase is needed for ${name}`);
    });
    return key.crypter;
  }

  #dataKey({ type, state }: SecretsProvider): Promise<Crypter> {
    const { unwrapKey, name } = this.#source;
    const { url, encryptedkey } = isObject(state) ? state : {};
    if (type !== "cloud" || typeof url !== "string" || typeof encryptedkey !== "string")
      throw new StackstepError(
        "unsupported",
        `Stackstep cannot use Pulumi's "${type}" secrets provider, which has the key to ${name}`,
      );
    const service = url.split(":")[0];
    if (!unwrapKey)
      throw new StackstepError("passphrase-required", `The key to ${name} is kept by ${service}. Give unwrapKey`);
    const unwrap = async () => {
      const bytes = await unwrapKey({ url, encryptedKey: fromBase64(encryptedkey) });
      return keyCrypter(
        await crypto.subtle.importKey("raw", new Uint8Array(bytes), "AES-GCM", false, ["encrypt", "decrypt"]),
      );
    };
    const crypter =
      this.#unwrapped.get(encryptedkey) ??
      unwrap().catch((cause) => {
        this.#unwrapped.delete(encryptedkey);
        const code = cause instanceof StackstepError ? cause.code : "unauthorized";
        throw new StackstepError(code, `The key to ${name} could not be had from ${service}: ${messageOf(cause)}`, {
          cause,
        });
      });
    this.#unwrapped.set(encryptedkey, crypter);
    return crypter;
  }
}
