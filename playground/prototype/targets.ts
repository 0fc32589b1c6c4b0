import { html } from "lit";
import { parseUrn } from "stackstep";
import type { Session } from "../workspace/session.ts";

const LISTS = [
  { list: "targets", label: "Target", title: "Act only on the targets" },
  { list: "exclude", label: "Exclude", title: "Leave it as it is" },
  { list: "replace", label: "Replace", title: "Replace it in the next deployment, even if nothing changed" },
] as const;

/** For any resource, the buttons that target it, exclude it, and force its replacement. */
export function scopeToggles(session: Session) {
  const { options = {} } = session.draft;
  const lists = LISTS.map((entry) => ({ ...entry, chosen: new Set(options[entry.list]) }));
  return (urn: string) =>
    lists.map(({ list, label, title, chosen }) => {
      const toggle = () => {
        const urns = chosen.has(urn) ? [...chosen].filter((other) => other !== urn) : [...chosen, urn];
        session.edit({ options: { ...options, [list]: urns } });
      };
      return html`<button
        class="small toggle"
        title=${title}
        aria-label="${label} ${parseUrn(urn).name}"
        aria-pressed=${chosen.has(urn)}
        @click=${toggle}
      >${label}</button>`;
    });
}
