// Imports an existing object by its ID, and offers to add what declares it to the program.
import { html, nothing } from "lit";
import type { RunResult } from "stackstep";
import { isScript } from "../editor/file-kinds.ts";
import { type Draft, programOf, textOf, withText } from "../scene/draft.ts";
import { isTypeScript, sourcesOf } from "../scene/program-text.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { field, text } from "../ui/forms.ts";
import { notice } from "../ui/notices.ts";

/** What declares the import in the program's language, and the draft with that added, if it can be. */
async function declaration({ draft }: Session, yaml: string): Promise<{ shown: string; added?: Partial<Draft> }> {
  if (isTypeScript(draft) || draft.hosted) {
    const file = sourcesOf(draft).find(isScript);
    const script = file && !draft.hosted ? textOf(draft, file) : "";
    const shown = (await import("../editor/typescript/imported.ts")).importedCode(yaml, script);
    if (!shown || !file || draft.hosted) return { shown: shown ?? yaml };
    return { shown, added: withText(draft, file, `${script.trimEnd()}\n\n${shown}`) };
  }
  // A `resources` section in the editor would take the place of a Main file's.
  if (Object.keys(draft.files ?? {}).some((path) => /(^|\/)Main\.(yaml|json)$/.test(path))) return { shown: yaml };
  const added = (await import("stackstep/yaml")).addImported(draft.yaml, yaml);
  return { shown: yaml, ...(added !== undefined && { added: { yaml: added } }) };
}

async function offerDeclaration(session: Session, { yaml, diagnostics }: RunResult): Promise<void> {
  const declare = async () => (yaml ? declaration(session, yaml) : undefined);
  const { shown, added } = (await declare()) ?? {};
  const warnings = diagnostics.filter(({ severity }) => severity === "warning");
  const isDeclared = added?.yaml === session.draft.yaml;
  if (isDeclared && warnings.length === 0) return;
  const lines = Math.min(shown?.split("\n").length ?? 0, 20);
  const label = shown === yaml ? "Its YAML" : "Its code";
  await ask({
    title: "Imported",
    body: html`${warnings.map(({ message }) => notice("warn", message))}
      ${isDeclared ? nothing : html`<p>Declare it in the program, or the next plan will delete it.</p>`}
      ${shown ? html`<textarea readonly wrap="off" rows=${lines} aria-label=${label} .value=${shown}></textarea>` : nothing}`,
    ...(added && !isDeclared && { confirm: "Add to the program" }),
    // A team's draft may follow a teammate's deployment while the dialog is open.
    submit: async () => session.edit((await declare())?.added ?? {}),
  });
}

export async function askToImport(session: Session): Promise<void> {
  let result: RunResult | undefined;
  await session.apply((stack) =>
    ask({
      title: "Import an existing object",
      body: html`<p>The provider reads it into the state, and you get the text that declares it.</p>
        ${field("Type", "type", { placeholder: "demo:index:Bucket", required: true })}
        ${field("Name in the program", "name", { required: true })} ${field("ID", "id", { required: true })}`,
      confirm: "Import",
      async submit(form) {
        const entry = { type: text(form, "type"), name: text(form, "name"), id: text(form, "id") };
        result = await stack.importResources(
          [entry],
          session.draft.hosted ? {} : { program: programOf(session.draft) },
        );
      },
    }),
  );
  if (result) await offerDeclaration(session, result);
}
