// The virtual folder, beside the files that the program names.

import { toUint8Array } from "js-base64";
import { html, nothing } from "lit";
import { isScript, PROJECT_FILE } from "../editor/file-kinds.ts";
import { addFiles, cleanPath, putFiles, removeFile, sizeOf } from "../files/folder.ts";
import { placed } from "../files/named-files.ts";
import { isClutter } from "../files/trees.ts";
import { isTypeScript, sourcesOf } from "../scene/program-text.ts";
import { SessionElement } from "../session/element.ts";
import type { Session } from "../session/session.ts";
import { ask } from "../ui/dialog.ts";
import { field, rawText, text, textArea } from "../ui/forms.ts";
import { list } from "../ui/list.ts";
import { attempt } from "../ui/notices.ts";
import { pickFiles } from "../ui/pick.ts";
import { action, removeButton, section } from "../ui/section.ts";
import { plural } from "../ui/values.ts";
import { ProgramNeeds } from "./program-needs.ts";

function textOf(base64: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(toUint8Array(base64));
  } catch {
    throw new Error("This file is not UTF-8 text, so it cannot be edited here. Choose another file to replace it.");
  }
}

function newPath({ draft }: Session, form: FormData): string {
  const path = cleanPath(text(form, "path"));
  const isTaken = (other: string) => `${other}/`.startsWith(`${path}/`) || path.startsWith(`${other}/`);
  const taken = [PROJECT_FILE, ...Object.keys(draft.files ?? {})].find(isTaken);
  if (taken) throw new Error(`${taken} exists already.`);
  return path;
}

const picked = async (options: Parameters<typeof pickFiles>[0]) =>
  (await pickFiles(options))
    .map((file) => [file.webkitRelativePath || file.name, file] as const)
    .filter(([path]) => !isClutter(path));

export const askForScript = (session: Session) =>
  ask({
    title: "New file",
    body: field("Path", "path", { required: true, placeholder: "network.ts" }),
    confirm: "Create",
    async submit(form) {
      const path = newPath(session, form);
      if (!isScript(path)) throw new Error("Its name must end in .ts or .js. The Files tab makes other files.");
      await putFiles(session, [[path, new Blob()]]);
      session.showFile(path);
    },
  });

/** Fires `show-program` when it has opened a file in the editor. */
class FilesPanel extends SessionElement {
  private readonly needs = new ProgramNeeds(this);

  protected override render() {
    const files = new Map<string, string | undefined>(Object.entries(this.session.draft.files ?? {}));
    const paths = [...files.keys()];
    const folders = new Set(
      paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
    );
    for (const { path, folder } of this.needs.files) {
      if (path && !files.has(path) && !folders.has(path)) files.set(folder ? `${path}/` : path, undefined);
    }
    const tools = [
      action("Add files…", () => this.add({ multiple: true }), "upload"),
      action("Add a folder…", () => this.add({ webkitdirectory: true })),
      action("New…", () => this.write(), "plus"),
    ];
    const about = isTypeScript(this.session.draft)
      ? html`The project's folder: its code, and all that it reads. To use an npm package that is not built in, drop the
          tarball that <code>npm pack</code> makes.`
      : html`The folder that assets, archives and <code>fn::readFile</code> read from. Under simulation a
      missing file is a warning, and a placeholder stands in for it.`;
    const sorted = [...files.keys()].sort((a, b) => a.localeCompare(b));
    const row = (path: string) => (path.endsWith("/") ? this.missingFolder(path) : this.row(path, files.get(path)));
    return section(
      { title: "Files", tools, about },
      list("Files", sorted, (path) => path, row),
    );
  }

  private row(path: string, content: string | undefined) {
    const missing = content === undefined;
    return html`<div class="entry">
      <span class="name">${path}</span>
      <span class="grow muted">
        ${missing ? html`<span class="badge warn">missing</span>` : plural(sizeOf(content), "byte")}
      </span>
      <button class="small" aria-label="Edit ${path}" @click=${() => attempt(() => this.edit(path, content))}>Edit…</button>
      <button class="small" aria-label="Choose a file for ${path}" @click=${() => attempt(() => this.chooseFile(path))}>Choose…</button>
      ${removeButton(`Remove ${path}`, () => removeFile(this.session, path), missing)}
    </div>`;
  }

  private missingFolder(path: string) {
    return html`<div class="entry">
      <span class="name">${path}</span>
      <span class="grow"><span class="badge warn">missing folder</span></span>
      <button class="small" aria-label="Choose a folder for ${path}" @click=${() => attempt(() => this.chooseFolder(path))}>Choose…</button>
    </div>`;
  }

  private async add(options: Parameters<typeof pickFiles>[0]) {
    await addFiles(this.session, await placed(this.session, await picked(options)));
  }

  private async chooseFile(path: string) {
    const [file] = await pickFiles();
    if (file) await putFiles(this.session, [[path, file]]);
  }

  private async chooseFolder(folder: string) {
    const files = await picked({ webkitdirectory: true });
    await addFiles(
      this.session,
      files.map(([path, file]) => [folder + path.slice(path.indexOf("/") + 1), file]),
    );
  }

  private edit(path: string, content: string | undefined) {
    if (!sourcesOf(this.session.draft).includes(path)) return this.write(path, content);
    this.session.showFile(path);
    return this.fire("show-program");
  }

  private write(path?: string, content = "") {
    let seen = path && this.session.draft.files?.[path];
    return ask({
      title: path ?? "New file",
      body: html`${path ? nothing : field("Path", "path", { required: true, placeholder: "www/index.html" })}
      ${textArea("Content", "content", textOf(content), 12)}`,
      confirm: "Save",
      submit: (form) => {
        const now = path && this.session.draft.files?.[path];
        if (now && now !== seen) {
          seen = now;
          throw new Error(`${path} has been changed elsewhere since you opened it. Save again to write over that.`);
        }
        return putFiles(this.session, [[path ?? newPath(this.session, form), new Blob([rawText(form, "content")])]]);
      },
    });
  }
}

customElements.define("files-panel", FilesPanel);
