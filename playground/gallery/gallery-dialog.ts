// Offers the gallery's programs, each as a new simulated stack.
import { html, nothing, render } from "lit";
import { ask } from "../ui/dialog.ts";
import { icon } from "../ui/icons.ts";
import { messageOf, messageView, notice } from "../ui/notices.ts";
import type { Workspace } from "../workspace/workspace.ts";
import "./gallery.css";
import { GALLERY, type GalleryProgram } from "./programs.ts";

export async function showGallery(workspace: Workspace): Promise<void> {
  const body = Object.assign(document.createElement("div"), { className: "column gallery" });

  async function open(program: GalleryProgram) {
    show(program);
    try {
      await workspace.addExample(program.example);
      body.closest("dialog")?.close();
    } catch (error) {
      show(undefined, messageOf(error));
    }
  }

  function show(opening?: GalleryProgram, error?: string) {
    const card = (program: GalleryProgram) =>
      html`<li>
        <button type="button" class="card" aria-disabled=${opening !== undefined} @click=${() => opening || open(program)}>
          <strong>${program === opening ? icon("spinner") : nothing} ${program.title}</strong>
          <span class="muted">${messageView(program.about)}</span>
          <span class="row"><span class="badge">${program.cloud}</span><span class="badge">${program.language}</span></span>
        </button>
      </li>`;
    const content = html`<p>Each opens as a new simulated stack. It is deployed already, and has an edit whose plan is worth reading.</p>
      <div role="alert">${error ? notice("error", error) : nothing}</div>
      <ul aria-label="Programs">${GALLERY.map(card)}</ul>`;
    render(content, body);
  }

  show();
  await ask({ title: "Gallery", body });
}
