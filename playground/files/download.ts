// Hands a stack to the Pulumi CLI, as files.

import { html, nothing } from "lit";
import { filesOf } from "../scene/draft.ts";
import { isTypeScript } from "../scene/program-text.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { choice, text } from "../ui/forms.ts";
import { notice } from "../ui/notices.ts";
import { withPassphrase } from "../workspace/passphrase.ts";
import { manifestFor } from "./packages.ts";

const WHY = "This stack has secrets. Choose a passphrase to encrypt them; the Pulumi CLI will ask for it.";
const REVOKE_MS = 60_000;

function save(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_MS);
}

const sealed = <T>(action: (passphrase?: string) => Promise<T>) => withPassphrase(WHY, action, { isNew: true });

const stateName = ({ stack }: Session) => `${stack.stack}.state.json`;

export async function downloadState(session: Session): Promise<void> {
  const state = await sealed((passphrase) => session.stack.export({ passphrase }));
  if (state !== undefined) save(stateName(session), state);
}

async function saveZip({ stack, draft }: Session, name: string, more: Record<string, string> = {}): Promise<void> {
  const { strToU8, zipSync } = await import("fflate");
  const lacksManifest = isTypeScript(draft) && draft.files?.["package.json"] === undefined;
  const texts = Object.entries({
    ...(!draft.hosted && { "Pulumi.yaml": draft.yaml }),
    ...(!draft.hosted && lacksManifest && { "package.json": await manifestFor(stack.project, draft) }),
    ...more,
  });
  const entries = [...Object.entries(filesOf(draft)), ...texts.map(([path, text]) => [path, strToU8(text)] as const)];
  const zip = zipSync(Object.fromEntries(entries.map(([path, bytes]) => [`${stack.project}/${path}`, bytes])));
  save(`${name}.zip`, zip as Uint8Array<ArrayBuffer>);
}

async function downloadProject(session: Session): Promise<void> {
  const { stack } = session;
  const exported = await sealed(async (passphrase) => ({
    [stateName(session)]: await stack.export({ passphrase }),
    [`Pulumi.${stack.stack}.yaml`]: await stack.exportConfig({ passphrase }),
  }));
  if (exported) await saveZip(session, `${stack.project}-${stack.stack}`, exported);
}

export async function showDownloadDialog(session: Session): Promise<void> {
  const { stack, simulated, view } = session;
  const isCode = isTypeScript(session.draft);
  const commands = [
    ...(isCode ? ["npm install"] : []),
    `pulumi stack init ${stack.stack}`,
    `pulumi stack import --file ${stateName(session)}`,
    "pulumi preview",
  ];
  let what = "";
  await ask({
    title: "Download for the Pulumi CLI",
    body: html`
      ${choice("What", "what", {
        project: "Program, files, config and state (zip)",
        program: "Only the program",
        state: "Only the state",
      })}
      <p>Then, in the project's folder:</p>
      <pre tabindex="0">${commands.join("\n")}</pre>
      ${
        simulated && !view.info.previewOnly
          ? notice("warn", "This state's objects exist only in the simulation. To deploy for real, skip the import.")
          : nothing
      }
    `,
    confirm: "Download",
    submit(form) {
      what = text(form, "what");
    },
  });
  if (what === "project") await downloadProject(session);
  else if (what === "state") await downloadState(session);
  else if (what === "program" && isCode) await saveZip(session, stack.project);
  else if (what === "program") save("Pulumi.yaml", session.draft.yaml);
}
