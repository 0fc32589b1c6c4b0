import { html } from "lit";
import { pageUrl } from "../../shell/routes.ts";
import { ask } from "../../ui/dialog.ts";
import { textArea } from "../../ui/forms.ts";

const attribute = (text: string) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");

export function offerLinks(title: string): void {
  const frame = `<iframe src="${attribute(pageUrl(location.hash, "?embed"))}" title="${attribute(title)}" width="100%" height="640"></iframe>`;
  void ask({
    title: "Share or embed",
    body: html`<p class="muted">Both open this page at its start, without what you have done in it.</p>
      ${textArea("Link", "link", pageUrl(location.hash), 2)} ${textArea("Iframe", "iframe", frame, 4)}`,
  });
}
