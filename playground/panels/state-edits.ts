// The dialogs that edit the state.
import { html } from "lit";
import { type Instance, parseUrn, type Stack } from "stackstep";
import { ask } from "../ui/dialog.ts";
import { checkbox, field, text } from "../ui/forms.ts";

export function askToRename(stack: Stack, { urn }: Instance): Promise<boolean> {
  const { name } = parseUrn(urn);
  return ask({
    title: `Rename ${name} in the state`,
    body: html`<p>The object is left alone. Rename it in the program too, or the next plan will delete it.</p>
      ${field("New name", "name", { value: name, required: true })}`,
    confirm: "Rename",
    submit: (form) => stack.edit({ kind: "rename", urn, name: text(form, "name") }),
  });
}

export function askToForget(stack: Stack, { urn }: Instance): Promise<boolean> {
  return ask({
    title: `Forget ${parseUrn(urn).name}?`,
    body: html`<p>It leaves the state. Its object stays where it is, and nothing manages it any more.</p>
      ${checkbox("Also forget what depends on it", { name: "dependents" })}
      ${checkbox("Force it", { name: "force", hint: "Even if it is protected, or a run has left work on it undone." })}`,
    confirm: "Forget",
    danger: true,
    submit: (form) => stack.edit({ kind: "delete", urn, dependents: form.has("dependents"), force: form.has("force") }),
  });
}
