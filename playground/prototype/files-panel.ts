// The virtual folder, beside the files that the program names.
import { toUint8Array } from "js-base64";
import { html, nothing } from "lit";
import { cleanPath, putFiles, removeFile, sizeOf } from "../files/folder.ts";
import { SessionElement } from "../session/element.ts";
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

export class FilesPanel extends SessionElement {
  private readonly needs = new ProgramNeeds(this);

  protected override render() {
    const files = new Map<string, string | undefined>(Object.entries(this.session.draft.files ?? {}));
    const paths = [...files.keys()];
    const folders = new Set(
      paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
    );
    for (const path of this.needs.files.map(cleanPath)) {
      if (path && !files.has(path) && !folders.has(path)) files.set(path, undefined);
    }
    const tools = [
      action("Add files…", () => this.upload({ multiple: true }), "upload"),
      action("Add a folder…", () => this.upload({ webkitdirectory: true })),
      action("New…", () => this.write(), "plus"),
    ];
    const about = html`The folder that assets, archives and <code>fn::readFile</code> read from. Under simulation a
      missing file is a warning, and a placeholder stands in for it.`;
    const sorted = [...files.keys()].sort((a, b) => a.localeCompare(b));
    const row = (path: string) => this.row(path, files.get(path));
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
      <button class="small" aria-label="Edit ${path}" @click=${() => attempt(() => this.write(path, content))}>Edit…</button>
      <button class="small" aria-label="Choose a file for ${path}" @click=${() => this.upload({}, path)}>Choose…</button>
      ${removeButton(`Remove ${path}`, () => removeFile(this.session, path), missing)}
    </div>`;
  }

  private upload(options: Parameters<typeof pickFiles>[0], path?: string) {
    return attempt(async () => {
      const files = await pickFiles(options);
      await putFiles(
        this.session,
        files.map((file) => [path ?? (file.webkitRelativePath || file.name), file]),
      );
    });
  }

  private write(path?: string, content = "") {
    return ask({
      title: path ?? "New file",
      body: html`${path ? nothing : field("Path", "path", { required: true, placeholder: "www/index.html" })}
      ${textArea("Content", "content", textOf(content), 12)}`,
      confirm: "Save",
      submit: (form) => putFiles(this.session, [[path ?? text(form, "path"), new Blob([rawText(form, "content")])]]),
    });
  }
}

customElements.define("files-panel", FilesPanel);
