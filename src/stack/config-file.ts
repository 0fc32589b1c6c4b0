// A stack's config, from and to a Pulumi.<stack>.yaml.
import type { Stack } from "../api/stack.ts";
import { openStackConfig, readStackConfig, writeStackConfig } from "../formats/stack-config.ts";
import { StackstepError } from "../model/errors.ts";
import { hasSecrets } from "../secrets/crypter.ts";
import { currentSettings } from "./config.ts";
import { fileKey, passphraseRequired } from "./state/export.ts";
import type { Selection } from "./workspace.ts";

export async function importConfig(selection: Selection, ...[input, options]: Parameters<Stack["importConfig"]>) {
  const { project, stack, passphrase: own } = selection.options;
  if (typeof input !== "string" && !ArrayBuffer.isView(input))
    throw new StackstepError("invalid-argument", "A stack's file must be given as text or a Uint8Array");
  const file = readStackConfig(input, project, options?.name ?? `Pulumi.${stack}.yaml`);
  const passphrase = options?.passphrase ?? own;
  const config = await openStackConfig(file, async (salt) => {
    if (passphrase !== undefined) return selection.workspace.keys.derive(passphrase, salt, file.name);
    throw new StackstepError("passphrase-required", `The secrets in ${file.name} need their passphrase`);
  });
  await selection.stored.changeSettings((settings) => ({
    ...settings,
    config: { ...settings.config, ...config },
    configFile: { text: file.text, salt: file.salt },
  }));
  return { warnings: file.warnings };
}

export async function exportConfig(selection: Selection, passphrase: string | undefined): Promise<string> {
  const { config, configFile } = await currentSettings(selection);
  const needsKey = hasSecrets(config);
  // Even with no secret, a file's salt says which passphrase Pulumi will ask for.
  const namesKey = needsKey || !configFile || (passphrase !== undefined && configFile.salt !== undefined);
  const key = namesKey ? await fileKey(selection, passphrase, configFile?.salt) : undefined;
  if (needsKey && !key) throw passphraseRequired(selection);
  return writeStackConfig(config, { project: selection.options.project, key, original: configFile?.text });
}
