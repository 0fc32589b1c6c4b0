// The keys to a state file and to what lies beside it, and what happens to secrets when there is none.
import type { DeploymentDocument } from "../../formats/deployment.ts";
import { passphraseProvider } from "../../formats/deployment-secrets.ts";
import { hasCode, StackstepError } from "../../model/errors.ts";
import { hasOpenSecrets, sealSecrets } from "../../secrets/crypter.ts";
import type { PassphraseKeys } from "../../secrets/keys.ts";
import type { PassphraseKey } from "../../secrets/passphrase.ts";

/** `name` is the file that the salt comes from. With no salt, the key is a new one. */
export type Unlock = (salt: string | undefined, name: string) => Promise<PassphraseKey>;

/** With no passphrase, the empty one is tried. */
export const unlockWith =
  (keys: PassphraseKeys, passphrase: string | undefined): Unlock =>
  (salt, name) =>
    keys.derive(passphrase ?? "", salt, name).catch((error) => {
      if (passphrase !== undefined || !hasCode(error, "wrong-passphrase")) throw error;
      throw new StackstepError("passphrase-required", `${name} has a passphrase`);
    });

/** Seals open secrets under `key`, and names the key in the document. */
export async function sealed<T extends DeploymentDocument>(document: T, key: PassphraseKey | undefined): Promise<T> {
  if (!key || (document.secretsProvider && !hasOpenSecrets(document))) return document;
  const provider = { ...(document.secretsProvider?.type === "passphrase" && document.secretsProvider) };
  return {
    ...(await sealSecrets(document, key.crypter)),
    secretsProvider: { ...provider, ...passphraseProvider(key.salt) },
  };
}
