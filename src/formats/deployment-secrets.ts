// The link between a state's `secrets_providers` and the passphrase scheme.
import { StackstepError } from "../model/errors.ts";
import { isObject } from "../model/values.ts";
import { hasSealedSecrets, openSecrets, openSnapshot } from "../secrets/crypter.ts";
import type { PassphraseKeys } from "../secrets/keys.ts";
import type { DeploymentDocument, SecretsProvider } from "./deployment.ts";

export const passphraseProvider = (salt: string): SecretsProvider => ({ type: "passphrase", state: { salt } });

/** `undefined` unless the state is under a passphrase. */
export function saltOf(provider: SecretsProvider | undefined): string | undefined {
  const salt = provider?.type === "passphrase" && isObject(provider.state) ? provider.state.salt : undefined;
  return typeof salt === "string" ? salt : undefined;
}

/** For ciphertexts that no passphrase opens. */
function foreignKeyError(provider: SecretsProvider | undefined, name: string): StackstepError {
  const cause =
    provider && provider.type !== "passphrase"
      ? `are encrypted by Pulumi's "${provider.type}" secrets provider, whose key Stackstep cannot use`
      : "are encrypted, and it does not give the salt of their passphrase";
  const remedy = "Export it with `pulumi stack export --show-secrets`, and use that file.";
  return new StackstepError("unsupported", `The secrets in ${name} ${cause}. ${remedy}`);
}

/** The document with every secret open. A state with no ciphertext needs no passphrase. */
export async function openDeployment<T extends DeploymentDocument>(
  document: T,
  passphrase: string | undefined,
  keys: Pick<PassphraseKeys, "derive">,
  name = "the state",
): Promise<T> {
  const { snapshot, carried, secretsProvider } = document;
  if (!hasSealedSecrets(snapshot)) return document;
  const salt = saltOf(secretsProvider);
  if (salt === undefined) throw foreignKeyError(secretsProvider, name);
  if (passphrase === undefined) {
    throw new StackstepError("passphrase-required", `The secrets in ${name} need their passphrase`);
  }
  const { crypter } = await keys.derive(passphrase, salt, name);
  return { ...document, snapshot: await openSnapshot(snapshot, crypter), carried: await openSecrets(carried, crypter) };
}
