// Imports an existing object by its ID, and offers to add the YAML that declares it to the program.
import { html, nothing } from "lit";
import type { RunResult } from "stackstep";
import { programOf } from "../scene/draft.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { field, text } from "../ui/forms.ts";
import { notice } from "../ui/notices.ts";

async function offerYaml(session: Session, { yaml, diagnostics }: RunResult): Promise<void> {
  const { addImported } = await import("stackstep/yaml");
  // A `resources` section in the editor would take the place of a Main file's.
  const isElsewhere =
    session.draft.hosted ||
    Object.keys(session.draft.files ?? {}).some((path) => /(^|\/)Main\.(yaml|json)$/.test(path));
  const added = () => (isElsewhere || !yaml ? undefined : addImported(session.draft.yaml, yaml));
  const warnings = diagnostics.filter(({ severity }) => severity === "warning");
  const isDeclared = added() === session.draft.yaml;
  if (isDeclared && warnings.length === 0) return;
  const lines = Math.min(yaml?.split("\n").length ?? 0, 20);
  await ask({
    title: "Imported",
    body: html`${warnings.map(({ message }) => notice("warn", message))}
      ${isDeclared ? nothing : html`<p>Declare it in the program, or the next plan will delete it.</p>`}
      ${yaml ? html`<textarea readonly wrap="off" rows=${lines} aria-label="Its YAML" .value=${yaml}></textarea>` : nothing}`,
    ...(added() !== undefined && !isDeclared && { confirm: "Add to the program" }),
    submit: () => session.edit({ yaml: added() ?? session.draft.yaml }),
  });
}

export async function askToImport(session: Session): Promise<void> {
  let result: RunResult | undefined;
  await session.apply((stack) =>
    ask({
      title: "Import an existing object",
      body: html`<p>The provider reads it into the state, and you get the YAML that declares it.</p>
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
  if (result) await offerYaml(session, result);
}
