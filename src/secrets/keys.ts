// The keys that one engine has derived from passphrases. Deriving is slow on purpose, so each is derived once.
import { StackstepError } from "../model/errors.ts";
import { newSalt, type PassphraseKey, unlockSalt } from "./passphrase.ts";

export class PassphraseKeys {
  readonly #derived = new Map<string, Promise<PassphraseKey>>();

  /** The key that `passphrase` makes with `salt`, or with a salt of this engine's choice. `name` is the salt's owner. */
  async derive(passphrase: string, salt?: string, name?: string): Promise<PassphraseKey> {
    if (typeof passphrase !== "string") throw new StackstepError("invalid-argument", "A passphrase must be text");
    const idOf = (salt?: string) => JSON.stringify([passphrase, salt]);
    const known = this.#derived.get(idOf(salt));
    const deriving = known ?? (salt === undefined ? newSalt(passphrase) : unlockSalt(salt, passphrase, name));
    this.#derived.set(idOf(salt), deriving);
    this.#derived.set(idOf((await deriving).salt), deriving);
    return deriving;
  }

  forget(): void {
    this.#derived.clear();
  }
}
