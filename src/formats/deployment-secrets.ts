// The link between a state's `secrets_providers` and the passphrase scheme.
import { StackstepError } from "../model/errors.ts";
import type { Snapshot } from "../model/resource.ts";
import { isObject } from "../model/values.ts";
import { hasSealedSecrets, openSnapshot } from "../secrets/crypter.ts";
import { unlockSalt } from "../secrets/passphrase.ts";
import type { DeploymentDocument, SecretsProvider } from "./deployment.ts";

export const passphraseProvider = (salt: string): SecretsProvider => ({ type: "passphrase", state: { salt } });

/** `undefined` unless the state is under a passphrase. */
export function saltOf(provider: SecretsProvider | undefined): string | undefined {
  const salt = provider?.type === "passphrase" && isObject(provider.state) ? provider.state.salt : undefined;
  return typeof salt === "string" ? salt : undefined;
}

/** For ciphertexts that no passphrase opens. */
export function foreignKeyError(provider: SecretsProvider | undefined, name: string): StackstepError {
  const cause =
    provider && provider.type !== "passphrase"
      ? `are encrypted by Pulumi's "${provider.type}" secrets provider, whose key Stackstep cannot use`
      : "are encrypted, and it does not give the salt of their passphrase";
  const remedy = "Export it with `pulumi stack export --show-secrets`, and use that file.";
  return new StackstepError("unsupported", `The secrets in ${name} ${cause}. ${remedy}`);
}

/** The snapshot with every secret open. A state with no ciphertext needs no passphrase. */
export async function openDeployment(
  { snapshot, secretsProvider }: DeploymentDocument,
  passphrase: string | undefined,
  name = "the state",
): Promise<Snapshot> {
  if (!hasSealedSecrets(snapshot)) return snapshot;
  const salt = saltOf(secretsProvider);
  if (salt === undefined) throw foreignKeyError(secretsProvider, name);
  if (passphrase === undefined) {
    throw new StackstepError("passphrase-required", `The secrets in ${name} need their passphrase`);
  }
  return openSnapshot(snapshot, (await unlockSalt(salt, passphrase, name)).crypter);
}
