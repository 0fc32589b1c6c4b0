// Puts a stack under another passphrase, where it is.
import { writeStackConfig } from "../../formats/stack-config.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { Selection } from "../workspace.ts";
import { asWriter, mirror } from "../writing.ts";
import { fileKey } from "./export.ts";

/** The config file that was last imported names the former key, and an export would repeat that. */
async function rewriteConfigFile(selection: Selection): Promise<void> {
  const { stored, options } = selection;
  const { config, configFile } = await stored.settings();
  if (configFile?.salt === undefined) return;
  const key = await fileKey(selection, undefined, undefined);
  const text = await writeStackConfig(config, { project: options.project, key, original: configFile.text });
  await stored.changeSettings((settings) => ({ ...settings, configFile: { text, salt: key?.salt } }));
}

export async function changePassphrase(selection: Selection, passphrase: string): Promise<void> {
  if (typeof passphrase !== "string") throw new StackstepError("invalid-argument", "A passphrase must be text");
  const { workspace, stored, options } = selection;
  await asWriter(selection, "edit", {}, async (writer) => {
    const { revision } = await stored.load();
    const [change] = await Promise.allSettled([
      writer.record("Changed the passphrase", (state) => ({
        state: state.sealed ? state : { ...state, carried: { rest: state.carried?.rest } },
        passphrase,
      })),
    ]);
    // The state's write decides, and what follows it may still fail.
    if (change.status === "rejected" && (await stored.load().catch(() => ({ revision }))).revision === revision)
      throw change.reason;
    Object.assign(options, { passphrase });
    try {
      if (change.status === "rejected") throw change.reason;
      // The engine's own work, such as a rename, uses the passphrase that the stack was last opened with.
      await workspace.backend.open(options, { passphrase });
      await rewriteConfigFile(selection);
    } catch (cause) {
      const message = `The passphrase was changed, but the former one may still open older records: ${messageOf(cause)}`;
      throw new StackstepError("storage-failed", `${message}. Change it again, to the same one if you like`, { cause });
    }
    await mirror(selection, "The passphrase was changed all the same");
  });
}
