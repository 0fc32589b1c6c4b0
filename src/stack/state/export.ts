// A stack's state as `pulumi stack export` writes it.
import type { ExportOptions } from "../../api/stack.ts";
import { labelOf } from "../../backend/errors.ts";
import type { State } from "../../backend/port.ts";
import { writeDeployment } from "../../formats/deployment.ts";
import { openDeployment, passphraseProvider, saltOf } from "../../formats/deployment-secrets.ts";
import { hasCode, StackstepError } from "../../model/errors.ts";
import { isEmpty, type Snapshot } from "../../model/resource.ts";
import { hasOpenSecrets, sealSecrets } from "../../secrets/crypter.ts";
import type { PassphraseKey } from "../../secrets/passphrase.ts";
import type { Selection } from "../workspace.ts";

/**
 * The key for a file's secrets. The salt that the file came with is kept if the passphrase fits it, so that the file
 * still matches its companions.
 */
export async function fileKey(
  selection: Selection,
  given: string | undefined,
  salt: string | undefined,
): Promise<PassphraseKey | undefined> {
  const passphrase = given ?? selection.options.passphrase;
  if (passphrase === undefined) return undefined;
  const { keys } = selection.workspace;
  const own = passphrase === selection.options.passphrase ? selection.stored.salt : undefined;
  return keys
    .derive(passphrase, salt ?? own)
    .catch((error) =>
      hasCode(error, "wrong-passphrase") || hasCode(error, "invalid-file")
        ? keys.derive(passphrase, own)
        : Promise.reject(error),
    );
}

export const passphraseRequired = ({ options }: Selection): StackstepError =>
  new StackstepError(
    "passphrase-required",
    `The stack ${labelOf(options)} has secrets and no passphrase. Give one to encrypt them with`,
  );

/** When a resource last changed, so that the same state gives the same file. */
const lastChange = ({ resources }: Snapshot) =>
  resources.reduce((latest, { modified = "" }) => (modified > latest ? modified : latest), "") || undefined;

export async function exportState(selection: Selection, state: State, options: ExportOptions): Promise<string> {
  const { showSecrets, keepSealed } = options;
  let { secretsProvider, rest: carried } = state.carried ?? {};
  let { snapshot } = state;
  const passphrase = options.passphrase ?? selection.options.passphrase;
  if (state.sealed && !keepSealed && (showSecrets || (hasOpenSecrets(snapshot) && passphrase !== undefined)))
    ({ snapshot } = await openDeployment({ snapshot, secretsProvider }, passphrase, selection.workspace.keys));

  const mustSeal = !showSecrets && hasOpenSecrets([snapshot, carried]);
  if (mustSeal || !secretsProvider) {
    const key = await fileKey(selection, passphrase, saltOf(secretsProvider));
    if (key) secretsProvider = passphraseProvider(key.salt);
    if (mustSeal && !key) throw passphraseRequired(selection);
    if (mustSeal && key) ({ snapshot, carried } = await sealSecrets({ snapshot, carried }, key.crypter));
  }
  const simulated = selection.stored.mode === "simulated" && !state.previewOnly && !isEmpty(snapshot);
  const time = carried ? undefined : lastChange(snapshot);
  return writeDeployment({ snapshot, secretsProvider, simulated, carried }, { showSecrets, time });
}
