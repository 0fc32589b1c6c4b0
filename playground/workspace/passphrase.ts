// Does something that may need a passphrase, and asks for one only if it does. Resolves to nothing if declined.
import { html } from "lit";
import { StackstepError } from "stackstep";
import { ask } from "../ui/dialog.ts";
import { field, rawText } from "../ui/forms.ts";

/** With `isNew`, the user chooses the passphrase. */
export async function withPassphrase<T>(
  why: string,
  action: (passphrase?: string) => Promise<T>,
  { isNew = false } = {},
): Promise<T | undefined> {
  try {
    return await action();
  } catch (error) {
    const code = error instanceof StackstepError && error.code;
    if (code !== "passphrase-required" && code !== "wrong-passphrase") throw error;
  }
  let result: T | undefined;
  await ask({
    title: "Passphrase",
    body: html`<p>${why}</p>${isNew ? newPassphraseFields : field("Passphrase", "passphrase", { type: "password" })}`,
    confirm: "Continue",
    async submit(form) {
      result = await action(isNew ? newPassphraseIn(form) : rawText(form, "passphrase"));
    },
  });
  return result;
}

/** It is typed twice, since nobody can reset it. */
export const newPassphraseFields = html`<div class="fields">
  ${field("New passphrase", "passphrase", { type: "password", required: true })}
  ${field("Once more", "again", { type: "password", required: true })}
</div>`;

export function newPassphraseIn(form: FormData): string {
  if (rawText(form, "passphrase") !== rawText(form, "again")) throw new Error("The two passphrases differ.");
  return rawText(form, "passphrase");
}
