// Each stack has a key of its own. It is stored encrypted: by the stack's passphrase, or by the namespace's key.
import { StackstepError } from "../model/errors.ts";
import { fromHex } from "../model/hex.ts";
import type { Crypter } from "../secrets/crypter.ts";
import type { PassphraseKeys } from "../secrets/keys.ts";
import { keyCrypter, randomKey } from "../secrets/passphrase.ts";
import type { Database } from "./database.ts";
import { damagedError } from "./errors.ts";
import { DEVICE_KEY } from "./layout.ts";
import { withLock } from "./locks.ts";

export interface WrappedKey {
  readonly ciphertext: string;
  /** Present if a passphrase protects it. */
  readonly salt?: string | undefined;
}

export const importKey = (hex: string): Promise<CryptoKey> =>
  crypto.subtle.importKey("raw", fromHex(hex), "AES-GCM", false, ["encrypt", "decrypt"]);

export type Keyring = ReturnType<typeof keyringOf>;

export function keyringOf({ store, locks }: Database, keys: PassphraseKeys) {
  let device: CryptoKey | undefined;

  /** The namespace's key, which a script can use and cannot read. It is made when first needed. */
  async function deviceKey(): Promise<CryptoKey> {
    const stored = async () => (await store.get(DEVICE_KEY)) as CryptoKey | undefined;
    const make = async () => {
      const key = await randomKey();
      await store.commit([{ key: DEVICE_KEY, value: key }]);
      return key;
    };
    device ??= (await stored()) ?? (await withLock(locks, DEVICE_KEY, async () => (await stored()) ?? make()));
    return device;
  }

  function forget(): void {
    device = undefined;
    keys.forget();
  }

  async function wrap(hex: string, passphrase: string | undefined): Promise<WrappedKey> {
    if (passphrase === undefined) return { ciphertext: await keyCrypter(await deviceKey()).encrypt(hex) };
    const { salt, crypter } = await keys.derive(passphrase);
    return { ciphertext: await crypter.encrypt(hex), salt };
  }

  /** `name` is the stack's, for messages. */
  async function unwrap(
    { ciphertext, salt }: WrappedKey,
    passphrase: string | undefined,
    name: string,
  ): Promise<string> {
    let crypter: Crypter;
    if (salt === undefined) crypter = keyCrypter(await deviceKey());
    else if (passphrase !== undefined) crypter = (await keys.derive(passphrase, salt, `the stack ${name}`)).crypter;
    else throw new StackstepError("passphrase-required", `The stack ${name} needs its passphrase`);
    return crypter.decrypt(ciphertext).catch(() => Promise.reject(damagedError(`stacks/${name}`, "has a damaged key")));
  }

  return { deviceKey, forget, wrap, unwrap };
}
