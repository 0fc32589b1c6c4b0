// The secrets in a saved plan: sealed on the way out, and opened on the way back.
import { labelOf } from "../../backend/errors.ts";
import { saltOf } from "../../formats/deployment-secrets.ts";
import { StackstepError } from "../../model/errors.ts";
import type { UpdatePlan } from "../../model/run.ts";
import { isObject } from "../../model/values.ts";
import { hasOpenSecrets, hasSealedSecrets, openSecrets, sealSecrets } from "../../secrets/crypter.ts";
import { fileKey } from "../state/export.ts";
import { type Selection, stateOf } from "../workspace.ts";

/** With a passphrase, a plan is sealed as the stack's other files are, so that Pulumi can read it too. */
async function planKey(selection: Selection) {
  const { stored } = selection;
  const stateSalt = saltOf((await stateOf(selection)).carried?.secretsProvider);
  const salt = stateSalt ?? stored.salt ?? (await stored.settings()).configFile?.salt;
  return (await fileKey(selection, undefined, salt)) ?? stored.ownKey();
}

const ownFields = ({ stackstep }: UpdatePlan) => (isObject(stackstep) ? stackstep : {});

export async function sealPlan(selection: Selection, plan: UpdatePlan): Promise<UpdatePlan> {
  if (!hasOpenSecrets(plan)) return plan;
  const { crypter, salt } = await planKey(selection);
  return { ...(await sealSecrets(plan, crypter)), ...(salt && { stackstep: { ...ownFields(plan), salt } }) };
}

export async function openPlan(selection: Selection, plan: UpdatePlan | undefined): Promise<UpdatePlan | undefined> {
  if (!plan || !hasSealedSecrets(plan)) return plan;
  const { workspace, stored, options } = selection;
  const { salt } = ownFields(plan);
  // A plan that Pulumi saved names no salt, and nor does one from before the stack had a passphrase.
  const keys =
    typeof salt === "string"
      ? [() => workspace.keys.derive(options.passphrase ?? "", salt, "the plan")]
      : [() => planKey(selection), () => stored.ownKey()];
  for (const key of keys) {
    const opened = await key()
      .then(({ crypter }) => openSecrets(plan, crypter))
      .catch(() => undefined);
    if (opened) return opened;
  }
  const message = `The plan's secrets were not sealed by the stack ${labelOf(options)}, or by its passphrase`;
  throw new StackstepError("invalid-file", message);
}
