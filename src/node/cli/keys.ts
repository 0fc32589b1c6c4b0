// The command line's passphrase, and the keys that come from it.
import { decodeText } from "../../formats/text.ts";
import { hasCode, StackstepError } from "../../model/errors.ts";
import { newSalt, type PassphraseKey, unlockSalt } from "../../secrets/passphrase.ts";
import { readInput } from "../disk/files.ts";
import type { Terminal } from "./terminal.ts";

export interface Keys {
  /** Whether the user gave a passphrase. If not, the empty one stands in. */
  readonly given: boolean;
  /** `name` is the file that the salt comes from. */
  unlock(salt: string, name: string): Promise<PassphraseKey>;
  create(): Promise<PassphraseKey>;
}

async function passphraseOf({ env }: Terminal): Promise<string | undefined> {
  const file = env.PULUMI_CONFIG_PASSPHRASE_FILE;
  return env.PULUMI_CONFIG_PASSPHRASE ?? (file ? decodeText(await readInput(file), file).trim() : undefined);
}

export async function openKeys(terminal: Terminal): Promise<Keys> {
  const passphrase = await passphraseOf(terminal);
  // Deriving a key is slow on purpose, and a stack's files share one salt.
  const known = new Map<string, Promise<PassphraseKey>>();
  const derive = (salt: string, name: string) =>
    unlockSalt(salt, passphrase ?? "", name).catch((error) => {
      if (!hasCode(error, "wrong-passphrase")) throw error;
      throw passphrase === undefined
        ? new StackstepError("passphrase-required", `${name} has a passphrase. Set PULUMI_CONFIG_PASSPHRASE to it.`)
        : new StackstepError(error.code, `${error.message}. PULUMI_CONFIG_PASSPHRASE must be as when it was written.`);
    });
  return {
    given: passphrase !== undefined,
    unlock(salt, name) {
      const key = known.get(salt) ?? derive(salt, name);
      known.set(salt, key);
      return key;
    },
    async create() {
      const key = await newSalt(passphrase ?? "");
      known.set(key.salt, Promise.resolve(key));
      return key;
    },
  };
}
